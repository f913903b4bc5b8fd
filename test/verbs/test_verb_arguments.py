"""A bad argument is named, and nothing is sent or saved. Loose forms are understood."""

import inspect
from math import inf, nan

import pytest

from fomo.tools import calibrate, motion, move, photo, pose
from support.bench import ENDS, UPRIGHT, done, refused

BASE = {"joint": 1, "by": 15}
FRAME = {"rel": {"pan": 5}}


def moving(*actions, **arguments):
    return move, {"actions": list(actions), "i_know": True, **arguments}


def saving(*frames, **arguments):
    return motion, {"action": "save", "name": "new", "frames": list(frames), **arguments}


def calibrating(**arguments):
    return calibrate, {"mode": "manual", "i_know": True, **arguments}


def posing(action, name=None, **arguments):
    return pose, {"action": action, "name": name, "i_know": True, **arguments}


MISTAKES = [
    (moving(BASE, i_know="false"), "i_know"),
    (moving(BASE, i_know=1), "i_know"),
    (moving({"home": "false"}), "actions.0.home"),
    (moving({"home": False}), "asks for nothing"),
    (moving({"torque": "false"}), "actions.0.torque"),
    (moving(BASE, speed=nan), "speed"),
    (moving(BASE, speed=[1]), "speed"),
    (moving(BASE, speed=-5), "speed"),
    (moving(BASE, speed=10, seconds=2), "not both"),
    (moving(BASE, seconds=601), "seconds"),
    (moving(BASE, sped=5), "sped"),
    (moving({**BASE, "speed": 5}), "actions.0.speed"),
    (moving({"look": {"pan": 10, "tlit": 20}}), "tlit"),
    (moving({"look": 5}), "actions.0.look"),
    (moving({"look": {}}), "pan, tilt"),
    (moving({"joint": 1, "to": None}), "needs a number"),
    (moving({"joint": 1, "to": nan}), "actions.0.to"),
    (moving({"joint": 1, "to": 10**400}), "actions.0.to"),
    (moving({"joint": 1, "to": True}), "actions.0.to"),
    (moving({"joint": 1, "by": [5]}), "actions.0.by"),
    (moving({"joint": ["base"], "by": 5}), "actions.0.joint"),
    (moving({"joint": True, "by": 5}), "actions.0.joint"),
    (moving({"joint": "knee", "by": 5}), "shoulder_lift (2)"),
    (moving({"joint": "ba\0se", "by": 5}), "actions.0.joint"),
    (moving({"by": 5}), "needs a joint"),
    (moving({"joint": 1, "to": 200, "by": -5}), "to and by"),
    (moving({"joint": 1, "to": 200}, {"joint": "base", "to": 150}), "two targets"),
    (moving({"joint": 1, "to": 10}, {"joint": 1, "to": 190}), "two targets"),
    (moving({"joint": "pan", "by": 5}, {"look": {"pan": 10}}), "two targets"),
    (moving({"look": {"pan": 10}}, {"home": True}), "second move"),
    (moving({"torque": True}, {"torque": False}), "both on and off"),
    (moving(BASE, {"torque": False}), "torque"),
    (moving({"torque": True}, dry_run=True), "dry_run"),
    (moving({"look_at": {"pixel": [1, 2, 3]}}), "[u, v]"),
    (moving({"look_at": {"pixel": [1, 2], "point": [1, 0, 0]}}), "either"),
    (moving({"look_at": {"point": [1, 0, 0]}}, {"look": {"tilt": 5}}), "look_at"),
    (moving("home"), "actions.0"),
    (moving(None), "actions.0"),
    (moving(*[BASE] * 25), "24"),
    ((move, {"actions": "[{bad"}), "actions"),
    ((move, {"actions": '[{"joint": 1, "by": 5, "by": 50}]'}), "twice"),
    (calibrating(hold_seconds=inf), "hold_seconds"),
    (calibrating(hold_seconds="abc"), "hold_seconds"),
    (calibrating(hold_seconds=601), "hold_seconds"),
    (calibrating(extremes={"1": [66.4]}), "extremes.1"),
    (calibrating(extremes={"1": ["a", "b"]}), "extremes.1"),
    (calibrating(extremes={**ENDS, "1": [nan, nan]}, write_eeprom=True), "extremes.1"),
    (calibrating(extremes={**ENDS, "1": [-50, 200]}), "extremes.1"),
    (calibrating(extremes={"knee": [1, 20]}), "knee"),
    (calibrating(extremes=[[1, 2]]), "extremes"),
    (calibrating(mode="report", extremes=ENDS), "only with mode manual"),
    (calibrating(mode="import"), "source"),
    (calibrating(mode="auto"), "mode"),
    ((photo, {"quality": -5}), "quality"),
    ((photo, {"quality": 101}), "quality"),
    ((photo, {"source": "webcam"}), "source"),
    ((photo, {"inline": "no"}), "inline"),
    (posing("save", 5), "name"),
    (posing("save", "a\n"), "name"),
    (posing("save", "../a"), "name"),
    (posing("save", "a" * 49), "name"),
    (posing("save"), "name"),
    (posing("save", "a", description="x" * 501), "description"),
    (posing("save", "a", nudge={"tilt": 5}), "nudge"),
    (posing("show", ["a"]), "name"),
    (posing("nudge", "up", nudge={"tilt": None}), "nudge.tilt"),
    (posing("nudge", "up", nudge=[5]), "nudge"),
    (posing("nudge", "up", nudge={"tilt": 5, 6: 2}), "two targets"),
    (posing("fly", "up"), "action"),
    (saving({**FRAME, "speed": nan}), "frames.0.speed"),
    (saving({**FRAME, "speed": -1}), "frames.0.speed"),
    (saving({**FRAME, "hold": 2}), "frames.0.hold"),
    (saving({**FRAME, "hold_s": inf}), "frames.0.hold_s"),
    (saving(FRAME, {**FRAME, "hold_s": 1e9}), "frames.1.hold_s"),
    (saving(*[{**FRAME, "hold_s": 30}] * 21), "600 s"),
    (saving({"rel": {"pan": None}}), "frames.0.rel.pan"),
    (saving({"rel": {"knee": 5}}), "frames.0.rel"),
    (saving({"rel": {}}), "frames.0.rel"),
    (saving(), "frames"),
    (saving(*[FRAME] * 1000), "999"),
    ((motion, {"action": "run", "name": "rise", "stay": "false", "i_know": True}), "stay"),
    ((motion, {"action": "show", "name": "rise", "frames": [FRAME]}), "only with action save"),
    ((motion, {"action": "record", "name": "a", "seconds": 121, "i_know": True}), "120"),
]


@pytest.mark.parametrize(("call", "named"), MISTAKES, ids=[named for _, named in MISTAKES])
def test_a_mistake_is_named_and_changes_nothing(arm, call, named):
    tool, arguments = call
    files = {path: path.read_bytes() for path in arm.folder.glob("*.json")}
    assert named in refused(tool(**arguments), "bad_argument")
    assert arm.bus.writes == ()
    assert {path: path.read_bytes() for path in arm.folder.glob("*.json")} == files


def test_a_mistake_never_costs_an_upright_arm_its_torque(arm):
    arm.hold(**UPRIGHT)
    refused(calibrate("manual", True, extremes={"1": [66.4]}), "bad_argument")
    refused(move([{"home": "false"}], True), "bad_argument")
    assert not arm.was_released
    arm.assert_at(**UPRIGHT)


@pytest.mark.parametrize(
    "actions",
    [
        '[{"joint": "base", "by": 15}]',
        ['{"joint": "base", "by": 15}'],
        {"joint": "base", "by": 15},
        [{"joint": " Base", "by": "15"}],
        [{"joint": "1", "by": 15, "to": None, "look": None, "home": False}],
        ({"joint": 1.0, "by": 15},),
    ],
)
def test_loose_forms_mean_the_same(arm, actions):
    result = move(actions, dry_run=True)
    done(result)
    assert result["preview"]["deg"][-1][0] == pytest.approx(176.66 + 15, abs=0.3)


def test_null_is_an_argument_left_out(arm):
    assert "joints" in move(None, None, None, None, None)
    assert "poses" in pose(None, None, None, None, None, None)
    refused(move([BASE], i_know=None), "gate_closed")


@pytest.mark.parametrize(
    ("tool", "original"),
    [
        (
            calibrate,
            "mode='report',i_know=False,hold_seconds=0.0,extremes=None,write_eeprom=False",
        ),
        (photo, "source='auto',quality=60,inline=False"),
        (move, "actions=None,i_know=False,seconds=0.0,speed=None"),
        (pose, "action='list',name=None,description='',i_know=False,seconds=0.0,nudge=None"),
        (
            motion,
            "action='list',name=None,i_know=False,speed=None,stay=None,frames=None,description=''",
        ),
    ],
)
def test_signatures_begin_as_those_of_fomo_the_arm(tool, original):
    assert str(inspect.signature(tool)).replace(" ", "").startswith(f"({original}")


@pytest.mark.parametrize(
    ("service", "request_", "named"),
    [
        ("Move", {"by": [{"joint": "base", "deg": nan}], "i_know": True}, "by.base"),
        ("Move", {"look": [{"joint": "base", "deg": 5}], "i_know": True}, "neither pan nor tilt"),
        ("Pose", {"action": "save", "name": "a b"}, "name"),
        ("Motion", {"action": "dance"}, "action"),
        ("Photo", {"quality": 200}, "quality"),
        ("Calibrate", {"mode": "auto", "i_know": True}, "mode"),
    ],
)
@pytest.mark.hosts("ros")
def test_the_bridge_checks_what_any_ros_client_sends(arm, service, request_, named):
    outcome = arm.graph.call(
        f"fomo/{service.lower()}", f"fomo_msgs/srv/{service}", request_
    ).outcome
    assert (outcome.ok, outcome.code) == (False, "bad_argument")
    assert named in outcome.text
    assert arm.bus.writes == ()
