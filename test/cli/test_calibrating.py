"""Touches and marks from the command line, on a real local host."""

import json
import subprocess

import numpy as np
import pytest

from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.zones import load_zones
from support.hand import rest_at
from support.hosts import FOMO, running_host
from support.robots import model
from support.touching import SPREAD, RealArm
from support.virtual_host import virtual_host
from support.waiting import PATIENCE, wait_for


def test_touch_needs_nothing_more_from_the_terminal(tmp_path):
    arm = RealArm(7)
    with virtual_host(tmp_path, "so101") as host:
        host.parking = True
        command = [*FOMO, "calibrate", "--touch", "--i-know"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=host.environment(), text=True, **pipes) as process:
            wait_for(lambda: host.guard_status.detail, "the first hint")
            for pose in [*arm.touches(SPREAD), arm.nominal.home]:
                rest_at(host.rig, pose)
            wait_for(lambda: process.poll() is not None, "its end")
            text = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0 and "Zeros fitted by touch: shoulder_lift" in text
    fitted = CalibrationFile(host.folder, host.profile).load()
    assert arm.worst_error(fitted, load_zones(host.folder).table) < 0.003


def test_marks_in_real_photos_find_the_simulated_webcam(tmp_path):
    lens = model("so101").chain.pose(np.zeros(6), OPTICAL_FRAME)
    places = [(0.18, -0.14, 0.03), (0.33, 0.12, 0.15), (0.17, 0.13, 0.03), (0.34, -0.1, 0.03)]
    places += [(0.22, -0.1, 0.2), (0.33, 0.1, 0.03), (0.25, 0, 0.1), (0.3, -0.15, 0.1)]
    with running_host(tmp_path, robot="so101") as host:
        client, home = host.client, model("so101").calibration.home.tolist()
        for place in places:
            pose = client.solve(home, place).position_deg
            for servo, degrees in zip(host.bus.servos, pose, strict=True):
                servo.move_by_hand(degrees)
            wait_for(
                lambda pose=pose: np.allclose([*client.state().position.values()], pose, atol=0.1),
                "the driver's reading",
            )
            photo = client.photo()
            matrix = camera_matrix(photo.width, photo.height, host.profile.field_of_view)
            seen = matrix @ (np.linalg.inv(lens) @ [*client.state().tip, 1])[:3]
            pixel = (seen[:2] / seen[2]).tolist()
            client.calibrate("camera", pixel=pixel)
        result = json.loads(host.fomo("calibrate", "--pixel", pixel, "--json").stdout)
        assert (result["camera_marks"], result["camera_measured"]) == (8, True)
        place = json.loads(result["content"][0]["text"].split("stands at ")[1].split(" m ")[0])
        assert place == pytest.approx(lens[:3, 3], abs=0.002)
        assert "0 of 6 marks" in host.fomo("calibrate", "--forget", "all").stdout
