"""The arm's nodes: ros2 launch fomo_ros fomo.launch.py sim:=true"""

from ament_index_python.packages import get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription

from fomo_ros.hosts.bringup.launch_actions import description, launch_actions
from fomo_ros.hosts.bringup.launch_plans import ARM_ARGUMENTS, arm_launch


def generate_launch_description() -> LaunchDescription:
    return description(ARM_ARGUMENTS, start)


def start(context: LaunchContext) -> list[Action]:
    return launch_actions(*arm_launch(context.launch_configurations, get_packages_with_prefixes()))
