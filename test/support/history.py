"""A rig under an oracle's eye, with all that callers, hands and bad luck can do to it."""

import json
import math
import random
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fomo_ros.bus.registers import Register
from fomo_ros.model.path import Leg, ramp
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.vocabulary.commands import Keyframe
from fomo_ros.vocabulary.errors import Code, Refusal
from support.oracle import Oracle, Request
from support.reaching import pick, place
from support.rig import Rig, calibrating, frame
from support.robots import model
from support.wiretap import TappedBus

ZONES = {
    "table": {"z": -0.03},
    "boxes": [{"name": "wall", "min": [-0.5, 0.16, -0.1], "max": [0.5, 0.5, 0.6]}],
}

# What each fault sets, on the line or on one servo, and whether it spoils replies or motion.
FAULTS = {
    "corrupt": ("line", {"corrupt_rate": 0.1}, "shaky"),
    "lost replies": ("line", {"drop_rate": 0.3}, "shaky"),
    "lost requests": ("line", {"request_drop_rate": 0.2}, "shaky"),
    "late": ("line", {"late_rate": 0.1}, "shaky"),
    "echo": ("line", {"echo": True}, ""),
    "unplugged": ("line", {"unplugged": True}, "shaky"),
    "weak supply": ("line", {"voltage": 4.6}, ""),
    "high supply": ("line", {"voltage": 12.0}, ""),
    "no supply": ("line", {"voltage": 0.0}, "shaky"),
    "silent": ("servo", {"silent": True}, "shaky"),
    "mute": ("servo", {"mute": True}, "shaky"),
    "garbled": ("servo", {"garbles_sync_reads": True}, "shaky"),
    "bad sensor": ("servo", {"misreads_by": 300}, "shaky"),
    "flagged": ("servo", {"forced_status": 0x28}, ""),
    "hot": ("servo", {"temperature": 66}, ""),
    "cut out": ("servo", {"temperature": 75}, "hindered"),
    "jammed": ("servo", {"jammed": True}, "hindered"),
    "slow": ("servo", {"top_speed": 25}, "hindered"),
    "sinking": ("servo", {"lift_voltage": 20}, "hindered"),
    "obstacle": ("servo", {}, "hindered"),
    "reboot": ("servo", {}, "shaky"),
    "frozen driver": ("driver", {}, "shaky"),
    "frozen guard": ("guard", {}, ""),
    "dead driver": ("driver", {}, "shaky"),
    "dead guard": ("guard", {}, ""),
}


class History:
    """Joints are indexes, and positions are shares of the way from home to a window's end."""

    def __init__(self, robot, servos, zones, gate, thinking, upright):
        self.folder = TemporaryDirectory()
        folder, self.gate = Path(self.folder.name), gate
        if zones:
            (folder / "zones.yaml").write_text(json.dumps(ZONES))
        (folder / "bench.json").write_text(json.dumps({"ok": gate == "bench" or "true"}))
        bus = TappedBus(_servos(model(robot).profile, servos, upright))
        self.rig = rig = Rig(folder, robot, i_know=gate == "node", bus=bus, start=False)
        self.oracle = Oracle(rig, ZONES if zones else None)
        self.traces = self.oracle.traces
        self.cycles = self.steps = 0
        self._faults = {}  # name: when it ends, and what ends it
        self._after = {"shaky": 0.0, "hindered": 0.0}  # when each has worn off
        self._runs = {}  # Request: Run
        self._senders, self._followed = [], []
        rig.thinking, rig.before_cycle, rig.after_cycle = thinking, self._before, self._judge
        rig.start()

    def wait(self, seconds):
        self.steps += 1
        self.rig.run(seconds)

    def wait_for_answers(self):
        """Every request is answered."""
        self.rig.until(lambda: all(request.answered for request in self.oracle.requests), 90)

    def recover(self):
        """Whatever has happened, the mended arm can be stopped and sent home."""
        if self.failed:
            return
        self._faults = {name: (0, end) for name, (_, end) in self._faults.items()}
        self._senders.clear()
        self.wait(0.8)
        self.rig.result(self.resume(), 2)
        assert "Stopped" in self.rig.result(self.stop(), 2)
        self.rig.until(lambda: all(request.answered for request in self.oracle.requests), 3)
        self.wait(0.1)
        self.rig.until(lambda: all(trace.is_still(25) for trace in self.traces), 5)
        future = self.play([({}, 90, 0)], i_know=True)
        self.wait_for_answers()
        excuses = (Code.KEEP_OUT, Code.SELF_COLLISION, Code.NOT_CALIBRATED, Code.OUT_OF_WINDOW)
        assert future.exception() is None or future.exception().code in excuses, future.exception()
        self.oracle.judge_path()

    # Callers

    def play(self, frames, i_know):
        names, keyframes, targets = self.rig.profile.names, [], {}
        for pose, speed, hold_s in frames:
            offsets = {joint: self._offset(joint, share) for joint, share in pose.items()}
            named = {names[joint]: offset for joint, offset in offsets.items()}
            keyframes.append(
                frame(speed, 0, hold_s, **named) if pose else Keyframe((), True, speed)
            )
            targets |= offsets or dict.fromkeys(range(6), 0)
        speed = max(speed or 30 for _, speed, _ in frames)
        request = Request("play", claim=_arrival(targets), speed=speed)
        request.touches = not all(pose for pose, _, _ in frames)  # it folds
        return self._call(request, i_know, lambda: self.rig.play(*keyframes, i_know=i_know))

    def pick(self, point, width):
        """Pick a thing that stops the jaw `width` degrees from shut."""
        jaw = self.traces[5]
        if not jaw.grips or "obstacle" in self._faults:
            return
        held = jaw.low + width

        def claim(trace):
            return trace is not jaw or abs(jaw.shaft - held) < 1

        def put_between_the_fingers():
            while jaw.shaft < held + 1 and not request.answered:
                yield
            if not request.answered and "obstacle" not in self._faults:
                jaw.servo.obstacle = held

        request = Request("pick", claim=claim, touches=True)
        self._call(request, True, lambda: self.rig.play(steps=[pick(*point)], i_know=True))
        self._senders.append(put_between_the_fingers())

    def place(self, point):
        """There is no table to feel on this bus, so it goes as deep as it may, and gives up."""
        request = Request("pick", touches=True)
        self._call(request, True, lambda: self.rig.play(steps=[place(*point)], i_know=True))

    def follow(self, points, joints, order, stamp):
        if not self.rig.calibration_file.path.exists():
            return
        times = np.cumsum([seconds for seconds, _ in points])
        table = {
            self.rig.profile.names[joint]: [
                (time, self._offset(joint, share / 2 if abs(share) < 1 else share), *[0] * order)
                for time, (_, share) in zip(times, points, strict=True)
            ]
            for joint in joints
        }
        targets = {joint: rows[-1][1] for joint, rows in zip(joints, table.values(), strict=True)}
        goal = self.rig.order(table, stamp)
        request = Request("follow", claim=_arrival(targets))
        grips = joints == [5] and self.traces[5].grips
        for earlier in self._followed * grips:
            earlier.pop(5, None)  # the gripper's goal takes the jaw from the arm's
        self._followed.append(targets)
        self._call(request, False, lambda: self.rig.guard.follow(goal), waits=grips)

    def stream(self, pose, manner, seconds, ending, i_know):
        """Have a sender send, in the background. It then closes, freezes for a while, or dies."""
        if self.rig.calibration_file.path.exists():
            request, opened = Request("stream", touches=True), []

            def start():
                opened.append(self.rig.guard.stream("stream", 2.4, i_know))
                return opened[0].run

            self._call(request, i_know, start)
            self._senders.append(self._sender(opened[0], request, pose, manner, seconds, ending))

    def _sender(self, stream, request, pose, manner, seconds, ending):
        rig, chance = self.rig, random.Random(self.cycles)
        far = {j: self.traces[j].home + self._offset(j, share) for j, share in pose.items()}
        near = {joint: self.traces[joint].shaft for joint in pose}

        def aim(target):
            if manner != "not numbers":
                stream.aim(target)
                return
            # Past the request's own check, as a topic's targets are. None may move anything.
            request.allowed, bad = False, chance.choice([math.nan, math.inf, -math.inf])
            with suppress(Refusal):
                stream.aim(target | {chance.choice([*target]): bad})

        def send(cycles):
            request.unfed, request.coasted = stream.run.ending is not None, 0
            for cycle in range(cycles):
                share = {"leaps": cycle // 25 % 2, "dives": cycle > 3}.get(manner, cycle / cycles)
                for _ in range(10 if manner == "flood" else cycle % 3 == 0):
                    noise = chance.gauss(0, 3) * (manner in ("noise", "flood"))
                    target = {j: near[j] + share * (far[j] - near[j]) + noise for j in pose}
                    if "guard" not in rig.frozen:
                        aim(target)
                yield
            request.unfed = True  # the arm has 0.65 s to come to rest

        yield from send(round(seconds * 100))
        if ending == "closes":
            stream.close()
        elif ending == "freezes":
            yield from range(100)
            yield from send(40)
        silent = 0
        while not request.answered:
            silent = 0 if self._faults else silent + 1
            assert silent < 300, "rule 14: a dead sender keeps its turn"
            yield

    def ask(self, what, i_know):
        rig = self.rig
        if what in ("hold", "relax"):
            on = what == "hold"
            request = Request(what, claim=lambda trace: trace.servo.torque == on)
            self._call(request, i_know or not on, lambda: rig.guard.set_torque(on, i_know))
        elif what == "record":
            self._call(Request(what), i_know, lambda: rig.guard.record(1.0, i_know))
        else:
            truth = true_calibration(rig.profile)
            ends = zip(rig.profile.names, truth.measured_low, truth.measured_high, strict=True)
            ends = [end for end in ends if not math.isnan(end[1])]
            by_hand = ("manual", 0, ends, "limits" in what)
            how = calibrating("reset") if what == "reset" else calibrating(*by_hand)
            i_know |= what == "reset"
            self._call(Request("calibrate"), i_know, lambda: rig.guard.calibrate(how, [], i_know))

    def cancel(self):
        for request, run in self._runs.items():
            run.cancel(Refusal(Code.CANCELLED, "Cancelled."))
            request.unfed = True

    def stop(self):
        return self._halt("stop", self.rig.stop, None)

    def lock(self):
        if future := self._halt("stop", lambda: self.rig.stop(lock=True), None):
            self.oracle.lock = future

    def resume(self):
        if not self.rig.driver:
            return None
        self.oracle.lock = None
        return self.oracle.note(Request("resume", self.rig.resume())).future

    def release(self):
        self._halt("release", self.rig.release, lambda trace: not trace.servo.torque)

    def send_rogue_legs(self, joint, by, speed, flaw):
        """Anybody on the network can publish legs; only the driver stands in their way."""
        if not self.rig.driver or any(r.kind in ("calibrate", "record") for r in self._runs):
            return
        state = self.rig.state
        start = np.nan_to_num(state.commanded, nan=180)
        rows = np.vstack([start, ramp(start, start + by * np.eye(6)[joint], speed)])
        if flaw in ("shifted", "leaps"):
            rows[0 if flaw == "shifted" else len(rows) // 2 :, joint] += by / 2
        elif isinstance(flaw, float):
            rows[-2, joint] = flaw
        for at in range(0, len(rows) - 1, 10):
            if (flaw, at) != ("gap", 30):
                samples, last = rows[at : at + 11].ravel(), at + 11 >= len(rows)
                leg = Leg(self.cycles, state.epoch - (flaw == "old"), at, samples, last)
                self.rig.driver.take(leg)
        sent = Future()
        sent.set_result(None)
        self.oracle.note(Request("rogue", sent, allowed=flaw != "old"))
        self.rig.run(0.05)

    # Hands and bad luck

    def move_by_hand(self, joint, by):
        servo = self.traces[joint].servo
        for _ in range(round(abs(by) / 3)):
            servo.move_by_hand(min(max(servo.degrees + math.copysign(3, by), 5), 355))
            self.rig.step()
        self.wait(0)

    def inflict(self, name, joint, seconds):
        if name in self._faults:
            return
        rig, servo, (where, changes, _) = self.rig, self.traces[joint].servo, FAULTS[name]
        if where in ("driver", "guard"):
            if not any(where in other for other in self._faults):
                self._faults[name] = (rig.now + min(seconds, 2), self._lose(name))
            return
        if name == "reboot":
            servo.reboot(seconds := seconds / 10)
        elif name == "obstacle":
            if servo.obstacle is not None:  # a thing that was picked
                return
            changes = {"obstacle": servo.degrees + (-10 if joint in (0, 2, 5) else 10)}
        target = rig.bus if where == "line" else servo
        if any(key in FAULTS[other][1] for other in self._faults for key in changes):
            return
        before = {key: getattr(target, key) for key in changes}
        _apply(target, changes)
        self._faults[name] = (rig.now + seconds, lambda: _apply(target, before))

    def _lose(self, name):
        """Freeze or kill a node, and return what brings it back."""
        rig, began, (fate, node) = self.rig, self.rig.now, name.split()
        for request in self.oracle.requests:
            theirs = request in self._runs if node == "guard" else request.kind in _DRIVERS
            if fate == "dead" and theirs:
                request.answered = request.unfed = True

        def come_back():
            seconds = rig.now - began
            for request in self._runs:
                request.unfed |= node == "guard" and seconds > 1.1
            if node == "driver" and (fate == "dead" or seconds > 0.55):
                self.oracle.stopped(but={"hold"} if fate == "frozen" else ())
            rig.frozen.discard(node)
            if fate == "dead":
                getattr(rig, f"start_{node}")()

        rig.frozen.add(node)
        if fate == "dead":
            setattr(rig, node, None)
        return come_back

    def _call(self, request, i_know, start, waits=False):
        self.rig.until(lambda: "guard" not in self.rig.frozen)
        rivals = [other.kind for other in self._runs if not other.future.done()]
        self._runs[request] = run = start()
        request.future, request.allowed = run.future, i_know or self.gate != "closed"
        if not request.allowed:
            request.refused_as = {"gate_closed", "locked", "interrupted"}
        grasps = self.rig.driver and any(servo.grasping for servo in self.rig.state.servos)
        lets_go = request.kind == "stream" and grasps  # the fold of a hot arm waits for that
        if set(rivals) - {"follow", "cool" if lets_go else ""} and not waits:
            assert run.future.done() and run.future.exception(), f"rule 11: busy with {rivals}"
        return self.oracle.note(request).future

    def _halt(self, kind, start, claim):
        if not self.rig.driver:
            return None
        self.oracle.stopped()
        return self.oracle.note(Request(kind, start(), claim=claim)).future

    def _offset(self, joint, share):
        """Toward the end that has room, for a joint that rests on a stop."""
        trace = self.traces[joint]
        down, up = np.nan_to_num([trace.low - trace.home, trace.high - trace.home], nan=20)
        if abs(share) <= 1 and min(-down, up) < 5:
            share = math.copysign(share, down + up)
        return float(abs(share) * (up if share > 0 else down))

    def _before(self):
        now = self.rig.now
        for name, (until, end) in list(self._faults.items()):
            self._after[FAULTS[name][2]] = now + 0.6
            if now >= until:
                del self._faults[name]
                end()
        self._senders = [each for each in self._senders if next(each, self) is not self]
        self.oracle.shaky = now < self._after["shaky"]
        self.oracle.hindered = now < self._after["hindered"]
        self.oracle.before_writes()
        if self.rig.bus.unplugged or not self.rig.driver:
            self.oracle.expected.clear()  # a driver powers nothing that it finds limp

    def _judge(self):
        rig, self.failed = self.rig, True
        self._runs = {request: run for request, run in self._runs.items() if not request.answered}
        run = rig.guard and rig.guard.current
        if run and run not in self._runs.values() and run.label != "gripper":
            assert "hot" in run.label and self._was_hot, f"the guard began {run.label} by itself"
            self._runs[self.oracle.note(Request("cool", run.future, speed=10, touches=True))] = run
        self._was_hot |= any(servo.temperature >= 65 for servo in rig.bus.servos)
        self.oracle.watch("driver" not in rig.frozen, "guard" not in rig.frozen)
        self.cycles, self.failed = self.cycles + 1, False

    failed = _was_hot = False


_DRIVERS = ("stop", "release", "resume")


def _servos(profile, kind, upright):
    servos = folded_servos(profile)
    for joint, servo in zip(profile.joints, servos, strict=True):
        softness = {"worn": 1, "soft": 2}.get(kind, 0)
        servo.set(Register.P_GAIN, 16 if kind == "soft" else 32)
        servo.noise_ticks, servo.play_ticks = min(softness, 1), 4 * softness
        servo.sag_ticks = {2: 18, 3: -18}.get(joint.id, 0) * softness
        servo.goal_turns_torque_on = kind != "contrary"
        servo.jumps_to_stale_goal = kind == "contrary"
        if joint.lifts:
            servo.rest_degrees = joint.sim_rest
        if upright:
            servo.move_by_hand(joint.sim_rest + {2: 50, 3: -70}.get(joint.id, 0))
            servo.hold()
    return servos


def _arrival(offsets):
    def claim(trace):
        if trace.index not in offsets:
            return True
        target = trace.home + offsets[trace.index]
        grasps = trace.grips and trace.shaft > max(target, trace.register + 1)
        sent = abs(trace.goal - target) < trace.max_sag
        return grasps or (sent and abs(trace.shaft - target) <= 2 * trace.max_sag + 0.3)

    return claim


def _apply(target, changes):
    for key, value in changes.items():
        setattr(target, key, value)
