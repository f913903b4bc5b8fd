"""From what was seen and heard on the robot's topics to the reason why it does not answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fomo_ros.g1 import fsm
from fomo_ros.g1.codes import NONE

# As the fields of `fomo doctor`'s findings: the check, its verdict, and what to do.
Remark = tuple[str, Literal["ok", "note", "FAIL"], str]


@dataclass
class Evidence:
    """What a listener that only reads has found."""

    place: str  # the interface and the domain, in words
    domain: int
    middleware: str
    sport_service: str
    announced: bool = False  # discovery shows one of the robot's topics, with somebody on it
    other_sport_service: str = ""  # the name that the robot listens to instead
    odometry: bool = False
    battery: bool = False
    controller: str | None = None  # None: no reply; empty: debug mode
    fsm_id: int = NONE
    mode_machine: int = NONE

    @property
    def heard(self) -> bool:
        """Whether any data came."""
        return self.odometry or self.battery or self.answered

    @property
    def answered(self) -> bool:
        """Whether any request got its reply."""
        return self.controller is not None or self.fsm_id != NONE

    @property
    def explains_controller(self) -> bool:
        """Whether the FSM is known, or the reason why it is not."""
        if self.controller is None:
            return False
        return self.fsm_id != NONE or not self.controller or bool(self.other_sport_service)


def diagnose(found: Evidence) -> Iterator[Remark]:
    """The checks in order. Those that an earlier failure would only echo are left out."""
    if not (found.announced or found.heard):
        domain = " The robot is on domain 0: unset ROS_DOMAIN_ID." if found.domain else ""
        text = (
            f"Wrong interface: nothing of a G1 shows {found.place}. Check the name, the cable, "
            f"that the robot is on, and that no firewall drops UDP multicast.{domain}"
        )
        yield "interface", "FAIL", text
        return
    yield "interface", "ok", f"A G1's topics show {found.place}."
    if not found.answered:
        but = "its data comes, but no reply does" if found.heard else "nothing comes on them"
        text = (
            f"Wrong middleware: {found.middleware} sees the robot's topics, and {but}. Unitree "
            "supports only Cyclone DDS: install it, and set RMW_IMPLEMENTATION=rmw_cyclonedds_cpp."
        )
        yield "middleware", "FAIL", text
        return
    yield "middleware", "ok", f"The robot replies over {found.middleware}."
    yield _controller(found)
    for check, came, loss in (
        ("odometry", found.odometry, "No walk can be measured, and no FSM is switched."),
        ("battery", found.battery, "g1_battery will fail."),
    ):
        yield (check, "ok", "It comes.") if came else (check, "FAIL", f"None comes. {loss}")


def _controller(found: Evidence) -> Remark:
    if found.controller == "":
        text = "Debug mode: the robot's own controller is off, so it neither walks nor gestures."
        return "controller", "FAIL", f"{text} Support the robot, and restart it."
    if found.fsm_id == NONE and (other := found.other_sport_service):
        text = f"This firmware calls its locomotion service {other}, not {found.sport_service}."
        return "controller", "FAIL", f"{text} Use --sport-service {other}."
    if found.fsm_id == NONE:
        text = f"The {found.sport_service} service does not tell its FSM."
        return "controller", "FAIL", f"{text} If the robot has just been switched on, wait."
    in_500 = found.mode_machine in fsm.ONE_AXIS_WAISTS
    if fsm.can_walk(found.fsm_id, walks_in_500=in_500):
        return "controller", "ok", f"{fsm.named(found.fsm_id)}."
    why = fsm.why_no_walk(found.fsm_id, walks_in_500=in_500)
    return "controller", "note", f"{fsm.named(found.fsm_id)}, and {why}"
