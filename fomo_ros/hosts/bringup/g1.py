"""What starts for a G1, and on which network. `fomo g1 up` and g1.launch.py both read this."""

import ctypes
import os
import socket
import struct
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

from fomo_ros.g1.api import check_sport_service
from fomo_ros.g1.topics import ODOMETRY, check_odometry_topic
from fomo_ros.hosts.bringup.network import (
    DDS_MIDDLEWARES,
    cyclone_on,
    local_environment,
    loopback_environment,
)
from fomo_ros.hosts.bringup.plan import Plan, Process
from fomo_ros.settings import CONFIG, ros_namespace, runtime_folder, variable, wants_simulation
from fomo_ros.vocabulary.errors import Code, Refusal

_SIOCGIFADDR = 0x8915
_ROBOT_NETWORK = "192.168.123."


@dataclass(frozen=True)
class G1:
    """What a person asks for."""

    sim: bool = False
    interface: str = ""
    sport_service: str = "sport"
    allow_stand_up: bool = False
    odometry_topic: str = ODOMETRY
    namespace: str = ""
    home: str = ""
    walk_in_500: bool = False
    publish_tf: bool = False


def g1_plan(g1: G1) -> Plan:
    """The gate and, if it is simulated, the robot."""
    if g1.sim == bool(g1.interface):
        raise Refusal(
            Code.BAD_ARGUMENT,
            "Give one of sim and interface, the network interface that the robot is on.",
        )
    if g1.interface and wants_simulation():
        raise Refusal(Code.NOT_SIMULATED, "FOMO_SIM is set, so no real gate starts. Unset it.")
    check_sport_service(g1.sport_service)
    check_odometry_topic(g1.odometry_topic)
    parameters: dict[str, str | bool] = {
        "simulated": g1.sim,
        "sport_service": g1.sport_service,
        "odometry_topic": g1.odometry_topic,
        "allow_stand_up": g1.allow_stand_up,
        "walk_in_500": g1.walk_in_500,
        "publish_tf": g1.publish_tf,
    }
    if home := g1.home or variable("FOMO_HOME"):
        parameters["home"] = home
    gate = Process("g1_gate", "fomo_ros.hosts.ros.g1.gate", parameters)
    namespace = ros_namespace(g1.namespace)
    if g1.interface:
        return Plan((gate,), namespace, interface_environment(g1.interface))
    robot = Process(
        "sim_g1", "fomo_ros.sim.g1.node", {"sport_service": g1.sport_service}, simulator=True
    )
    return Plan((robot, gate), namespace)


def simulated_plan(namespace: str) -> Plan:
    """What a tool may start by itself. Only a person starts a real gate."""
    return g1_plan(G1(sim=True, namespace=namespace))


def interface_environment(interface: str) -> dict[str, str]:
    """The variables that put a ROS process on an interface, be it on Cyclone or on Fast DDS."""
    address = interface_address(interface)
    if not middleware().startswith(DDS_MIDDLEWARES):
        raise Refusal(
            Code.NOT_ALLOWED,
            f"Wrong middleware: {middleware()} does not reach a G1. Set "
            "RMW_IMPLEMENTATION=rmw_cyclonedds_cpp.",
        )
    if address == "127.0.0.1":
        return local_environment()
    template = Template((CONFIG / "dds" / "g1.xml").read_text(encoding="utf-8"))
    # Humble's Fast DDS expands no variable in a profile, and knows no interface by name.
    profile = runtime_folder() / f"g1-{address}.xml"
    draft = profile.with_suffix(f".{os.getpid()}")  # a gate that is starting may be reading it
    draft.write_text(template.substitute(FOMO_G1_ADDRESS=address), encoding="utf-8")
    draft.replace(profile)
    return {
        **{name: str(profile) for name in loopback_environment() if name.endswith("PROFILES_FILE")},
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "RMW_FASTRTPS_USE_QOS_FROM_XML": "1",
        "CYCLONEDDS_URI": cyclone_on(interface),
        **({"ROS_LOCALHOST_ONLY": "0"} if variable("ROS_LOCALHOST_ONLY") else {}),
    }


def middleware() -> str:
    """The one that the user chose. Refuses one that is missing, over which rclpy would exit."""
    name = variable("RMW_IMPLEMENTATION")
    try:
        if name:
            ctypes.CDLL(f"lib{name}.so")
    except OSError:
        raise Refusal(
            Code.NOT_FOUND,
            f"Wrong middleware: RMW_IMPLEMENTATION is {name[:60]!r}, which is not installed. "
            "Install it, or unset the variable.",
        ) from None
    return name or "rmw_fastrtps_cpp"


def check_profile(running: str) -> None:
    """Refuse Fast DDS as it comes: on a topic that they share, it crashes Cyclone DDS 0.10.2."""
    profile = variable("FASTRTPS_DEFAULT_PROFILES_FILE", variable("FASTDDS_DEFAULT_PROFILES_FILE"))
    with suppress(OSError):
        text = Path(profile).read_bytes()
        if b"type_propagation" in text or text == (CONFIG / "dds" / "loopback.xml").read_bytes():
            return
    if running.startswith("rmw_fastrtps"):
        raise Refusal(
            Code.NOT_ALLOWED,
            "Wrong middleware: with these settings Fast DDS can crash the robot's programs. Start "
            "the gate with `fomo g1 up` or g1.launch.py, or use rmw_cyclonedds_cpp.",
        )


def robot_interface() -> str:
    """The interface that has an address in a G1's own network, if one has."""
    for _, name in socket.if_nameindex():
        with suppress(Refusal):
            if interface_address(name).startswith(_ROBOT_NETWORK):
                return name
    return ""


def interface_address(interface: str) -> str:
    """An interface's IPv4 address."""
    if sys.platform == "win32":
        raise Refusal(Code.NOT_ALLOWED, "A G1's gate needs ROS, and so Linux.")
    import fcntl

    names = [name for _, name in socket.if_nameindex()]
    if interface not in names:
        raise Refusal(
            Code.NOT_FOUND,
            f"Wrong interface: there is no {interface[:40]!r}. This host has {', '.join(names)}.",
        )
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            answer = fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("256s", interface.encode()))
    except OSError:
        raise Refusal(
            Code.UNREACHABLE,
            f"Wrong interface: {interface} has no IPv4 address. If the robot is on it, give it "
            "one such as 192.168.123.99/24.",
        ) from None
    return socket.inet_ntoa(answer[20:24])
