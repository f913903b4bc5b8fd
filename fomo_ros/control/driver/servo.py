"""One servo as the driver sees it: what may be believed of it, and what it should be doing."""

import math
from collections import deque
from enum import Enum, auto
from functools import lru_cache
from statistics import median_low

from fomo_ros.bus.link import Goal, Settings, Telemetry
from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK, Fault, fault_names
from fomo_ros.model.contact import NOISE
from fomo_ros.model.motor import Motor
from fomo_ros.model.observer import JointObserver
from fomo_ros.model.path import LEG_STEPS, STEP
from fomo_ros.safety.rules import HOT, LIMIT_SLACK, MAX_SPEED
from fomo_ros.vocabulary.state import ServoState

SILENT_AFTER = 0.15  # seconds by default, and as many misses:
SILENT_MISSES = 4
STILL_AFTER = 0.1  # seconds

# Shares of full duty:
GRIP_DUTY = 0.22  # that a gripper can keep up
_GIVEN_WAY = 0.28
_STALE = 0.55  # no load asks this much of a servo, so a goal that is further off is an old one

_OVERDUE_AFTER = 0.045  # seconds
_BELIEVED_AFTER = 3  # readings that agree
_POSSIBLE_SPEED = 700.0  # °/s: more than any STS3215 turns
_POSSIBLE_JUMP = 2.0  # degrees
_UNWINDING = 0.35  # seconds in which a servo's ramp turns round from full speed, and comes back
_CREEP = 15.0  # °/s; a jaw that has lost its thing closes faster
_MAX_GOAL_STEP = MAX_SPEED * LEG_STEPS * STEP
ACCELERATION = 254  # the paths are ramped already; a slower ramp here would only add lag
_CUT_OUT = (Fault.OVERLOAD | Fault.OVER_TEMPERATURE).value  # the output is cut; torque reads on

# Frozen values are slow to make, and those of a joint at rest are the same in every cycle.
_state = lru_cache(maxsize=32)(ServoState)
_goal = lru_cache(maxsize=32)(Goal)


class Intent(Enum):
    """What the driver is bringing about."""

    NOTHING = auto()  # the servo is left as it was found
    POWER = auto()  # asked for, and not yet seen: a stop calls it off
    HOLD = auto()
    LIMP = auto()


class Servo:
    """Angles are servo degrees."""

    def __init__(self, model: JointObserver, silent_after: float = SILENT_AFTER) -> None:
        self.model = model
        self.joint = model.joint
        self.silent_after = silent_after
        self.intent = Intent.NOTHING
        self.settings: Settings | None = None
        self.reading: Telemetry | None = None  # the last that was believed
        self.answered = False  # in this cycle
        self.fresh = False
        self.released = False  # told to go limp since the last reading
        self.position = math.nan
        self.goal = math.nan
        self.held_back = 0.0  # its path's target less its goal (rule 9)
        self.pressing = 0.0  # the way in which it pushes as hard as it may, or 0
        self._duty_cap = (0, -math.inf)  # per mille, and until when
        self._own_limit: int | None = None  # the torque limit that it had before that
        self.voltage = self.temperature = math.nan  # medians of five
        self.unfit = ""  # why it can be given no goal
        self.window = (0.0, 360.0)
        self.top_speed = self.joint.speed  # °/s, of the last command
        self._grasped = False  # at the last reading
        self._read_at = self._moved_at = self._heard_at = self._found_at = -math.inf
        self._anchor = self._heard = math.nan
        self._agreeing = self._misses = self._faults = 0
        self._voltages: deque[float] = deque(maxlen=5)
        self._temperatures: deque[int] = deque(maxlen=5)

    @property
    def torque(self) -> bool:
        """Whether it had torque when it was last read."""
        return self.reading is not None and self.reading.torque

    @property
    def driven(self) -> bool:
        """Whether it has torque, and is to keep it."""
        return self.torque and not self.released and self.intent is not Intent.LIMP

    @property
    def still(self) -> bool:
        """Whether the shaft is at rest."""
        return self.fresh and self._read_at - self._moved_at >= STILL_AFTER

    @property
    def error(self) -> float:
        """How far the shaft is short of its goal."""
        return self.goal - self.position

    @property
    def contact(self) -> float:
        """The way in which it pushes on something, or 0."""
        return self.model.contact or self.pressing

    @property
    def closing(self) -> bool:
        """Whether it is a gripper whose path would have it further shut."""
        return self.joint.grips and (self.error + self.held_back) * self.joint.sign < 0

    @property
    def bears_load(self) -> bool:
        """Whether it pushes against the arm's weight."""
        return self.joint.lifts and self.model.load * (self.error + self.held_back) < 0

    @property
    def effort(self) -> float:
        """The N·m that it gives."""
        if self.reading is None:
            return math.nan
        return self.model.motor.torque(
            self.reading.load / 1000, self.reading.speed * DEGREES_PER_TICK
        )

    @property
    def hot(self) -> bool:
        """Whether it must stop pushing (rule 10)."""
        return self.temperature >= HOT

    @property
    def _squeeze(self) -> float:
        return GRIP_DUTY * self.model.motor.degrees_per_duty

    @property
    def grasping(self) -> bool:
        """Whether a gripper is pressing on something."""
        if not (self.joint.grips and self.torque and self.reading):
            return False
        lead = -self.error * self.joint.sign
        slow = abs(self.reading.speed) * DEGREES_PER_TICK < _CREEP
        # The first command may come before there has been time to see that it is still.
        rests = self.still or (slow and self._read_at - self._found_at < STILL_AFTER)
        # A thing that was caught by its corners turns in the jaw, which follows it.
        creeps = slow and self._grasped
        return (rests and lead > self._squeeze / 2) or (creeps and lead > self._squeeze / 4)

    @property
    def may_idle(self) -> bool:
        """Whether it has torque that a folded arm can do without."""
        empty = not self.joint.grips or (self.still and not self.grasping and not self.unfit)
        return self.torque and self.answered and empty

    @property
    def takes_goals(self) -> bool:
        """Whether a goal, sent in this cycle, would move it only where the goal says."""
        settings = self.settings
        if not self.answered or settings is None or self.unfit:
            return False
        low, high = settings.min_limit * DEGREES_PER_TICK, settings.max_limit * DEGREES_PER_TICK
        return low - LIMIT_SLACK <= self.goal <= high + LIMIT_SLACK

    @property
    def as_intended(self) -> bool:
        """Whether this cycle's reading shows what the driver intends."""
        if not self.answered or self.reading is None:
            return False
        if self.intent in (Intent.POWER, Intent.HOLD):
            return self.torque and self.reading.goal == self.setpoint().ticks
        return self.intent is Intent.NOTHING or not self.torque

    def far_off(self) -> bool:
        """Whether it is further from its goal than any load, and its speed, explain."""
        model, speed = self.model, abs(self.reading.speed) if self.reading else 0
        trail = model.patience * speed * DEGREES_PER_TICK
        return abs(self.error) > model.needs(math.copysign(1.0, self.error)).ever + trail

    def overdue(self, now: float) -> bool:
        """Whether it has missed so much of a path that the others should wait for it."""
        return now - self._read_at > _OVERDUE_AFTER and not self.answered

    def observe(self, telemetry: Telemetry | None, now: float) -> bool:
        """Take this cycle's reading, or its absence. Returns whether the servo has lost torque."""
        self.answered = telemetry is not None and self._believes(telemetry, now)
        if telemetry is None or not self.answered:
            self._misses += 1
            if self._misses >= SILENT_MISSES and now - self._read_at > self.silent_after:
                self._fall_silent()
            return False
        dropped = self.torque and not telemetry.torque and not self.released
        # A fault is believed at its second reading: one can start a fold.
        self._faults = telemetry.status & (self.reading or telemetry).status
        self.reading, self._read_at, self._misses, self.released = telemetry, now, 0, False
        self.position = telemetry.position * DEGREES_PER_TICK
        self.voltage, self.temperature = median_low(self._voltages), median_low(self._temperatures)
        if not abs(self.position - self._anchor) <= NOISE:
            self._anchor, self._moved_at = self.position, now
        if not self.fresh:
            self._found_at = now
        self.fresh = self.settings is not None
        if self.settings:
            self.unfit = _unfit(telemetry, self.settings)
            self.model.motor = Motor.of(self.settings.p_gain, self.voltage)
        if dropped:
            self.intent = Intent.HOLD
        self._follow(telemetry)
        self._grasped = self.grasping
        return dropped

    def steer(self, goal: float) -> None:
        """Move the goal on."""
        self.goal += max(-_MAX_GOAL_STEP, min(goal - self.goal, _MAX_GOAL_STEP))

    def cap_error(self, degrees: float) -> None:
        """Have it push no harder than at this error, while its own ramp follows a goal back."""
        duty = math.ceil(1000 * degrees / self.model.motor.degrees_per_duty)
        self._duty_cap = (duty, self._read_at + _UNWINDING)

    def torque_limit(self) -> int | None:
        """What to write to that register in this cycle, if anything."""
        if self.reading is None or not self.answered:
            return None
        (duty, until), found = self._duty_cap, self.reading.torque_limit
        if self._read_at < until:
            if found <= duty:
                return None
            self._own_limit = self._own_limit or min(found, 1000)
            return duty
        if found == self._own_limit:
            self._own_limit = None
        return self._own_limit

    def freeze(self, blocked: bool = False) -> None:
        """Hold where it is, and stop pushing. A gripper keeps its grasp.

        The goal stays if the shaft is about to reach it: taking the reading in its place would
        give way to the sag, a little further at every hold.
        """
        if self.intent is Intent.POWER:
            self.intent = Intent.NOTHING
        self.held_back = 0.0
        if not self.fresh or self.unfit or not self.driven:
            return
        self.intent = Intent.HOLD
        # After a gap, an old reading is far behind a shaft that has since reached its goal.
        if not (blocked or self.answered):
            return
        if self.closing:
            lead = self.error if self.grasping else -self._squeeze * self.joint.sign
        elif blocked or (not self.bears_load and (self.contact or self.far_off())):
            lead = self.model.holding_error
        elif self.far_off():  # it may be a heavy load, which must not be let down
            lead = math.copysign(self.model.needs(math.copysign(1.0, self.error)).ever, self.error)
        else:
            return
        self.goal, self.pressing = self.position + sorted((0.0, lead, self.error))[1], 0.0

    def rest(self) -> None:
        """Call it between commands."""
        self.held_back = 0.0
        if not self.driven:
            self.pressing = 0.0
        elif self._faults & _CUT_OUT and not self.unfit and self._beyond(_GIVEN_WAY):
            # It has given way. Left pulling, it would spring back to its goal when it recovers.
            self.goal, self.intent = self.position, Intent.HOLD

    def setpoint(self) -> Goal:
        """The goal for the wire. Rounding to a tick never takes it out of its window."""
        ticks = round(self.goal / DEGREES_PER_TICK)
        low, high = self.window
        if low - 1e-6 <= self.goal <= high + 1e-6:
            ticks = max(ticks, math.ceil(low / DEGREES_PER_TICK - 1e-6))
            ticks = min(ticks, math.floor(high / DEGREES_PER_TICK + 1e-6))
        if self.settings:
            ticks = max(self.settings.min_limit, min(ticks, self.settings.max_limit))
        return _goal(ticks, int(self.top_speed / DEGREES_PER_TICK), ACCELERATION)

    def state(self) -> ServoState:
        """What others are told."""
        reading, settings = self.reading, self.settings
        if not self.fresh or reading is None or settings is None:
            return ServoState(self.joint.name, self.joint.id, torque=self.torque)
        return _state(
            self.joint.name,
            self.joint.id,
            fresh=True,
            torque=reading.torque,
            grasping=self.grasping,
            position_deg=self.position,
            commanded_deg=self.goal,
            speed_dps=reading.speed * DEGREES_PER_TICK,
            load=reading.load / 1000,
            voltage=self.voltage,
            temperature=float(self.temperature),
            faults=fault_names(self._faults),
            unfit=self.unfit,
            min_limit_deg=settings.min_limit * DEGREES_PER_TICK,
            max_limit_deg=settings.max_limit * DEGREES_PER_TICK,
            max_voltage=settings.max_voltage,
            offset=settings.offset,
            gain=settings.p_gain,
            effort=self.effort,
            external_torque=round(self.model.external_torque, 3),
            contact=int(self.contact),
        )

    def disconnect(self) -> None:
        """Forget everything but whether it had torque: the port is gone."""
        self.answered = False
        self._fall_silent()

    def _believes(self, telemetry: Telemetry, now: float) -> bool:
        """An 8-bit checksum lets some damage through, so a leap must be read thrice."""
        position = telemetry.position * DEGREES_PER_TICK

        def reachable(origin: float, since: float) -> bool:
            elapsed = min(now - since, SILENT_AFTER)
            return abs(position - origin) <= _POSSIBLE_JUMP + _POSSIBLE_SPEED * elapsed

        self._agreeing = self._agreeing + 1 if reachable(self._heard, self._heard_at) else 1
        self._heard, self._heard_at = position, now
        self._voltages.append(telemetry.voltage)
        self._temperatures.append(telemetry.temperature)
        return self._agreeing >= _BELIEVED_AFTER or reachable(self.position, self._read_at)

    def _follow(self, telemetry: Telemetry) -> None:
        if not telemetry.torque:
            self.goal = self.position
            if self.intent is Intent.LIMP:
                self.intent = Intent.NOTHING
        elif self.intent is Intent.NOTHING or (self.unfit and self.intent is not Intent.LIMP):
            # Found under torque. Its own goal has the sag in it, unless it is a stale one.
            self.intent = Intent.NOTHING
            self.goal = telemetry.goal * DEGREES_PER_TICK
            if self._beyond(_STALE):
                self.goal = self._anchor
        elif self.intent is Intent.POWER:
            self.intent = Intent.HOLD

    def _beyond(self, duty: float) -> bool:
        return abs(self.error) > duty * self.model.motor.degrees_per_duty

    def _fall_silent(self) -> None:
        # What it does meanwhile is unknown, and a reboot would lose limits that were not saved.
        if self.fresh:
            self._agreeing = 0
        self.fresh, self.settings, self.intent = False, None, Intent.NOTHING
        self.position = self.goal = self.voltage = math.nan
        self.held_back = self.pressing = 0.0


def _unfit(reading: Telemetry, settings: Settings) -> str:
    if settings.mode != 0:
        return f"is in mode {settings.mode}, not position mode. Set its register 33 to 0."
    if not 0 <= reading.position <= MAX_TICK:
        return (
            f"reads tick {reading.position}, outside 0 to {MAX_TICK}: it counts turns, and a "
            "goal could unwind a whole one. Switch the supply off and on, and clear bit 4 of "
            "its register 18 (LeRobot's calibration does)."
        )
    if reading.status & Fault.ANGLE_SENSOR.value:
        return "reports a fault of its angle sensor, so its position cannot be trusted."
    return ""
