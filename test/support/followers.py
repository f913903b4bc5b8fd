"""Two ways to stream to the same arm under physics: through the guard, and as LeRobot does.

Targets are the URDF's angles in degrees, as the arm's owner believes them to be.
"""

import json

import numpy as np

from fomo_ros.bus import packets
from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK, Fault, Register
from fomo_ros.sim.servos.robot import calibrate_like_lerobot
from fomo_ros.store.calibration import CalibrationFile
from support.physics import LEROBOT_GAIN
from support.rig import CYCLE, Rig
from support.streams import Sender

RATE = 30  # targets a second
_TRIPS = Fault.OVERLOAD | Fault.OVER_CURRENT | Fault.OVER_TEMPERATURE


def _as_lerobot_leaves_it(world):
    """What its follower writes as it connects. Most of it outlasts the session."""
    calibrate_like_lerobot(world.profile, world.servos)
    for servo in world.servos:
        servo.set(Register.P_GAIN, LEROBOT_GAIN)
        servo.set(Register.MAX_ACCELERATION, 254)
    gripper = world.servos[-1]
    for register in (Register.MAX_TORQUE, Register.TORQUE_LIMIT):
        gripper.set(register, 500)
    gripper.set(Register.MAX_CURRENT, 250)
    gripper.set(Register.OVERLOAD_THRESHOLD, 25)


class Follower:
    """It begins at rest, holding `start`. `watch` is called after every cycle."""

    def __init__(self, world, start):
        self.world, self.watch = world, lambda: None
        self.tripped, self.hottest = set(), 0.0  # joints whose servos have cut their output; °C
        self.ending = ""  # why it stopped following, if it did
        for servo, degrees in zip(world.servos, world.calibration.zero + start, strict=True):
            servo.move_by_hand(degrees)
            servo.hold()
        world.advance(99.4)
        world.advance(100.0)
        self._cycles = 0

    def follow(self, seconds, targets, rate=RATE):
        """Send `targets(t)` at a rate, by default LeRobot's."""
        sent = 0
        for cycle in range(round(seconds / CYCLE)):
            if sent <= cycle * CYCLE * rate + 1e-9:
                self._send(self.world.calibration.zero + targets(sent / rate))
                sent += 1
            self._step()
            self._cycles += 1
            if self._cycles % 10 == 0:
                self._note_health()
            self.watch()

    def _note_health(self):
        for name, servo in zip(self.world.profile.names, self.world.servos, strict=True):
            self.hottest = max(self.hottest, servo.temperature)
            if servo.status & _TRIPS.value:
                self.tripped.add(name)


class Stock(Follower):
    """Not LeRobot's process, but its writes: its settings, then each target as a goal."""

    def __init__(self, folder, world, start, boxes=()):
        _as_lerobot_leaves_it(world)
        for servo in world.servos:
            servo.set(Register.ACCELERATION, 254)
        super().__init__(world, start)
        self._now = 100.0

    def _send(self, degrees):
        ticks = np.clip(degrees / DEGREES_PER_TICK, 0, MAX_TICK).astype(int).tolist()
        goals = dict(zip(self.world.profile.ids, map(Register.GOAL.encode, ticks), strict=True))
        self.world.bus.receive(packets.sync_write(Register.GOAL.address, 2, goals), self._now)

    def _step(self):
        self._now += CYCLE
        self.world.advance(self._now)


class Guarded(Follower):
    """A stream with default settings. The guard is told of `boxes`, and nothing of the table."""

    def __init__(self, folder, world, start, boxes=()):
        if world.servos[0].get(Register.P_GAIN) == LEROBOT_GAIN:
            _as_lerobot_leaves_it(world)
        if boxes:
            listed = [{"name": b.name, "min": [*b.low], "max": [*b.high]} for b in boxes]
            (folder / "zones.yaml").write_text(json.dumps({"boxes": listed}))
        CalibrationFile(folder, world.profile).save(world.calibration, "typed", range(6))
        super().__init__(world, start)
        self.rig = Rig(folder, world.profile.name, bus=world.bus)
        self._home = self.rig.calibration.home
        self._sender = Sender(self.rig)
        self.answer = self._sender.opened

    def _send(self, degrees):
        offsets = zip(self.world.profile.names, (degrees - self._home).tolist(), strict=True)
        self.answer = self._sender.send(**dict(offsets))
        if not self.answer.outcome.ok:
            self.ending = self.ending or self.answer.outcome.text

    def _step(self):
        self.rig.step()
        self.rig.legs.clear()
