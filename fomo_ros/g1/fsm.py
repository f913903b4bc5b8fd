"""The one table of what each of the G1's FSM states allows."""

from dataclasses import dataclass
from enum import Enum

from fomo_ros.g1.codes import WRONG_FSM, Declined
from fomo_ros.vocabulary.errors import Code

GESTURE_FSM = 500  # the state that the gate switches to for a gesture
RUN_FSM = 801
# The values of mode_machine, in Unitree's g1_description, of 23-DoF robots and of those whose
# waist is locked. These have no FSM 501, and walk in 500.
ONE_AXIS_WAISTS = (1, 3, 4, 6, 10, 12, 14, 16)
STANDING_MODES = (0, 3)  # the modes of RUN_FSM in which the arm is free


class GestureRule(Enum):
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
    walks: bool = False  # on every robot; see `can_walk`
    gestures: GestureRule = GestureRule.NEVER
    may_be_sent: bool = False  # any other id, sent to a standing robot, can make it fall


STATES = {
    0: State("zero torque"),
    1: State("damping"),
    2: State("squat"),
    3: State("sit"),
    4: State("locked stand", gestures=GestureRule.AFTER_STAND_UP),
    200: State("old main controller"),
    500: State("walk", gestures=GestureRule.ALWAYS, may_be_sent=True),
    501: State("walk, 3-DoF waist", walks=True, gestures=GestureRule.ALWAYS, may_be_sent=True),
    702: State("getting up"),
    706: State("squat or stand"),
    801: State("run", walks=True, gestures=GestureRule.WHEN_STANDING, may_be_sent=True),
    802: State("run, newer firmware", gestures=GestureRule.AFTER_SWITCH, may_be_sent=True),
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


def can_walk(fsm: int, *, walks_in_500: bool) -> bool:
    """Whether a robot may be sent a velocity in this state."""
    return state(fsm).walks or (fsm == GESTURE_FSM and walks_in_500)


def why_no_walk(fsm: int, *, walks_in_500: bool) -> str:
    """What walking needs, and how a person gets there from this state."""
    needs = f"walking needs {'500, ' * walks_in_500}501 or 801. {_way_from(fsm)}"
    if fsm != GESTURE_FSM:
        return needs
    return f"{needs} If this robot does walk in 500, they start the gate with --walk-in-500."


def check_walk(fsm: int, *, walks_in_500: bool) -> None:
    """Refuse a walk unless the state allows it."""
    if not can_walk(fsm, walks_in_500=walks_in_500):
        why = why_no_walk(fsm, walks_in_500=walks_in_500)
        raise wrong(f"the robot is in {named(fsm)}, and {why}")


def needs_switch(fsm: int, mode: int, *, allow_stand_up: bool) -> bool:
    """Whether a gesture must be preceded by a switch to 500. Refuses where none is safe."""
    rule = state(fsm).gestures
    needs_leave = rule is GestureRule.AFTER_STAND_UP and not allow_stand_up
    if rule is GestureRule.NEVER or needs_leave:
        option = " Or start the gate with allow_stand_up." if needs_leave else ""
        raise wrong(
            f"the robot is in {named(fsm)}, and gestures need 500, 501 or 801. "
            f"{_way_from(fsm)}{option}"
        )
    if rule is GestureRule.WHEN_STANDING:
        return mode not in STANDING_MODES
    return rule is not GestureRule.ALWAYS


def _way_from(fsm: int) -> str:
    if state(fsm).may_be_sent:
        return "A person selects the walking or the running mode with the remote or the app."
    return (
        "The id does not tell whether the robot is standing, so a person has to bring it up with "
        "the remote while it is supported: damping (1), locked stand (4), then walk or run."
    )
