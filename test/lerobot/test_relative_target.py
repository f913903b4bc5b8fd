"""max_relative_target slows a guarded arm as it does the stock follower. Under physics."""

import numpy as np
import pytest

from fomo_ros.lerobot.actions import Actions
from fomo_ros.lerobot.units import MOTORS, Scale
from support.followers import Guarded, Stock
from support.physics import LEROBOT_GAIN, physics_world

LIMIT = 5.0
START, END = np.array([[-50, -40, 20, 30, -60, 10], [50, -40, 20, 30, 60, 10]], float)


def chase(kind, folder, volts):
    """How far each joint gets in a second, and the most by which its goal led it."""
    world = physics_world(volts=volts, gain=LEROBOT_GAIN)
    follower, zero, leads = kind(folder, world, START), world.calibration.zero, []
    actions = Actions(dict.fromkeys(MOTORS, Scale(0, 1)), LIMIT)

    def angles():
        return np.array([servo.degrees for servo in world.servos]) - zero

    def targets(_):
        if kind is Stock:
            return np.clip(END, angles() - LIMIT, angles() + LIMIT)
        wanted = dict(zip(MOTORS, zero + END, strict=True))
        return np.array([*actions.within_reach(wanted, follower.answer).values()]) - zero

    follower.watch = lambda: leads.append(world.servos[0].goal_degrees - world.servos[0].degrees)
    follower.follow(1.0, targets)
    return (angles() - START)[[0, 4]], max(leads)


@pytest.mark.parametrize("volts", [5, 7.4, 12])
def test_it_gets_as_far_as_the_stock_follower(tmp_path, volts):
    (theirs, _), (ours, lead) = (chase(kind, tmp_path, volts) for kind in (Stock, Guarded))
    print(theirs, ours, lead)
    assert ours == pytest.approx(theirs, rel=0.15)
    assert lead < 1.3 * LIMIT
