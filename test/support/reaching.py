"""Steps for a Rig, and where its tip was sent, from the goals on the wire."""

import numpy as np

from fomo_ros.model.calibration import Units
from fomo_ros.vocabulary.steps import Step

FAST = 90.0


def reach(*point, **options):
    return Step("reach", point, **{"speed_dps": FAST, **options})


def grip(per_cent):
    return Step("grip", open=per_cent, speed_dps=FAST)


def pick(*point, **options):
    return Step("pick", point, **{"speed_dps": FAST, **options})


def place(*point, **options):
    return Step("place", point, **{"speed_dps": FAST, **options})


def do(rig, *steps, **options):
    """The text of a request that succeeds."""
    return rig.result(rig.play(steps=steps, **options))


def refused(rig, *steps, **options):
    """The refusal of a request, of which nothing may have reached a servo."""
    rig.run(0.3)
    rig.bus.take_writes()
    refusal = rig.refusal(rig.play(steps=steps, **options))
    assert [write for write in rig.bus.writes if write.goal is not None] == []
    return refusal


def frames(rig, degrees):
    """The tip's pose at these angles."""
    chain = rig.guard.arm.chain
    return chain.pose(Units.of(rig.profile, rig.calibration).radians(degrees), chain.tip)


def tip(rig):
    """Where the shafts have really put it."""
    return frames(rig, rig.angles)[:3, 3]


def pitch(rig):
    return np.degrees(np.arcsin(frames(rig, rig.angles)[2, 2]))


def sent(rig):
    """The goals that the servos were sent since the writes were last taken, a row for each time."""
    goals = [rig.goals(name) for name in rig.profile.names]
    times = np.unique(np.concatenate([when for when, _ in goals]))
    return np.column_stack([np.interp(times, *joint) for joint in goals])


def between_the_fingers(rig, degrees_from_shut):
    """Put a thing there as soon as the jaw is wider than it."""
    jaw = rig.servo("gripper")
    angle = rig.calibration.low[5] + degrees_from_shut

    def put():
        if jaw.degrees > angle + 1:
            jaw.obstacle, rig.after_cycle = angle, lambda: None

    rig.after_cycle = put
