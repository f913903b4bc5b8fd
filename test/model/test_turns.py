"""Angles across the seam."""

import pytest

from fomo_ros.model.turns import TurnCounter


@pytest.mark.parametrize(
    ("longest_step", "angles", "followed"),
    [
        (180, [350, 359, 1, 170, 300, 1], [350, 359, 361, 530, 660, 721]),
        (45, [5, 355, 340, 10], [5, -5, -20, 10]),
        (45, [30, 330], [30, 330]),  # a script's step
        (45, [355, 5, 180], [355, 365, 180]),
    ],
)
def test_a_wrap_is_counted_on_and_a_leap_is_taken_as_it_is(longest_step, angles, followed):
    assert [*map(TurnCounter(longest_step).follow, angles)] == followed
