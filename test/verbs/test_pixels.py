"""What the pixels of a photo show. The pictures are the physics simulator's, and nothing moves."""

from itertools import product

import numpy as np
import pytest

from fomo_ros.planning.reach import UP
from fomo_ros.sim.physics.props import BOWL, TABLE, Cube
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.results import text_of
from fomo_ros.verbs.pixels import LastPhoto
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.steps import Step
from support.trials import Table

MM = 0.001
RED, BLUE = Cube("red", 0.22, -0.1, 20, 0.025), Cube("blue", 0.28, 0.0, 70, 0.04)


@pytest.fixture
def table(tmp_path):
    table = Table(tmp_path, [RED, BLUE])
    table.photo()
    return table


def located(table, kind, point, **more):
    return LastPhoto(table.context).located(Step(kind, pixel=table.pixel_of(point), **more))


@pytest.mark.parametrize("cube", [RED, BLUE], ids=lambda cube: cube.name)
def test_any_pixel_of_a_cube_gives_its_middle_its_width_and_its_yaw(table, cube):
    pose = table.world.pose(cube.name)
    for corner in product((-0.45, 0, 0.45), (-0.45, 0.45), (-0.45, 0.5)):
        step = located(table, "pick", (pose @ [*np.multiply(corner, cube.side), 1])[:3])
        assert step.point == pytest.approx(pose[:3, 3], abs=3 * MM)
        assert step.width == pytest.approx(cube.side, abs=3 * MM)
        assert step.yaw == pytest.approx(cube.yaw, abs=10)


def test_a_place_at_a_cubes_pixel_is_on_top_of_it_and_a_reach_just_above(table):
    middle = table.world.position("red")
    assert located(table, "place", middle).point == pytest.approx(middle + UP * 0.025, abs=0.003)
    assert located(table, "reach", middle).point[2] == pytest.approx(TABLE + 0.045, abs=3 * MM)


def test_the_mat_and_the_bowl_are_no_blocks(table):
    for point in ([0.2, -0.03, TABLE], [0.3, -0.12, TABLE], [BOWL.x + 0.02, BOWL.y, TABLE]):
        assert located(table, "place", point).point[:2] == pytest.approx(point[:2])


def test_a_height_says_how_far_along_its_ray_a_pixel_is(table):
    point = [0.3, -0.12, TABLE + 0.08]
    assert located(table, "reach", point, height=0.08).point == pytest.approx(point)
    assert located(table, "place", point, height=0.08).point[:2] == pytest.approx(point[:2])


def test_a_height_finds_a_cube_that_stands_on_another(table):
    middle = table.world.position("blue") + UP * 0.0325
    table.world.put("red", middle)
    table.photo()
    for above in (0, 0.0125):
        step = located(table, "pick", middle + UP * above, height=0.0525 + above)
        assert step.point == pytest.approx(middle, abs=7 * MM)


def test_photo_says_where_pixels_are_and_takes_no_new_one(table):
    middle, spot = table.world.position("red"), [0.3, -0.12, TABLE]
    result = table.call(
        "photo", pixels=[[*table.pixel_of(each)] for each in (middle + UP * 0.0125, spot)]
    )
    assert result["points"][0] == pytest.approx(middle, abs=3 * MM)
    assert result["points"][1] == pytest.approx(spot, abs=MM)
    assert "is on a block about 2" in text_of(result) and "lies on the table" in text_of(result)
    raised = table.call("photo", pixels=[*table.pixel_of([0.3, -0.12, 0.1])], height=0.1 - TABLE)
    assert raised["points"] == [pytest.approx([0.3, -0.12, 0.1], abs=MM)]
    assert len(list((table.folder / "photos").iterdir())) == 1
    assert not table.rig.legs


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("photo", {"height": 0.1}, "goes with pixels"),
        ("photo", {"pixels": [[1, 2, 3]]}, "pixels.0"),
        ("photo", {"pixels": [[1, 2]], "height": 25}, "use metres"),
        ("move", {"actions": [{"pick": {"point": [0.2, 0, 0], "height": 0.1}}]}, "own z"),
        ("move", {"actions": [{"place": {"pixel": [1, 2], "height": -0.1}}]}, "below 0"),
        ("move", {"actions": [{"reach": {"pixel": [1, 2], "by": [0, 0, 1]}}]}, "either"),
        ("move", {"actions": [{"pick": {"pixel": [1, 2], "roll": 0, "yaw": 0}}]}, "not both"),
    ],
)
def test_a_mistake_is_named(tool, arguments, named):
    with pytest.raises(Refusal, match=named):
        find_tool(tool).parse(arguments)
