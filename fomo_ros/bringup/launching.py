"""A plan as the actions of a launch file. Only a launch file imports this, since it needs ROS."""

from typing import Any

from launch.actions import ExecuteProcess, LogInfo, Shutdown
from launch.substitutions import TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import ExecutableInPackage

from fomo_ros.bringup.plan import (
    REFUSED_TO_START,
    RESTART_DELAY,
    Parameters,
    Plan,
    Process,
    child_environment,
)


def launch_actions(plan: Plan) -> list[Any]:
    """Start each process, again if it dies. One that refuses to start ends the launch."""
    return [_action(plan, process) for process in plan.processes]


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


def _action(plan: Plan, process: Process) -> Any:
    def on_exit(event: Any, _: Any) -> list[Any]:
        if event.returncode != REFUSED_TO_START:
            return []
        reason = f"{process.name} refused to start; its message is above."
        return [LogInfo(msg=reason), Shutdown(reason=reason)]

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
