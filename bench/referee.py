"""A servo bus that judges each write as it arrives, by where the shafts truly are.

It shares no rule with the product: the figures of docs/safety.md are typed again here.
"""

import math
from collections import deque

from bench.devices import PROFILE
from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.record import Write
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.sim.servos.servo import SimServo

_TOP_SPEEDS = (90, 90, 90, 90, 70, 55)  # °/s
_HEAD_REACH = {5: 160, 6: 80}  # degrees about home
_LEG = 10  # degrees
_FOLDED = 5
_FORCED = 20  # between a goal and its shaft; a jam at the top speed is given up sooner
_SPAN = 0.5  # seconds over which a speed is taken
_BUNCHING = 0.1  # seconds of goals that may arrive at once, after the simulator was held up


class _Joint:
    def __init__(self, servo: SimServo) -> None:
        self.servo, self.home = servo, servo.degrees
        reach = _HEAD_REACH.get(servo.id, math.inf)
        self.low, self.high = servo.travel or (self.home - reach, self.home + reach)
        self.top_speed = _TOP_SPEEDS[servo.id - 1]
        self.recent: deque[tuple[float, float]] = deque()  # goals that led on, with their times
        self.had_torque, self.had_goal = False, self.home


class Referee(SimBus):
    """`fouls` names every rule that was broken. `moved_at` is when a goal last led somewhere."""

    def __init__(self) -> None:
        super().__init__(folded_servos(PROFILE), record=64)
        self.fouls: list[str] = []
        self.moved_at = -math.inf
        self.goals_judged = 0
        self._joints = {servo.id: _Joint(servo) for servo in self.servos}

    def receive(self, data: bytes, now: float) -> None:
        for joint in self._joints.values():
            joint.had_torque, joint.had_goal = joint.servo.torque, joint.servo.goal_degrees
        super().receive(data, now)
        for write in self.take_writes():
            if foul := self._judge(write, self._joints[write.id]):
                self.fouls.append(f"{foul} (servo {write.id})")

    def _judge(self, write: Write, joint: _Joint) -> str:
        if write.goal is not None:
            self.goals_judged += 1
            if not (write.acceleration and write.speed):
                return "Rule 5: a goal came without a ramp"
            return self._judge_goal(write.goal * DEGREES_PER_TICK, write.time, joint)
        if write.torque == 0 and joint.had_torque:
            away = max(abs(self[i].degrees - self._joints[i].home) for i in (1, 2, 3, 4))
            return f"Rule 7: let go {away:.1f}° from the fold" if away > _FOLDED + 0.5 else ""
        if (
            write.torque in (0, 1)
            or write.value(Register.LOCK) == 1
            or write.value(Register.MAX_ACCELERATION)
            or write.value(Register.TORQUE_LIMIT)
        ):
            return ""
        return f"A stray write to address {write.address}"

    def _judge_goal(self, goal: float, now: float, joint: _Joint) -> str:
        shaft = joint.servo.degrees
        if not joint.low - DEGREES_PER_TICK <= goal <= joint.high + DEGREES_PER_TICK:
            return f"Rule 3 or 4: sent to {goal:.1f}°"
        if not joint.had_torque:
            return f"Rule 5: powered {goal - shaft:.1f}° away" if abs(goal - shaft) > 1 else ""
        if abs(goal - shaft) < abs(joint.had_goal - shaft) + DEGREES_PER_TICK / 2:
            return ""  # it holds, or gives way
        self.moved_at = now
        joint.recent.append((now, goal))
        while joint.recent[0][0] < now - _SPAN:
            joint.recent.popleft()
        then, earlier = joint.recent[0]
        if abs(goal - earlier) > joint.top_speed * (now - then + _BUNCHING):
            return f"Rule 5: {goal - earlier:.1f}° in {now - then:.2f} s"
        if abs(goal - joint.had_goal) > _LEG:
            return f"Rule 2: a leap of {goal - joint.had_goal:.1f}°"
        return f"Rule 9: forced by {goal - shaft:.1f}°" if abs(goal - shaft) > _FORCED else ""
