"""Whatever its speed and goal, a joint keeps its acceleration, and ends at rest."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fomo_ros.planning.pursuit import brake, cruise, curve

SPEEDS = st.floats(-2.4, 2.4)  # degrees a step
CHANGES = st.sampled_from([0.06, 0.3]).map(lambda change: np.array([change]))
TOP = np.array([2.4])


def sharpest(recent, rows):
    assert (rows[0] == recent[1]).all()
    return np.abs(np.diff(np.concatenate([recent[:1], rows, rows[-1:]]), 2, axis=0)).max()


@given(speed=SPEEDS, wanted=st.lists(SPEEDS, min_size=1, max_size=8), change=CHANGES)
def test_cruising_and_braking_keep_the_acceleration(speed, wanted, change):
    recent = np.array([[-speed], [0.0]])
    for rows in cruise(recent, np.array([wanted]).T, change), brake(recent, change):
        assert sharpest(recent, rows) <= change + 1e-8


@given(speed=SPEEDS, goal=st.floats(-40, 40), slope=SPEEDS, change=CHANGES)
def test_a_curve_keeps_the_acceleration(speed, goal, slope, change):
    recent = np.array([[-speed], [0.0]])
    rows = curve(recent, np.array([goal]), np.array([slope]), 5, TOP, change)
    assert rows is None or sharpest(recent, rows) <= change + 1e-8
