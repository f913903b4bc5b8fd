"""sim-arm.json: what a real arm keeps between programs, so that the simulated one does too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fomo_ros.bus.registers import MAX_TICK, Register
from fomo_ros.model.profile import Profile
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.store.files import damaged, locked, read_json, write_json

_TICK = {"type": "integer", "minimum": 0, "maximum": MAX_TICK}
_SERVO = {
    "type": "object",
    "required": ["degrees", "torque", "min_limit", "max_limit"],
    "properties": {
        "degrees": {"type": "number"},
        "torque": {"type": "boolean"},
        "min_limit": _TICK,
        "max_limit": _TICK,
    },
}


class ArmStateFile:
    """Each servo's position, torque and EEPROM limits, in one state folder."""

    def __init__(self, folder: Path, profile: Profile) -> None:
        self.path = folder / "sim-arm.json"
        self._profile = profile
        self._document: dict[str, Any] = {}

    def load(self) -> list[SimServo]:
        """The servos as they were left; folded and limp the first time."""
        robot, names = self._profile.name, self._profile.names
        arm = {"type": "object", "required": [*names], "properties": dict.fromkeys(names, _SERVO)}
        # Keyed by robot, since FOMO_HOME may serve one simulated robot after another.
        self._document = read_json(self.path, {"type": "object", "properties": {robot: arm}}) or {}
        servos = folded_servos(self._profile)
        if robot in self._document:
            for name, servo in zip(names, servos, strict=True):
                self._restore(name, servo, self._document[robot][name])
        return servos

    def save(self, servos: Sequence[SimServo]) -> None:
        """Write the file, if anything has changed."""
        arm = dict(zip(self._profile.names, map(_entry, servos), strict=True))
        document = {**self._document, self._profile.name: arm}
        if document != self._document:
            with locked(self.path):
                write_json(self.path, document)
            self._document = document

    def _restore(self, name: str, servo: SimServo, entry: dict[str, Any]) -> None:
        degrees = entry["degrees"]
        if not -1 <= degrees <= 361:
            raise damaged(self.path, f"{name} is at {degrees} degrees, outside 0 to 360")
        servo.move_by_hand(degrees)
        servo.set(Register.MIN_LIMIT, int(entry["min_limit"]))
        servo.set(Register.MAX_LIMIT, int(entry["max_limit"]))
        if entry["torque"]:
            servo.hold()


def _entry(servo: SimServo) -> dict[str, Any]:
    return {
        "degrees": round(servo.degrees, 3),
        "torque": servo.torque,
        "min_limit": servo.get(Register.MIN_LIMIT),
        "max_limit": servo.get(Register.MAX_LIMIT),
    }
