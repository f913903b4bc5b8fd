"""LeRobot's calibration files, and which arm each was made for.

LeRobot writes a file's offsets and ranges into the servos too, so they tell the arms apart.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from fomo_ros.bus.blocks import Settings
from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK
from fomo_ros.settings import variable
from fomo_ros.store.files import read_json
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import ServoState

Role = Literal["follower", "leader"]

_FILES: dict[Role, str] = {  # such as so_follower, so101_follower and so100_leader
    "follower": "robots/*so*_follower*/*.json",
    "leader": "teleoperators/*so*_leader*/*.json",
}
_TICK = {"type": "integer", "minimum": 0, "maximum": MAX_TICK}
SCHEMA = {
    "type": "object",
    "additionalProperties": {
        "type": "object",
        "required": ["id", "homing_offset", "range_min", "range_max"],
        "properties": {
            "id": {"type": "integer"},
            "drive_mode": {"enum": [0, 1]},
            "homing_offset": {"type": "integer"},
            "range_min": _TICK,
            "range_max": _TICK,
        },
    },
}


class Stored(NamedTuple):
    """What a calibration leaves in one servo, under the file's names."""

    homing_offset: int
    range_min: int
    range_max: int


Fingerprint = Mapping[int, Stored]  # by servo id


def fingerprint(servos: Iterable[ServoState]) -> Fingerprint:
    """That of a driver's servos."""
    return {s.id: Stored(s.offset, _tick(s.min_limit_deg), _tick(s.max_limit_deg)) for s in servos}


def surveyed_fingerprint(settings: Mapping[int, Settings]) -> Fingerprint:
    """That of the servos which a survey of the bus found."""
    return {key: Stored(s.offset, s.min_limit, s.max_limit) for key, s in settings.items()}


def cache_folder() -> Path:
    """Where LeRobot keeps the files."""
    hub = variable("HF_HOME", f"{variable('XDG_CACHE_HOME', '~/.cache')}/huggingface")
    home = variable("HF_LEROBOT_HOME", f"{hub}/lerobot")
    return expanded(variable("HF_LEROBOT_CALIBRATION", f"{home}/calibration"))


def expanded(path: str) -> Path:
    """With ~ replaced. Path.expanduser would raise for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def cached_files(role: Role | None = None) -> list[Path]:
    """The files of the followers or of the leaders; by default, of both."""
    patterns = [_FILES[role]] if role else _FILES.values()
    return [file for pattern in patterns for file in sorted(cache_folder().glob(pattern))]


def made_for(arm: Fingerprint, files: Iterable[Path]) -> list[Path]:
    """Those of these files that were made for this very arm."""
    found = []
    for path in files:
        with suppress(Refusal):
            entries = (read_json(path, SCHEMA) or {}).values()
            if arm == {each["id"]: Stored(*map(each.get, Stored._fields)) for each in entries}:
                found.append(path)
    return found


def other_file(arm: Fingerprint, expected: Path) -> str:
    """A sentence that names the arm's own file, if that is not the expected one; else empty."""
    if made_for(arm, [expected]):
        return ""
    found = made_for(arm, cached_files())
    return f"These servos match {found[0]}: are two arms' ports swapped?" if found else ""


def check_role(arm: Fingerprint, role: Role) -> None:
    """Refuse an arm that LeRobot knows, but only in the other role."""
    other: Role = "leader" if role == "follower" else "follower"
    if (found := made_for(arm, cached_files(other))) and not made_for(arm, cached_files(role)):
        raise Refusal(
            Code.BAD_CALIBRATION,
            f"The arm on the {role}'s port is a {other}: its servos match {found[0]}. Nothing "
            f"was moved. Swap the two ports; or, if it is the {role}, calibrate it as one with "
            "`lerobot-calibrate`.",
        )


def _tick(degrees: float) -> int:
    return round(degrees / DEGREES_PER_TICK)
