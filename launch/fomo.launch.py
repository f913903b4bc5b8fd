"""The arm's nodes: ros2 launch fomo_ros fomo.launch.py sim:=true"""

import dataclasses

from ament_index_python.packages import get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration

from fomo_ros.bringup.launching import launch_actions, node
from fomo_ros.bringup.plan import RESTART_DELAY, ArmOptions, arm_plan
from fomo_ros.settings import CONFIG, DEFAULT_ROBOT, variable, wants_simulation, yes_or_no
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import frame_prefix, urdf_text

SWITCHES = {
    "sim": "Simulate the servos and the camera. FOMO_SIM=1 does so too.",
    "i_know": "Open the gate for every client.",
    "rviz": "Open RViz on the model, the camera and the guard's markers.",
}
TEXTS = {
    "port": "The servo adapter. Empty: FOMO_PORT, or the one adapter that is plugged in.",
    "camera_url": "The Nicla's LAN server. Empty: FOMO_NICLA_URL.",
    "camera_port": "The Nicla's serial port. Empty: FOMO_NICLA_PORT, or found by its USB id.",
    "namespace": "The robot's namespace. Empty: FOMO_NAMESPACE.",
    "robot": "fomo, so101 or a profile's file. Empty: FOMO_ROBOT, or fomo.",
    "params_file": "A ROS parameter file for the nodes.",
}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for default, described in (("false", SWITCHES), ("", TEXTS))
        for name, description in described.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def start(context: LaunchContext) -> list[Action]:
    texts = {name: LaunchConfiguration(name).perform(context) for name in TEXTS}
    on = {name: yes_or_no(name, LaunchConfiguration(name).perform(context)) for name in SWITCHES}
    plan = arm_plan(ArmOptions(sim=on["sim"] or wants_simulation(), i_know=on["i_know"], **texts))
    others = []
    if "robot_state_publisher" in get_packages_with_prefixes():
        ours = tuple(process for process in plan.processes if process.name != "description")
        plan = dataclasses.replace(plan, processes=ours)
        profile = load_profile(texts["robot"] or variable("FOMO_ROBOT", DEFAULT_ROBOT))
        model = {"robot_description": urdf_text(profile, plan.namespace)}
        again = {"respawn": True, "respawn_delay": RESTART_DELAY}
        others.append(node(plan, "robot_state_publisher", "robot_state_publisher", model, **again))
    if on["rviz"]:
        view = ["-d", str(CONFIG / "fomo.rviz"), "-f", f"{frame_prefix(plan.namespace)}base_link"]
        others.append(node(plan, "rviz2", "rviz2", {}, arguments=view))
    # Ours come last: if RViz is not installed, the launch fails before any of them has started.
    return [*others, *launch_actions(plan)]
