"""Every action of `pose`, on the files that fomo-the-arm wrote."""

import json

import psutil
import pytest

from fomo.tools import calibrate, move, pose
from support.bench import ENDS, SAVED, UPRIGHT, done, refused

BUILT_IN = {
    "home": {},
    "attention": {6: 20},
    "up": {6: 30},
    "look_around_left": {5: 40},
    "look_around_right": {5: -40},
}
EARLIER = json.loads((SAVED / "poses.json").read_text())


def stored(arm):
    return json.loads((arm.folder / "poses.json").read_text())


def test_list_has_the_five_built_in_and_the_saved_ones(arm):
    result = pose()
    built_in = {name: dict.fromkeys(range(1, 7), 0) | rel for name, rel in BUILT_IN.items()}
    assert result["poses"] == built_in | {name: each["rel_deg"] for name, each in EARLIER.items()}
    assert "arm out, looking left and down" in done(result)


def test_show_gives_the_offsets_and_the_angles(arm):
    result = pose("show", "reach")
    assert "base 199.9" in done(result)
    assert result["pose"] == EARLIER["reach"] | {"builtin": False}
    assert result["absolute"][2] == pytest.approx(83.94 + 39.9)
    assert result["reachable"] is True
    assert pose("show", "up")["pose"].keys() == {"rel_deg", "description", "builtin"}


def test_an_unknown_name_gets_the_nearest(arm):
    assert "Did you mean reach?" in refused(pose("goto", "Reach", i_know=True), "not_found")
    assert "attention, up" in refused(pose("show", "xyz"), "not_found")


def test_goto_reaches_a_pose_of_fomo_the_arm(arm):
    result = pose("goto", "reach", i_know=True, speed=80)
    assert "reach" in done(result)
    assert {"ok", "legs", "speed_dps", "reached", "settle_s", "s"} <= result.keys()
    arm.assert_at(base=23.29, shoulder_lift=39.9, elbow=-49.83, pan=29.97, tilt=-10.02)


def test_a_nudge_adds_to_the_pose_or_without_one_to_the_present(arm):
    done(pose("nudge", "attention", i_know=True, nudge={"tilt": -8, 1: 5}))
    arm.assert_at(tilt=12, base=5)
    done(pose("nudge", i_know=True, nudge='{"tilt": 3}'))
    arm.assert_at(tilt=15, base=5)


def test_a_saved_pose_moves_with_a_new_home(arm):
    arm.set_by_hand(base=12, pan=-10)
    result = pose("save", "aside", "out of the way ☕")
    done(result)
    assert result["pose"] == stored(arm)["aside"]
    assert result["pose"]["description"] == "out of the way ☕"
    assert arm.bus.writes == ()
    arm.set_by_hand(base=-6, pan=0)
    done(calibrate("manual", True, extremes=ENDS))
    done(pose("goto", "aside", i_know=True))
    arm.assert_at(base=6, pan=-10)


def test_saving_again_says_so_and_keeps_the_description(arm):
    assert "replaced" in done(pose("save", "reach"))
    assert stored(arm)["reach"]["description"] == EARLIER["reach"]["description"]
    assert stored(arm)["peek"] == EARLIER["peek"]


def test_home_cannot_be_saved_over(arm):
    arm.hold(**UPRIGHT)
    assert "reserved" in refused(pose("save", "home"), "not_allowed")
    assert stored(arm) == EARLIER


def test_delete(arm):
    done(pose("delete", "peek"))
    assert list(stored(arm)) == ["reach"]
    assert "nothing was deleted" in done(pose("delete", "peek"))
    refused(pose("delete", "up"), "not_allowed")


def test_a_rehearsal_changes_neither_arm_nor_file(arm):
    assert pose("goto", "reach", dry_run=True)["verdict"] == "ok"
    assert pose("nudge", "up", nudge={"tilt": 60}, dry_run=True)["verdict"] == "refused"
    done(pose("save", "new", dry_run=True))
    done(pose("delete", "reach", dry_run=True))
    assert arm.bus.writes == ()
    assert stored(arm) == EARLIER


def test_a_stopped_goto_says_where_it_ended_and_cannot_be_saved_on_the_way(arm):
    going = arm.start(pose, "goto", "reach", i_know=True, speed=8)
    arm.wait_until_past("elbow", -6)
    refused(pose("save", "blur"), "busy")
    done(move([{"stop": True}]))
    result = going.result()
    assert "elbow" in refused(result, "stopped")
    assert result["reached"][3] == pytest.approx(arm.servo("elbow").degrees, abs=1.5)


def test_a_jammed_goto_is_an_error(arm):
    arm.servo("shoulder_lift").jammed = True
    result = pose("goto", "reach", i_know=True)
    assert "shoulder_lift" in refused(result, "stalled")
    assert result["ok"] is False
    assert arm.goals("elbow").min() > -40


@pytest.mark.hosts("local")
def test_twenty_saves_at_once_keep_twenty(arm):
    names = [f"p{number}" for number in range(20)]
    for saving in [arm.start(pose, "save", name) for name in names]:
        done(saving.result())
    assert stored(arm).keys() == {*names, *EARLIER}


@pytest.mark.hosts("local")
def test_a_full_disk_loses_nothing(arm):
    bridge = psutil.Process(arm.graph.pid())
    usual = bridge.rlimit(psutil.RLIMIT_FSIZE)
    bridge.rlimit(psutil.RLIMIT_FSIZE, (200, usual[1]))
    try:
        assert "poses.json" in refused(pose("save", "new"), "storage")
    finally:
        bridge.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert stored(arm) == EARLIER
    done(pose("save", "new"))


@pytest.mark.parametrize("content", [json.dumps(EARLIER)[:150], "[]", ""])
def test_a_damaged_file_is_named_and_left_alone(arm, content):
    (arm.folder / "poses.json").write_text(content)
    for result in (pose(), pose("save", "new"), pose("delete", "peek"), pose("goto", "home")):
        assert "poses.json" in refused(result, "damaged_file")
    assert (arm.folder / "poses.json").read_text() == content
    done(move([{"home": True}], True))


@pytest.mark.parametrize(
    ("entry", "named"), [({}, "rel_deg"), ({"rel_deg": {"knee": 5}}, "knee"), (3, "object")]
)
def test_a_bad_entry_is_named_and_does_not_hide_the_others(arm, entry, named):
    (arm.folder / "poses.json").write_text(json.dumps({"a": entry}))
    assert named in refused(pose(), "damaged_file")
    (arm.folder / "poses.json").write_text(json.dumps({"a": entry, **EARLIER}))
    result = pose()
    assert named in done(result)
    assert (list(result["damaged"]), "reach" in result["poses"]) == (["a"], True)
    assert named in refused(pose("goto", "a", i_know=True), "damaged_file")
    assert arm.bus.writes == ()
