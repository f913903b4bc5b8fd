"""Every action of `motion`, teaching included."""

import json
import re
import shutil

import numpy as np
import pytest

from fomo.tools import motion, move, pose
from fomo_ros.settings import CONFIG
from fomo_ros.tools.results import text_of
from support.bench import SAVED, UPRIGHT, done, refused

EARLIER = json.loads((SAVED / "motions.json").read_text())
FRAMES = [{"rel": {5: 12}, "hold_s": 0.5}, {"rel": {"tilt": 8}, "speed": 40}]


def stored(arm):
    return json.loads((arm.folder / "motions.json").read_text())


def test_list_and_show_have_the_saved_motions_whole(arm):
    result = motion()
    assert "glance, look back" in done(result)
    assert len(result["motions"]) == 9 + len(EARLIER)
    assert result["motions"]["rise"] == {
        "description": "lift and stay up",
        "frames": 2,
        "stay": True,
        "builtin": False,
    }
    for name, entry in EARLIER.items():
        result = motion("show", name)
        assert (result["motion"], result["reachable"]) == (entry | {"builtin": False}, True)
    assert "3. pan +35, tilt +10 at 90°/s, hold 0.5 s" in done(motion("show", "double_take"))


def test_run_plays_every_frame_and_folds(arm):
    result = motion("run", "double_take", True)
    assert "double_take" in done(result)
    assert (result["ok"], result["stopped"], result["stay"]) == (True, False, False)
    assert (result["name"], result["frames_total"]) == ("double_take", 3)
    assert result["home"]["ok"]
    assert [frame["frame"] for frame in result["frames"]] == [1, 2, 3]
    last = result["frames"][-1]
    assert last.keys() == {"frame", "commanded", "reached", "speed_dps", "s"}
    assert last["commanded"] == {"pan": 222.82, "tilt": 190.44}
    assert last["speed_dps"] == 70
    pan = arm.goals("pan")
    first_glance = np.argmax(pan > 24.5)
    assert pan[first_glance : pan.argmax()].min() == pytest.approx(0, abs=0.6)
    assert pan.max() == pytest.approx(35, abs=0.2)
    arm.assert_at()


def test_stay_is_as_saved_unless_it_is_given(arm):
    assert "home" not in motion("run", "rise", True)
    arm.assert_at(shoulder_lift=20, wrist_flex=-30, tilt=15)
    done(motion("run", "rise", True, speed=60, stay=False))
    arm.assert_at()


def test_a_saved_motion_is_stored_as_fomo_the_arm_would_and_plays(arm):
    result = motion("save", "peer", frames=json.dumps(FRAMES), description="a look")
    done(result)
    assert stored(arm)["peer"]["frames"] == [
        {"rel": {"pan": 12}, "speed": 60, "hold_s": 0.5},
        {"rel": {"tilt": 8}, "speed": 40, "hold_s": 0},
    ]
    assert result["motion"] == stored(arm)["peer"] | {"builtin": False}
    assert arm.bus.writes == ()
    result = motion("run", "peer", True, speed=20, stay=True)
    assert [frame["speed_dps"] for frame in result["frames"]] == [20, 20]
    arm.assert_at(pan=12, tilt=8)


def test_a_save_warns_of_a_frame_that_is_out_of_reach(arm):
    result = motion("save", "far", frames=[*FRAMES, {"rel": {"tilt": 100}}])
    assert "out of reach" in done(result)
    assert result["reachable"] is False
    assert "frame 3" in refused(motion("run", "far", True), "out_of_window")
    assert arm.bus.writes == ()


def test_a_motion_that_hides_a_built_in_can_be_deleted(arm):
    assert "hides" in done(motion("save", "sleep", frames=FRAMES))
    assert motion("show", "sleep")["motion"]["builtin"] is False
    done(motion("delete", "sleep"))
    assert motion("show", "sleep")["motion"]["builtin"] is True
    refused(motion("delete", "sleep"), "not_allowed")


def test_a_rehearsal_needs_no_gate_and_takes_frames_that_are_not_saved(arm):
    refused(motion("run", "approve"), "gate_closed")
    assert motion("run", "approve", dry_run=True)["verdict"] == "ok"
    result = motion("save", "peer", frames=FRAMES, dry_run=True)
    assert (result["verdict"], result["margin_joint"]) == ("ok", "tilt")
    assert arm.bus.writes == ()
    assert stored(arm) == EARLIER


def test_a_weak_supply_refuses_before_the_first_frame(arm):
    arm.set_voltage(4.5)
    refused(motion("run", "happy", True), "power")
    assert arm.bus.writes == ()


def test_a_dead_bus_plays_nothing(arm):
    arm.silence(*arm.joints)
    refused(motion("run", "approve", True), "servo_silent")


@pytest.mark.parametrize(
    ("name", "joint", "stay"), [("deny", "pan", True), ("approve", "tilt", None)]
)
def test_a_jam_holds_the_arm_and_does_not_fold_it(arm, name, joint, stay):
    arm.hold(**UPRIGHT)
    arm.servo(joint).jammed = True
    result = motion("run", name, True, stay=stay)
    assert joint in refused(result, "stalled")
    assert (result["ok"], list(result["stalled"])) == (False, [joint])
    assert "home" not in result
    arm.assert_at(**UPRIGHT)


def test_stop_ends_a_hold_and_the_result_says_how_far_it_came(arm):
    done(motion("save", "stare", frames=[{"rel": {"base": 8}}, {"rel": {"pan": 9}, "hold_s": 30}]))
    running = arm.start(motion, "run", "stare", True)
    arm.wait_until_past("pan", 8.8)
    done(move([{"stop": True}]))
    result = running.result()
    assert "keyframe 2 of 3" in refused(result, "stopped")
    assert (result["stopped"], len(result["frames"]), result["frames_total"]) == (True, 1, 2)
    arm.assert_at(base=8, pan=9)


@pytest.mark.parametrize(
    ("frames", "named"),
    [
        ([{"rel": {"shoulder_lift": 30}, "hold_s": "long"}], "frames.0.hold_s"),
        ([{"rel": {"pan": 5}, "hold_s": float("inf")}], "frames.0.hold_s"),
        ([{"rel": {"pan": 5}, "speed": float("nan")}], "frames.0.speed"),
        (3, "frames"),
    ],
)
def test_a_bad_stored_frame_is_found_before_anything_moves(arm, frames, named):
    (arm.folder / "motions.json").write_text(json.dumps({"a": {"frames": frames}}))
    assert named in refused(motion("run", "a", True), "damaged_file")
    assert named in refused(motion(), "damaged_file")
    assert arm.bus.writes == ()


def test_a_damaged_file_is_not_saved_over_nor_recorded_for(arm):
    half = json.dumps(EARLIER)[:200]
    (arm.folder / "motions.json").write_text(half)
    refused(motion("save", "new", frames=FRAMES), "damaged_file")
    refused(motion("record", "new", True, seconds=100), "damaged_file")
    assert (arm.folder / "motions.json").read_text() == half


def show(arm, *places):
    """Lead the limp arm through places, as a hand would."""
    arm.wait_until_handed_over()
    for place in places:
        start = {name: arm.offset(name) for name in place}
        for share in np.linspace(0, 1, 25):
            for name, end in place.items():
                offset = start[name] + share * (end - start[name])
                arm.servo(name).move_by_hand(arm.joints[name].sim_rest + offset)
            arm.graph.rig.run(0.02)  # the hand's pace


def test_what_a_person_shows_is_saved_and_played_back(arm):
    recording = arm.start(motion, "record", "shown", True, seconds=4, description="by hand")
    show(arm, {"wrist_flex": -20}, {"pan": 15}, {"wrist_flex": 0, "pan": 0})
    result = recording.result()
    assert "shown" in done(result)
    assert all(write.goal is None for write in arm.bus.writes)
    assert result["motion"]["frames"] == stored(arm)["shown"]["frames"]
    assert stored(arm)["shown"]["taught"] is True
    assert 3 <= len(result["motion"]["frames"]) <= 6
    done(motion("run", "shown", True, speed=60))
    assert arm.goals("wrist_flex").min() == pytest.approx(-20, abs=2)
    assert arm.goals("pan").max() == pytest.approx(15, abs=2)
    arm.assert_at()


def test_an_arm_that_is_left_upright_holds_there(arm):
    recording = arm.start(motion, "record", "raised", True, seconds=2.5)
    show(arm, {"wrist_flex": -30, "shoulder_lift": 20})
    assert "holds" in done(recording.result())
    assert len(arm.powered) == 6
    arm.assert_at(wrist_flex=-30, shoulder_lift=20)


def test_a_recording_needs_the_gate_the_fold_and_a_movement(arm):
    refused(motion("record", "new", seconds=1), "gate_closed")
    assert "no joint moved" in motion("record", "new", True, seconds=1)["content"][0]["text"]
    arm.hold(**UPRIGHT)
    refused(motion("record", "new", True), "upright")
    assert not arm.was_released
    assert stored(arm) == EARLIER


def test_every_built_in_passes_a_rehearsal_over_the_table(arm):
    shutil.copy(CONFIG / "zones.example.yaml", arm.folder / "zones.yaml")
    for start in ({}, {"wrist_flex": -45, "tilt": -25}):
        arm.set_by_hand(**start)
        rehearsed = [done(motion("run", name, dry_run=True)) for name in motion()["motions"]]
        assert len(rehearsed) >= 5


def test_tempo_keeps_each_frame_s_share_of_the_pace(arm):
    frames = [{"rel": {"pan": 20 * n}, "speed": speed} for n, speed in ((1, 40), (2, 15), (3, 60))]
    result = motion("run", frames=frames, tempo=0.5, i_know=True)
    assert [frame["speed_dps"] for frame in result["frames"]] == [20, 7.5, 30], text_of(result)
    assert len(motion()["motions"]) == len(motion("list", speed=0, tempo=0)["motions"])
    arm.assert_at()


def test_a_frame_can_name_a_pose(arm):
    done(motion("run", frames=[{"pose": "up", "rel": {"pan": 10}}], stay=True, i_know=True))
    arm.assert_at(tilt=pose("show", "up")["pose"]["rel_deg"][6], pan=10)
    assert "nowhere" in refused(motion("save", "new", frames=[{"pose": "nowhere"}]), "not_found")


def test_a_name_without_an_action_is_told_how_to_run(arm):
    assert 'action="run"' in refused(motion(name="approve"), "bad_argument")
    assert 'action="goto"' in refused(pose(name="up"), "bad_argument")


def test_what_was_deleted_can_be_restored(arm):
    before = motion("show", "rise")["motion"]
    done(motion("delete", "rise"))
    assert motion()["restorable"] == ["rise"]
    done(motion("restore", "rise"))
    assert motion("show", "rise")["motion"] == before


def test_a_blank_removes_a_description_and_none_keeps_it(arm):
    for description, kept in (("", EARLIER["rise"]["description"]), (" ", "")):
        done(motion("save", "rise", frames=FRAMES, description=description))
        assert stored(arm)["rise"]["description"] == kept


def test_an_entry_that_a_zone_bars_says_so(arm):
    tip = motion("run", "rise", dry_run=True)["tip"]
    box = {"name": "lamp", "min": [at - 0.02 for at in tip], "max": [at + 0.02 for at in tip]}
    assert motion("show", "rise")["reachable"]
    (arm.folder / "zones.yaml").write_text(json.dumps({"boxes": [box]}))
    assert "the zone 'lamp'" in done(motion("show", "rise"))
    assert motion("show", "approve")["reachable"]

    raised = stored(arm)["rise"]["frames"][-1]["rel"]
    sides = [{"rel": raised | {"base": degrees}} for degrees in (60, -60)]
    assert all(motion("save", "side", frames=[frame])["reachable"] for frame in sides)
    assert "'lamp' by frame 2" in done(motion("save", "across", frames=sides))


def test_an_entry_is_marked_as_barred_just_when_the_guard_would_refuse_it(arm):
    random, calibration, said = np.random.default_rng(0), arm.graph.rig.calibration, ""
    for _ in range(20):
        offsets = random.uniform(calibration.low, calibration.high, (2, 6)) - calibration.home
        frames = [{"rel": dict(enumerate(row, start=1))} for row in [[0] * 6, *offsets.tolist()]]
        saved = motion("save", "any", frames=frames, stay=True)
        assert saved["reachable"] == (motion("run", "any", dry_run=True)["status"] == "success")
        said += done(saved) if not saved["reachable"] else "free"
    assert "free" in said and "enter the table" in said and re.search(r"enter \w+_link", said)
