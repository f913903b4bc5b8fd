"""A stream's target, cut to the windows, the supply, and what the shafts can follow."""

import numpy as np

from fomo_ros.model.profile import Angles, Window
from fomo_ros.safety import rules
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.state import Limit

CONTACT = "contact"

# Degrees
_NOTICEABLE = 0.5  # past a window: a leader arm on the same stop reads that much apart
_PAST_CONTACT = 3.0  # beyond the goal at which the driver holds a joint that pushes
_TRAILING, _LEASH = 10.0, 18.0  # behind its goal: a shaft that is late, and how late it may get
_STATE_AGE = 3  # steps before the newest of two recent rows, at which the shafts were read
_LAG = 0.1  # seconds of a shaft's own speed, on top of both


def within_rules(scene: PlanningScene, here: Angles, target: Angles) -> tuple[Angles, list[Limit]]:
    """The target inside the windows (rules 3 and 4), and what supply and heat allow (8 and 10).

    A joint without a target stays `here`.
    """
    profile, (low, high) = scene.profile, scene.window
    goals, limits = np.minimum(np.maximum(target, low), high), []
    for index in (np.abs(goals - target) > _NOTICEABLE).nonzero()[0]:
        joint = profile.joints[index]
        text = (
            f"Rule {3 if joint.window is Window.ABOUT_HOME else 4}: {joint.name} is kept inside "
            f"its window of {low[index]:.1f}° to {high[index]:.1f}°."
        )
        limits.append(Limit(Code.OUT_OF_WINDOW.value, (joint.name,), text))
    goals, more = rules.within_means(scene.arm_model, scene.state, here, goals)
    return np.where(np.isnan(goals), here, goals), limits + more


def near_shafts(scene: PlanningScene, recent: Angles, target: Angles) -> tuple[Angles, list[Limit]]:
    """A target that leaves no slow or blocked shaft behind: it would follow by another way."""
    goals, pushing = target.tolist(), []
    # The driver may be holding the goals on the wire back from these.
    speeds = recent[1] - recent[0]
    rows = (recent[1] - speeds * _STATE_AGE).tolist()
    for index, (joint, servo) in enumerate(
        zip(scene.profile.joints, scene.state.servos, strict=True)
    ):
        if joint.grips:
            continue  # the driver closes a jaw no faster than it can do so gently
        trail, lead = _LAG * abs(servo.speed_dps), servo.commanded_deg - servo.position_deg
        owed, doubt = rows[index] - servo.commanded_deg, abs(speeds[index]) * _STATE_AGE
        if servo.contact:
            way, furthest = servo.contact, servo.commanded_deg + servo.contact * _PAST_CONTACT
            pushing.append(joint.name)
        elif abs(owed) > _PAST_CONTACT / 2 + doubt:
            way = 1 if owed > 0 else -1
            furthest = servo.commanded_deg + way * (_PAST_CONTACT + 2 * doubt)
        elif abs(lead) > _TRAILING + trail:
            way = 1 if lead > 0 else -1
            furthest = servo.position_deg + way * (_LEASH + trail)
        else:
            continue
        goals[index] = way * min(way * goals[index], way * furthest)
    if not pushing:
        return np.array(goals), []
    text = f"Rule 9: the arm touches something, and pushes softly with {' and '.join(pushing)}."
    return np.array(goals), [Limit(CONTACT, tuple(pushing), text)]
