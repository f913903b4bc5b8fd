"""A rig with a recorder, and faults that are drawn from a seed and injected into it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fomo_ros.control.driver.samples import sample
from fomo_ros.recorder.incidents import Incidents
from fomo_ros.recorder.recorder import AFTER, Recorder
from fomo_ros.store.robot import Robot
from fomo_ros.vocabulary.commands import PlayRequest
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.records import IncidentRequest
from support.rig import Disk, frame

RAISED = {"shoulder_lift": 70, "elbow_flex": -80}  # an SO-101's, from home
SWINGS = {"shoulder_pan": 40, "shoulder_lift": -30, "elbow_flex": -35, "wrist_flex": -40}


class Recorded:
    """It wires the recorder as the driver's service does."""

    def __init__(self, rig):
        self.rig, self.disk = rig, Disk()
        self.recorder = Recorder(Robot(rig.profile, rig.folder, True), 100, self.disk)
        self.incidents = Incidents(rig.folder)
        rig.guard.activity.listener = self.recorder.journal.hear
        rig.after_cycle = lambda: sample(rig.driver, self.recorder, rig.driver.state())

    def move(self, caller="a script", speed=60, **from_home):
        request = PlayRequest([frame(speed, **from_home)], label="move")
        return self.rig.guard.play(request, origin=Origin(caller))

    def stream(self, caller="lerobot-record"):
        stream = self.rig.guard.stream("lerobot", 2.4, origin=Origin(caller))
        self.rig.until(stream.opened.done)
        return stream

    def stop(self, caller):
        self.recorder.journal.stop(self.rig.now, "stop", caller, self.rig.driver.running)
        return self.rig.stop()

    def save(self):
        return self.recorder.save("fomo why").result().incident

    def all(self):
        return self.incidents.newest(100).incidents[::-1]

    def last(self):
        return self.incidents.read(IncidentRequest()).incident


class Truth(NamedTuple):
    cause: str
    joint: str = ""  # empty: any
    caller: str = ""


class Scene:
    """A raised arm that swings one joint, by a move or by a stream, until something happens."""

    def __init__(self, recorded, seed, streamed=None):
        self.recorded, self.rig = recorded, recorded.rig
        self.random = random = np.random.default_rng(seed)
        self.joint = str(random.choice(list(SWINGS)))
        self.streamed = bool(random.integers(2)) if streamed is None else streamed
        self.caller = "lerobot-record" if self.streamed else "fomo mcp"
        self._speed, self._period = random.uniform(15, 30), int(random.choice([2, 3, 5]))
        self.rig.result(recorded.move(speed=90, **RAISED))
        self.rig.run(0.3)
        self.rig.bus.drop_rate = random.uniform(0, 0.005)  # as on a sound bus
        index = self.rig.profile.index(self.joint)
        self._index, self._start, self._cycles = index, self.rig.state.commanded[index], 0
        self.sending = True
        if self.streamed:
            self.stream = recorded.stream(self.caller)
        else:
            goal = {self.joint: RAISED.get(self.joint, 0) + SWINGS[self.joint]}
            recorded.move(self.caller, self._speed, **goal)
        self.run(random.uniform(0.35, 0.55))

    def run(self, seconds, each=lambda: None):
        for _ in range(round(seconds * 100)):
            self._cycles += 1
            if self.streamed and self.sending and not self._cycles % self._period:
                swing = SWINGS[self.joint]
                way = np.copysign(min(self._speed * self._cycles / 100, abs(swing)), swing)
                self.stream.aim({self._index: self._start + way})
            each()
            self.rig.step()

    def verdict(self):
        """The first incident, with the seconds after it; or else what `--save` makes."""
        self.run(0.5)
        if not self.recorded.all():
            return self.recorded.save()
        self.run(AFTER)
        return self.recorded.all()[0]


def blocked(scene):
    scene.rig.servo(scene.joint).jammed = True
    scene.run(1.0)
    return Truth("blocked", scene.joint, scene.caller)


def sagging_supply(scene):
    bus, random = scene.rig.bus, scene.random
    usual = bus.voltage
    for volts in np.linspace(usual, random.uniform(2.5, 4.1), random.integers(5, 30)):
        bus.voltage = volts
        scene.run(0.01)
    scene.run(random.uniform(0.1, 1.0))
    bus.voltage = usual
    return Truth("supply", "", scene.caller)


def weak_supply(scene):
    """One that gives way as the servos pull, by a third to a half at the present load."""
    bus = scene.rig.bus
    amperes = max(sum(servo.draw for servo in bus.servos), 0.01)
    bus.supply_ohms = scene.random.uniform(0.3, 0.5) * bus.voltage / amperes
    scene.run(1.5)
    return Truth("supply", "", scene.caller)


def loose_cable(scene, flickers=False):
    random = scene.random
    behind = scene.rig.bus.servos[(first := int(random.integers(1, 6))) :]

    def connect(made):
        for servo in behind:
            servo.silent = not made

    chance = random.uniform(0.1, 0.5) if flickers else 1.0
    scene.run(random.uniform(0.5, 1.5), lambda: connect(random.random() > chance))
    if flickers or random.integers(2):
        connect(True)
        for servo in behind if random.integers(2) else ():  # it had cut their power too
            servo.reboot()
    return Truth("cable", scene.rig.profile.names[first], scene.caller)


def heat(scene):
    servo = scene.rig.servo(name := str(scene.random.choice(scene.rig.profile.names)))
    for celsius in np.linspace(52, scene.random.uniform(66, 69), 8):
        servo.temperature = celsius
        scene.run(0.06)
    return Truth("heat", name, scene.caller)


def late_sender(scene):
    scene.sending = False
    scene.run(scene.random.uniform(0.4, 3.5))
    scene.sending = True
    return Truth("late_sender", "", scene.caller)


def rule(scene):
    if scene.streamed:
        scene.sending = False
        beyond = scene.rig.calibration.high[0] + scene.random.uniform(5, 30)
        scene.run = partial(scene.run, each=lambda: scene.stream.aim({0: beyond}))
        scene.run(2.5)
        return Truth("rule", "shoulder_pan", scene.caller)
    scene.rig.until(lambda: not scene.rig.guard.current)
    under_the_table = {"shoulder_lift": scene.random.uniform(165, 185), "elbow_flex": -70}
    scene.rig.refusal(scene.recorded.move(scene.caller, **under_the_table))
    return Truth("rule", "", scene.caller)


def stop(scene):
    caller = str(scene.random.choice(["fomo stop", "fomo dash", "fomo agent"]))
    scene.recorded.stop(caller)
    return Truth("stop", "", caller)


def nothing(scene):
    scene.run(2.0)
    return Truth("nothing")


FAULTS = {
    "a blocked joint": blocked,
    "a supply that drops out": sagging_supply,
    "a weak supply": weak_supply,
    "a cable that comes off": loose_cable,
    "a cable that flickers": partial(loose_cable, flickers=True),
    "heat": heat,
    "a late sender": late_sender,
    "a rule": rule,
    "a stop": stop,
    "nothing": nothing,
}


def trial(rig, fault, seed, streamed=None):
    """What was injected, and what the recorder made of it."""
    scene = Scene(Recorded(rig), seed, True if fault == "a late sender" else streamed)
    return FAULTS[fault](scene), scene.verdict()


def is_right(truth, incident):
    found = Truth(incident.cause, incident.joint, incident.caller)
    return all(true in ("", said) for true, said in zip(truth, found, strict=True))
