"""What the launch files' arguments mean. It imports no `launch`, so it is tested without."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fomo_ros.hosts.bringup.g1 import G1, g1_plan
from fomo_ros.hosts.bringup.network import DDS_MIDDLEWARES, lan_environment, local_environment
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START, ArmOptions, Parameters, Plan, arm_plan
from fomo_ros.hosts.bringup.succession import take_over
from fomo_ros.settings import (
    CONFIG,
    ros_domain,
    variable,
    wants_physics,
    wants_simulation,
    yes_or_no,
)
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import frame_prefix, urdf_text
from fomo_ros.vocabulary.errors import Code, Refusal


class Argument(NamedTuple):
    """One `name:=value` of a launch file. One whose default is true or false is a switch."""

    default: str | bool
    description: str


@dataclass(frozen=True)
class ForeignNode:
    """Another package's node, whose executable has the package's name."""

    package: str
    parameters: Parameters = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    respawn: bool = False


ARM_ARGUMENTS = {
    "sim": Argument(False, "Simulate the servos and the camera. FOMO_SIM=1 does so too."),
    "physics": Argument(False, "Simulate the arm in MuJoCo. FOMO_PHYSICS=1 does so too."),
    "volts": Argument("", "The simulated supply: 5, 7.4 or 12. Empty: FOMO_SIM_VOLTS, or 7.4."),
    "i_know": Argument(False, "Open the gate for every client."),
    "lan": Argument(False, "Let other machines reach the arm, as your ROS settings say. No login."),
    "rviz": Argument(False, "Open RViz on the model, the camera and the guard's markers."),
    "port": Argument("", "The servo adapter. Empty: FOMO_PORT, or the only one plugged in."),
    "camera_url": Argument("", "The Nicla's LAN server. Empty: FOMO_NICLA_URL."),
    "camera_port": Argument("", "The Nicla's serial port. Empty: FOMO_NICLA_PORT, or by USB id."),
    "namespace": Argument("", "The robot's namespace. Empty: FOMO_NAMESPACE."),
    "robot": Argument("", "fomo, so101, so100 or a profile. Empty: FOMO_ROBOT, or as set up."),
    "params_file": Argument("", "A ROS parameter file for the nodes."),
}
_G1_DESCRIPTIONS = {
    "sim": "Simulate the robot. FOMO_SIM=1 does so too.",
    "interface": "The network interface that a real robot is on.",
    "sport_service": "sport, or loco on older firmware.",
    "odometry_topic": "odommodestate (500 Hz), or lf/odommodestate (20 Hz).",
    "allow_stand_up": "Let a gesture switch from locked stand (FSM 4) to 500.",
    "walk_in_500": "Walk in FSM 500, whatever model the robot says that it is.",
    "publish_tf": "Publish the odometry on /tf too.",
    "namespace": "The namespace of the gate's services. Empty: FOMO_NAMESPACE.",
}
G1_ARGUMENTS = {name: Argument(getattr(G1, name), text) for name, text in _G1_DESCRIPTIONS.items()}


def arm_launch(
    given: Mapping[str, str], packages: Container[str]
) -> tuple[Plan, list[ForeignNode]]:
    """The arm's processes, and those of other packages, given which `packages` are installed."""
    values = _values(ARM_ARGUMENTS, given)
    rviz, lan = values.pop("rviz"), values.pop("lan")
    values["sim"] = values["sim"] or wants_simulation()
    values["physics"] = values["physics"] or wants_physics()
    plan, others = arm_plan(ArmOptions(**values)), []  # type: ignore[arg-type]
    plan = replace(plan, environment=lan_environment() if lan else _on_this_machine())
    if "robot_state_publisher" in packages:
        ours = next(process for process in plan.processes if process.name == "description")
        profile = load_profile(str((ours.parameters or {})["robot"]))
        model = {"robot_description": urdf_text(profile, plan.namespace)}
        others.append(ForeignNode("robot_state_publisher", model, respawn=True))
        plan = replace(plan, processes=tuple(each for each in plan.processes if each is not ours))
    if rviz:
        view = ("-d", str(CONFIG / "fomo.rviz"), "-f", f"{frame_prefix(plan.namespace)}base_link")
        others.append(ForeignNode("rviz2", arguments=view))
    if not (values["sim"] or values["physics"]):
        take_over(ros_domain(), plan.namespace)
    return plan, others


def g1_launch(given: Mapping[str, str]) -> Plan:
    """The G1's processes."""
    values = _values(G1_ARGUMENTS, given)
    values["sim"] = values["sim"] or (wants_simulation() and not values["interface"])
    return g1_plan(G1(**values))  # type: ignore[arg-type]


def reason_to_end(name: str, exit_code: int) -> str:
    """Why a process's exit ends the whole launch; empty if it is only started again."""
    refused = exit_code == REFUSED_TO_START
    return f"{name} refused to start; its message is above." if refused else ""


def _on_this_machine() -> dict[str, str]:
    chosen = variable("RMW_IMPLEMENTATION", "rmw_fastrtps_cpp")
    if not chosen.startswith(DDS_MIDDLEWARES):
        raise Refusal(
            Code.NOT_ALLOWED,
            f"RMW_IMPLEMENTATION is {chosen[:60]}, which cannot be kept to this machine from "
            "here. Give lan:=true to follow your own ROS settings.",
        )
    return local_environment()


def _values(arguments: Mapping[str, Argument], given: Mapping[str, str]) -> dict[str, str | bool]:
    texts = {name: given.get(name, str(each.default)) for name, each in arguments.items()}
    return {
        name: yes_or_no(name, text) if isinstance(arguments[name].default, bool) else text
        for name, text in texts.items()
    }
