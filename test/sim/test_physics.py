import json
import math
from dataclasses import replace

import numpy as np
import pytest

from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from fomo_ros.camera.jpeg import decode
from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.model.zones import Zone
from fomo_ros.sim.arm_state import ArmStateFile
from fomo_ros.sim.physics.cube_finder import cube_pixel
from fomo_ros.sim.physics.props import BOWL, TABLE
from fomo_ros.sim.physics.view import WorldView
from fomo_ros.sim.physics.world import World
from fomo_ros.sim.physics.world_state import WorldStateFile, whereabouts
from fomo_ros.sim.scene.picture import draw
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Code, Refusal
from support.rig import Rig

SO101, FOMO = load_profile("so101"), load_profile("fomo")
LEVEL = (180, 180, 180, 180, 180, 200)
LIFT = 1


def held_at(degrees, profile=SO101, **options):
    servos = folded_servos(profile)
    for servo, angle in zip(servos, degrees, strict=True):
        servo.move_by_hand(angle)
        servo.hold()
    world = World(profile, servos, **options)
    world.advance(0.0)
    return world


def sag(world, until):
    world.advance(until)
    return world.servos[LIFT].degrees - world.servos[LIFT].goal_degrees


@pytest.mark.parametrize("profile", [FOMO, SO101], ids=lambda profile: profile.name)
def test_a_limp_fold_settles_where_it_is_and_touches_nothing_but_itself(profile):
    world = World(profile)
    world.advance(0.0)
    world.advance(20.0)
    for joint, servo in zip(profile.joints, world.servos, strict=True):
        assert servo.degrees == pytest.approx(joint.sim_rest, abs=2)  # onto its own shoulder
        assert not servo.moving
    assert all(other.endswith("_link") for _, other in world.take_contacts())


def test_sag_follows_the_gain_and_the_torque_limit():
    world = held_at(LEVEL)
    factory = sag(world, 1.0)
    assert 1 < factory < 3
    assert abs(world.servos[LIFT].get(Register.LOAD)) == pytest.approx(
        factory / DEGREES_PER_TICK * 32 / 4 + 16, abs=2
    )
    world.servos[LIFT].set(Register.P_GAIN, 16)
    assert sag(world, 3.0) == pytest.approx(2 * factory, rel=0.15)
    world.servos[LIFT].set(Register.TORQUE_LIMIT, 100)
    assert sag(world, 6.0) > 20


def test_an_arm_that_loses_its_power_falls_on_the_table():
    world = held_at(LEVEL, cubes=(), bowl=None)
    world.bus.voltage = 0
    world.advance(5.0)
    assert "table" in {other for _, other in world.take_contacts()}


def test_a_zone_is_solid_and_named_in_the_contacts():
    wall = Zone("the wall", np.array([0.1, -0.2, 0]), np.array([0.5, -0.15, 0.5]))
    world = held_at(LEVEL, zones=[wall])
    world.servos[0].set(Register.GOAL, round(260 / DEGREES_PER_TICK))
    world.advance(1.5)
    assert 190 < world.servos[0].degrees < 220
    assert {other for _, other in world.take_contacts()} == {"the wall"}
    assert not world.take_contacts()


def test_a_hand_turns_a_limp_joint():
    world = World(SO101)
    world.advance(0.0)
    before = world.position("gripper_link")
    world.servos[0].move_by_hand(170)
    world.advance(0.5)
    assert world.servos[0].degrees == pytest.approx(170, abs=0.1)
    assert world.position("gripper_link")[1] > before[1] + 0.01


@pytest.mark.parametrize("gain", [32, 16])
@pytest.mark.parametrize("profile", [FOMO, SO101], ids=lambda profile: profile.name)
def test_a_heavy_pose_is_no_stall_but_a_jam_is(tmp_path, profile, gain):
    world = World(profile)
    for servo in world.servos:
        servo.set(Register.P_GAIN, gain)
    rig = Rig(tmp_path, profile.name, bus=world.bus)
    home = rig.calibration.home
    stretched = dict(zip(profile.names[1:4], np.array([200, 150, 200]) - home[1:4], strict=True))
    rig.result(rig.move(90, **stretched))
    world.servos[0].jammed = True
    assert rig.refusal(rig.move(**{profile.names[0]: 30})).code is Code.STALLED


@pytest.mark.parametrize("name", ["red", "green", "blue"])
def test_a_cube_shows_where_the_camera_model_puts_it(name):
    world = World(SO101)
    jpeg = WorldView(world, draw).jpeg(70)
    seen = np.linalg.solve(world.pose(OPTICAL_FRAME), [*world.position(name), 1])[:3]
    expected = camera_matrix(640, 480, SO101.field_of_view)[:2] @ seen / seen[2]
    assert math.dist(cube_pixel(jpeg, name), expected) < 1.0


def test_the_picture_follows_a_cube_and_the_arm_hides_it():
    world = World(SO101)
    view = WorldView(world, draw)
    assert view.jpeg(70) is view.jpeg(70)
    world.put("red", (0.015, 0.05, TABLE + 0.0125))
    with pytest.raises(Refusal, match="no red cube"):
        cube_pixel(view.jpeg(70), "red")


def test_a_head_sees_and_ranges_what_is_before_it():
    world = World(FOMO)
    view = WorldView(world, draw)
    assert view.senses()["tof_mm"] > 1500
    ahead = world.pose("range_link") @ [0.1, 0, 0, 1]
    world.put("red", ahead[:3])
    assert view.senses()["tof_mm"] == pytest.approx(87.5, abs=2)
    assert decode(view.jpeg(70)).shape == (240, 320, 3)
    assert cube_pixel(view.jpeg(70), "red")[0] == pytest.approx(160, abs=5)


def test_a_new_start_finds_the_cubes_and_the_sag_as_they_were_left(tmp_path):
    arm = ArmStateFile(tmp_path, SO101)
    first = held_at(LEVEL)
    first.put("red", (BOWL.x, BOWL.y, 0.05))
    sagged = sag(first, 1.0)
    arm.save(first.servos)
    WorldStateFile(tmp_path, first).save()
    assert [name for name, cube in whereabouts(tmp_path).items() if cube.in_bowl] == ["red"]
    second = World(SO101, arm.load())
    WorldStateFile(tmp_path, second).restore()
    second.advance(0.0)
    assert sag(second, 1.0) == pytest.approx(sagged, abs=0.4)
    assert second.servos[LIFT].goal_degrees == first.servos[LIFT].goal_degrees
    assert second.position("red") == pytest.approx(first.position("red"), abs=1e-4)


@pytest.mark.parametrize("position", [[0, 0], [0, 0, math.nan], [0, 0, 1e9], "here"])
def test_a_cube_that_is_nowhere_is_named(tmp_path, position):
    cube = {"position": position, "orientation": [1, 0, 0, 0]}
    (tmp_path / "sim-world.json").write_text(json.dumps({"cubes": {"red": cube}}))
    with pytest.raises(Refusal, match=r"sim-world\.json is damaged.*red"):
        WorldStateFile(tmp_path, World(SO101)).restore()


def test_a_drawing_that_cannot_be_read_is_named(tmp_path):
    urdf = tmp_path / "robot.urdf"
    urdf.write_text(
        SO101.urdf.read_text().replace('<cylinder radius="0.012"', '<cylinder radius="x"')
    )
    with pytest.raises(Refusal, match=r"robot\.urdf is damaged"):
        World(replace(SO101, urdf=urdf))
