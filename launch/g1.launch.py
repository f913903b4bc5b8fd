"""The G1's gate: ros2 launch fomo_ros g1.launch.py interface:=eth0 (or sim:=true)"""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration

from fomo_ros.bringup.g1 import G1, g1_plan
from fomo_ros.bringup.launching import launch_actions
from fomo_ros.settings import wants_simulation, yes_or_no

ARGUMENTS = {
    "sim": "Simulate the robot. FOMO_SIM=1 does so too.",
    "interface": "The network interface that a real robot is on.",
    "sport_service": "sport, or loco on older firmware.",
    "odometry_topic": "odommodestate (500 Hz), or lf/odommodestate (20 Hz).",
    "allow_stand_up": "Let a gesture switch from locked stand (FSM 4) to 500.",
    "walk_in_500": "Walk in FSM 500, whatever model the robot says that it is.",
    "publish_tf": "Publish the odometry on /tf too.",
    "namespace": "The namespace of the gate's services. Empty: FOMO_NAMESPACE.",
}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=str(getattr(G1, name)).lower(), description=text)
        for name, text in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def start(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    switches = [name for name in ARGUMENTS if isinstance(getattr(G1, name), bool)]
    given |= {name: yes_or_no(name, given[name]) for name in switches}
    given["sim"] |= wants_simulation() and not given["interface"]
    return launch_actions(g1_plan(G1(**given)))
