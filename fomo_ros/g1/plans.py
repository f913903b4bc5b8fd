"""From what was asked to what will be sent: the clamps, and a report of each that bit."""

import math
from dataclasses import dataclass, field

from fomo_ros.vocabulary.errors import Code, Refusal

MAX_VELOCITY = {"vx": 0.5, "vy": 0.2, "vyaw": 0.6}  # m/s, m/s, rad/s
MAX_DURATION = 10.0  # seconds
MAX_HOLD = 15.0  # seconds; the robot lets go by itself after 20
DISTANCE = (0.1, 1.0)  # metres; nothing visible happens below
SPEED = (0.05, 0.5)  # m/s
SHORT_WALK = 0.3  # metres
SHORT_WALK_SPEED = 0.15  # m/s, at least
YAW_RATE = (0.1, 0.6)  # rad/s
USUAL_YAW_RATE = 0.3
_FULL_TURN = 6.3  # radians: 2π, however it was rounded
SLICE = 0.9  # seconds that the robot walks on if the gate dies
RENEWAL = 0.3  # seconds between slices


@dataclass(frozen=True)
class Clamp:
    """A value that was changed."""

    name: str
    requested: float
    used: float


@dataclass(frozen=True)
class Leg:
    """One step of a command."""

    command: str
    start_s: float
    duration_s: float


@dataclass
class Plan:
    """What the gate made of a request."""

    clamps: list[Clamp] = field(default_factory=list)
    legs: list[Leg] = field(default_factory=list)
    duration_s: float = 0.0
    nearest_limit: str = ""
    margin: float = 0.0

    def clamp(self, name: str, value: float, low: float, high: float) -> float:
        """A value within bounds."""
        return self._noted(name, value, min(max(value, low), high))

    def clamp_size(self, name: str, value: float, low: float, high: float) -> float:
        """A value whose size is within bounds. It keeps its sign."""
        return self._noted(name, value, math.copysign(min(max(abs(value), low), high), value))

    def clamp_rate(self, name: str, value: float, low: float, high: float) -> float:
        """A value's size, within bounds. The direction is another argument's to give."""
        return self._noted(name, value, min(max(abs(value), low), high))

    def then(self, command: str, seconds: float) -> None:
        """Add a leg after the others."""
        self.legs.append(Leg(command, self.duration_s, seconds))
        self.duration_s += seconds

    def near(self, uses: dict[str, tuple[float, float]]) -> None:
        """Of some values, each with its limit, note the one that has used most of its range."""
        self.nearest_limit = max(uses, key=lambda name: abs(uses[name][0]) / uses[name][1])
        value, limit = uses[self.nearest_limit]
        self.margin = limit - abs(value)

    def about_clamps(self) -> str:
        """A sentence on the clamps, if there were any."""
        changes = ", ".join(f"{c.name} from {c.requested:g} to {c.used:g}" for c in self.clamps)
        text = f"Clamped {changes}." if changes else ""
        for clamp in self.clamps:
            if clamp.name == "duration":
                share = int(100 * clamp.used / clamp.requested)
                text += f" That leaves it at {share} % of the way."
        return text

    def _noted(self, name: str, requested: float, used: float) -> float:
        if not math.isclose(requested, used):
            self.clamps.append(Clamp(name, requested, used))
        return used


@dataclass(frozen=True)
class Stride:
    """A velocity in the robot's own frame, for a time."""

    vx: float
    vy: float
    vyaw: float
    duration: float

    @property
    def metres(self) -> float:
        """The length of the way."""
        return math.hypot(self.vx, self.vy) * self.duration

    @property
    def radians(self) -> float:
        """The change of heading."""
        return self.vyaw * self.duration

    def __str__(self) -> str:
        return f"vx {self.vx:g} m/s, vy {self.vy:g} m/s, vyaw {self.vyaw:g} rad/s"


def check_finite(**values: float) -> None:
    """Refuse NaN and infinity, which would slip through a clamp or be taken for a limit."""
    for name, value in values.items():
        if not math.isfinite(value):
            raise Refusal(Code.BAD_ARGUMENT, f"{name} is {value}, and must be a finite number.")


def move_velocity(plan: Plan, vx: float, vy: float, vyaw: float, duration: float) -> Stride:
    """The stride of g1_move_velocity."""
    check_finite(vx=vx, vy=vy, vyaw=vyaw, duration=duration)
    if duration <= 0:
        raise Refusal(Code.BAD_ARGUMENT, f"duration is {duration:g}, and must be above 0 s.")
    if not (vx or vy or vyaw):
        raise Refusal(Code.BAD_ARGUMENT, "vx, vy and vyaw are all 0. To stop, call g1_stop.")
    return _stride(plan, vx, vy, vyaw, duration)


def walk_forward(plan: Plan, distance: float, speed: float) -> Stride:
    """The stride of g1_walk_forward."""
    check_finite(distance=distance, speed=speed)
    if not distance:
        raise Refusal(Code.BAD_ARGUMENT, "distance is 0. Give 0.1 to 1 m, negative for backward.")
    distance = plan.clamp_size("distance", distance, *DISTANCE)
    slowest = SHORT_WALK_SPEED if abs(distance) < SHORT_WALK else SPEED[0]
    speed = plan.clamp_rate("speed", speed, slowest, SPEED[1])
    vx, duration = math.copysign(speed, distance), abs(distance) / speed
    return _stride(plan, vx, 0.0, 0.0, duration, distance=(distance, DISTANCE[1]))


def turn(plan: Plan, angle_rad: float, yaw_rate: float) -> Stride:
    """The stride of g1_turn. Without a rate, it takes one at which the angle fits."""
    check_finite(angle_rad=angle_rad, yaw_rate=yaw_rate)
    if not angle_rad:
        raise Refusal(Code.BAD_ARGUMENT, "angle_rad is 0. Give an angle; positive turns left.")
    if abs(angle_rad) > _FULL_TURN:
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"angle_rad is {angle_rad:g}, more than a full turn, so it is probably in degrees. "
            f"Give radians, within ±2π: {angle_rad:g}° is {math.radians(angle_rad):.4g}.",
        )
    angle = plan.clamp_size("angle_rad", angle_rad, 0.0, math.tau)
    yaw_rate = yaw_rate or min(max(USUAL_YAW_RATE, abs(angle) / MAX_DURATION), YAW_RATE[1])
    rate = plan.clamp_rate("yaw_rate", yaw_rate, *YAW_RATE)
    return _stride(plan, 0.0, 0.0, math.copysign(rate, angle), abs(angle) / rate)


def _stride(
    plan: Plan, vx: float, vy: float, vyaw: float, duration: float, **uses: tuple[float, float]
) -> Stride:
    velocity = {
        name: plan.clamp_size(name, value, 0.0, limit)
        for (name, limit), value in zip(MAX_VELOCITY.items(), (vx, vy, vyaw), strict=True)
    }
    duration = plan.duration_s = plan.clamp("duration", duration, 0.0, MAX_DURATION)
    stride = Stride(**velocity, duration=duration)
    uses |= {name: (value, MAX_VELOCITY[name]) for name, value in velocity.items()}
    plan.near(uses | {"duration": (duration, MAX_DURATION)})
    renewals = max(math.ceil((duration - SLICE) / RENEWAL - 1e-9), 0)
    for start in (round(count * RENEWAL, 3) for count in range(renewals + 1)):
        plan.legs.append(Leg(str(stride), start, round(min(SLICE, duration - start), 3)))
    return stride
