"""The jog under physics, on the virtual clock, judged by where the tip really goes."""

import numpy as np
import pytest

from fomo_ros.cockpit.trail import PERIOD, Trail
from fomo_ros.store.robot import Robot
from fomo_ros.verbs.context import Context
from fomo_ros.verbs.descriptions import solve
from fomo_ros.vocabulary.reads import SolveRequest
from fomo_ros.vocabulary.steps import Step
from fomo_ros.vocabulary.stream import StreamTarget
from support.physics import physics_rig
from support.streams import Sender

AHEAD, LEFT, UP, _ = np.eye(4)


class Jogger:
    """An SO-101 with its tip at a point. It is held as `Jog` holds a stream."""

    def __init__(self, folder, point, pitch, **arm):
        self._trail = None
        self.rig = rig = physics_rig(folder, **arm)
        self._context = Context(Robot(rig.profile, folder, True, ""), None)
        frames = self._context.chain.poses(np.zeros(6))
        self._tool = np.linalg.solve(frames["gripper_link"], frames["gripper_frame_link"])
        rig.result(rig.play(steps=[Step("reach", point=point, pitch=pitch)], i_know=True))

    @property
    def place(self):
        """The tip in millimetres, and the pitch in degrees."""
        tip = self.rig.world.pose("gripper_link") @ self._tool
        return np.array([*1000 * tip[:3, 3], np.degrees(np.arcsin(tip[2, 2]))])

    def press(self, way, seconds):
        """It is let go at a limit. Returns the limits' codes, and each period's place."""
        sender, places, held = Sender(self.rig), [self.place], round(seconds / PERIOD)
        state = sender.opened
        if not ((trail := self._trail) and trail.resume(state)):
            trail = Trail(lambda *asked: solve(self._context, SolveRequest(*asked)), state, 0.0)
        self._trail = trail
        for period in range(held + 25):
            pressed = period < held and not trail.limits
            trail.follow(state, way * pressed)
            if not pressed and trail.arrived(state):
                break
            state = sender.ask(StreamTarget(sender.id, trail.targets))
            self.rig.run(PERIOD)
            places.append(self.place)
        sender.close()
        return [limit.code for limit in trail.limits], np.array([*places, self.place])


@pytest.mark.parametrize("arm", [{}, {"seed": 3, "gain": 16}], ids=["published", "soft"])
def test_at_the_table_the_tip_stays_and_is_then_free_to_slide_or_rise(tmp_path, arm):
    jogger = Jogger(tmp_path, (0.25, 0, 0.04), -60, **arm)
    limits, places = jogger.press(-UP, 4)
    assert limits == ["contact"] and places[-1, 2] < 15
    touched = places[np.argmax(places[:, 2] < places[:, 2].min() + 1)]
    assert np.abs(places - touched)[places[:, 2] <= touched[2], :2].max() < 5
    assert places[-1] == pytest.approx(touched, abs=2)
    assert any(jogger.press(-UP, 0.15)[0] for _ in range(4))  # taps add up
    assert jogger.place == pytest.approx(touched, abs=2)

    for way in (LEFT, UP):
        limits, places = jogger.press(way, 0.4)
        assert not limits and places[-1] - places[0] == pytest.approx(24 * way, abs=6)


def test_a_weak_arm_whose_joints_set_off_one_by_one_is_not_taken_to_touch(tmp_path):
    jogger = Jogger(tmp_path, (0.26, 0.04, 0.05), -30, seed=109, gain=16, volts=5)
    for way, seconds in ((AHEAD, 0.35), (-AHEAD, 0.35), (UP, 0.35), (-UP, 1.2)):
        limits, places = jogger.press(way, seconds)
        assert not limits and (places[-1] - places[0]) @ way > 4
