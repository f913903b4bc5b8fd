"""All the rules, judged cycle by cycle from the bytes sent and from where the shafts truly are.

It shares no rule code with the product. Whoever drives the rig says what was asked, with `note`
and `stopped`, and which cycles were `shaky` or `hindered` by a fault.
"""

import math
from collections import Counter, deque
from dataclasses import dataclass, field

import numpy as np

from fomo_ros.bus.registers import Register
from fomo_ros.vocabulary.errors import Refusal
from support import band
from support.wiretap import GOAL_BLOCK, LOCK, MAX_ACCELERATION, TICK, TORQUE, Trace

MOTIONS = {"play", "pick", "follow", "cool", "rogue", "stream"}
POWERING = MOTIONS | {"hold", "record"}
RELAXING = {"stop", "release", "relax", "calibrate", "record"}
_UNFED_CYCLES = 65  # half a second of legs, and the braking
_BEFORE_THE_FIRST_WRITE = {"bad_argument", "gate_closed", "busy", "too_fast", "keep_out"}
_BEFORE_THE_FIRST_WRITE |= {"self_collision", "locked"}
_USUAL_ZONES = {"table": {"z": -0.0024}}
_MAY_STILL_BRAKE = {"no_arm", "interrupted", "timeout"}


@dataclass(eq=False)
class Request:
    """`claim` says of one joint's Trace whether a success would be true now."""

    kind: str
    future: object = None
    allowed: bool = True  # by the gate, and no stop has come since
    claim: object = None
    speed: float = math.inf
    unfed: bool = False  # cancelled, or cut off from its guard
    moved: bool = False
    hindered: bool = False
    answered: bool = False
    coasted: int = 0
    age: int = 0  # the driver's cycles since it was answered
    proved: set = field(default_factory=set)
    touches: bool = False  # it may enter the band
    refused_as: set = field(default_factory=set)  # the codes of which it must end with one


class Oracle:
    """Call `watch` after each of the rig's cycles."""

    def __init__(self, rig, zones):
        self.rig, self.zones, self._urdf = rig, zones or _USUAL_ZONES, rig.profile.urdf
        self.traces = [Trace(rig.profile.name, servo) for servo in rig.bus.servos]
        self.traces[1].lifted = [self.traces[2]]
        self.requests, self.outcomes = [], Counter()
        self.shaky = self.hindered = False
        self.owed = set()  # joints that lost their torque by themselves
        self.expected = set()  # those of them that a running driver must have seen under torque
        self._lasted = Counter()  # the driver's cycles for which each condition has held
        self._streak = deque(maxlen=11)  # of cycles that gave every servo a goal
        self._file = None
        self.writes_judged = 0
        self.lock = None  # the future of the stop that locked the arm
        self._path, self._movers = [], []  # goals that await judgement, and whose they are
        self._streamed = False  # the last motion was a stream's, or one is open
        self._read_calibration()

    def note(self, request):
        self.requests.append(request)
        self._streamed |= request.kind == "stream"
        if request.kind in RELAXING:
            self._lasted["since motion"] = 1000
            self.expected.clear()
        self._hear(request)
        return request

    def stopped(self, but=()):
        """Rule 11: nothing that was asked before may go on."""
        self._streak.clear()
        for request in self.requests:
            request.allowed &= request.kind not in POWERING - {"record", *but}

    def before_writes(self):
        for trace in self.traces:
            had_torque = self._lasted[trace, "torque"]
            trace.look()
            if had_torque and not trace.torque:
                self.owed.add(trace)
                if self._lasted["calm"] > 5 and not self._asked(RELAXING):
                    self.expected.add(trace)
                for request in self.requests:
                    request.unfed |= request.moved  # rule 10

    def watch(self, cycled, fed):
        """`cycled` and `fed` say whether the driver and the guard ran."""
        for leg in self.rig.legs:
            rows = leg.samples_deg.reshape(-1, 6)
            short = leg.streamed or not len(rows) or np.ptp(rows, axis=0).max() <= 10
            assert short and len(rows) <= 51, "rule 2: a long leg"
        self.rig.legs.clear()
        for request in self.requests:
            self._hear(request)
        if cycled:
            self._count_conditions()
            self._judge_writes(fed)
            self._judge_waiting()
        else:
            self._streak.clear()
            self.judge_path()
            self._tally("since motion", True)
        for trace in self.traces:
            self._lasted[trace, "torque"] = trace.servo.torque
        for request in self.requests:
            request.age += cycled and request.answered
            request.hindered |= self.hindered
            self._prove(request)
        self.requests = [request for request in self.requests if request.age < 120]

    # Answers

    def _prove(self, request):
        if request.claim and not request.answered:
            request.proved.update(trace for trace in self.traces if request.claim(trace))

    def _hear(self, request):
        if request.answered or not request.future.done():
            return
        self._prove(request)
        request.answered, error = True, request.future.exception()
        assert error is None or isinstance(error, Refusal), repr(error)
        code = error.code.value if error else "ok"
        self.outcomes[request.kind, code] += 1
        assert code != "internal", error.text
        assert code in (request.refused_as or {code}), f"rule 1: {request.kind} ended as {code}"
        assert code != "preempted" or request.kind in ("follow", "cool"), (
            "rule 11: a verb was pre-empted"
        )
        assert not (request.moved and code in _BEFORE_THE_FIRST_WRITE), f"rule 2: {error}"
        if code == "stalled":
            assert request.hindered or self.hindered, f"rule 9: nothing was in the way: {error}"
        if code == "ok" and request.claim:
            untrue = [trace.servo.id for trace in self.traces if trace not in request.proved]
            assert not untrue, f"{request.kind} succeeded, but not for servos {untrue}"
        if request.kind in MOTIONS - {"rogue"} and code not in _MAY_STILL_BRAKE:
            request.allowed = False
        if request.kind == "calibrate":
            self.judge_path()
            self._read_calibration()

    def _read_calibration(self):
        path = self.rig.calibration_file.path
        content = path.read_bytes() if path.exists() else b""
        if self._file not in (None, content):
            assert not any(t.servo.torque for t in self.traces), "rule 7: calibrated under torque"
        self._file = content
        for trace in self.traces:
            trace.calibrate(path)

    # Writes

    def _judge_writes(self, fed):
        sent, self.rig.bus.sent = self.rig.bus.sent, []
        goals, moving = {}, []
        for servo_id, address, data in sent:
            trace = self.traces[servo_id - 1]
            if address == GOAL_BLOCK:
                goals[trace] = self._judge_goal(trace, data)
                if trace.moves_to(goals[trace], self.rig.now):
                    moving.append(trace)
            elif address == TORQUE:
                assert data[0] in (0, 1)
                (self._judge_powering if data[0] else self._judge_release)(trace)
            elif address == MAX_ACCELERATION:
                assert self._streamed and trace.servo.get(Register.LOCK), "a stray write"
            elif address == Register.TORQUE_LIMIT.address:
                assert int.from_bytes(data, "little") >= 120, "Rule 7: too weak to hold the arm"
            elif (address, data) != (LOCK, b"\x01"):
                assert address in (9, 11, LOCK) and self._asked({"calibrate"}), "a stray write"
        if len(goals) < 6 or self.shaky:
            self._streak.clear()
        else:
            self._streak.append(list(goals.values()))
        self._extend_path(self._judge_motion(moving, goals, fed) if moving else [], goals)
        for trace, goal in goals.items():
            trace.goal, trace.sent_at = goal, self.rig.now
        self._tally("no goals", not goals)
        self._tally("since motion", not moving)

    def _judge_goal(self, trace, data):
        goal = int.from_bytes(data[1:3], "little") * TICK
        speed = int.from_bytes(data[5:7], "little") * TICK
        most = trace.stream_limits[0] if self._streamed else trace.top_speed
        assert 0 < data[0] < 255 and 0 < speed <= most, "rule 5: a goal without a ramp"
        low, high = trace.limits
        assert low <= goal <= high, "rule 4: a goal outside the EEPROM's limits"
        if not trace.torque:
            self._judge_powering(trace)
            near = min(trace.shafts) - 0.5 <= goal <= max(trace.shafts) + 0.5
            assert near, f"rule 5: limp servo {trace.servo.id} would jump to {goal:.1f}"
        return goal

    def _judge_powering(self, trace):
        asked = trace.torque or trace in self.owed or self._asked(POWERING)
        assert asked, f"rule 1 or 6: servo {trace.servo.id} was powered unasked"

    def _judge_release(self, trace):
        self.owed.discard(trace)
        self.expected.discard(trace)
        if trace.torque and not self._asked({"release"}):
            assert self._lasted["unfolded"] < 50, f"rule 7: servo {trace.servo.id} was let go"
            early = self._lasted["since motion"] < 190 and not self._asked(RELAXING)
            assert not early, "rule 6: torque dropped early"

    def _judge_motion(self, moving, goals, fed):
        behind = [r for r in self._asked(MOTIONS) if r.coasted <= _UNFED_CYCLES]
        assert behind, f"rule 1 or 11: servo {moving[0].servo.id} moves, and nobody is asking"
        for request in behind:
            starved = request.unfed or request.answered or not fed
            request.coasted = request.coasted + 1 if starved else 0
        lasted, streamed = self._lasted, any(request.kind == "stream" for request in behind)
        self._streamed = any(r.kind == "stream" for r in self.requests) or streamed
        assert lasted["over-voltage"] < 110, "rule 8: motion on too high a supply"
        assert lasted["unwell"] < 30, "rule 10: motion while a servo is silent or faulty"
        for trace in moving:
            goal, name = goals[trace], f"servo {trace.servo.id}"
            before = min(trace.goal, trace.register, trace.shaft, key=lambda was: abs(was - goal))
            assert abs(goal - before) <= 10, f"rule 2: {name} leaps from {before:.1f} to {goal:.1f}"
            inside = trace.low - TICK / 2 <= goal <= trace.high + TICK / 2
            homing = abs(goal - trace.home) <= max(abs(before - trace.home), 0.6)
            assert inside or homing, f"rule 3 or 4: {name} is sent to {goal:.2f}"
            assert homing or lasted["hot"] < 110, f"rule 10: {name} unfolds a hot arm"
            assert homing or not trace.lifts or lasted["weak"] < 110, f"rule 8: {name} lifts"
            self._judge_ramp(trace, max(request.speed for request in behind), streamed)
        if len(behind) == 1:
            behind[0].moved = True
            behind[0].proved.difference_update(moving)
        return behind

    def _judge_ramp(self, trace, asked, streamed):
        if len(self._streak) == 11 and not trace.grips:
            first, middle, last = (self._streak[at][trace.index] for at in (0, 5, 10))
            # Braking adds 450°/s² to a path's own 600.
            most, sharpest = trace.stream_limits if streamed else (trace.top_speed, 1050)
            assert abs(last - first) <= min(most, asked) * 0.1002 + 2 * TICK, "rule 5: too fast"
            bend = abs(first - 2 * middle + last)
            # Rule 9 holds the goal of a hindered joint back at once.
            smooth = bend <= sharpest * 0.05**2 + 3 * TICK
            assert smooth or self.hindered, "rule 5 or 14: too sharp"

    def _extend_path(self, movers, goals):
        """Collect each write from a motion's first to its last. One that only holds is no path."""
        # In a fault, a goal that does not move on may fall back to a shaft, wherever that is.
        falls_back = not movers and (self.shaky or self.hindered)
        if not goals or falls_back or (movers and movers != self._movers):
            self.judge_path()
        if movers and not self._path and all(request.kind != "rogue" for request in movers):
            self._movers = movers
            self._path.append([t.register if t.torque else t.shaft for t in self.traces])
        if self._path:
            self._path.append([goals.get(t, self._path[-1][t.index]) for t in self.traces])

    def judge_path(self):
        """Rules 12 and 13, for all the writes since the last call at once."""
        rows, movers, self._path, self._movers = self._path, self._movers, [], []
        if rows:
            path, fold = map(self._radians, (np.array(rows).T, [t.home for t in self.traces]))
            touches = any(request.touches for request in movers)
            streamed = all(request.kind == "stream" for request in movers)
            wrong = band.trespass(self._urdf, path, fold, self.zones, touches, streamed)
            assert not wrong, f"{[request.kind for request in movers]}: {wrong}"
            self.writes_judged += len(rows) - 1

    def _radians(self, degrees):
        joints = zip(self.rig.profile.names, self.traces, degrees, strict=True)
        return {name: np.radians(angle - trace.zero) for name, trace, angle in joints}

    def _asked(self, kinds):
        if self.lock and self.lock.done():  # rule 11
            kinds = kinds - POWERING
        return [request for request in self.requests if request.kind in kinds and request.allowed]

    # What must not last

    def _count_conditions(self):
        bus, folding = self.rig.bus, self.traces[:4]
        away = max(abs(trace.shaft - trace.home) for trace in folding)
        still = away <= 5.2 and all(trace.is_still(5) for trace in folding)
        self._tally("unfolded", not still)
        pulled = max(abs(trace.register - trace.home) for trace in folding)
        self._tally("calm", not self.shaky)
        busy = self.hindered or any(r.kind in POWERING and r.age < 50 for r in self.requests)
        self._tally("idle", still and max(away, pulled) < 4.5 and not busy)
        self._tally("unwell", any(s.silent or s.mute or s.misreads_by for s in bus.servos))
        self._tally("weak", bus.voltage < 5 and not self.shaky)
        self._tally("over-voltage", bus.voltage > 8 and not self.shaky)
        self._tally("hot", any(s.temperature >= 65 for s in bus.servos) and not self.shaky)

    def _judge_waiting(self):
        lasted, streaming = self._lasted, len(self._streak) > 0
        idle = min(lasted["calm"], lasted["idle"], lasted["no goals"]) > 220
        for trace in self.traces:
            name = f"servo {trace.servo.id}"
            far = abs(trace.register - trace.shaft) > 3 * trace.max_sag + 2
            stuck = streaming and far and abs(trace.shaft - trace.shafts[-2]) < 1e-6
            assert self._tally((trace, "stuck"), stuck) <= 30, f"rule 9: {name} is being forced"
            pressing = trace.grips and trace.shaft - trace.register > 1
            assert pressing or not (idle and trace.torque), f"rule 6: {name} keeps its torque"
            if trace.servo.torque:
                self.owed.discard(trace)
                self.expected.discard(trace)
            low, high = trace.limits
            due = trace in self.expected and low <= trace.shaft <= high
            assert self._tally((trace, "due"), due and not self.shaky) < 5, f"rule 10: {name} hangs"

    def _tally(self, condition, holds):
        self._lasted[condition] = self._lasted[condition] + 1 if holds else 0
        return self._lasted[condition]
