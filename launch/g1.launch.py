"""The G1's gate: ros2 launch fomo_ros g1.launch.py interface:=eth0 (or sim:=true)"""

from launch import Action, LaunchContext, LaunchDescription

from fomo_ros.hosts.bringup.launch_actions import description, launch_actions
from fomo_ros.hosts.bringup.launch_plans import G1_ARGUMENTS, g1_launch


def generate_launch_description() -> LaunchDescription:
    return description(G1_ARGUMENTS, start)


def start(context: LaunchContext) -> list[Action]:
    return launch_actions(g1_launch(context.launch_configurations))
