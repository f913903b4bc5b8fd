"""Reading other people's folders, and working out what they are in."""

import json

import numpy as np
import pytest

from fomo_ros.checking.check import Check, Options
from fomo_ros.checking.survey import Units
from fomo_ros.vocabulary.errors import Code, Refusal
from support.datasets import MOTORS, RANGES, in_ticks, waving, write_calibration, write_dataset


def recorded(units="degrees", **how):
    return tuple(in_ticks(each, units) for each in waving(**how))


def from_mid_range(check, arm=0):
    """The first episode's states, in degrees."""
    arm, states = check.arms[arm], next(check.episodes()).states[arm]
    return (arm.degrees(states) - (arm.low + arm.high) / 2)[:, :5]


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_episodes_come_whole_across_row_groups_and_files(tmp_path, version):
    episodes = [recorded(seconds=seconds, seed=seconds) for seconds in (1, 11, 2)]
    found = list(Check(write_dataset(tmp_path, episodes, version)).episodes())
    assert [each.index for each in found] == [0, 1, 2]
    for each, (actions, states) in zip(found, episodes, strict=True):
        assert np.allclose([each.actions[0], each.states[0]], [actions, states], atol=1e-4)
        assert each.times[-1] == pytest.approx((len(actions) - 1) / 30)


@pytest.mark.parametrize("robot_type", ["so101_follower", "so_follower"])
@pytest.mark.parametrize("units", ["degrees", "range"])
def test_the_encoders_step_gives_the_units_and_the_ranges(tmp_path, units, robot_type):
    check = Check(write_dataset(tmp_path, [recorded(units, seconds=6)], robot_type=robot_type))
    assert check.survey.units is Units(units)
    assert np.allclose(from_mid_range(check), waving(seconds=6)[1][:, :5], atol=0.15)


def test_units_that_nothing_shows_are_said_to_be_assumed(tmp_path):
    check = Check(write_dataset(tmp_path, [waving()], robot_type="so_follower"))
    assert check.survey.units is Units.DEGREES
    assert any("units" in sentence for sentence in check.assumed)


def test_a_calibration_gives_the_scale_and_is_no_longer_assumed(tmp_path):
    folder = write_dataset(tmp_path / "set", [(np.full((9, 6), 100.0),) * 2])
    check = Check(folder, Options([write_calibration(tmp_path / "arm.json")], 12, "so101"))
    assert np.allclose(from_mid_range(check), np.diff(RANGES).ravel()[:5] * 180 / 4096)
    assert not any("--" in sentence for sentence in check.assumed)


def test_the_zeros_of_before_june_2025_are_converted(tmp_path):
    actions, states = waving(about=np.array([0, -60, 50, 40, 0, 30]))
    old = [each * [1, -1, 1, 1, 1, 1] + [0, 90, 90, 0, 0, 0] for each in (actions, states)]
    names = [f"main_{motor}" for motor in MOTORS]
    check = Check(write_dataset(tmp_path, [tuple(old)], "v2.1", names=names))
    assert np.allclose(from_mid_range(check), states[:, :5], atol=0.1)


@pytest.mark.parametrize(
    ("names", "order"),
    [
        ([], range(6)),
        ({"motors": list(MOTORS)}, range(6)),
        ([f"{motor.upper()}.pos" for motor in reversed(MOTORS)], range(5, -1, -1)),
        (["x.vel", *(f"arm_{motor}.pos" for motor in MOTORS), "gripper.load"], [3, *range(6), 0]),
    ],
    ids=["no names", "a mapping", "another order and case", "among other values"],
)
def test_joints_are_found_by_name(tmp_path, names, order):
    episode = tuple(each[:, list(order)] for each in recorded())
    check = Check(write_dataset(tmp_path, [episode], names=names))
    assert np.allclose(from_mid_range(check), waving()[1][:, :5], atol=0.1)


def test_of_two_arms_the_left_is_first_wherever_it_is_stored(tmp_path):
    both = tuple(map(np.hstack, zip(recorded(seed=1), recorded(seed=2), strict=True)))
    names = [f"{side}_{motor}.pos" for side in ("right", "left") for motor in MOTORS]
    check = Check(write_dataset(tmp_path, [both], names=names))
    assert [arm.side for arm in check.arms] == ["left_", "right_"]
    assert np.allclose(from_mid_range(check), waving(seed=2)[1][:, :5], atol=0.1)
    with pytest.raises(Refusal, match="twice, left first"):
        Check(tmp_path, Options([write_calibration(tmp_path / "arm.json")]))


def _info(**changes):
    def change(folder):
        path = folder / "meta/info.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return change


def _data(change):
    def rewrite(folder):
        path = folder / "data/chunk-000/file-000.parquet"
        path.write_bytes(change(path.read_bytes()))

    return rewrite


def _features(width, names=None):
    feature = {"shape": [width], "names": names}
    return _info(features={"action": feature, "observation.state": feature})


@pytest.mark.parametrize(
    ("spoil", "code", "words"),
    [
        (lambda f: (f / "meta/info.json").unlink(), Code.NOT_FOUND, "no meta/info.json"),
        (lambda f: (f / "meta/info.json").write_text("{"), Code.DAMAGED_FILE, "info.json"),
        (lambda f: (f / "data").rename(f / "gone"), Code.DAMAGED_FILE, "no .parquet"),
        (_data(lambda content: content[:-40]), Code.DAMAGED_FILE, "file-000.parquet"),
        (_data(lambda c: c[:4] + bytes(600) + c[604:]), Code.DAMAGED_FILE, "file-000.parquet"),
        (_data(lambda _: b"version https://git-lfs"), Code.DAMAGED_FILE, "git lfs pull"),
        (_info(fps=0), Code.DAMAGED_FILE, "fps"),
        (_info(fps=float("nan")), Code.DAMAGED_FILE, "fps"),
        (_info(codebase_version="v1.6"), Code.NOT_ALLOWED, "v1.6"),
        (_info(robot_type="koch_follower"), Code.NOT_ALLOWED, "koch_follower"),
        (_info(features={"action": {"shape": [6]}}), Code.NOT_ALLOWED, "observation.state"),
        (_features(2, ["x", "y"]), Code.NOT_ALLOWED, "has x, y"),
        (_features(6, [f"panda_{n}" for n in range(6)]), Code.NOT_ALLOWED, "panda_0"),
        (_features(12), Code.DAMAGED_FILE, "has 6 values"),
    ],
)
def test_a_damaged_or_foreign_folder_is_named(tmp_path, spoil, code, words):
    spoil(write_dataset(tmp_path, [recorded()]))
    with pytest.raises(Refusal, match=words) as raised:
        Check(tmp_path)
    assert raised.value.code is code
