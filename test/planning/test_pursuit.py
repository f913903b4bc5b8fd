"""Whatever its speed and goal, a joint keeps its limits, and ends at rest."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fomo_ros.planning.pursuit import pursue


def way(speed, goal, top, acceleration, steps):
    recent = np.array([[-speed * 0.01], [0.0]])
    rows = pursue(recent, *np.array([[goal], [top], [acceleration]]), steps)
    return np.concatenate([recent[0], rows[:, 0], rows[-1]])


@given(
    speed=st.floats(-240, 240),
    goal=st.floats(-300, 300) | st.just(np.nan),
    top=st.floats(3, 240),
    acceleration=st.sampled_from([600.0, 3000.0]),
)
def test_the_limits_hold_to_the_end(speed, goal, top, acceleration):
    angles = way(speed, goal, top, acceleration, steps=10)
    assert np.abs(np.diff(angles)).max() <= max(top, abs(speed)) * 0.01 + 1e-9
    assert np.abs(np.diff(angles, 2)).max() <= acceleration * 0.01**2 + 1e-8


@given(goal=st.floats(0, 100), top=st.floats(30, 240))
def test_from_rest_it_arrives_without_overshoot_or_delay(goal, top):
    angles = way(0, goal, top, 3000, steps=1000)
    assert abs(angles[-1] - goal) < 1e-8 and np.diff(angles).min() > -1e-8
    assert (len(angles) - 3) * 0.01 <= goal / top + top / 3000 + 0.02
