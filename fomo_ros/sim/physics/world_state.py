"""sim-world.json: where the physics simulator's things are, now and for its next start."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK, Register
from fomo_ros.store.files import damaged, locked, read_json, write_json
from fomo_ros.vocabulary.errors import Code, Refusal

if TYPE_CHECKING:
    from fomo_ros.sim.physics.world import World

_NAME = "sim-world.json"
_NEAR_GOAL = 10.0  # degrees; a goal further off belongs to another state of the arm


def _numbers(count: int, bound: float) -> dict[str, object]:
    number = {"type": "number", "minimum": -bound, "maximum": bound}
    return {"type": "array", "items": number, "minItems": count, "maxItems": count}


_CUBE = {
    "type": "object",
    "required": ["position", "orientation"],
    "properties": {"position": _numbers(3, 1000), "orientation": _numbers(4, 1)},
}
_GOAL = {"type": "integer", "minimum": -MAX_TICK, "maximum": MAX_TICK}
_SCHEMA = {
    "type": "object",
    "required": ["cubes"],
    "properties": {
        "cubes": {"type": "object", "additionalProperties": _CUBE},
        "goals": {"type": "object", "additionalProperties": _GOAL},
    },
}


class Whereabouts(NamedTuple):
    """Where a cube's centre is, in metres in base_link."""

    position: list[float]
    in_bowl: bool


def whereabouts(folder: Path) -> dict[str, Whereabouts]:
    """Where the simulator on this state folder has its cubes, as of 0.2 s ago at most."""
    document = read_json(folder / _NAME, _SCHEMA)
    if document is None:
        raise Refusal(Code.NOT_FOUND, f"No physics simulator has run on {folder}.")
    cubes = document["cubes"].items()
    return {name: Whereabouts(cube["position"], bool(cube.get("in_bowl"))) for name, cube in cubes}


class WorldStateFile:
    """The cubes, and the goals without which the arm would sag twice and lose its grip."""

    def __init__(self, folder: Path, world: "World") -> None:
        self.path = folder / _NAME
        self._world = world
        self._document: object = None

    def restore(self) -> None:
        """Put things back as they were left, if they were."""
        world, document = self._world, read_json(self.path, _SCHEMA) or {"cubes": {}}
        for cube in world.cubes:
            if saved := document["cubes"].get(cube.name):
                numbers = [*saved["position"], *saved["orientation"]]
                if any(number != number for number in numbers):
                    raise damaged(self.path, f"the {cube.name} cube's place is not a number")
                world.put(cube.name, saved["position"], saved["orientation"])
        for name, servo in zip(world.profile.names, world.servos, strict=True):
            goal = document.get("goals", {}).get(name)
            near = goal is not None and abs(goal * DEGREES_PER_TICK - servo.degrees) < _NEAR_GOAL
            if near and servo.torque:
                servo.set(Register.GOAL, int(goal))

    def save(self) -> None:
        """Write the file, if anything has changed."""
        world, bowl = self._world, self._world.bowl
        servos = zip(world.profile.names, world.servos, strict=True)
        document = {
            "cubes": {cube.name: self._cube(cube.name) for cube in world.cubes},
            "bowl": bowl and bowl._asdict(),
            "goals": {name: servo.get(Register.GOAL) for name, servo in servos if servo.torque},
        }
        if document != self._document:
            with locked(self.path):
                write_json(self.path, document)
            self._document = document

    def _cube(self, name: str) -> dict[str, object]:
        world, position = self._world, self._world.position(name).round(5).tolist()
        return {
            "position": position,
            "orientation": [round(part, 4) for part in world.orientation(name)],
            "in_bowl": bool(world.bowl and world.bowl.holds(position)),
        }
