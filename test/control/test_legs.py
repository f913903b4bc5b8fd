"""The driver trusts nobody: legs sent straight to it, past the guard."""

import numpy as np
import pytest

from fomo_ros.model.path import Leg, ramp


def legs_of(rig, rows, steps=10, command=7):
    starts = range(0, len(rows) - 1, steps)
    return [
        Leg(command, rig.state.epoch, at, rows[at : at + steps + 1].ravel(), at == starts[-1])
        for at in starts
    ]


def path(rig, by=5.0, speed=30.0, joint=0):
    start = rig.state.commanded
    return np.vstack([start, ramp(start, start + by * np.eye(6)[joint], speed)])


def deliver(rig, legs):
    for leg in legs:
        rig.driver.take(leg)
    rig.run(1.5)
    return rig.state.command


def test_good_legs_are_followed(rig):
    assert deliver(rig, legs_of(rig, path(rig))).failure is None
    assert rig.offset("base") == pytest.approx(5, abs=0.2)


BAD = {
    "starts elsewhere": lambda rig: legs_of(rig, path(rig) + np.eye(6)[0]),
    "is not a number": lambda rig: legs_of(rig, path(rig) * np.array([1, 1, 1, 1, 1, np.nan])),
    "has too many rows": lambda rig: legs_of(rig, path(rig, 1, 3), steps=26),
    "is too long": lambda rig: legs_of(rig, path(rig, 25, 90), steps=25),
    "jumps": lambda rig: legs_of(rig, path(rig)[[0, -1]]),
    "starts with a jerk": lambda rig: legs_of(
        rig, path(rig, 20)[10:30] - path(rig, 20)[10] + path(rig)[0]
    ),
    "is too fast": lambda rig: legs_of(rig, path(rig, 15, 80, joint=5), steps=12),
    "leaves the window": lambda rig: legs_of(rig, path(rig, 2, joint=2)),
    "has half a row": lambda rig: [Leg(7, rig.state.epoch, 0, path(rig)[:3].ravel()[:-3], True)],
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_first_leg_moves_nothing(rig, fault):
    assert deliver(rig, BAD[fault](rig)).failure
    assert rig.bus.writes == ()


def test_legs_from_before_a_stop_are_dropped(rig):
    legs = legs_of(rig, path(rig))
    rig.result(rig.stop())
    deliver(rig, legs)
    assert rig.bus.writes == ()


def test_a_command_is_never_played_twice(rig):
    rows = path(rig, 2)
    there_and_back = legs_of(rig, np.vstack([rows, rows[::-1]]))
    deliver(rig, there_and_back)
    rig.bus.take_writes()
    deliver(rig, there_and_back)
    assert len(rig.goals("base")[1]) == 0


@pytest.mark.parametrize("fault", ["lost", "shifted", "too many"])
def test_after_a_bad_leg_the_rest_are_dropped(rig, fault):
    rows = path(rig, 60)
    legs = legs_of(rig, rows)
    for leg in legs[:4]:
        rig.driver.take(leg)
    rig.run(0.1)
    rest = {"lost": legs[5:7], "shifted": legs_of(rig, rows + 1)[4:6], "too many": legs[4:]}[fault]
    assert "refused a leg" in deliver(rig, rest).text
    deliver(rig, legs[4:6])
    assert rig.goals("base")[1].max() <= rows[50 if fault == "too many" else 40, 0] + 0.1


def test_the_driver_needs_a_calibration_of_its_own_reading(rig):
    legs = legs_of(rig, path(rig))
    rig.calibration_file.reset()
    assert deliver(rig, legs).code == "not_calibrated"
    assert rig.bus.writes == ()
