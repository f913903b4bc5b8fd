"""The plugin's logic, against the real guard and driver. LeRobot itself: real_commands.py."""

import json
import logging
import math
import signal
from contextlib import ExitStack, suppress

import numpy as np
import pytest

from fomo_ros.lerobot.actions import KEYS, Actions, Rewrites
from fomo_ros.lerobot.admission import Options
from fomo_ros.lerobot.follower import Follower
from fomo_ros.lerobot.pair import Pair
from fomo_ros.lerobot.terminal import interruptible
from fomo_ros.lerobot.units import Scale
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import calibrate_like_lerobot, folded_servos
from fomo_ros.store.log import Log
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Code, Refusal
from support.lerobot_files import known_to_lerobot
from support.virtual_host import virtual_host
from support.waiting import PATIENCE, wait_for

RAISED = dict(zip(KEYS, [20.0, -40.0, 20.0, 30.0, 10.0, 50.0], strict=True))


class Session:
    def __init__(self, host, file, answers, options):
        self.host, self.questions = host, []
        self._answers = iter(answers)
        self.follower = Follower(host.client, Options(file, **options), self._ask)

    def _ask(self, question):
        self.questions.append(question)
        return next(self._answers)

    def drive(self, action, until):
        """Send an action over and over, as LeRobot does. The stream's thread turns the clock."""
        for _ in range(20_000):
            sent = self.follower.send(dict(action))
            if until(self.follower.observation()):
                return sent
            self.host.client.state()
        pytest.fail(f"the arm stays at {self.follower.observation()}")

    def reach(self, action):
        self.drive(action, lambda seen: all(abs(seen[k] - action[k]) < 0.5 for k in action))

    @property
    def limp(self):
        return not any(servo.torque for servo in self.host.bus.servos)


@pytest.fixture
def session(tmp_path):
    def start(answers=(), edit=lambda _: None, host=None, **options):
        host = {"robot": "so101", "simulated": False} | (host or {})
        profile = load_profile(host["robot"])
        bus = SimBus(folded_servos(profile))
        document = calibrate_like_lerobot(profile, bus.servos)
        arm = stack.enter_context(virtual_host(tmp_path, bus=bus, **host))
        edit(document)
        if document:
            (tmp_path / "mine.json").write_text(json.dumps(document))
        made = Session(arm, tmp_path / "mine.json", answers, {"i_know": True} | options)
        stack.callback(made.follower.close)
        stack.callback(made.follower.end, Refusal(Code.CANCELLED, "The test is over."))
        return made

    with ExitStack() as stack:
        yield start


def refusal_of(function, *arguments, **named):
    with pytest.raises(Refusal) as caught:
        function(*arguments, **named)
    return caught.value


@pytest.mark.parametrize(
    ("motor", "use_degrees", "reverse", "tick", "value"),
    [
        ("elbow_flex", True, False, 2000, 0),
        ("elbow_flex", True, False, 3365, 120),
        ("elbow_flex", True, True, 3365, 120),
        ("elbow_flex", False, False, 1500, -50),
        ("elbow_flex", False, True, 1500, 50),
        ("gripper", True, False, 1500, 25),
        ("gripper", False, False, 1500, 25),
        ("gripper", True, True, 1500, 75),
    ],
)
def test_the_units_are_lerobots(motor, use_degrees, reverse, tick, value):
    scale = Scale.of(motor, 1000, 3000, use_degrees, reverse)
    assert scale.value(tick * 360 / 4096) == pytest.approx(value, abs=1e-9)
    assert scale.servo_degrees(value) == pytest.approx(tick * 360 / 4096)


def test_a_share_of_the_range_is_clipped_to_it():
    scale = Scale.of("gripper", 1024, 2048, True, False)
    assert [scale.value(0), scale.value(359), scale.servo_degrees(130)] == [0, 100, 180]


@pytest.mark.parametrize(("use_degrees", "pan"), [(True, 200), (False, 202)])
def test_an_action_reaches_the_servos_and_the_end_folds(session, use_degrees, pan):
    arm = session(use_degrees=use_degrees)
    arm.follower.start()
    assert list(arm.follower.observation()) == list(KEYS)
    arm.reach(RAISED)
    assert arm.host.bus[1].goal_degrees == pytest.approx(pan, abs=0.7)
    arm.follower.close()
    assert arm.limp and arm.host.state.folded


def test_the_end_can_hold_instead(session):
    arm = session(fold_at_end=False)
    arm.reach(RAISED)
    arm.follower.close()
    assert not arm.limp and not arm.host.state.folded and not arm.host.guard_status.busy


def test_a_stop_ends_the_command_and_nothing_folds(session):
    arm = session()
    arm.reach(RAISED)
    arm.host.client.stop()
    refusal = refusal_of(arm.drive, RAISED | {"shoulder_pan.pos": -60}, lambda _: False)
    assert refusal.code is Code.STOPPED
    arm.follower.close()
    assert arm.host.bus[1].goal_degrees == pytest.approx(200, abs=1) and not arm.limp
    assert refusal.text.startswith("Stopped") and "The arm holds;" in refusal.text


def stand_still(arm, seconds):
    """As when the whole process does, its stream's thread too."""
    with arm.host._turn:
        arm.host.rig.run(seconds)


@pytest.mark.parametrize("seconds", [1, 8])
def test_it_goes_on_after_the_silence_between_episodes(session, seconds):
    arm = session()
    arm.reach(RAISED)
    stand_still(arm, seconds)
    assert not arm.limp
    arm.reach(RAISED | {"shoulder_pan.pos": -40})


def test_a_stop_during_a_long_silence_is_not_forgotten(session):
    arm = session()
    arm.reach(RAISED)
    with arm.host._turn:
        stand_still(arm, 8)
        arm.host.finish(arm.host.rig.stop())
    refusal_of(arm.drive, RAISED | {"shoulder_pan.pos": -60}, lambda _: False)
    assert arm.host.bus[1].goal_degrees == pytest.approx(200, abs=1)


def test_a_program_that_swallows_the_ending_is_ended(session):
    arm = session()
    arm.reach(RAISED)
    arm.host.client.stop()
    with pytest.raises(SystemExit, match="Stopped"):
        for _ in range(20_000):
            with suppress(Exception):
                arm.follower.observation()


def test_ctrl_c_is_heard_during_the_fold_whatever_handler_the_program_has():
    heard = []
    before = signal.signal(signal.SIGINT, lambda *_: heard.append("theirs"))
    try:
        with pytest.raises(KeyboardInterrupt), interruptible():
            signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, before)
    assert heard == ["theirs"]


def test_a_dive_is_never_stored_and_a_free_action_is_untouched(session, caplog, monkeypatch):
    monkeypatch.setattr("fomo_ros.lerobot.follower._VERDICT", PATIENCE)  # however busy this is
    caplog.set_level(logging.INFO)
    arm = session()
    arm.reach(RAISED)
    logging.getLogger().info("Recording episode 7")
    free = {key: np.float32(value) for key, value in RAISED.items()}
    stored = dict(free)
    arm.follower.send(stored)
    assert all(stored[key] is free[key] for key in free)

    dive, lifts = RAISED | {"shoulder_lift.pos": 90.0}, []

    def has_arrived():
        stored = dict(dive)
        assert arm.follower.send(stored) == pytest.approx(stored)
        lifts.append(stored["shoulder_lift.pos"])
        return stored == pytest.approx(arm.follower.observation(), abs=3)

    wait_for(has_arrived)
    assert max(lifts) == pytest.approx(lifts[-1], abs=5) and max(lifts) < 80
    arm.follower.close()
    assert "Episode 7, frame" in caplog.text and "table" in caplog.text
    (entry,) = [each for each in Log(arm.host.folder).tail(50) if "episode" in each["result"]]
    assert (entry["result"]["episode"], entry["result"]["spans"][0]["code"]) == (7, "keep_out")


def test_a_script_that_sends_one_dict_over_and_over_keeps_its_target():
    rewrites, action = Rewrites(), {"a": 90.0, "b": 1.0}
    rewrites.apply(action, {"a": 40.5, "b": 0.5})
    action["b"] = 2.0
    rewrites.undo(action)
    assert action == {"a": 90.0, "b": 2.0}


def test_a_roll_that_wraps_does_not_spin_the_follower(session):
    arm = session()
    arm.reach(RAISED | {"wrist_roll.pos": 140})
    arm.host.bus.take_writes()
    for roll in (160, 179, -180, -170, -179, 179, 160):
        arm.follower.send(RAISED | {"wrist_roll.pos": roll})
        stand_still(arm, 0.2)
    assert min(w.goal for w in arm.host.bus.writes if w.id == 5 and w.goal) * 360 / 4096 > 315
    arm.reach(RAISED | {"wrist_roll.pos": -100})


def test_a_stop_of_one_of_a_pair_holds_both(session):
    left, right = session(side="left"), session(side="right")
    pair = Pair(left.follower, right.follower)
    action = {f"{side}_{key}": value for side in ("left", "right") for key, value in RAISED.items()}
    assert refusal_of(pair.send, action | {"right_gripper.pos": math.nan}).code is Code.BAD_ARGUMENT
    assert not left.host.guard_status.busy
    wait_for(lambda: pair.send(action) and all(e.host.bus[2].degrees > 130 for e in (left, right)))
    right.host.client.stop()
    wait_for(lambda: not left.host.guard_status.busy, "the left arm's stream to end")
    refusal = refusal_of(pair.send, action)
    for each in (left, right):
        each.follower.close()
        assert not each.limp and each.host.bus[2].degrees > 130
    assert (
        refusal.text.startswith("Right arm: Stopped") and "Left arm: The arm holds" in refusal.text
    )


@pytest.mark.parametrize("limit", [-5.0, 0.0, math.nan, {"gripper": -1.0}, {"elbow": 5.0}])
def test_a_max_relative_target_that_is_no_distance_is_refused(limit):
    assert "max_relative_target" in refusal_of(Actions, {}, limit).text


@pytest.mark.parametrize("limit", [5.0, {"shoulder_pan": 5.0}])
def test_max_relative_target_is_honoured(session, limit):
    sent = session(max_relative_target=limit).follower.send({"shoulder_pan.pos": np.float32(50)})
    assert sent == {"shoulder_pan.pos": pytest.approx(5, abs=0.1)}


@pytest.mark.parametrize(
    "slip", [{"gripper.pos": math.nan}, {"gripper.pos": math.inf}, {"left_gripper.pos": 1}]
)
def test_a_bad_action_moves_nothing(session, slip):
    arm = session()
    assert refusal_of(arm.follower.send, RAISED | slip).code is Code.BAD_ARGUMENT
    stand_still(arm, 0.5)
    assert arm.limp


def test_a_person_opens_the_gate_once_and_that_covers_the_fold(session):
    arm = session([True], i_know=False)
    arm.follower.start()
    arm.reach(RAISED)
    arm.follower.close()
    assert len(arm.questions) == 1 and arm.limp


def test_without_a_yes_the_gate_stays_closed(session):
    refusal = refusal_of(session([False], i_know=False).follower.start)
    assert refusal.code is Code.GATE_CLOSED and "--robot.i_know=true" in refusal.text


def test_the_first_run_imports_lerobots_calibration_if_the_arm_is_folded(session):
    arm = session([False, True], host={"calibrated": False})
    assert "fomo calibrate" in refusal_of(arm.follower.start).text
    assert not arm.follower.admission.calibrated
    arm.follower.start()
    assert "imported:mine.json" in (arm.host.folder / "calib.json").read_text()
    arm.reach(RAISED)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (dict.clear, "LeRobot has no calibration"),
        (lambda file: file.pop("gripper"), "'gripper' is a required"),
        (lambda file: file["gripper"].update(homing_offset=77), "the file says 77"),
        (lambda file: file["gripper"].update(id=1), "has id 6"),
        (lambda file: file["gripper"].update(range_max=0), "no range"),
    ],
)
def test_a_calibration_that_is_not_this_arms_is_refused(session, edit, reason):
    assert reason in refusal_of(session, edit=edit).text


def test_the_file_that_does_fit_the_servos_is_named(session, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_LEROBOT_CALIBRATION", str(tmp_path))
    leaders = tmp_path / "teleoperators/so_leader/black.json"
    known_to_lerobot(leaders, SimBus(folded_servos(load_profile("so101"))))
    refusal = refusal_of(session, edit=lambda file: file["gripper"].update(range_max=3000))
    assert str(leaders) in refusal.text and "swapped" in refusal.text


def test_a_simulator_needs_no_calibration_file(session):
    session(edit=dict.clear, host={"simulated": True}, port="/dev/ttyACM0").reach(RAISED)


def test_a_host_on_another_port_is_not_driven(session):
    assert "not on /dev/ttyACM7" in refusal_of(session, port="/dev/ttyACM7").text


def test_another_robot_is_not_driven(session):
    assert "this arm has base" in refusal_of(session, host={"robot": "fomo"}).text
