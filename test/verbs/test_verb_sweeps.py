"""Sweeps by hand, and what of them may become a calibration."""

import pytest

from fomo.tools import calibrate, move
from support.bench import SAVED, refused


def swept(arm, **sweep):
    arm.servo("base").travel = None
    sampling = arm.start(calibrate, "manual", True)
    arm.wait_until_handed_over()
    for joint, angles in sweep.items():
        for angle in angles:
            arm.set_by_hand(**{joint: angle - arm.joints[joint].sim_rest})
    return sampling.result()


@pytest.mark.parametrize(
    ("sweep", "why"),
    [({}, "moved"), ({"base": [310, 330, 350, 370, 390, 410, 359, 361, 176.66]}, "seam")],
)
def test_a_bad_sweep_keeps_the_earlier_file(arm, sweep, why):
    assert why in refused(swept(arm, **sweep), "bad_calibration")
    assert (arm.folder / "calib.json").read_bytes() == (SAVED / "calib.json").read_bytes()


def test_a_swept_head_is_held_to_what_was_measured(arm):
    result = swept(arm, base=[100, 250, 176.66], pan=[100, 260, 187.82])
    assert result["calib"]["servos"]["5"]["max_deg"] == pytest.approx(260, abs=0.1)
    refused(move([{"look": {"pan": 120}}], True), "out_of_window")
    assert all(write.goal is None for write in arm.bus.writes)
