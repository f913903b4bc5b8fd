"""Declaring a node's parameters from their one definition under config/nodes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterTypeException, InvalidParameterValueException
from rclpy.node import Node

from fomo_ros.arm.profile import Profile
from fomo_ros.errors import Code, Refusal
from fomo_ros.settings import CONFIG, number, state_folder, switch, variable
from fomo_ros.store.profiles import load_profile

_READERS: dict[type, Callable[[str, Any], Any]] = {bool: switch, float: number, str: variable}


class Robot(NamedTuple):
    """What every node of an arm is told."""

    profile: Profile
    folder: Path
    simulated: bool


def declare(node: Node, file: str) -> dict[str, Any]:
    """Declare the parameters of config/nodes/`file`.yaml, and return their values."""
    definitions = yaml.safe_load((CONFIG / "nodes" / f"{file}.yaml").read_bytes())
    return {name: _declare(node, name, **definition) for name, definition in definitions.items()}


def declare_robot(node: Node) -> Robot:
    """Declare the parameters that the arm's nodes share."""
    values = declare(node, "common")
    profile, simulated = load_profile(values["robot"]), values["simulated"]
    folder = state_folder(
        values["home"], simulated=simulated, namespace=node.get_namespace(), robot=profile.name
    )
    return Robot(profile, folder, simulated)


def _declare(
    node: Node,
    name: str,
    default: Any,
    description: str,
    environment: str = "",
    bounds: tuple[Any, Any] | None = None,
) -> Any:
    if environment:
        default = _READERS[type(default)](environment, default)
    descriptor = ParameterDescriptor(description=description, read_only=True)
    if bounds and isinstance(default, int):
        descriptor.integer_range = [IntegerRange(from_value=bounds[0], to_value=bounds[1], step=1)]
    elif bounds:
        low, high = map(float, bounds)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    try:
        value = node.declare_parameter(name, default, descriptor).value
    except (InvalidParameterTypeException, InvalidParameterValueException) as error:
        raise Refusal(Code.BAD_ARGUMENT, f"Parameter {name}: {error}") from error
    if value != value:  # NaN passes rclpy's range check
        raise Refusal(Code.BAD_ARGUMENT, f"Parameter {name} is not a number.")
    return value
