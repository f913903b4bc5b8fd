import math
from itertools import pairwise

import pytest
from pytest import approx

from fomo_ros.g1.odometry import Odometer, Sample
from fomo_ros.g1.reports import Report
from fomo_ros.sim.g1.robot import Fault
from fomo_ros.vocabulary.errors import Refusal
from support.g1_world import code, text

METRE = {"distance": 1.0, "speed": 0.2}
STILL = {"vx": 0.0, "vy": 0.0, "vyaw": 0.0, "duration": 1.0}


def clamps(report):
    return {clamp.name: approx(clamp.used) for clamp in report.plan.clamps}


@pytest.mark.parametrize("fsm", [501, 801])
def test_a_walk_goes_in_overlapping_slices_each_after_a_look_at_the_fsm(make_world, fsm):
    world = make_world(fsm)
    report = world.call("walk_forward", **METRE)
    assert (code(report), report.rc, report.walk.fsm_before) == ("ok", 0, fsm)
    assert report.walk.moved
    assert report.walk.measured_m == approx(1.0, abs=0.01)
    assert world.sim.body.position == approx(1.0, abs=0.01)
    slices = [sent for sent in world.sent if sent.step == "walk"]
    assert all(sent.parameter["duration"] <= 1.0 for sent in slices)
    assert all(b.time < a.time + a.parameter["duration"] for a, b in pairwise(slices))
    assert all(a.api_id == 7001 for a, b in pairwise(world.sent) if b.step == "walk")
    assert len(slices) == approx(len(report.plan.legs), abs=1)
    assert world.steps[-1] == "halt"


@pytest.mark.parametrize(
    ("name", "request_", "changed", "metres", "radians"),
    [
        ("walk_forward", {"distance": 5.0, "speed": 2.0}, {"distance": 1, "speed": 0.5}, 1, 0),
        ("walk_forward", {"distance": -0.01, "speed": 0.2}, {"distance": -0.1}, 0.1, 0),
        ("walk_forward", {"distance": 0.2, "speed": 0.05}, {"speed": 0.15}, 0.2, 0),
        ("walk_forward", {"distance": 0.3, "speed": -0.05}, {"speed": 0.05}, 0.3, 0),
        ("walk_forward", {"distance": 1.0, "speed": 0.0}, {"speed": 0.05, "duration": 10}, 0.5, 0),
        ("turn", {"angle_rad": 4.0, "yaw_rate": 5.0}, {"yaw_rate": 0.6}, 0, 4),
        ("turn", {"angle_rad": -0.5, "yaw_rate": 0.01}, {"yaw_rate": 0.1}, 0, -0.5),
        (
            "turn",
            {"angle_rad": -6.29, "yaw_rate": 0.6},
            {"angle_rad": -math.tau, "duration": 10},
            0,
            -6,
        ),
        (
            "move_velocity",
            STILL | {"vx": -3.0, "duration": 99.0},
            {"vx": -0.5, "duration": 10},
            5,
            0,
        ),
        ("move_velocity", STILL | {"vy": 1.0}, {"vy": 0.2}, 0.2, 0),
        ("move_velocity", STILL | {"vyaw": 1e308}, {"vyaw": 0.6}, 0, 0.6),
    ],
)
def test_clamps_are_reported_and_the_clamped_amount_is_what_counts(
    world, name, request_, changed, metres, radians
):
    report = world.call(name, **request_)
    assert code(report) == "ok"
    assert changed == clamps(report)
    assert all(f"{name} from" in text(report) for name in changed)
    walk = report.walk
    assert (walk.requested_m, walk.requested_rad) == approx((metres, radians))
    assert (walk.measured_m, walk.measured_rad) == approx((metres, radians), abs=0.02)


@pytest.mark.parametrize("fsm", [500, 802])
@pytest.mark.parametrize("mode_machine", [0, 1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14, 15, 16, 200])
@pytest.mark.parametrize("option", [False, True])
def test_in_500_the_waist_or_the_owner_decides(make_world, fsm, mode_machine, option):
    world = make_world(fsm, mode_machine=mode_machine, walk_in_500=option)
    walks = fsm == 500 and (option or mode_machine in (1, 3, 4, 6, 10, 12, 14, 16))
    assert world.call("state").can_walk == walks
    report = world.call("walk_forward", distance=0.3, speed=0.3)
    assert (code(report), bool(world.commands)) == ("ok" if walks else "wrong_fsm", walks)
    assert ("--walk-in-500" in text(report)) == (fsm == 500 and not walks)


def test_a_gate_that_has_just_started_waits_to_hear_the_model(make_world):
    world = make_world(500, mode_machine=0)
    world.at(0.6, setattr, world.sim, "mode_machine", 4)
    assert code(world.call("walk_forward", **METRE)) == "ok"


def test_a_full_circle_counts_as_moved_though_it_ends_where_it_began(world):
    report = world.call("move_velocity", vx=0.1, vy=0.0, vyaw=0.6, duration=10.0)
    assert report.walk.moved
    assert report.walk.measured_m < 0.05


def test_motion_the_wrong_way_is_not_what_was_asked(make_world):
    world = make_world(faults=[Fault.NO_MOTION])
    world.at(0.2, world.sim.body.drive, -0.5, 0.0, 0.0, 1.0)
    report = world.call("move_velocity", **STILL | {"vx": 0.3, "duration": 0.9})
    assert report.walk.measured_m > 0.3
    assert code(report) == "not_moved"


@pytest.mark.parametrize(
    ("name", "request_", "expected"),
    [
        ("walk_forward", METRE | {"distance": math.nan}, "bad_argument"),
        ("walk_forward", METRE | {"speed": math.inf}, "bad_argument"),
        ("walk_forward", METRE | {"distance": 0.0}, "bad_argument"),
        ("walk_forward", METRE | {"force": True}, "not_allowed"),
        ("turn", {"angle_rad": 0.0, "yaw_rate": 0.3}, "bad_argument"),
        ("turn", {"angle_rad": -math.inf, "yaw_rate": 0.3}, "bad_argument"),
        ("turn", {"angle_rad": -100.0, "yaw_rate": 0.6}, "bad_argument"),
        ("move_velocity", STILL, "bad_argument"),
        ("move_velocity", STILL | {"vx": 0.1, "duration": -1.0}, "bad_argument"),
        ("move_velocity", STILL | {"vy": math.nan}, "bad_argument"),
        ("move_velocity", STILL | {"vx": 0.1, "continuous": True}, "not_allowed"),
    ],
)
def test_bad_input_sends_nothing(world, name, request_, expected):
    assert code(world.call(name, **request_)) == expected
    assert world.sent == []


@pytest.mark.parametrize("fsm", [0, 1, 2, 3, 4, 200, 500, 702, 706, 802, 12345])
def test_the_wrong_fsm_is_refused_with_the_way_out(make_world, fsm):
    world = make_world(fsm)
    report = world.call("walk_forward", **METRE)
    assert (code(report), report.rc, report.walk.fsm_before) == ("wrong_fsm", 7404, fsm)
    assert "remote" in text(report)
    assert world.commands == []


@pytest.mark.parametrize(
    "fault", [Fault.LOST_REPLY, Fault.LATE_REPLY, Fault.FOREIGN_REPLY, Fault.DEBUG_MODE]
)
def test_an_fsm_that_cannot_be_read_is_the_wrong_one(make_world, fault):
    world = make_world(faults=[fault])
    report = world.call("walk_forward", **METRE)
    world.wait(20)
    assert (code(report), report.rc) == ("wrong_fsm", 7404)
    assert world.commands == []


@pytest.mark.parametrize("data", ["", "501", '{"data": "501"}', '{"data": true}', "[" * 99999])
def test_a_reply_that_makes_no_sense_is_no_fsm(world, data):
    receive = world.robot.rpc.receive
    world.robot.rpc.receive = lambda *head: receive(*head[:3], head[3]._replace(data=data))
    assert world.call("walk_forward", **METRE).rc == 7404
    assert world.commands == []


def test_accepted_without_motion_is_an_error_with_rc_0(make_world):
    report = make_world(faults=[Fault.NO_MOTION]).call("walk_forward", **METRE)
    assert (code(report), report.rc) == ("not_moved", 0)
    assert (report.walk.measured, report.walk.moved) == (True, False)


@pytest.mark.parametrize(("silent", "back"), [(0.0, 99.0), (2.0, 99.0), (1.0, 4.0)])
def test_missing_odometry_is_said_and_never_guessed(world, silent, back):
    world.wait(1)
    world.at(silent, world.sim.faults.add, Fault.SILENT_ODOMETRY)
    world.at(back, world.sim.faults.clear)
    report = world.call("turn", angle_rad=3.0, yaw_rate=0.6)
    assert (code(report), report.rc, report.walk.measured) == ("unconfirmed", 0, False)
    assert "no odometry" in text(report)


def test_odometry_that_is_not_a_number_is_silence():
    odometer = Odometer("odometry")
    odometer.feed(Sample(math.nan, 0.0, 0.0, 0.0, 0.0), 0.0)
    assert odometer.reading(0.0) is None


@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.LATE_REPLY])
def test_a_walk_that_timed_out_is_not_repeated_but_stopped(world, fault):
    world.fail_on("walk", fault)
    report = world.call("walk_forward", **METRE)
    world.wait(20)
    assert (code(report), report.rc) == ("timeout", 3104)
    assert world.steps == ["walk", "halt"]
    assert report.walk.measured_m == approx(0.18, abs=0.01)


def test_a_change_of_fsm_ends_the_walk(world):
    world.at(1.0, world.sim.enter, 1)
    report = world.call("walk_forward", **METRE)
    assert report.rc == 7404
    assert {sent.fsm for sent in world.commands if sent.step == "walk"} == {501}


def test_stop_ends_a_walk_at_once_and_frees_the_mutex(world):
    walking = world.start("walk_forward", **METRE)
    stop = world.call("stop", after=1.0)
    assert (code(stop), stop.rc) == ("ok", 0)
    assert world.sim.body.position.real == approx(0.2, abs=0.01)
    assert code(world.finish(walking)) == "stopped"
    assert walking.result().walk.measured_m == approx(0.2, abs=0.01)
    assert code(world.call("turn", angle_rad=0.5, yaw_rate=0.3)) == "ok"


def test_stop_also_ends_a_walk_that_is_still_reading_the_fsm(world):
    walking = world.start("walk_forward", **METRE)
    world.call("stop", after=0.001)
    assert code(world.finish(walking)) == "stopped"
    assert "walk" not in world.steps


@pytest.mark.parametrize(
    ("fault", "expected"), [(Fault.DEBUG_MODE, "timeout"), (Fault.SILENT_ODOMETRY, "unconfirmed")]
)
def test_stop_is_never_gated_and_fails_loudly(make_world, fault, expected):
    world = make_world(1, [fault])
    assert code(world.call("stop")) == expected
    assert world.steps == ["halt"]


def test_stop_that_nobody_hears_is_unreachable(world):
    world.listening = False
    report = world.call("stop")
    assert (code(report), report.rc) == ("unreachable", 3102)


def test_one_mutex_covers_walks_and_gestures(world):
    walking = world.start("walk_forward", **METRE)
    others = [
        world.call("turn", after=1.0, angle_rad=1.0, yaw_rate=0.3),
        world.call("arm_action", action="clap"),
        world.call("arm_action", action="clap", dry_run=True),
    ]
    assert [(code(report), report.rc) for report in others] == [("busy", 7400)] * 3
    assert code(world.finish(walking)) == "ok"
    assert set(world.steps) == {"walk", "halt"}


def test_closing_stops_a_walk_at_once_and_takes_no_new_one(world):
    walking = world.start("walk_forward", **METRE)
    world.wait(1.0)
    world.finish(world.gate.close(Report()))
    assert not world.sim.body.moving
    assert code(world.finish(walking)) == "interrupted"
    assert code(world.call("walk_forward", **METRE)) == "interrupted"


def test_closing_an_idle_gate_sends_nothing(world):
    world.finish(world.gate.close(Report()))
    assert world.sent == []


def test_a_dry_run_has_the_plan_and_sends_only_reads(world):
    world.wait(0.1)
    report = world.call("walk_forward", distance=0.6, speed=0.4, dry_run=True)
    plan = report.plan
    assert code(report) == "ok"
    assert [(leg.start_s, leg.duration_s) for leg in plan.legs] == [
        (0, 0.9),
        (0.3, 0.9),
        (0.6, 0.9),
    ]
    assert (plan.duration_s, plan.nearest_limit, plan.margin) == (approx(1.5), "vx", approx(0.1))
    world.sim.enter(500)
    assert world.call("turn", angle_rad=1.0, yaw_rate=0.3, dry_run=True).rc == 7404
    assert world.commands == []


def test_the_last_layer_refuses_what_no_command_should_ask(world):
    robot = world.robot
    for attempt in (robot.set_fsm(1), robot.set_velocity((0.6, 0, 0), 0.5)):
        with pytest.raises(Refusal):
            world.finish(attempt)
    assert world.sent == []
