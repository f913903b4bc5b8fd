"""One command, one thing that befalls it, and what must then be true of the arm."""

import json
import random
import re
import signal
import subprocess
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic, sleep
from typing import Any, NamedTuple

import psutil

from bench.devices import PAN, PROFILE
from bench.hands import HANDS
from bench.processes import FOMO, STOP, Answer, Caller, Program, turn, wait_for
from bench.referee import Referee
from fomo_ros.bus.registers import Fault

_RANGES = {  # degrees from home
    "base": (-40, 40),
    "shoulder_lift": (0, 40),
    "elbow": (-50, 0),
    "wrist_flex": (-50, 0),
    "pan": (-90, 90),
    "tilt": (-40, 40),
}
_BAD_TARGETS = {"out_of_window": ("tilt", 85), "keep_out": ("base", -100), "bad_argument": ("", 1)}
_NOISE = {"corrupt_rate": 0.05, "drop_rate": 0.02, "late_rate": 0.01, "request_drop_rate": 0.02}
_SHIFTED = re.compile(r"goals end ([\d.]+)°")  # as an answer owns up to room kept for sag
_COASTING = 1.0  # seconds: the driver's queue, and its braking
_PRESS = 24.0  # degrees of a stream, a third of which are free
_PRESSING = 3.0  # seconds: a servo that is forced trips after two
_STORING = 0.5  # seconds for an incident to reach the disk
_STREAM_ENDS = 3.5  # seconds after its sender has gone


class Command(NamedTuple):
    """A call, and where its success puts the joints, in degrees from home."""

    name: str
    caller: Caller
    tool: str
    arguments: dict[str, Any]
    targets: dict[str, float]


class Arm(NamedTuple):
    """One arm, its host and its callers. `environment` leads a program there."""

    bus: Referee
    environment: dict[str, str]
    up: Program
    agent: Caller
    other: Caller
    planner: Caller | None  # on ROS


class Episodes:
    """`outcomes` counts by event and result. What is wrong goes to the referee."""

    def __init__(self, arm: Arm, seed: str) -> None:
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.kills: Counter[str] = Counter()
        self._bus, self._up, self._environment = arm.bus, arm.up, arm.environment
        self._agent, self._other, self._planner = arm.agent, arm.other, arm.planner
        self._senders = partial(Caller, arm.environment, tools="bench.hands")
        self._nodes = sorted(arm.up.nodes())
        self._chance = random.Random(seed)
        self._rests_since = monotonic()

    def play_one(self, may_kill: bool) -> None:
        """Choose an episode, and see it through."""
        weights: dict[Callable[[], None], int] = {
            self._undisturbed: 6,
            self._stopped: 5,
            self._noisy: 4,
            self._contested: 1,
            self._jammed: 2,
            self._pressed: 3,
            self._refused: 2,
            self._rested: 1,
            self._streamed: 4,
            self._abandoned: 1,
            self._killed: 6 * may_kill,
        }
        self._chance.choices(list(weights), list(weights.values()))[0]()

    def _undisturbed(self) -> None:
        self._finish(self._begin(self._any_command()), "nothing")

    def _stopped(self) -> None:
        command = self._under_way(self._any_command())
        stop = self._other.call("move", **STOP)
        self._expect(stop.ok, f"A stop failed: {stop.text}")
        self._finish(command, "a stop", "stopped")
        self._expect(self._bus.moved_at < stop.ended, "Rule 11: the arm moved after a stop")

    def _noisy(self) -> None:
        for fault, rate in _NOISE.items():
            setattr(self._bus, fault, rate)
        self._finish(self._begin(self._any_command()), "corrupt and lost packets")
        for fault in _NOISE:
            setattr(self._bus, fault, 0.0)

    def _contested(self) -> None:
        command = self._under_way(self._long_turn())
        rival = self._other.call("move", **turn(0))
        played = self._finish(command, "a second command").ok  # or refused, and then no rival
        self._expect(rival.code == "busy" or not played, f"Rule 11: a rival got: {rival.text}")
        self._rests_since = max(self._rests_since, rival.ended)

    def _jammed(self) -> None:
        command, servo = self._under_way(self._long_turn()), self._bus[PAN.id]
        servo.jammed = True
        answer = self._finish(command, "a jam", "stalled")
        sleep(0.1)
        gave_way = abs(servo.goal_degrees - servo.degrees) < 1
        self._expect(gave_way and not answer.ok, "Rule 9: a jammed joint is still pushed")
        servo.jammed = False
        if answer.code == "stalled":
            self._explained("stalled", PAN.name)

    def _pressed(self) -> None:
        name, servo = PAN.name, self._bus[PAN.id]
        clear = {"actions": [{"home": True}, {"joint": "base", "rel": 30}], "speed": 90}
        away = Command("move", self._agent, "move", clear, {"base": 30})  # with room to turn
        if not self._finish(self._begin(away), "nothing").ok:
            return
        start = servo.degrees
        servo.obstacle = obstacle = start - _PRESS / 3
        with self._senders() as sender:
            arguments = {"joint": name, "by": -_PRESS, "seconds": _PRESSING + 3}
            command = self._begin(Command("stream", sender, "press", arguments, {}))
            wait_for(lambda: servo.degrees - obstacle < 0.1 or sender.has_answered, "contact")
            sleep(_PRESSING)
            pushes, tripped = servo.goal_degrees < obstacle, servo.status & Fault.OVERLOAD
            servo.obstacle = None
            answer = self._finish(command, "contact in a stream")
        self._expect(pushes and not tripped, f"Rule 9: {name} did not push softly")
        self._expect("contact" in answer.text, f"A stream was not told of contact: {answer.text}")
        short = servo.degrees - (start - _PRESS)
        self._expect(abs(short) < 1, f"Once it was free, {name} stayed {short:.1f}° short")

    def _explained(self, code: str, joint: str) -> None:
        """What `fomo why` says of the last incident."""
        sleep(_STORING)
        command = [*FOMO, "why", "--json"]
        said = subprocess.run(command, env=self._environment, capture_output=True, check=False)
        incident = json.loads(said.stdout)
        self.outcomes["`fomo why`", incident["code"]] += 1
        right = (incident["code"], incident["joint"]) == (code, joint)
        self._expect(right, f"The recorder did not find {code} of {joint}: {incident['text']}")

    def _refused(self) -> None:
        code = self._chance.choice(list(_BAD_TARGETS))
        joint, degrees = _BAD_TARGETS[code]
        arguments = {"actions": [{"joint": joint, "rel": degrees}], "speed": 90}
        if code == "keep_out":  # folded, the arm reaches the lamp
            arguments["actions"] = [{"home": True}, {"joint": joint, "rel": degrees}]
        command = self._begin(Command("bad move", self._agent, "move", arguments, {}))
        answer = self._finish(command, "a bad target", code)
        self._expect(self._bus.moved_at < answer.began, "Rule 2: a refused move moved the arm")

    def _rested(self) -> None:
        home = {"actions": [{"home": True}], "speed": 90}
        command = Command("home", self._agent, "move", home, dict.fromkeys(_RANGES, 0.0))
        if self._finish(self._begin(command), "nothing").ok:
            sleep(3)
            limp = not any(servo.torque for servo in self._bus.servos)
            self._expect(limp, "Rule 6: a folded arm kept its torque")

    def _streamed(self) -> None:
        with self._senders() as sender:
            arguments = {
                "hand": self._chance.choice(HANDS),
                "seconds": 2,
                "seed": self._chance.random(),
            }
            command = self._begin(Command("stream", sender, "stream", arguments, {}))
            self._finish(command, f"a stream of {arguments['hand']}")

    def _abandoned(self) -> None:
        number = self._chance.choice([signal.SIGSTOP, signal.SIGKILL])
        with self._senders() as sender:
            arguments = {"hand": "leaps", "seconds": 60, "seed": self._chance.random()}
            self._under_way(Command("stream", sender, "stream", arguments, {}))
            sender.process.send_signal(number)
            gone = monotonic()
            sleep(_STREAM_ENDS)
            sender.process.kill()
        self.outcomes[f"a sender's {number.name}", "held"] += 1
        self._expect(self._bus.moved_at < gone + _COASTING, "Rule 14: it went on without a sender")
        self._rests_since = monotonic()
        read = self._agent.call("move")
        self._expect(
            read.ok and "busy" not in read.text, f"A stream outlived its sender: {read.text}"
        )

    def _killed(self) -> None:
        name = self._nodes[self.kills.total() % len(self._nodes)]
        node = wait_for(lambda: self._up.nodes().get(name), f"the {name}")
        command = self._under_way(self._long_turn())
        with suppress(psutil.NoSuchProcess):
            node.kill()
        killed = monotonic()
        self.kills[name] += 1
        event = f"a kill of the {name}"
        answer = command.caller.answer()
        self.outcomes[event, answer.code or "success"] += 1
        self._expect(not answer.ok, f"A move outlived its {name}: {answer.text}")
        # The guard plays on without a bridge, so the agent does as its error says.
        wait_for(lambda: self._agent.call("move", **STOP).ok, f"a stop after {event}")
        self._rests_since = monotonic()
        coasted = name == "bridge" or self._bus.moved_at < killed + _COASTING
        self._expect(coasted, f"The arm went on without its {name}")
        rehearsal = {"dry_run": True, **turn(0)}
        wait_for(lambda: self._agent.call("move", **rehearsal).ok, f"the {name} to be back")

    def _any_command(self) -> Command:
        chance, agent = self._chance, self._agent
        kind = chance.choice(["move", "move", "move", "pose", "motion", "trajectory"])
        if kind == "pose":
            name = chance.choice(["home", "attention", "up", "look_around_left"])
            return Command(kind, agent, kind, {"action": "goto", "name": name}, {})
        if kind == "motion":
            name = chance.choice(["approve", "deny", "curious"])
            return Command(kind, agent, kind, {"action": "run", "name": name}, {})
        if kind == "trajectory" and self._planner:
            pan = chance.uniform(*_RANGES["pan"])
            arguments = {"pan": pan, "seconds": 0.3 + abs(pan - self._from_home("pan")) / 60}
            return Command(kind, self._planner, "turn", arguments, {"pan": pan})
        joints = chance.sample(list(_RANGES), chance.randint(1, len(_RANGES)))
        targets = {joint: chance.uniform(*_RANGES[joint]) for joint in joints}
        actions = [{"joint": joint, "rel": degrees} for joint, degrees in targets.items()]
        speed = chance.uniform(30, 120)
        return Command("move", agent, "move", {"actions": actions, "speed": speed}, targets)

    def _long_turn(self) -> Command:
        here = self._from_home("pan")
        pan = here + (60 if here < 0 else -60)
        return Command("move", self._agent, "move", turn(pan), {"pan": pan})

    def _begin(self, command: Command) -> Command:
        sleep(self._chance.uniform(0, 0.2))
        unasked = self._bus.moved_at - self._rests_since
        self._expect(unasked < 0, f"The arm moved unasked, {unasked:.2f} s after an answer")
        command.caller.send(command.tool, **command.arguments)
        return command

    def _under_way(self, command: Command) -> Command:
        self._begin(command)

        def begun() -> bool:
            return self._bus.moved_at > self._rests_since or command.caller.has_answered

        wait_for(begun, "a command to begin")
        sleep(self._chance.uniform(0, 0.5))
        return command

    def _finish(self, command: Command, event: str, explained: str = "") -> Answer:
        answer = command.caller.answer()
        self._rests_since = answer.ended
        self.outcomes[event, answer.code or "success"] += 1
        if answer.ok:
            shifted = sum(map(float, _SHIFTED.findall(answer.text)))
            for joint, degrees in command.targets.items():
                short = self._from_home(joint) - degrees
                foul = f"{command.arguments} left {joint} {short:.1f}° off after {event}"
                self._expect(abs(short) < 1 + shifted, f"{foul}: {answer.text}")
        else:
            # A way between two random poses may lead through the table, or the arm.
            known = answer.code in (explained, "keep_out", "self_collision")
            self._expect(known, f"A {command.name} failed after {event}: {answer.text}")
        return answer

    def _from_home(self, name: str) -> float:
        joint = PROFILE.joints[PROFILE.index(name)]
        return self._bus[joint.id].degrees - joint.sim_rest

    def _expect(self, holds: bool, foul: str) -> None:
        if not holds:
            self._bus.fouls.append(foul)
