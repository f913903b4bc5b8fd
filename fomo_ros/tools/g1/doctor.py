"""`fomo g1 doctor`: go on the network as a gate would, listen, and ask the robot two questions."""

import asyncio
import os
from collections.abc import Iterator
from typing import Any

from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.g1.api import check_sport_service
from fomo_ros.g1.diagnosis import Evidence, Remark, diagnose
from fomo_ros.g1.topics import Topics
from fomo_ros.hosts.bringup import g1 as bringup
from fomo_ros.link.channel import SILENCE
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.waiting import wait_until

_NO_INTERFACE = (
    "Wrong interface: none has an address in the robot's network. Plug the robot in and give its "
    "interface one such as 192.168.123.99/24, or name it with --interface."
)


def examine(target: Target, interface: str, sport_service: str) -> Iterator[Remark]:
    """For a process that has not used ROS yet: it reads the network's settings only once."""
    check_sport_service(sport_service)
    interface = "" if target.sim else interface or bringup.robot_interface()
    check = "interface"
    try:
        address = bringup.interface_address(interface or "lo")
        check = "middleware"
        middleware = bringup.middleware()
        os.environ.update(bringup.interface_environment(interface or "lo"))
    except Refusal as refusal:
        yield check, "FAIL", refusal.text
        return
    from fomo_ros.hosts.ros.g1.probe import (
        probe,  # loads the middleware, now that it is known to exist
    )

    with Connection(target) as connection:
        graph = connection.graph("g1")
        if not interface and not getattr(_status(connection), "simulated", False):
            none = "No simulated G1 runs. Start one with `fomo g1 up --sim`."
            yield ("gate", "FAIL", none) if target.sim else ("interface", "FAIL", _NO_INTERFACE)
            return
        where = f"on {interface} ({address})" if interface else "in simulation"
        found = Evidence(
            f"{where}, domain {target.domain}", target.domain, middleware, sport_service
        )
        asyncio.run(probe(graph.client.node, Topics(not interface, sport_service), found))
        yield from diagnose(found)
        yield _gate(_status(connection), target, interface)


def _status(connection: Connection) -> Any:
    graph = connection.graph("g1")
    wait_until(graph.status, SILENCE * (3 if connection.runs_here("g1") else 1))
    return graph.status()


def _gate(status: Any, target: Target, interface: str) -> Remark:
    start = f"`fomo g1 up --interface {interface}`"
    if not status:
        return "gate", "note", f"None runs in {target.place}. Start it with {start}."
    if status.simulated and interface:
        return "gate", "note", f"The one in {target.place} is simulated. The robot's is {start}."
    if not status.ready:
        text = f"The one in {target.place} does not see the robot."
        return "gate", "FAIL", f"{text} Compare its interface and sport_service with these."
    return "gate", "ok", f"It runs in {target.place}."
