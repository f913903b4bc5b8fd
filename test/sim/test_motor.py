"""The physics arm's servo, against the published figures and as a host would meet it."""

import math

import numpy as np
import pytest

from fomo_ros.bus.registers import DEGREES_PER_TICK, Fault, Register
from fomo_ros.sim.physics.deviations import Deviations
from fomo_ros.sim.physics.motor import MOTOR_7V4, MOTOR_12V
from fomo_ros.sim.physics.props import Cube
from support.physics import physics_world

PAN, LIFT = 0, 1
UPRIGHT = (180, 180, 180, 180, 180, 200)
STRETCHED = (180, 255, 100, 180, 180, 200)


def send(world, degrees, until):
    for servo, angle in zip(world.servos, degrees, strict=False):
        servo.set(Register.GOAL, round(angle / DEGREES_PER_TICK))
    world.advance(until)


def held_at(degrees, **options):
    world = physics_world(**options)
    for servo, angle in zip(world.servos, degrees, strict=True):
        servo.move_by_hand(angle)
        servo.hold()
    world.advance(0.0)
    world.advance(1.5)
    return world


def sag(world):
    return world.servos[LIFT].degrees - world.servos[LIFT].goal_degrees


@pytest.mark.parametrize(
    ("motor", "volts", "stall"),
    [(MOTOR_7V4, 4.6, 1.15), (MOTOR_7V4, 7.4, 1.85), (MOTOR_12V, 12, 2.94)],
)
def test_it_stalls_at_the_data_sheets_torque(motor, volts, stall):
    assert motor.drive(1, volts, 0)[0] == pytest.approx(stall, rel=0.03)


def test_a_small_error_gives_the_torque_of_the_fit():
    duty = math.radians(1) * 16 * 0.166
    assert MOTOR_7V4.drive(duty, 7.4, 0)[0] == pytest.approx(0.155, rel=0.01)


@pytest.mark.parametrize(("volts", "top_speed"), [(5, 195), (7.4, 300), (12, 270)])
def test_a_free_joint_turns_as_fast_as_its_supply_allows(volts, top_speed):
    world = held_at((75, *UPRIGHT[1:]), volts=volts)
    send(world, [285], until=1.95)
    before = world.servos[PAN].degrees
    world.advance(2.05)
    assert (world.servos[PAN].degrees - before) / 0.1 == pytest.approx(top_speed, rel=0.08)


def test_a_weaker_supply_sags_more_and_lets_the_arm_sag_more():
    worlds = [held_at(STRETCHED, volts=volts, gain=16) for volts in (5, 7.4, 12)]
    assert [sag(world) for world in worlds] == pytest.approx([10.5, 5.8, 3.3], rel=0.2)
    assert 4.5 < worlds[0].servos[PAN].voltage < 4.8
    assert [world.servos[PAN].status for world in worlds] == [0, 0, 0]


@pytest.mark.parametrize("backlash", [0.1, 0.9, 3.0])
def test_a_shaft_waits_out_its_backlash_when_it_turns_back(backlash):
    world = held_at(UPRIGHT, deviate={"backlash": {"shoulder_pan": backlash}})
    pan, now = world.servos[PAN], 3.0
    pan.set(Register.TORQUE_LIMIT, 40)  # so the motor crawls, at about 9°/s
    send(world, [220], now)
    furthest = 0.0
    while pan.degrees > (furthest := max(furthest, pan.degrees)) - 0.1:
        send(world, [170], now := now + 0.01)
    ramp = 0.28  # seconds until its target has come back past it
    assert now - 3.0 == pytest.approx(ramp + backlash / 9, abs=0.04)


def test_a_blocked_joint_heats_and_trips_its_overload():
    world = held_at(UPRIGHT)
    pan = world.servos[PAN]
    pan.obstacle = 185
    send(world, [220], until=3.4)
    assert (pan.status, round(pan.degrees)) == (0, 185)
    assert 2.3 < pan.get(Register.CURRENT) * 0.0065 < 2.8
    world.advance(4.0)
    assert (pan.status, pan.get(Register.LOAD)) == (Fault.OVERLOAD, 200)
    assert pan.temperature > 30.5


def test_a_servo_that_leans_just_short_of_its_overload_cooks():
    world = held_at(UPRIGHT)
    pan, now = world.servos[PAN], 1.5
    pan.jammed = True
    send(world, [188], now)
    while not pan.status and now < 600:
        world.advance(now := now + 5)
    assert (pan.status, 100 < now < 300) == (Fault.OVER_TEMPERATURE, True)


def test_a_seed_draws_the_same_arm_each_time_and_another_seed_another():
    sags = [sag(held_at(STRETCHED, seed=seed)) for seed in (1, 1, 2)]
    assert sags[0] == sags[1] != pytest.approx(sags[2], abs=0.05)
    arms = [Deviations.drawn(physics_world().profile, seed) for seed in range(3)]
    assert len({arm.table for arm in arms}) == 3


def test_wrong_zeros_move_the_tip_and_not_the_readings():
    true, wrong = held_at(UPRIGHT), held_at(UPRIGHT, deviate={"zeros": {"shoulder_pan": 3}})
    assert wrong.servos[PAN].degrees == pytest.approx(180, abs=0.2)
    apart = wrong.position("gripper_frame_link") - true.position("gripper_frame_link")
    assert np.linalg.norm(apart) == pytest.approx(0.352 * math.radians(3), rel=0.1)


@pytest.mark.parametrize("table", [-0.02, 0.02])
def test_things_lie_on_the_table_wherever_it_is(table):
    world = physics_world(deviate={"table": table}, cubes=[Cube("red", 0.2, -0.15)])
    world.advance(0.0)
    world.advance(1.0)
    assert world.position("red")[2] == pytest.approx(-0.0024 + table + 0.0125, abs=5e-4)
    assert [servo.degrees for servo in world.servos] == pytest.approx(
        world.calibration.fold, abs=0.2
    )


@pytest.mark.parametrize("table", [-0.02, 0.02])
def test_an_arm_that_leans_on_the_table_presses_steadily_by_what_its_motors_give(table):
    world = held_at(STRETCHED, deviate={"table": table}, gain=16)
    world.servos[LIFT].set(Register.TORQUE_LIMIT, 1)
    world.advance(4.0)
    forces = []
    for cycle in range(20):
        world.advance(4.0 + cycle / 100)
        forces.append(sum(touch.force for touch in world.touches())[2])
    reach = world.position("gripper_frame_link")[0] - 0.069  # from the shoulder
    assert forces == pytest.approx([0.87 / reach] * 20, rel=0.25)


def test_a_delay_holds_a_goal_back():
    prompt, late = (held_at(UPRIGHT, deviate={"delay": delay}) for delay in (0, 0.02))
    send(prompt, [200], until=1.6)
    send(late, [200], until=1.62)
    assert late.servos[PAN].degrees == pytest.approx(prompt.servos[PAN].degrees, abs=0.05)
    assert late.servos[PAN].degrees > 181
