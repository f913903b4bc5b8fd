"""Sweeps by hand that must not become a calibration. Each takes 20 s, so they run side by side."""

from contextlib import ExitStack

import pytest

from fomo_ros.tools.calling import call_tool
from fomo_ros.tools.connection import Connection
from fomo_ros.tools.target import Target
from support.bench import SAVED, refused, running_bench

SWEEPS = {
    "untouched": {},
    "across the seam": {"base": [310, 330, 350, 370, 390, 410, 359, 361, 176.66]},
    "head": {"base": [100, 250, 176.66], "pan": [100, 260, 187.82]},
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """For each sweep, its bench, its result, and a connection to that arm."""
    with ExitStack() as stack:
        running = {}
        for name, sweep in SWEEPS.items():
            arm = stack.enter_context(running_bench(tmp_path_factory.mktemp("sweep")))
            link = stack.enter_context(Connection(Target.from_environment()))
            arm.servo("base").travel = None
            arguments = {"mode": "manual", "i_know": True}
            running[name] = arm, arm.start(call_tool, "calibrate", arguments, connection=link), link
            arm.wait_until_handed_over()
            for joint, angles in sweep.items():
                for angle in angles:
                    arm.set_by_hand(**{joint: angle - arm.joints[joint].sim_rest})
        yield {name: (arm, call.result(), link) for name, (arm, call, link) in running.items()}


@pytest.mark.parametrize(("sweep", "why"), [("untouched", "moved"), ("across the seam", "seam")])
def test_a_bad_sweep_keeps_the_earlier_file(swept, sweep, why):
    arm, result, _ = swept[sweep]
    assert why in refused(result, "bad_calibration")
    assert (arm.folder / "calib.json").read_bytes() == (SAVED / "calib.json").read_bytes()


def test_a_swept_head_is_held_to_what_was_measured(swept):
    arm, result, link = swept["head"]
    assert result["calib"]["servos"]["5"]["max_deg"] == pytest.approx(260, abs=0.1)
    look = {"actions": [{"look": {"pan": 120}}], "i_know": True}
    refused(call_tool("move", look, connection=link), "out_of_window")
    assert all(write.goal is None for write in arm.bus.writes)
