"""Each fault that is injected is told from the others."""

import pytest

from support.incidents import FAULTS, RAISED, Recorded, Scene, is_right, trial
from support.physics import physics_rig
from support.rig import Rig


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path, "so101")


@pytest.mark.parametrize(
    ("fault", "streamed"),
    [(fault, index % 2 == 0) for index, fault in enumerate(FAULTS)]
    + [("a blocked joint", False), ("a rule", True)],
)
def test_a_fault_is_named_with_its_joint_and_its_caller(tmp_path, fault, streamed):
    rig = physics_rig(tmp_path) if fault == "a weak supply" else Rig(tmp_path, "so101")
    truth, incident = trial(rig, fault, seed=int(streamed), streamed=streamed)
    assert is_right(truth, incident), incident
    assert incident.sure
    assert truth.joint in incident.text
    assert truth.caller in incident.text


def test_a_stall_says_what_the_joint_was_told_and_did(rig):
    recorded = Recorded(rig)
    rig.result(recorded.move(**RAISED))
    rig.servo("shoulder_pan").obstacle = 200
    rig.refusal(recorded.move("fomo mcp", 30, shoulder_pan=50))
    rig.run(0.15)
    incident = recorded.last()
    assert (incident.code, incident.joint) == ("stalled", "shoulder_pan")
    assert "shoulder_pan was told to go to 230.0°, and got to 200.0°" in incident.text


def test_a_cable_is_placed_after_the_last_servo_that_answers(rig):
    scene = Scene(Recorded(rig), 0, streamed=False)
    for servo in rig.bus.servos[3:]:
        servo.silent = True
    assert "the cable after elbow_flex" in scene.verdict().text


@pytest.mark.parametrize("silent", [[2], range(6)], ids=["one amid the others", "all, for good"])
def test_evidence_that_fits_two_causes_is_said_not_to_decide(rig, silent):
    scene = Scene(Recorded(rig), 0, streamed=False)
    for index in silent:
        rig.bus.servos[index].silent = True
    incident = scene.verdict()
    assert not incident.sure
    assert "does not decide" in incident.text


def test_a_stall_on_a_supply_that_sags_a_little_names_both(rig):
    scene = Scene(Recorded(rig), 0, streamed=False)
    rig.bus.voltage, rig.servo(scene.joint).jammed = 6.0, True
    incident = scene.verdict()
    assert (incident.sure, incident.joint) == (False, scene.joint)
    assert "from 7.4 V to 6.0 V" in incident.text


@pytest.mark.parametrize(("volts", "cause"), [(7.4, "cable"), (0, "supply")])
def test_servos_that_come_back_show_whether_they_had_lost_power(rig, volts, cause):
    scene = Scene(Recorded(rig), 0, streamed=False)
    for silent in (True, False):
        rig.bus.voltage = volts if silent else 7.4
        for servo in rig.bus.servos:
            servo.silent = silent
        scene.run(1.5)
    assert scene.verdict().cause == cause


def test_an_unplugged_adapter_is_its_usb_cable(rig):
    scene = Scene(Recorded(rig), 0, streamed=False)
    rig.bus.unplugged = True
    incident = scene.verdict()
    assert (incident.code, incident.cause) == ("no_arm", "cable")


@pytest.mark.parametrize("seconds", [0.4, 2.0])
def test_a_host_that_stands_still_is_not_blamed_on_the_sender(rig, seconds):
    scene = Scene(Recorded(rig), 0, streamed=True)
    rig.now += seconds
    assert scene.verdict().cause == "host"


def test_a_guard_that_dies_is_not_blamed_on_the_arm(rig):
    scene = Scene(Recorded(rig), 0, streamed=False)
    rig.guard = None
    scene.run(0.5)
    assert scene.verdict().cause == "host"
