import re

import numpy as np
import pytest

from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.planning.aim import aim, point_of_pixel
from fomo_ros.vocabulary.errors import Code, Refusal
from support.robots import model

FOMO = model()
SIZE = (320, 240)
MATRIX = [237.0, 0, 160, 0, 237.0, 120, 0, 0, 1]
STANCES = {
    "folded": {},
    "wrist up": {"wrist_flex": -60, "pan": -25, "tilt": -20},
    "reaching": {"base": 23, "shoulder_lift": 40, "elbow": -50, "pan": 30, "tilt": -10},
    "along the pan axis": {"wrist_flex": -63, "tilt": -62.7},
}


def aimed(present, point, low=FOMO.calibration.low, high=FOMO.calibration.high, robot=FOMO):
    head = aim(robot.profile, robot.chain, robot.units, present, low, high, point)
    return np.append(present[:4], head)


def lens(degrees):
    return FOMO.chain.pose(FOMO.units.radians(degrees), OPTICAL_FRAME)


def miss(degrees, point):
    pose = lens(degrees)
    toward = point - pose[..., :3, 3]
    cosine = (toward * pose[..., :3, 2]).sum(axis=-1) / np.linalg.norm(toward, axis=-1)
    return np.degrees(np.arccos(cosine.clip(max=1)))


def of_pixel(degrees, pixel, matrix=MATRIX, robot=FOMO):
    radians = robot.units.radians(degrees)
    return point_of_pixel(robot.profile, robot.chain, radians, matrix, SIZE, pixel)


def test_whatever_the_head_can_see_is_found():
    random = np.random.default_rng(5)
    low, high = FOMO.calibration.low, FOMO.calibration.high
    for _ in range(100):
        present = random.uniform(low, high)
        looking = np.append(present[:4], random.uniform(low, high)[4:])
        point = (lens(looking) @ [0, 0, random.uniform(0.1, 3), 1])[:3]
        result = aimed(present, point)
        assert miss(result, point) < 0.1
        assert ((low <= result) & (result <= high)).all()


@pytest.mark.parametrize("distance", [0.2, 1.0, 10.0])
@pytest.mark.parametrize("stance", STANCES)
def test_a_pixel_is_centred_whatever_its_distance(stance, distance):
    present, misses = FOMO.degrees(**STANCES[stance]), []
    for u, v in [(0, 0), (320, 10), (40, 150), (170, 115), (300, 140)]:
        ray = np.array([(u - 160) / 237, (v - 120) / 237, 1])
        marker = (lens(present) @ [*(ray * distance / np.linalg.norm(ray)), 1])[:3]
        if marker[2] > 0:  # the table would hide it
            misses.append(miss(aimed(present, of_pixel(present, [u, v])), marker))
    assert misses and max(misses) < 2


def test_a_pixel_that_shows_the_table_is_a_point_on_it():
    down = FOMO.degrees(tilt=-25)
    for pixel in [(20, 60), (160, 120), (300, 200)]:
        assert of_pixel(down, pixel)[2] == pytest.approx(0)


def test_the_middle_pixel_needs_no_turn_and_the_upper_left_needs_pan_and_tilt_plus():
    home = FOMO.degrees()
    assert aimed(home, of_pixel(home, [160, 120])) == pytest.approx(home, abs=0.01)
    assert (aimed(home, of_pixel(home, [100, 60])) > home + 5)[4:].all()


def test_a_photo_from_before_the_arm_turned_still_serves():
    then, now = FOMO.degrees(), FOMO.degrees(base=30, pan=-40, tilt=20)
    point = of_pixel(then, [200, 100])
    assert miss(aimed(now, point), point) < 0.1


def test_out_of_reach_says_by_how_much():
    random, home = np.random.default_rng(6), FOMO.degrees()
    low, high = home - 40, home + 40
    pans, tilts = np.meshgrid(*np.linspace(low[4:], high[4:], 81).T)
    grid = np.tile(home, (pans.size, 1))
    grid[:, 4], grid[:, 5] = pans.ravel(), tilts.ravel()
    points = [point for point in random.normal(0, 1, (30, 3)) if miss(grid, point).min() > 2]
    assert len(points) > 15
    for point in points:
        with pytest.raises(Refusal, match="the end of its window") as refused:
            aimed(home, point, low, high)
        assert refused.value.code is Code.OUT_OF_REACH
        said = float(re.search(r"([\d.]+)° out of", refused.value.text)[1])
        assert said == pytest.approx(miss(grid, point).min(), abs=0.2, rel=0.02)


@pytest.mark.parametrize(
    ("pixel", "reason"),
    [
        ([-1, 5], "outside the photo, which is 320 × 240"),
        ([5, 241], "outside the photo"),
        ([np.nan, 5], "finite"),
        ([1, 2, 3], r"\[u, v\]"),
        (["left", 2], r"\[u, v\]"),
    ],
)
def test_a_bad_pixel_is_refused(pixel, reason):
    with pytest.raises(Refusal, match=reason) as refused:
        of_pixel(FOMO.degrees(), pixel)
    assert refused.value.code is Code.BAD_ARGUMENT


@pytest.mark.parametrize(
    ("point", "reason"),
    [
        ([1, 2], r"\[x, y, z\]"),
        ([np.inf, 0, 0], "finite"),
        ([1e300, 0, 0], "Use metres"),
        ([0.14, 0, 0.08], "too near"),
    ],
)
def test_a_bad_point_is_refused(point, reason):
    with pytest.raises(Refusal, match=reason):
        aimed(FOMO.degrees(), point)


def test_aiming_needs_a_head_a_matrix_and_known_angles():
    so101 = model("so101")
    with pytest.raises(Refusal, match="so101 has no pan and tilt head"):
        aimed(so101.degrees(), [1, 0, 0], robot=so101)
    with pytest.raises(Refusal, match="no pan and tilt head"):
        of_pixel(so101.degrees(), [1, 1], robot=so101)
    with pytest.raises(Refusal, match="no camera matrix"):
        of_pixel(FOMO.degrees(), [1, 1], matrix=np.zeros(9))
    with pytest.raises(Refusal, match="unknown"):
        aimed(FOMO.degrees(elbow=np.nan), [1, 0, 0])
