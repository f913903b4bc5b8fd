"""The doctor's look at the robot's own topics. It needs no gate, and sends two reads."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from fomo_ros.g1.api import SERVICES, SPORT_SERVICES, Api
from fomo_ros.g1.clock import now, until
from fomo_ros.g1.codes import NONE, Declined
from fomo_ros.g1.diagnosis import Evidence
from fomo_ros.g1.fsm import GESTURE_FSM
from fomo_ros.g1.queries import controller_in
from fomo_ros.g1.robot import Robot, number_in
from fomo_ros.g1.rpc import Rpc
from fomo_ros.g1.topics import BATTERY, ODOMETRY, SLOW_ODOMETRY, Topics
from fomo_ros.hosts.ros.g1.telemetry import ModelListener
from fomo_ros.hosts.ros.g1.wire import RosWire, unitree_types

PATIENCE = 6.0  # seconds; the battery may report only once a second, and discovery comes first


async def probe(node: Node, topics: Topics, found: Evidence) -> None:
    """Fill in the evidence, with a node that another thread spins."""
    types, wire = unitree_types(), RosWire(node, topics)
    robot = Robot(Rpc(wire), ODOMETRY, BATTERY)
    wire.listen(robot.rpc, asyncio.get_running_loop())

    def listen(kind: Any, topic: str, fact: str) -> None:
        def note(_: bytes) -> None:
            setattr(found, fact, True)

        node.create_subscription(kind, topics.name(topic), note, qos_profile_sensor_data, raw=True)

    listen(types.odometry, ODOMETRY, "odometry")
    listen(types.odometry, SLOW_ODOMETRY, "odometry")
    listen(types.battery, BATTERY, "battery")
    ModelListener(node, topics, partial(setattr, found, "mode_machine"))

    deadline = now() + PATIENCE
    while now() < deadline and not found.explains_controller:
        await asyncio.gather(_read_controller(robot, found), _read_fsm(robot, found))
        await asyncio.sleep(0.1)
        for name in set(SPORT_SERVICES) - {topics.sport_service}:
            if node.count_publishers(Topics(topics.simulated, name).response("sport")):
                found.other_sport_service = name
    await until(lambda: found.odometry and found.battery, deadline - now())
    if found.fsm_id == GESTURE_FSM:
        await until(lambda: found.mode_machine != NONE, deadline - now())

    # A gate publishes requests only, so whoever publishes on these is the robot.
    names = [*map(topics.response, SERVICES), *map(topics.name, (ODOMETRY, SLOW_ODOMETRY, BATTERY))]
    found.announced = any(map(node.count_publishers, names))


async def _read_controller(robot: Robot, found: Evidence) -> None:
    with suppress(Declined):
        found.controller, _ = controller_in(await robot.read(Api.CheckMode))


async def _read_fsm(robot: Robot, found: Evidence) -> None:
    with suppress(Declined):
        found.fsm_id = number_in(await robot.read(Api.GetFsmId))
