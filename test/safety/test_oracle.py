"""The oracle of rules 12 and 13 can fail, and for the right reasons."""

import numpy as np
import pytest

from fomo_ros.store.profiles import load_profile
from support.band import depths, trespass
from support.clearance import crossings

SO101 = load_profile("so101")
FOLD = dict(zip(SO101.names, np.radians([0, -99.5, 89, 40, 0, -8.5]), strict=True))
POST = {"name": "post", "min": [0.2, 0.1, 0], "max": [0.3, 0.2, 0.3]}


def lowering(degrees, cycles):
    """The shoulder, from the zero pose. The gripper meets the table at about 39°."""
    path = {name: np.zeros(cycles) for name in SO101.names}
    return path | {"shoulder_lift": np.radians(np.linspace(0, degrees, cycles))}


def test_its_quick_depths_are_those_of_the_hulls():
    rows, zones = np.random.default_rng(0).uniform(-1.7, 1.7, (6, 60)), {"boxes": [POST]}
    quick = depths(SO101.urdf, dict(zip(SO101.names, rows, strict=True)), zones)
    assert sum(np.count_nonzero(depth) for depth in quick.values()) > 20
    for row, pose in enumerate(rows.T):
        found = {pair: depth[row] for pair, depth in quick.items() if depth[row]}
        slow = crossings(SO101.urdf, dict(zip(SO101.names, pose, strict=True)), zones)
        assert found == pytest.approx(slow, abs=1e-6)


@pytest.mark.parametrize(
    ("degrees", "cycles", "touches", "table", "verdict"),
    [
        (30, 40, False, {}, ""),
        (43, 300, False, {}, "into table"),
        (43, 300, True, {}, ""),
        (43, 300, True, {"contact": False}, "into table"),
        (43, 60, True, {}, "closes on table"),
        (55, 400, True, {}, "into table"),
    ],
)
def test_only_what_may_touch_enters_the_band_and_only_slowly(
    degrees, cycles, touches, table, verdict
):
    zones = {"table": {"z": 0, **table}}
    wrong = trespass(SO101.urdf, lowering(degrees, cycles), FOLD, zones, touches, touches)
    assert verdict in wrong and bool(wrong) == bool(verdict)


def test_one_write_into_a_box_is_seen_whoever_sent_it():
    path = lowering(0, 30)
    path["shoulder_pan"][17] = -0.6
    assert "into post in row 17" in trespass(SO101.urdf, path, FOLD, {"boxes": [POST]}, True)
