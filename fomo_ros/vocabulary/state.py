"""What is known of a robot at one instant. A reading that is missing is NaN."""

from dataclasses import dataclass
from math import hypot, nan

from fomo_ros.vocabulary.base import Result
from fomo_ros.vocabulary.errors import Code, Refusal


@dataclass(frozen=True, slots=True)
class ServoState:
    """One servo. While it is not fresh its readings are NaN, and `torque` is the last known."""

    name: str
    id: int
    fresh: bool = False
    torque: bool = False
    grasping: bool = False
    position_deg: float = nan
    commanded_deg: float = nan
    speed_dps: float = nan
    load: float = nan
    voltage: float = nan
    temperature: float = nan
    faults: tuple[str, ...] = ()
    unfit: str = ""
    min_limit_deg: float = nan
    max_limit_deg: float = nan
    max_voltage: float = nan
    offset: int = 0
    gain: int = 32  # P
    effort: float = nan  # N·m that it gives, toward more servo degrees
    external_torque: float = 0.0  # N·m on it that neither gravity nor friction explains
    contact: int = 0  # the way in which it pushes on something: 1, -1, or 0 if it is free

    def __str__(self) -> str:
        return f"{self.name} (servo {self.id})"


@dataclass(frozen=True, slots=True)
class CommandState:
    """The command that the driver follows, or the last one that it followed."""

    id: int = 0
    running: bool = False
    step: float = 0.0
    code: str = ""
    text: str = ""
    blocked: tuple[str, ...] = ()
    leg_step: int = 0  # where the newest streamed leg that it took began
    touched: bool = False  # it met something where its legs allowed that

    @property
    def failure(self) -> Refusal | None:
        """Why it ended early, if it did."""
        return Refusal(Code(self.code), self.text) if self.code else None


@dataclass(frozen=True, slots=True)
class Estimate:
    """What the driver has learnt of the arm. The defaults are those of one that never sags."""

    raising: float = 0.0  # times its load, that a joint needs to raise it
    lowering: float = 0.0  # and to lower it
    payload_kg: float = 0.0
    friction: float = 0.0  # N·m, without a load
    lag: float = 1.0  # times the model's


@dataclass(frozen=True)
class DriverState:
    """The bus and its servos, as the driver last read them."""

    connected: bool
    problem: str
    epoch: int
    folded: bool
    servos: tuple[ServoState, ...]
    command: CommandState
    locked: bool = False
    port: str = ""
    notes: tuple[str, ...] = ()  # what is odd about the bus
    weak_supply: bool = False  # it has been under the profile's floor for as long as that allows
    estimate: Estimate = Estimate()
    force: tuple[float, ...] = (0.0, 0.0, 0.0)  # about so many newtons on the tip, in base_link
    touching: bool = False  # the arm pushes on something; a grasp does not count

    @property
    def force_n(self) -> float:
        """About how hard it touches something; 0 if it does not."""
        return hypot(*self.force) * self.touching

    @property
    def powered(self) -> bool:
        """Whether any servo has torque."""
        return any(servo.torque for servo in self.servos)

    @property
    def unreadable(self) -> Refusal | None:
        """Why a joint's angle is missing, if one is (rule 10)."""
        if not self.connected:
            return Refusal(Code.NO_ARM, self.problem or "The driver is still looking for the arm.")
        if not all(servo.fresh for servo in self.servos):
            return Refusal(Code.SERVO_SILENT, self.problem)
        return None


@dataclass(frozen=True)
class Limit:
    """A rule that keeps a stream from its target."""

    code: str  # as that of the refusal which a move would get
    joints: tuple[str, ...]
    text: str
    target_deg: tuple[float, ...] = ()  # what each of `joints` heads for in place of its target


@dataclass(frozen=True)
class Status:
    """The guard's heartbeat."""

    instance: int = 0  # changes when the guard restarts
    robot: str = ""
    simulated: bool = False
    ready: bool = False
    gate_open: bool = False  # without i_know
    calibrated: bool = False
    home: str = ""  # the state folder
    busy: str = ""  # the running command
    done_s: float = 0.0
    total_s: float = 0.0
    hint: str = ""  # what a person should do meanwhile
    detail: str = ""  # how that is going, such as the joints that have a range so far
    epoch: int = 0  # the driver's, as the guard last saw it
    limits: tuple[Limit, ...] = ()


@dataclass(frozen=True)
class Senses:
    """What the head feels."""

    ok: bool = False  # it has answered lately
    mounted: bool = False  # the camera is on the head, not on the bench
    tof_mm: float = nan
    roll_deg: float = nan
    pitch_deg: float = nan
    rssi: float = nan
    uptime_s: float = nan
    age_s: float = nan


@dataclass(frozen=True)
class RobotState(Result):
    """A whole robot. A part that has fallen silent is None."""

    robot: str = ""  # its profile's name
    bridge: bool = False  # whether the verbs are served
    driver: DriverState | None = None
    guard: Status | None = None
    senses: Senses | None = None  # the camera's
    tip: tuple[float, ...] = ()  # the gripper's frame, or the camera: metres in base_link

    @property
    def servos(self) -> tuple[ServoState, ...]:
        """Every servo, in the profile's order."""
        return self.driver.servos if self.driver else ()

    @property
    def position(self) -> dict[str, float]:
        """Where each joint is, in servo degrees."""
        return {servo.name: servo.position_deg for servo in self.servos}

    @property
    def folded(self) -> bool:
        """Whether the arm would stay where it is without torque."""
        return bool(self.driver and self.driver.folded)

    @property
    def busy(self) -> str:
        """The running command; empty if there is none."""
        return self.guard.busy if self.guard else ""

    @property
    def limits(self) -> tuple[Limit, ...]:
        """What holds a stream back now."""
        return self.guard.limits if self.guard else ()
