"""The one table of what each of the G1's FSM states allows."""

from dataclasses import dataclass
from enum import Enum

from fomo_ros.errors import Code
from fomo_ros.g1.codes import WRONG_FSM, Declined

GESTURE_FSM = 500  # the state that the gate switches to for a gesture
RUN_FSM = 801
STANDING_MODES = (0, 3)  # the modes of RUN_FSM in which the arm is free


class Arm(Enum):
    """When a state lets the arm gesture."""

    NEVER = "no"
    ALWAYS = "yes"
    WHEN_STANDING = "in mode 0 or 3, else after a switch to 500"
    AFTER_SWITCH = "after a switch to 500"
    AFTER_STAND_UP = "after a switch to 500, with `allow_stand_up`"


@dataclass(frozen=True)
class State:
    """A row of the table."""

    name: str
    walks: bool = False
    arm: Arm = Arm.NEVER
    may_be_sent: bool = False  # any other id, sent to a standing robot, can make it fall


STATES = {
    0: State("zero torque"),
    1: State("damping"),
    2: State("squat"),
    3: State("sit"),
    4: State("locked stand", arm=Arm.AFTER_STAND_UP),
    200: State("old main controller"),
    500: State("walk", arm=Arm.ALWAYS, may_be_sent=True),
    501: State("walk, 3-DoF waist", walks=True, arm=Arm.ALWAYS, may_be_sent=True),
    702: State("getting up"),
    706: State("squat or stand"),
    801: State("run", walks=True, arm=Arm.WHEN_STANDING, may_be_sent=True),
    802: State("run, newer firmware", arm=Arm.AFTER_SWITCH, may_be_sent=True),
}
_UNKNOWN = State("unknown")


def state(fsm: int) -> State:
    """An id's row. An id that is not in the table allows nothing."""
    return STATES.get(fsm, _UNKNOWN)


def named(fsm: int) -> str:
    """An id as the texts give it."""
    return f"FSM {fsm} ({state(fsm).name})"


def wrong(text: str) -> Declined:
    """The gate's refusal at its first step."""
    return Declined(Code.WRONG_FSM, f"Refused with rc {WRONG_FSM}: {text}", WRONG_FSM)


def check_walk(fsm: int) -> None:
    """Refuse a walk unless the state allows it."""
    if not state(fsm).walks:
        raise wrong(f"the robot is in {named(fsm)}, and walking needs 501 or 801. {_way_from(fsm)}")


def needs_switch(fsm: int, mode: int, *, allow_stand_up: bool) -> bool:
    """Whether a gesture must be preceded by a switch to 500. Refuses where none is safe."""
    arm = state(fsm).arm
    if arm is Arm.NEVER or (arm is Arm.AFTER_STAND_UP and not allow_stand_up):
        option = " Or start the gate with allow_stand_up." if arm is Arm.AFTER_STAND_UP else ""
        raise wrong(
            f"the robot is in {named(fsm)}, and gestures need 500, 501 or 801. "
            f"{_way_from(fsm)}{option}"
        )
    return not (arm is Arm.ALWAYS or (arm is Arm.WHEN_STANDING and mode in STANDING_MODES))


def _way_from(fsm: int) -> str:
    if state(fsm).may_be_sent:
        return (
            "A person selects the walking (501) or running (801) mode with the remote or the app."
        )
    return (
        "The id does not tell whether the robot is standing, so a person has to bring it up with "
        "the remote while it is supported: damping (1), locked stand (4), then 501 or 801."
    )
