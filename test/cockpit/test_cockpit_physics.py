"""Picking and placing by clicks in the picture, judged by where the physics has the cube."""

import pytest
from playwright.sync_api import expect

from fomo_ros.sim.physics.props import BOWL, CUBES, TABLE
from fomo_ros.sim.physics.world_state import whereabouts
from support.cockpit import running_cockpit
from support.hosts import unique_namespace
from support.page import click_picture, in_picture, opened, press
from support.waiting import wait_for


@pytest.mark.long
def test_two_confirmed_clicks_put_a_cube_in_the_bowl(browser, tmp_path):
    place = {"FOMO_NAMESPACE": unique_namespace(), "FOMO_HOME": "", "HOME": str(tmp_path)}
    options, cube = ("--physics", "--no-ros", "--robot", "so101", "--i-know"), CUBES[0]
    with running_cockpit(place, *options) as cockpit, opened(browser, cockpit) as page:
        for verb, done, point in (
            ("pick", "Picked", (cube.x, cube.y, TABLE + cube.side / 2)),
            ("place", "Placed", (BOWL.x, BOWL.y, TABLE)),
        ):
            expect(page.locator("#aim-hint")).to_contain_text(verb)
            click_picture(page, *in_picture(*point))
            expect(page.locator("#aim-place")).to_be_visible()
            ahead = int(page.locator("#aim-place").inner_text().split()[0])
            assert ahead == pytest.approx(100 * point[0], abs=3)
            expect(page.locator("#target")).to_be_visible()
            assert not cockpit.state["busy"]
            press(page, f"{verb.title()} here")
            expect(page.locator("#answer")).to_contain_text(done)
        folder = next(tmp_path.rglob("sim-world.json")).parent
        wait_for(lambda: whereabouts(folder)[cube.name].in_bowl, "the cube to lie in the bowl")
