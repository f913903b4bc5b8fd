"""Picking and placing by clicks in the picture, judged by where the physics has the cube."""

import numpy as np
from playwright.sync_api import expect

from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.sim.physics.props import BOWL, CUBES, TABLE
from fomo_ros.sim.physics.world_state import whereabouts
from support.cockpit import running_cockpit
from support.hosts import unique_namespace
from support.page import click_picture, opened
from support.robots import model
from support.waiting import wait_for


def in_picture(*point):
    so101, size = model("so101"), (640, 480)
    lens = so101.chain.pose(np.zeros(6), OPTICAL_FRAME)
    matrix = camera_matrix(*size, so101.profile.field_of_view)
    seen = matrix @ np.linalg.solve(lens, [*point, 1])[:3]
    return seen[:2] / seen[2] / size


def test_two_clicks_put_a_cube_in_the_bowl(browser, tmp_path):
    place = {"FOMO_NAMESPACE": unique_namespace(), "FOMO_HOME": "", "HOME": str(tmp_path)}
    options, cube = ("--physics", "--no-ros", "--robot", "so101", "--i-know"), CUBES[0]
    with running_cockpit(place, *options) as cockpit, opened(browser, cockpit) as page:
        for verb, done, point in (
            ("pick", "Picked", (cube.x, cube.y, TABLE + cube.side / 2)),
            ("place", "Placed", (BOWL.x, BOWL.y, TABLE)),
        ):
            expect(page.locator("#aim-hint")).to_contain_text(verb)
            click_picture(page, *in_picture(*point))
            expect(page.locator("#answer.good")).to_contain_text(done)
        folder = next(tmp_path.rglob("sim-world.json")).parent
        wait_for(lambda: whereabouts(folder)[cube.name].in_bowl, "the cube to lie in the bowl")
