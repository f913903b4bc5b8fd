"""The actions that `move` takes, and how a list of them becomes one request."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, StrictBool, create_model, model_validator

from fomo_ros.tools.arm.derived import Derived, derive, offered
from fomo_ros.tools.arm.fields import FromJson, Joint, Number
from fomo_ros.tools.definition import Arguments
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.limits import each_once, mistake
from fomo_ros.vocabulary.steps import KINDS, Step
from fomo_ros.vocabulary.verbs import MoveRequest

_WAYS = ("to", "by", "rel")
_STEPS = ", ".join(KINDS)


class Look(Arguments):
    pan: Number | None = Field(None, description="Degrees from home; + is left.")
    tilt: Number | None = Field(None, description="Degrees from home; + is up.")

    @model_validator(mode="after")
    def _not_empty(self) -> "Look":
        if self.pan is None and self.tilt is None:
            raise ValueError("give pan, tilt or both")
        return self


class Action(Arguments):
    """fomo-the-arm's words, which a request spells in its own way. ACTION has the others too."""

    joint: Joint | None = Field(None, description="A name or an id, with one of to, by and rel.")
    to: Number | None = Field(None, description="Servo degrees; 180 is the servo's centre.")
    by: Number | None = Field(None, description="Degrees from where the joint is.")
    rel: Number | None = Field(None, description="Degrees from home.")
    look: Annotated[Look | None, FromJson] = Field(
        None, description="Turn the head.", json_schema_extra={"needs": "head"}
    )
    home: StrictBool | None = Field(None, description="true: fold everything.")
    stop: StrictBool | None = Field(None, description="true: halt at once, and hold.")
    torque: StrictBool | None = Field(
        None, description="true: hold still. false: go limp, which only a folded arm may."
    )
    read: StrictBool | None = Field(None, description="true: report angles, and where the $tip is.")

    @model_validator(mode="after")
    def _clear(self) -> "Action":
        ways = [way for way in _WAYS if getattr(self, way) is not None]
        if len(ways) > 1:
            raise ValueError(f"{' and '.join(ways)} contradict each other; give one")
        if ways and self.joint is None:
            raise ValueError(f"{ways[0]} needs a joint")
        if self.joint is not None and not ways:
            raise ValueError("joint needs a number in one of to, by and rel")
        if self.aim is not None and not any(self.aim.values()):
            raise ValueError("look_at: give either a pixel or a point")
        motions = [kind for kind in (*KINDS, "home") if getattr(self, kind)]
        if self.step_kind and len(motions) > 1:
            raise ValueError(f"{' and '.join(motions)} need an order; make each its own action")
        if not (motions or self.has_target or self.stop or self.read or self.torque is not None):
            raise ValueError(
                f"this asks for nothing; give joint, {_STEPS}, look, look_at or torque, or set "
                "home, stop or read to true"
            )
        return self

    @property
    def aim(self) -> dict[str, Any] | None:
        """Its look_at, as the request's fields."""
        look_at: Derived[MoveRequest] | None = vars(self)["look_at"]
        return None if look_at is None else look_at.values()

    @property
    def has_target(self) -> bool:
        """Whether it sends a joint somewhere other than home."""
        return not (self.joint is None and self.look is None and self.aim is None)

    @property
    def step_kind(self) -> str:
        """Which step it is; empty if it is none."""
        return next((kind for kind in KINDS if getattr(self, kind)), "")


def _object(kind: type, name: str, description: str, needs: str) -> Any:
    return offered(Annotated[derive(Derived, kind, name), FromJson], description, needs)


ACTION = create_model(
    "Action",
    __base__=Action,
    look_at=_object(MoveRequest, "look_at", "Aim the camera.", "head"),
    **{name: _object(Step, name, *kind) for name, kind in KINDS.items()},
)


def merged(actions: Sequence[Action]) -> dict[str, Any]:
    """What these actions do together, as a request's fields. A stop among them has run already."""
    aims = [action.aim for action in actions if action.aim]
    if len(aims) > 1:
        raise mistake("actions", "there is more than one look_at")
    in_ramp = next((index for index, each in enumerate(actions) if each.step_kind), len(actions))
    for index, action in enumerate(actions[:in_ramp]):
        # A target after home is an exception to it. One before it reads as "and then go home".
        if action.home and any(earlier.has_target for earlier in actions[:index]):
            raise mistake(
                f"actions.{index}",
                "home contradicts the targets before it, since a list is one ramp. Send it as a "
                "second move, or put it first to fold only the other joints",
            )

    def targets(way: str) -> dict[str, float]:
        given = ((str(each.joint), getattr(each, way)) for each in actions)
        return each_once("actions", (target for target in given if target[1] is not None))

    looks = (each.look.model_dump(exclude_none=True).items() for each in actions if each.look)
    return dict(
        *aims,
        to=targets("to"),
        by=targets("by"),
        rel=targets("rel"),
        look=each_once("actions", (offset for look in looks for offset in look)),
        home=any(action.home for action in actions[:in_ramp]),
        steps=_steps(actions, in_ramp),
        torque_on=any(action.torque is True for action in actions),
        torque_off=any(action.torque is False for action in actions),
        read=any(action.read for action in actions),
    )


def _steps(actions: Sequence[Action], first: int) -> list[Step]:
    """What follows the ramp, in order."""
    steps = []
    for index, action in enumerate(actions[first:], start=first):
        if action.has_target:
            raise mistake(
                f"actions.{index}",
                f"joint targets make one ramp, which runs before any of {_STEPS}. Put it first, "
                "or send it as a second move",
            )
        if kind := action.step_kind:
            try:
                steps.append(getattr(action, kind).filled(kind=kind))
            except Refusal as refusal:
                raise Refusal(refusal.code, f"actions.{index}.{refusal.text}") from None
        elif action.home:
            steps.append(Step("home"))
    return steps
