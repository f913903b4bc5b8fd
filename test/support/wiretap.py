"""A simulated line that notes what the host sends, heard or not, and what each servo truly does."""

import json
import math
from collections import deque

from fomo_ros.bus.registers import Register
from fomo_ros.sim.servos.bus import SimBus

TICK = 360 / 4096
TORQUE, GOAL_BLOCK, LOCK, MAX_ACCELERATION = 40, 41, 55, 85

# The design's figures, typed again: an oracle must not read them from the product.
SPEEDS = {"fomo": (90, 90, 90, 90, 70, 55), "so101": (90, 90, 90, 90, 90, 45)}
_CREEP = 0.45  # degrees that noise and rounding may add to a goal that only holds


class TappedBus(SimBus):
    """`sent` has the id, the address and the bytes of every write."""

    def __init__(self, servos, **options):
        super().__init__(servos, record=0, **options)
        self.sent = []

    def receive(self, data, now):
        servo_id, instruction, body = data[2], data[4], data[5:-1]
        if instruction == 0x03:
            self.sent.append((servo_id, body[0], body[1:]))
        elif instruction == 0x83:
            for at in range(2, len(body), body[1] + 1):
                self.sent.append((body[at], body[0], body[at + 1 : at + 1 + body[1]]))
        else:
            assert instruction in (0x02, 0x82), f"instruction {instruction:#x} was sent"
        super().receive(data, now)


class Trace:
    """One joint's past. `torque` and `register` are as they were before this cycle's writes."""

    def __init__(self, robot, servo):
        self.servo, self.index = servo, servo.id - 1
        self.top_speed = SPEEDS[robot][self.index]
        self.stream_limits = (240, 3000) if robot == "so101" else (self.top_speed, 600)
        self.folds, self.lifts = self.index < 4, self.index in (1, 2)
        self.lifted = []  # the traces of the joints that lift, beyond it
        self.grips = robot == "so101" and self.index == 5
        self.reach = {"fomo": {4: 160, 5: 80}, "so101": {4: 157}}[robot].get(self.index, math.inf)
        self.about_home = robot == "fomo"
        self.softness = 32 / servo.get(Register.P_GAIN)
        self.shafts = deque([servo.degrees], maxlen=25)
        self.goal, self.sent_at, self.creep = servo.degrees, -math.inf, 0.0
        self.home = self.low = self.high = self.zero = math.nan
        self.look()

    def look(self):
        self.torque, self.register = self.servo.torque, self.servo.goal_degrees
        self.shaft = self.servo.degrees
        self.shafts.append(self.shaft)

    def calibrate(self, path):
        if not path.exists():
            self.home = self.low = self.high = math.nan
            return
        entry = json.loads(path.read_text())["servos"][str(self.servo.id)]
        low, high = entry["min_deg"] or 0, entry["max_deg"] or 360
        zero = 180 if self.about_home else low + 10 if self.grips else (low + high) / 2
        self.zero = entry.get("zero_deg", zero)
        centre = entry["home_deg"] if self.about_home else self.zero
        self.low, self.high = max(low, centre - self.reach), min(high, centre + self.reach)
        self.home = min(max(entry["home_deg"], self.low), self.high)

    @property
    def limits(self):
        return [self.servo.get(end) * TICK for end in (Register.MIN_LIMIT, Register.MAX_LIMIT)]

    @property
    def max_sag(self):
        stretched = self.lifts and any(abs(t.shaft - t.home) > 90 for t in (self, *self.lifted))
        return (5 if stretched else 3) * self.softness

    def is_still(self, cycles=10):
        recent = list(self.shafts)[-cycles:]
        return max(recent) - min(recent) < 0.65

    def moves_to(self, goal, now):
        """Whether a goal leads somewhere new, rather than back toward the shaft."""
        known = [*self.shafts, *((self.goal, self.register) if self.torque else ())]
        if now - self.sent_at > 0.05 or abs(goal - self.goal) > 2 or not self.torque:
            self.creep = 0.0
        beyond = max(min(known) - goal, goal - max(known), 0.0)
        self.creep += beyond
        return beyond > 1e-6 and self.creep > _CREEP
