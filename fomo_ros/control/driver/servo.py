"""One servo as the driver sees it: what may be believed of it, and what it should be doing."""

import math
from collections import deque
from enum import Enum, auto
from functools import lru_cache
from statistics import median_low

from fomo_ros.bus.link import Goal, Settings, Telemetry
from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK, Fault, fault_names
from fomo_ros.model.path import LEG_STEPS, STEP
from fomo_ros.model.profile import Joint
from fomo_ros.safety.rules import LIMIT_SLACK, MAX_SPEED
from fomo_ros.vocabulary.state import ServoState

SILENT_AFTER = 0.15  # seconds by default, and as many misses:
SILENT_MISSES = 4
STILL_AFTER = 0.1  # seconds
NOISE = 2.5 * DEGREES_PER_TICK  # an encoder at rest wanders a tick to either side

# A servo's force is its error times its P gain. These are degrees at the factory's gain:
MAX_SAG = 3.0  # by which a loaded joint may rest short of its goal
STRETCHED_SAG = 5.0  # the same for a joint that lifts, once the arm is this far from the fold:
_STRETCHING = (90.0, 150.0)
SQUEEZE = 2.5  # by which a gripper's goal may lead it: about a quarter of its strength
_FACTORY_GAIN = 32

_OVERDUE_AFTER = 0.045  # seconds
_BELIEVED_AFTER = 3  # readings that agree
_POSSIBLE_SPEED = 700.0  # °/s: more than any STS3215 turns
_POSSIBLE_JUMP = 2.0  # degrees
_TRAIL = 0.08  # seconds by which a healthy shaft may trail its goal
_CREEP = 15.0  # °/s; a jaw that has lost its thing closes faster
_BRISK_LEAD = 0.06  # seconds of its own speed by which a streamed gripper's goal may lead it more
_MAX_GOAL_STEP = MAX_SPEED * LEG_STEPS * STEP
ACCELERATION = 254  # the paths are ramped already; a slower ramp here would only add lag
_CUT_OUT = (Fault.OVERLOAD | Fault.OVER_TEMPERATURE).value  # the output is cut; torque reads on

# Frozen values are slow to make, and those of a joint at rest are the same in every cycle.
_state = lru_cache(maxsize=32)(ServoState)
_goal = lru_cache(maxsize=32)(Goal)


class Want(Enum):
    """What the driver is bringing about."""

    NOTHING = auto()  # the servo is left as it was found
    POWER = auto()  # asked for, and not yet seen: a stop calls it off
    HOLD = auto()
    LIMP = auto()


class Servo:
    """Angles are servo degrees."""

    def __init__(self, joint: Joint, silent_after: float = SILENT_AFTER) -> None:
        self.joint = joint
        self.silent_after = silent_after
        self.want = Want.NOTHING
        self.settings: Settings | None = None
        self.reading: Telemetry | None = None  # the last that was believed
        self.answered = False  # in this cycle
        self.fresh = False
        self.released = False  # told to go limp since the last reading
        self.position = math.nan
        self.goal = math.nan
        self.sag = 0.0  # goal less position, when it last rested under torque
        self.unfolded = 0.0  # from home: the furthest of it and the joints that it lifts
        self.softness = 1.0  # its errors, as multiples of those at the factory's gain
        self.unfit = ""  # why it can be given no goal
        self.window = (0.0, 360.0)
        self.top_speed = joint.speed  # °/s, of the last command
        self._lead = 0.0  # of a gripper's goal, beyond its squeeze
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
        return self.torque and not self.released and self.want is not Want.LIMP

    @property
    def still(self) -> bool:
        """Whether the shaft is at rest."""
        return self.fresh and self._read_at - self._moved_at >= STILL_AFTER

    @property
    def error(self) -> float:
        """How far the shaft is short of its goal."""
        return self.goal - self.position

    @property
    def max_sag(self) -> float:
        """How far from its goal its load may keep it. Stretched out, a shoulder bears the most."""
        near, far = _STRETCHING
        stretch = min((self.unfolded - near) / (far - near), 1.0) if self.unfolded > near else 0.0
        return (MAX_SAG + stretch * (STRETCHED_SAG - MAX_SAG)) * self.softness

    @property
    def _squeeze(self) -> float:
        return SQUEEZE * self.softness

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
    def as_wanted(self) -> bool:
        """Whether this cycle's reading shows what the driver wants."""
        if not self.answered or self.reading is None:
            return False
        if self.want in (Want.POWER, Want.HOLD):
            return self.torque and self.reading.goal == self.order().ticks
        return self.want is Want.NOTHING or not self.torque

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
        if not abs(self.position - self._anchor) <= NOISE:
            self._anchor, self._moved_at = self.position, now
        if not self.fresh:
            self._found_at = now
        self.fresh = self.settings is not None
        if self.settings:
            self.unfit = _unfit(telemetry, self.settings)
            self.softness = _FACTORY_GAIN / min(max(self.settings.p_gain, 16), _FACTORY_GAIN)
        if dropped:
            self.want = Want.HOLD
        self._follow(telemetry)
        self._grasped = self.grasping
        return dropped

    def steer(self, target: float, brisk: bool = False) -> None:
        """Move the goal on along a path. A servo that missed this cycle keeps its old one."""
        if not self.answered or self.reading is None:
            return
        if self.joint.grips:
            sign = self.joint.sign
            firmest = min(self.position * sign - self._squeeze, self.goal * sign + self._lead)
            # The squeeze alone would close it slowly. What it gains by speed goes at the touch.
            closing = max(-self.reading.speed * DEGREES_PER_TICK * sign, 0.0) if brisk else 0.0
            led = max(target * sign, firmest - closing * _BRISK_LEAD)
            target, self._lead = led * sign, max(firmest - led, 0.0)
        self.goal += max(-_MAX_GOAL_STEP, min(target - self.goal, _MAX_GOAL_STEP))

    def freeze(self, blocked: bool = False) -> None:
        """Hold where it is.

        The goal stays if the shaft is about to reach it: taking the reading in its place would
        give way to the sag, a little further at every hold.
        """
        if self.want is Want.POWER:
            self.want = Want.NOTHING
        self.goal, self._lead = self.goal + self._lead * self.joint.sign, 0.0
        if not self.fresh or self.unfit or not self.driven or self.reading is None:
            return
        self.want = Want.HOLD
        trail = abs(self.reading.speed) * DEGREES_PER_TICK * _TRAIL
        # After a gap, an old reading is far behind a shaft that has since reached its goal.
        if blocked or (self.answered and abs(self.error - self.sag) > self.max_sag + trail):
            lead = -self._squeeze * self.joint.sign if self.joint.grips else self.sag
            self.goal = self.position + sorted((0.0, lead, self.error))[1]

    def rest(self) -> None:
        """Call it between commands. It notes how far short of its goal the joint rests."""
        if not self.driven or self.joint.grips or self.reading is None:
            self.sag = 0.0
        elif self._faults & _CUT_OUT and not self.unfit and self._astray(self.reading):
            # It has given way. Left pulling, it would spring back to its goal when it recovers.
            self.goal, self.sag, self.want = self.position, 0.0, Want.HOLD
        elif self.still:
            self.sag = max(-self.max_sag, min(self.error, self.max_sag))

    def order(self) -> Goal:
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
            voltage=median_low(self._voltages),
            temperature=float(median_low(self._temperatures)),
            faults=fault_names(self._faults),
            unfit=self.unfit,
            min_limit_deg=settings.min_limit * DEGREES_PER_TICK,
            max_limit_deg=settings.max_limit * DEGREES_PER_TICK,
            max_voltage=settings.max_voltage,
            offset=settings.offset,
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
            if self.want is Want.LIMP:
                self.want = Want.NOTHING
        elif self.want is Want.NOTHING or (self.unfit and self.want is not Want.LIMP):
            # Found under torque. Its own goal has the sag in it, unless it is a stale one.
            self.want = Want.NOTHING
            stale = self._astray(telemetry)
            self.goal = self._anchor if stale else telemetry.goal * DEGREES_PER_TICK
        elif self.want is Want.POWER:
            self.want = Want.HOLD

    def _astray(self, telemetry: Telemetry) -> bool:
        return abs(telemetry.goal * DEGREES_PER_TICK - self.position) > self.max_sag

    def _fall_silent(self) -> None:
        # What it does meanwhile is unknown, and a reboot would lose limits that were not saved.
        if self.fresh:
            self._agreeing = 0
        self.fresh, self.settings, self.want = False, None, Want.NOTHING
        self.position = self.goal = math.nan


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
