"""Foreign trajectories: the curve between the points, stamps, tolerances and pre-emption."""

import numpy as np
import pytest
from scipy.interpolate import BPoly

from fomo_ros.control.guard.trajectories import GoalMissed
from fomo_ros.vocabulary.errors import Code


def sent_from_home(rig, joint):
    times, goals = rig.goals(joint)
    return times, goals - rig.calibration.home[rig.profile.index(joint)]


def time_optimal(distance, speed, acceleration=600.0, period=0.1):
    """A trapezoid at both limits, sampled as MoveIt samples it."""
    rise = speed / acceleration
    end = distance / speed + rise
    points = []
    for t in [*np.arange(0, end - 1e-6, period), end]:
        up, down = min(t, rise), max(t - (end - rise), 0)
        position = acceleration * (up**2 / 2 + rise * (t - up) - down**2 / 2)
        bend = acceleration if t < rise else -acceleration if down else 0.0
        points.append((t, position, acceleration * (up - down), bend))
    return points


@pytest.mark.parametrize("derivatives", [0, 1, 2])
def test_lines_cubics_and_quintics_are_followed_in_their_own_time(rig, derivatives):
    waypoints = [(0, 0, 0, 0), (1.5, 30, 15, -10), (3, 10, -10, 5), (4, 5, 0, 0)]
    points = [point[: 2 + derivatives] for point in waypoints]
    began = rig.now
    assert "Goal reached" in rig.result(rig.follow({"base": points}))
    assert 4 <= rig.now - began <= 4.3
    curve = BPoly.from_derivatives([p[0] for p in points], [p[1:] for p in points])
    times, goals = sent_from_home(rig, "base")
    delays = np.arange(0, 0.15, 0.005)
    errors = [np.abs(curve(np.clip(times - began - d, 0, 4)) - goals).max() for d in delays]
    assert min(errors) < 0.45


@pytest.mark.parametrize("distance", [15, 33.3, 70])
@pytest.mark.parametrize(("joint", "limit"), [("base", 90), ("pan", 70), ("tilt", 55)])
@pytest.mark.parametrize("acceleration", [100, 300])
def test_a_planner_may_use_the_whole_speed_limit(rig, joint, limit, distance, acceleration):
    speed = min(limit, np.sqrt(distance * acceleration))
    points = time_optimal(distance, speed, acceleration)
    began = rig.now
    rig.result(rig.follow({joint: points}))
    assert rig.now - began < points[-1][0] * 1.1 + 0.5  # when MoveIt would cancel it
    assert rig.top_speed(joint) <= limit + 0.5


@pytest.mark.parametrize("distance", [15, 33.3, 47, 70])
@pytest.mark.parametrize(("joint", "limit"), [("base", 90), ("pan", 70), ("tilt", 55)])
def test_a_planner_may_use_both_limits_at_once(rig, joint, limit, distance):
    rig.result(rig.follow({joint: time_optimal(distance, limit)}))
    assert rig.offset(joint) == pytest.approx(distance, abs=0.4)


def test_joints_come_in_any_order_and_the_others_stay(upright):
    before = upright.state.commanded
    upright.result(upright.follow({"tilt": [(1, 10)], "base": [(1, -20)]}))
    assert upright.state.commanded - before == pytest.approx([-20, 0, 0, 0, 0, 10], abs=0.1)


def test_a_curve_that_leaves_the_window_between_good_points_is_refused(rig):
    refusal = rig.refusal(rig.follow({"tilt": [(3, 78, 30), (5, 78, -30), (8, 0, 0)]}))
    assert refusal.code is Code.OUT_OF_WINDOW
    assert all(part in refusal.text for part in ("tilt", "4.00 s", "273.44°", "260.4°", "rad"))
    assert rig.bus.writes == ()


def test_a_curve_that_is_too_fast_between_good_points_is_refused_and_never_slowed(rig):
    refusal = rig.refusal(rig.follow({"base": [(1, 70, 0)]}))
    assert refusal.code is Code.TOO_FAST
    assert all(part in refusal.text for part in ("base", "105.0°/s", " s;", "90°/s"))
    assert rig.bus.writes == ()


def test_a_spike_between_two_rows_of_the_path_is_refused(rig):
    points = [(1.001, 0), (1.004, 40), (1.007, 0), (2, 0)]
    assert rig.refusal(rig.follow({"base": points})).code is Code.TOO_FAST


def test_a_smooth_curve_that_turns_too_sharply_is_refused(rig):
    wobble = [(0.1 * n, 4 * (n % 2), 0) for n in range(1, 21)]
    assert "accelerate" in rig.refusal(rig.follow({"base": wobble})).text


def test_a_point_that_is_due_at_once_must_be_near(rig):
    assert "later time_from_start" in rig.refusal(rig.follow({"base": [(0, 20)]})).text
    assert rig.bus.writes == ()
    rig.result(rig.follow({"base": [(0, 2), (1, 20)]}))
    assert np.diff(rig.goals("base")[1]).max() < 0.9


def test_goals_that_start_from_a_sagged_reading_do_not_ratchet_the_arm_down(rig):
    rig.servo("shoulder_lift").sag_ticks = 25
    rig.raise_arm()
    height = rig.offset("shoulder_lift")
    for base in (10, 0) * 5:
        here = rig.offset("shoulder_lift")
        points = {"shoulder_lift": [(0, here), (1, here)], "base": [(0, 10 - base), (1, base)]}
        rig.result(rig.follow(points))
    assert rig.offset("shoulder_lift") == pytest.approx(height, abs=0.1)


def test_a_future_stamp_is_waited_for(rig):
    began = rig.now
    rig.result(rig.follow({"pan": [(1, 20)]}, stamp=2))
    assert rig.bus.writes[0].time >= began + 2


def test_a_stop_ends_the_wait_for_a_stamp(rig):
    run = rig.follow({"pan": [(1, 20)]}, stamp=2)
    rig.result(rig.stop())
    assert rig.refusal(run).code is Code.STOPPED
    rig.run(3)
    assert rig.bus.writes == ()


def test_a_late_join_is_held_to_the_speed_limit(rig):
    points = {"base": [(1, 30), (2, 60), (4, 70)]}
    assert rig.refusal(rig.follow(points, stamp=-1.9)).code is Code.TOO_FAST
    began = rig.now
    rig.result(rig.follow(points, stamp=-0.5))
    assert rig.now - began == pytest.approx(3.6, abs=0.2)


def test_a_path_tolerance_ends_a_lagging_goal(rig):
    rig.servo("base").top_speed = 10
    refusal = rig.refusal(rig.follow({"base": [(2, 60)]}, path=0.1))
    assert refusal.code is Code.OFF_PATH and "path tolerance is 0.100" in refusal.text
    rig.run(3)
    assert rig.offset("base") < 20


def test_a_goal_tolerance_is_judged_by_measurement(rig):
    rig.servo("base").sag_ticks = 20
    missed = rig.refusal(rig.follow({"base": [(1, 30)]}, goal=0.01, goal_time_tolerance=0.5))
    assert isinstance(missed, GoalMissed) and "goal tolerance is 0.010" in missed.text
    assert "reached" in rig.result(rig.follow({"base": [(1, 10)]}))


def test_no_tolerance_switches_the_stall_off(rig):
    rig.servo("base").obstacle = 190
    run = rig.follow({"base": [(2, 60)]}, path=np.inf, goal=np.inf)
    assert rig.refusal(run).code is Code.STALLED


def test_a_newer_goal_takes_over_without_a_jerk(rig):
    first = rig.follow({"base": [(1, 70)]})
    rig.run(0.5)
    second = rig.follow({"base": [(2, -30)]})
    assert rig.refusal(first).code is Code.PREEMPTED
    rig.result(second)
    assert rig.offset("base") == pytest.approx(-30, abs=0.4)
    assert np.abs(np.diff(rig.goals("base")[1][::5], 2)).max() <= 600 * 0.05**2 + 0.2


def test_of_a_burst_of_goals_the_last_one_runs(rig):
    runs = []
    for target in range(10, 60, 5):
        runs.append(rig.follow({"base": [(2, target)]}))
        rig.run(0.05)
    rig.result(runs[-1])
    assert {rig.refusal(run).code for run in runs[:-1]} == {Code.PREEMPTED}
    assert rig.offset("base") == pytest.approx(55, abs=0.4)


def test_an_invalid_goal_or_a_verb_never_displaces_a_running_goal(rig):
    first = rig.follow({"base": [(2, 60)]})
    rig.run(0.5)
    assert rig.refusal(rig.follow({"base": [(9, 160)]})).code is Code.OUT_OF_WINDOW
    assert rig.refusal(rig.move(pan=5)).code is Code.BUSY
    rig.result(first)
    assert np.diff(rig.goals("base")[1])[20:-30].min() > 0.1


def test_feedback_gives_what_is_desired_and_what_is_measured(rig):
    told = []
    rig.result(rig.follow({"pan": [(2, 40)]}, feedback=lambda *args: told.append(args)))
    seconds, desired, actual = told[len(told) // 2]
    assert np.degrees(desired[4]) == pytest.approx(7.82 + 20 * seconds, abs=1)
    assert 0 < np.degrees(desired[4] - actual[4]) < 2
