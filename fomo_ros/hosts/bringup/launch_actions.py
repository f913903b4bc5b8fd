"""A plan as the actions of a launch file. Only a launch file imports this, since it needs ROS."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch.substitutions import TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import ExecutableInPackage

from fomo_ros.hosts.bringup.launch_plans import Argument, ForeignNode, reason_to_end
from fomo_ros.hosts.bringup.plan import RESTART_DELAY, Parameters, Plan, Process, child_environment


def description(arguments: Mapping[str, Argument], start: Callable[[Any], list[Any]]) -> Any:
    """A launch file that declares these arguments, and then takes its actions from `start`."""
    declared = [
        DeclareLaunchArgument(name, default_value=str(default).lower(), description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def launch_actions(plan: Plan, others: Sequence[ForeignNode] = ()) -> list[Any]:
    """Start each process, again if it dies. One that refuses to start ends the launch."""
    # Ours come last: if RViz is not installed, the launch fails before any of them has started.
    return [
        *(_foreign(plan, other) for other in others),
        *(_action(plan, process) for process in plan.processes),
    ]


def node(plan: Plan, package: str, executable: str, parameters: Parameters, **options: Any) -> Any:
    """A node in the plan's namespace, with its parameter file."""
    # Without a type, launch would read a string such as "off" or "0" as YAML.
    typed = {
        name: ParameterValue(TextSubstitution(text=value), value_type=str)
        if isinstance(value, str)
        else value
        for name, value in parameters.items()
    }
    return Node(
        package=package,
        executable=executable,
        namespace=plan.namespace or None,
        parameters=[each for each in (plan.params_file, typed) if each],
        **options,
    )


def _foreign(plan: Plan, other: ForeignNode) -> Any:
    options = {
        "arguments": list(other.arguments),
        "respawn": other.respawn,
        "respawn_delay": RESTART_DELAY,
        "additional_env": dict(plan.environment),
    }
    return node(plan, other.package, other.package, other.parameters, **options)


def _action(plan: Plan, process: Process) -> Any:
    def on_exit(event: Any, _: Any) -> list[Any]:
        reason = reason_to_end(process.name, event.returncode)
        return [LogInfo(msg=reason), Shutdown(reason=reason)] if reason else []

    options = {
        "output": "screen",
        "respawn": True,
        "respawn_delay": RESTART_DELAY,
        "on_exit": on_exit,
        "sigterm_timeout": "2",  # seconds; by default a frozen node holds up Ctrl-C for ten
        "sigkill_timeout": "0.5",
        "additional_env": child_environment(plan),
    }
    if process.parameters is None:
        executable = ExecutableInPackage(process.name, "fomo_ros")
        return ExecuteProcess(cmd=[executable, *process.arguments], name=process.name, **options)
    arguments = list(process.arguments)
    return node(plan, "fomo_ros", process.name, process.parameters, arguments=arguments, **options)
