"""The plugin's logic, against the real guard and driver. LeRobot itself: real_commands.py."""

import json
import math
from contextlib import ExitStack

import numpy as np
import pytest

from fomo_ros.lerobot.follower import KEYS, Follower, Options
from fomo_ros.lerobot.limiting import QUIET, LimitReport
from fomo_ros.lerobot.units import Scale
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import calibrate_like_lerobot, folded_servos
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Limit
from support.lerobot_files import known_to_lerobot
from support.virtual_host import virtual_host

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
            sent = self.follower.send(action)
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


def test_a_stop_ends_the_command_and_nothing_folds(session, caplog):
    arm = session()
    arm.reach(RAISED)
    arm.host.client.stop()
    assert (
        refusal_of(arm.drive, RAISED | {"shoulder_pan.pos": -60}, lambda _: False).code == "stopped"
    )
    arm.follower.close()
    assert arm.host.bus[1].goal_degrees == pytest.approx(200, abs=1) and not arm.limp
    assert "was not folded" in caplog.text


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


def test_the_user_hears_when_and_why_an_action_was_limited(session, caplog):
    arm = session()
    arm.reach(RAISED)
    into_the_table = RAISED | {"shoulder_lift.pos": 70.0}
    sent = arm.drive(into_the_table, lambda _: "the guard holds" in caplog.text)
    assert sent["shoulder_lift.pos"] < 60
    assert "table" in caplog.text
    arm.follower.close()
    assert "The guard limited 1 of" in caplog.text and "keep_out: 1" in caplog.text


def test_a_limit_that_flickers_is_told_once_and_one_that_returns_again(caplog):
    report, table = LimitReport(), [Limit("keep_out", ("elbow_flex",), "The table.")]
    for limits in [table, [], table, *[[]] * QUIET, table]:
        report.note(limits)
    assert [line.partition(":")[0] for line in caplog.messages] == [
        "Action 1",
        f"Action {QUIET + 4}",
    ]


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
    assert not arm.follower.calibrated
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
