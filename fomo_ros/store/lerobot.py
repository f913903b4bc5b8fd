"""Calibrations made by other programs: LeRobot's, or a calib.json from another folder."""

from pathlib import Path
from typing import Any

from fomo_ros.arm.measuring import Ranges, typed_ranges
from fomo_ros.arm.profile import Profile
from fomo_ros.arm.state import ArmState
from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK
from fomo_ros.errors import Code, Refusal
from fomo_ros.settings import variable
from fomo_ros.store import calibration
from fomo_ros.store.files import damaged, read_json, storing
from fomo_ros.vocabulary.state import ServoState

_FOLDERS = (
    "robots/so_follower",
    "robots/so101_follower",
    "teleoperators/so_leader",
    "teleoperators/so101_leader",
)
_TICK = {"type": "integer", "minimum": 0, "maximum": MAX_TICK}
_LEROBOT = {
    "type": "object",
    "additionalProperties": {
        "type": "object",
        "required": ["id", "homing_offset", "range_min", "range_max"],
        "properties": {
            "id": {"type": "integer"},
            "homing_offset": {"type": "integer"},
            "range_min": _TICK,
            "range_max": _TICK,
        },
    },
}
_EITHER = {"type": "object", "if": {"required": ["servos"]}}
_EITHER |= {"then": calibration.SCHEMA, "else": _LEROBOT}


def find_calibration(source: str) -> Path:
    """The file that `source` names, directly or as an id in LeRobot's cache."""
    if not source.strip() or "\0" in source:
        raise Refusal(Code.BAD_ARGUMENT, "Name the file, or the LeRobot id, to import.")
    path, cache = Path(source).expanduser(), _cache()
    with storing(path):
        if path.is_file():
            return path
    known = [file for folder in _FOLDERS for file in sorted((cache / folder).glob("*.json"))]
    found = [file for file in known if source.lower() in (file.stem.lower(), file.name.lower())]
    if len(found) > 1:
        listed = ", ".join(map(str, found))
        raise Refusal(Code.BAD_ARGUMENT, f"LeRobot has {source!r} twice. Name one of: {listed}.")
    if not found:
        ids = ", ".join(file.stem for file in known) or "none"
        raise Refusal(
            Code.NOT_FOUND,
            f"{source[:200]!r} is neither a file nor an id in {cache}. The ids there: {ids}.",
        )
    return found[0]


def imported_ranges(path: Path, profile: Profile, state: ArmState) -> Ranges:
    """The ranges in a file. One of LeRobot's must agree with what it stored in these servos."""
    document = read_json(path, _EITHER) or {}
    if "servos" in document:
        ours = calibration.parse_calibration(path, document, profile)
        ends = enumerate(zip(ours.measured_low, ours.measured_high, strict=True))
        return {index: (low, high) if low < high else None for index, (low, high) in ends}
    by_id = {entry["id"]: (name, entry) for name, entry in document.items()}
    if len(by_id) < len(document):
        raise damaged(path, "two joints have the same id")
    extremes = []
    for servo in state.servos:
        if servo.id not in by_id:
            raise damaged(path, f"no joint has id {servo.id}, which is {servo.name}")
        name, entry = by_id[servo.id]
        if entry["range_min"] >= entry["range_max"]:
            raise damaged(path, f"at {name}, range_min is not below range_max")
        _check_registers(path, entry, servo)
        ends_deg = (entry[end] * DEGREES_PER_TICK for end in ("range_min", "range_max"))
        extremes.append((servo.name, next(ends_deg), next(ends_deg)))
    return typed_ranges(profile, extremes)


def _check_registers(path: Path, entry: dict[str, Any], servo: ServoState) -> None:
    registers = {
        "homing_offset": servo.offset,
        "range_min": round(servo.min_limit_deg / DEGREES_PER_TICK),
        "range_max": round(servo.max_limit_deg / DEGREES_PER_TICK),
    }
    for field, held in registers.items():
        if entry[field] != held:
            raise Refusal(
                Code.BAD_CALIBRATION,
                f"{path} was made for another arm, or this one has been calibrated since: "
                f"{servo} holds {field} {held}, and the file says {entry[field]}. "
                "Nothing was changed. Import this arm's own file.",
            )


def _cache() -> Path:
    hub = variable("HF_HOME", f"{variable('XDG_CACHE_HOME', '~/.cache')}/huggingface")
    home = variable("HF_LEROBOT_HOME", f"{hub}/lerobot")
    return Path(variable("HF_LEROBOT_CALIBRATION", f"{home}/calibration")).expanduser()
