"""Agents' work under physics, by the tools alone. bench/errands.py counts it over many scenes."""

import json

import numpy as np
import pytest

from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.zones import Zone
from fomo_ros.sim.physics.cube_finder import cube_pixel
from fomo_ros.sim.physics.props import TABLE, Cube
from fomo_ros.sim.physics.view import WorldView
from fomo_ros.sim.scene.picture import draw
from fomo_ros.tools.results import text_of
from fomo_ros.vocabulary.reads import Picture
from fomo_ros.vocabulary.verbs import MotionRequest
from support import errands
from support.trials import Table

RED = Cube("red", 0.22, -0.1, 20)
READ, TAUGHT = {"read": True}, {"taught": True}
PICK = {"pick": {"point": [RED.x, RED.y, 0.01], "yaw": 20}}


def move(table, *actions):
    return table.call("move", actions=list(actions), speed=90, i_know=True)


@pytest.mark.parametrize(
    ("errand", "seed"), [(errands.stack, 1), (errands.fill_the_bowl, 2), (errands.push, 3)]
)
@pytest.mark.long
def test_an_errand_is_done_by_the_tools_and_one_photo(tmp_path, errand, seed):
    errand(tmp_path, seed)


def test_a_place_says_what_it_met_and_a_pick_where_the_thing_was(tmp_path):
    box = Zone("box", np.array([0.19, 0.05, TABLE]), np.array([0.27, 0.13, TABLE + 0.03]))
    table = Table(tmp_path, [RED], bowl=None, zones=[box])
    result = move(table, PICK, {"place": {"point": [0.23, 0.09, 0]}})
    picked, placed = result["things"]
    assert picked["point"] == pytest.approx([RED.x, RED.y, 0.01], abs=0.004)
    assert placed["height"] == pytest.approx(0.03, abs=0.004)
    assert table.world.position("red") == pytest.approx(placed["point"], abs=0.004)
    assert "mm higher than asked" in text_of(result)


def test_a_push_against_what_will_not_move_fails(tmp_path):
    wall = Zone("wall", np.array([0.19, -0.02, TABLE]), np.array([0.29, 0.04, 0.03]))
    table = Table(tmp_path, [], bowl=None, zones=[wall])
    result = move(table, {"push": {"from": [0.24, -0.02, 0.01], "to": [0.24, 0.03, 0.01]}})
    assert (result["code"], "things" in result) == ("stalled", False)


def test_a_taught_motion_may_press_on_the_table_and_a_read_feels_that(tmp_path):
    table = Table(tmp_path, [], bowl=None)
    assert not move(table, {"reach": {"point": [0.24, 0, 0.03], "pitch": -80}}, READ)["touching"]
    rel = table.rig.angles - table.rig.calibration.home + np.eye(6)[1] * 9
    brush = {
        "frames": [{"rel": dict(zip(table.rig.profile.names, rel, strict=True))}],
        "stay": True,
    }
    (tmp_path / "motions.json").write_text(json.dumps({"typed": brush, "shown": brush | TAUGHT}))
    assert table.ask(MotionRequest("run", "typed", i_know=True)).outcome.code == "keep_out"
    table.ask(MotionRequest("run", "shown", i_know=True)).checked()
    read = move(table, READ)
    pressed = sum(force[2] for _, force, _ in table.world.touches())
    assert read["touching"] and read["force_n"] == pytest.approx(pressed, abs=3)
    assert "It is touching something, with about" in text_of(read)


class WristTable(Table):
    def capture(self, request):
        matrix = camera_matrix(640, 480, self.profile.wrist_field_of_view).ravel().tolist()
        jpeg = WorldView(self.world, draw).jpeg(60, on_wrist=True)
        return Picture(jpeg=jpeg, source="wrist", width=640, height=480, matrix=matrix)


def test_a_wrist_camera_picks_by_where_the_arm_was_for_the_photo(tmp_path):
    table = WristTable(tmp_path, [RED], bowl=None, robot="so101+wrist_camera")
    move(table, {"reach": {"point": [0.2, -0.08, 0.08], "pitch": -80}}, {"grip": {"open": 40}})
    pixel = list(cube_pixel(table.photo(), "red"))
    move(table, {"reach": {"by": [0, 0.05, 0]}})
    (point,) = table.call("photo", pixels=[pixel])["points"]
    assert point == pytest.approx(table.world.position("red"), abs=0.005)
    assert move(table, {"pick": {"pixel": pixel}})["status"] == "success"
    assert table.world.position("red")[2] > 0.04
