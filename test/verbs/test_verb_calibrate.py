"""Every mode of `calibrate`. A calibration that is refused leaves the earlier one in force."""

import json
import shutil

import pytest

from fomo.tools import calibrate, motion, move, pose
from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from support.bench import ENDS, SAVED, UPRIGHT, done, refused

EARLIER = (SAVED / "calib.json").read_text()
TOO_LOW = [{"joint": 2, "to": 5}]


def stored(arm):
    return (arm.folder / "calib.json").read_text()


def windows(arm):
    servos = json.loads(stored(arm))["servos"]
    return {key: [entry["min_deg"], entry["max_deg"]] for key, entry in servos.items()}


def edited(change):
    document = json.loads(EARLIER)
    change(document["servos"])
    return json.dumps(document)


def test_report_is_the_file_of_fomo_the_arm(arm):
    result = calibrate()
    assert "base (1): home 176.7°, window 66.4° to 251.0°" in done(result)
    assert result["calib"] == json.loads(EARLIER)
    assert arm.bus.writes == ()


def test_a_new_owner_gets_to_a_first_move_by_following_the_messages(arm):
    for path in arm.folder.glob("*.json"):
        path.unlink()
    look = [{"look": {"pan": 20}}]
    report = calibrate()
    assert report["calib"] == {"t": None, "servos": {}}
    assert "not calibrated" in done(move())
    assert "i_know" in refused(move(look), "gate_closed")
    for text in (done(report), refused(move(look, True), "not_calibrated")):
        assert "calibrate --manual --i-know" in text
    assert "i_know" in refused(calibrate("manual"), "gate_closed")

    sampling = arm.start(calibrate, "manual", True, hold_seconds=1)
    arm.wait_until_handed_over()
    assert arm.graph.guard_status.total_s == 20
    arm_joints = list(arm.joints)[:4]
    for end in (-360, 360, 0):  # the stops end each sweep
        arm.set_by_hand(**dict.fromkeys(arm_joints, 0))
        arm.set_by_hand(**dict.fromkeys(arm_joints, max(-179, min(end, 179))))
    result = sampling.result()
    assert "base (1)" in done(result)
    saved = json.loads(stored(arm))
    assert [servo.pop("homing_offset") for servo in saved["servos"].values()] == [0] * 6
    assert result["calib"] == saved
    assert windows(arm)["1"] == pytest.approx([66.4, 251.0], abs=0.1)
    assert windows(arm)["5"] == [None, None]
    assert all(write.goal is None for write in arm.bus.writes)
    done(move(look, True))
    arm.assert_at(pan=20)


def test_while_a_person_has_the_arm_nothing_drives_it_and_stop_cancels(arm):
    sampling = arm.start(calibrate, "manual", True, hold_seconds=40)
    arm.wait_until_handed_over()
    refused(move([{"joint": 2, "by": 30}], True), "busy")
    done(move([{"stop": True}]))
    refused(sampling.result(), "stopped")
    assert all(write.goal is None for write in arm.bus.writes)
    assert stored(arm) == EARLIER


@pytest.mark.parametrize("how", [{"extremes": ENDS}, {"hold_seconds": 20}], ids=["typed", "swept"])
def test_an_upright_arm_is_not_dropped_for_a_calibration(arm, how):
    arm.hold(**UPRIGHT)
    refused(calibrate("manual", True, **how), "upright")
    refused(calibrate("reset"), "upright")
    assert not arm.was_released
    assert stored(arm) == EARLIER


@pytest.mark.parametrize(
    ("ends", "why"),
    [([300, 60], "seam"), ([251, 66.4], "reversed"), ([176, 177], "apart"), ([1, 359], "turn")],
)
def test_impossible_ends_reach_neither_file_nor_servo(arm, ends, why):
    result = calibrate("manual", True, extremes={**ENDS, "1": ends}, write_eeprom=True)
    assert why in refused(result, "bad_calibration")
    assert arm.bus.writes == ()
    assert stored(arm) == EARLIER


def test_typed_ends_change_only_their_own_joint(arm):
    result = calibrate("manual", True, extremes={"base": [70, 250]})
    assert (result["eeprom"], result["calib"]["servos"]["1"]["method"]) == ([], "typed")
    assert windows(arm) == ENDS | {"1": [70, 250], "5": [None, None], "6": [None, None]}
    assert (arm.folder / "calib.json.bak").read_text() == EARLIER
    refused(move(TOO_LOW, True), "out_of_window")


def test_a_measured_range_narrows_the_head(arm):
    done(calibrate("manual", True, extremes={"5": [150, 220]}))
    assert "220" in refused(move([{"look": {"pan": 120}}], True), "out_of_window")


def test_write_eeprom_saves_four_windows_and_locks_again(arm):
    result = calibrate("manual", True, extremes=ENDS, write_eeprom=True)
    assert result["eeprom"] == [1, 2, 3, 4]
    assert {write.id for write in arm.bus.writes if write.value(Register.LOCK) == 0} == {1, 2, 3, 4}
    assert [servo.get(Register.LOCK) for servo in arm.bus.servos] == [1] * 6
    arm.bus.power_cycle()
    for key, ends in ENDS.items():
        limits = [arm.bus[int(key)].get(end) for end in (Register.MIN_LIMIT, Register.MAX_LIMIT)]
        assert [ticks * DEGREES_PER_TICK for ticks in limits] == pytest.approx(ends, abs=0.1)


def test_reset_moves_the_file_aside_and_then_nothing_moves(arm):
    done(calibrate("reset"))
    assert (arm.folder / "calib.json.bak").read_text() == EARLIER
    refused(move(TOO_LOW, True), "not_calibrated")
    assert "reach" in pose()["poses"]
    done(calibrate("reset"))
    assert (arm.folder / "calib.json.bak").read_text() == EARLIER
    assert arm.bus.writes == ()


def test_a_home_one_tick_past_its_window_can_be_returned_to(arm):
    shutil.copy(SAVED / "calib-home-past-window.json", arm.folder / "calib.json")
    done(motion("save", "lift", frames=[{"rel": {"elbow": -10}}]))
    done(motion("run", "lift", True))
    done(pose("goto", "home", i_know=True))
    done(move([{"torque": False}]))
    assert arm.goals("elbow").max() <= 262.4 - 262.35


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (EARLIER[:600], "line"),
        ("", "line 1"),
        ("[]", "object"),
        ("null", "object"),
        (edited(lambda servos: servos.pop("1")), "servos.1"),
        (edited(lambda servos: servos["1"].update(min_deg="66.4")), "servos.1.min_deg"),
        (edited(lambda servos: servos["1"].update(min_deg=float("nan"))), "servos.1"),
        (edited(lambda servos: servos["2"].update(min_deg=None, max_deg=None)), "servos.2"),
    ],
    ids=["half", "empty", "list", "null", "no servo", "string", "nan", "no window"],
)
def test_a_damaged_file_is_named_and_nothing_moves(arm, content, named):
    (arm.folder / "calib.json").write_text(content)
    for result in (calibrate(), move(TOO_LOW, True), move([{"look": {"pan": 5}}], True)):
        text = refused(result, "damaged_file")
        assert "calib.json" in text
        assert named in text
    assert arm.bus.writes == ()


def test_a_damaged_file_never_replaces_the_good_backup(arm):
    (arm.folder / "calib.json.bak").write_text(EARLIER)
    (arm.folder / "calib.json").write_text(EARLIER[:600])
    assert "calib.json.damaged-1" in done(calibrate("manual", True, extremes=ENDS))
    assert (arm.folder / "calib.json.bak").read_text() == EARLIER
    assert (arm.folder / "calib.json.damaged-1").read_text() == EARLIER[:600]


def test_unknown_keys_survive_a_calibration(arm):
    document = json.loads(edited(lambda servos: servos["1"].update(note="new horn")))
    (arm.folder / "calib.json").write_text(json.dumps(document | {"owner": "lab"}))
    done(calibrate("manual", True, extremes=ENDS))
    document = json.loads(stored(arm))
    assert (document["owner"], document["servos"]["1"]["note"]) == ("lab", "new horn")


def test_a_file_of_fomo_the_arm_can_be_imported(arm, monkeypatch):
    (arm.folder / "calib.json").unlink()
    monkeypatch.chdir(SAVED)
    done(calibrate("import", True, source="calib.json"))
    assert windows(arm)["2"] == ENDS["2"]
    assert "absent.json" in refused(calibrate("import", True, source="absent.json"), "not_found")
