"""The actions of `move` that speak of places. They are terse: a model reads them at every turn."""

from typing import Annotated

from pydantic import Field, StrictBool

from fomo_ros.tools.arm.fields import FromJson, Number, needs
from fomo_ros.tools.definition import Arguments
from fomo_ros.vocabulary.steps import Step

_Numbers = Annotated[list[Number] | None, FromJson]


class StepArguments(Arguments):
    def step(self, kind: str) -> Step:
        """What the host is sent. Making it checks the fields against each other."""
        return Step(kind, **{name: value for name, value in self if value is not None})


class Reach(StepArguments):
    point: _Numbers = Field(None, description="[x, y, z] in metres: x forward, y left, z up.")
    by: _Numbers = Field(None, description="Or [dx, dy, dz] from here, keeping the pitch.")
    pitch: Number | None = Field(None, description="Degrees: 0 level, -90 down. Default: any.")
    roll: Annotated[Number | None, needs("gripper", "Of the wrist, in degrees.")] = None
    straight: StrictBool | None = Field(None, description="Keep to the line.")


class Grip(StepArguments):
    open: Number = Field(description="Per cent; 0 closes.")


class Place(StepArguments):
    point: _Numbers = Field(None, description="[x, y, z] of the thing's middle; z 0: on the table.")
    pixel: _Numbers = Field(None, description="Or [u, v] of it in the last photo.")
    pitch: Number | None = None
    roll: Number | None = None


class Pick(Place):
    open: Number | None = Field(None, description="Per cent, for a thing over 4 cm wide.")
