"""Calibrations made by other programs: LeRobot's, or a calib.json from another folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.calibration.measurement import Measurement
from fomo_ros.calibration.sweep import typed_ranges
from fomo_ros.model.profile import Profile
from fomo_ros.store import calibration, lerobot
from fomo_ros.store.files import damaged, read_json, storing
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import ServoState

_MOTORS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
_OLD_KEY = "motor_names"
_ANY_FORMAT = {
    "type": "object",
    "if": {"required": ["servos"]},
    "then": calibration.SCHEMA,
    "else": {"if": {"required": [_OLD_KEY]}, "else": lerobot.SCHEMA},
}


def import_calibration(source: str, profile: Profile, servos: Sequence[ServoState]) -> Measurement:
    """The ranges in the file that `source` names, directly or as an id in LeRobot's cache."""
    found, arm = _find(source), lerobot.fingerprint(servos)
    # A leader and its follower often share an id, and the servos tell which is meant.
    fitting = found if len(found) == 1 else lerobot.made_for(arm, found)
    if not fitting:
        raise _not_imported(
            f"LeRobot has {source!r} more than once, and none fits this arm. To learn why, name "
            f"one of {', '.join(map(str, found))}."
        )
    try:
        return _read(fitting[0], profile, servos)
    except Refusal as refusal:
        if other := lerobot.other_file(arm, fitting[0]):
            raise Refusal(refusal.code, f"{refusal.text} {other}") from None
        raise


def _find(source: str) -> list[Path]:
    if not source.strip() or "\0" in source:
        raise Refusal(Code.BAD_ARGUMENT, "Name the file, or the LeRobot id, to import.")
    path = lerobot.expanded(source)
    with storing(path):
        if path.is_file():
            return [path]
    known = lerobot.cached_files()
    found = [file for file in known if source.lower() in (file.stem.lower(), file.name.lower())]
    if not found:
        ids = ", ".join(file.stem for file in known) or "none"
        raise Refusal(
            Code.NOT_FOUND,
            f"{source[:200]!r} is neither a file nor an id in {lerobot.cache_folder()}. "
            f"The ids there: {ids}.",
        )
    return found


def _read(path: Path, profile: Profile, servos: Sequence[ServoState]) -> Measurement:
    document, method = read_json(path, _ANY_FORMAT) or {}, f"imported:{path.name}"
    if "servos" in document:
        ours = calibration.parse_calibration(path, document, profile)
        for index in ours.shifted([servo.offset for servo in servos]):
            servo = servos[index]
            raise _another_arms(path, servo, "homing_offset", servo.offset, ours.offsets[index])
        ends = enumerate(zip(ours.measured_low, ours.measured_high, strict=True))
        ranges = {index: (low, high) if low < high else None for index, (low, high) in ends}
        return Measurement(ranges, method, ours.zeros)
    if _OLD_KEY in document:
        raise _not_imported(
            f"{path} is in LeRobot's older format, which holds no ranges. Calibrate the arm with a "
            "present LeRobot (`lerobot-calibrate`) and import that file, or measure it by hand."
        )
    by_id = {entry["id"]: (name, entry) for name, entry in document.items()}
    if len(by_id) < len(document):
        raise damaged(path, "two joints have the same id")
    _check_ids(path, document, profile)
    extremes = []
    for joint, servo in zip(profile.joints, servos, strict=True):
        if servo.id not in by_id:
            raise damaged(path, f"no joint has id {servo.id}, which is {servo.name}")
        name, entry = by_id[servo.id]
        if entry["range_min"] >= entry["range_max"]:
            raise damaged(path, f"at {name}, range_min is not below range_max")
        if entry.get("drive_mode") and joint.sign > 0:
            raise _not_imported(
                f"{path} gives {name} drive_mode 1, so that joint turns the other way than on "
                f"{profile.name}. If it really does, copy the profile and give {joint.name} "
                "`sign: -1`; if not, calibrate with LeRobot again."
            )
        _check_registers(path, entry, servo)
        low, high = (entry[end] * DEGREES_PER_TICK for end in ("range_min", "range_max"))
        extremes.append((servo.name, low, high))
    return Measurement(typed_ranges(profile, extremes), method)


def _check_ids(path: Path, document: dict[str, Any], profile: Profile) -> None:
    """A joint is known by the profile's name, or else by its place in LeRobot's arm."""
    by_place = zip(_MOTORS, profile.ids, strict=True) if len(profile.ids) == len(_MOTORS) else ()
    expected = dict(by_place) | dict(zip(profile.names, profile.ids, strict=True))
    wrong = [
        f"{name} has id {entry['id']} and not {expected[name.lower()]}"
        for name, entry in document.items()
        if expected.get(name.lower(), entry["id"]) != entry["id"]
    ]
    if wrong:
        raise _not_imported(
            f"{path} numbers the servos otherwise than {profile.name}, so a command would turn the "
            f"wrong joint: {'; '.join(wrong)}. Give the servos their ids with `fomo setup --ids` "
            "and calibrate again, or copy the profile and change its ids."
        )


def _check_registers(path: Path, entry: dict[str, Any], servo: ServoState) -> None:
    for field, held in lerobot.fingerprint([servo])[servo.id]._asdict().items():
        if entry[field] != held:
            raise _another_arms(path, servo, field, held, entry[field])


def _another_arms(
    path: Path, servo: ServoState, field: str, held: int, stored: int | None
) -> Refusal:
    return _not_imported(
        f"{path} was made for another arm, or this one has been calibrated since: {servo} holds "
        f"{field} {held}, and the file says {stored}. Import this arm's own file."
    )


def _not_imported(reason: str) -> Refusal:
    return Refusal(Code.BAD_CALIBRATION, f"{reason} Nothing was changed.")
