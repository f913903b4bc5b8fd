"""The sender of a stream on a rig, and what to measure of it."""

import itertools

import numpy as np

from fomo_ros.control.guard.service import GuardService
from fomo_ros.vocabulary.stream import CloseStream, OpenStream, StreamTarget
from support.rig import Rig

RAISED = {"shoulder_lift": 70, "elbow_flex": -100, "wrist_flex": -30}
_IDS = itertools.count(1)


def raised(folder, prepare=lambda servo: None, pose=RAISED):
    """An SO-101 that was left holding, by default well clear of the table."""
    rig = Rig(folder, "so101", start=False)
    for name, by in pose.items():
        rig.servo(name).move_by_hand(rig.servo(name).degrees + by)
    for servo in rig.bus.servos:
        prepare(servo)
        servo.hold()
    rig.start()
    return rig


class Sender:
    """Targets are degrees from home. Every method returns the guard's answer, a RobotState."""

    def __init__(self, rig, i_know=False, service=None):
        self.rig, self.id = rig, next(_IDS)
        self.service = service or GuardService(rig.guard, simulated=True)
        self._home = dict(zip(rig.profile.names, rig.calibration.home.tolist(), strict=True))
        self.opened = self.ask(OpenStream(self.id, i_know))

    def ask(self, request):
        return self.rig.result(self.service.submit(request).result)

    def send(self, **from_home):
        position = {name: self._home.get(name, 0) + by for name, by in from_home.items()}
        return self.ask(StreamTarget(self.id, position))

    def play(self, seconds, targets, rate=30):
        """Send `targets(t)` at a rate, as of the instant at which each is due."""
        began, due = self.rig.now, 0.0
        while self.rig.now - began < seconds:
            while due <= self.rig.now - began + 1e-9:
                answer, due = self.send(**targets(due)), due + 1 / rate
            self.rig.step()
        return answer

    def hold(self, seconds, **from_home):
        return self.play(seconds, lambda _: from_home)

    def close(self):
        return self.ask(CloseStream(self.id))


def lag(times, degrees, hand):
    """The delay that best lays `hand(t)` on what was seen, and the worst error that is left."""
    delays = np.arange(0, 0.3, 0.001)
    errors = np.array([hand(times - delay) - degrees for delay in delays])
    best = (errors**2).sum(axis=1).argmin()
    return delays[best], np.abs(errors[best]).max()
