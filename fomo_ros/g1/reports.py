"""What each command found and did. The fields are those of its ROS response."""

from dataclasses import dataclass, field

from fomo_ros.g1.codes import NONE, Declined
from fomo_ros.g1.plans import Plan
from fomo_ros.vocabulary.errors import Refusal


@dataclass
class Report:
    """How a command ended. It is filled as the command goes, so a failure keeps the facts."""

    rc: int = NONE
    ending: Refusal | str = ""  # the text of a success

    def fail(self, refusal: Refusal) -> None:
        """End in a refusal, unless one came first: then this one adds to its text."""
        if isinstance(self.ending, Refusal):
            self.add(refusal.text)
        else:
            self.ending = Refusal(refusal.code, f"{self.ending} {refusal.text}".strip())
            self.rc = refusal.rc if isinstance(refusal, Declined) else self.rc

    def add(self, sentence: str) -> None:
        """Say more."""
        if isinstance(self.ending, Refusal):
            self.ending = Refusal(self.ending.code, f"{self.ending.text} {sentence}".strip())
        else:
            self.ending = f"{self.ending} {sentence}".strip()


@dataclass
class Walk:
    """A walk or a turn, as asked and as measured."""

    fsm_before: int = NONE
    vx: float = 0.0
    vy: float = 0.0
    vyaw: float = 0.0
    requested_m: float = 0.0
    requested_rad: float = 0.0
    measured: bool = False
    moved: bool = False
    measured_m: float = 0.0
    measured_rad: float = 0.0
    odom_source: str = ""


@dataclass
class WalkReport(Report):
    """The end of g1_move_velocity, g1_walk_forward or g1_turn."""

    walk: Walk = field(default_factory=Walk)
    plan: Plan = field(default_factory=Plan)


@dataclass
class GestureReport(Report):
    """The end of g1_arm_action."""

    action: str = ""
    action_id: int = NONE
    fsm_before: int = NONE
    fsm_after: int = NONE
    execute_rc: int = NONE
    release_rc: int = NONE
    plan: Plan = field(default_factory=Plan)


@dataclass
class StateReport(Report):
    """The end of g1_state."""

    fsm_id: int = NONE
    fsm_name: str = ""
    fsm_mode: int = NONE
    controller: str = ""
    debug_mode: bool = False
    can_walk: bool = False
    can_gesture: bool = False
    busy: str = ""
    has_odometry: bool = False
    at_rest: bool = False
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    soc_pct: int = NONE
    locked: bool = False
    mode_machine: int = NONE


@dataclass
class BatteryReport(Report):
    """The end of g1_battery."""

    soc_pct: int = 0
    soh_pct: int = 0
    voltage_v: float = 0.0
    current_a: float = 0.0
    cycle: int = 0
    temp_max_c: float = 0.0
    voltage_cells: list[float] = field(default_factory=list)
    topic: str = ""
    age_s: float = 0.0
    stale: bool = False


@dataclass(frozen=True)
class ListedAction:
    """An arm action that the firmware lists."""

    id: int
    name: str
    allowed: bool


@dataclass
class CallReport(Report):
    """The end of use_unitree."""

    value: int = NONE
    name: str = ""
    form: str = ""
    actions: list[ListedAction] = field(default_factory=list)
