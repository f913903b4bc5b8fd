"""Declaring a node's parameters from their one definition under config/nodes."""

from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterTypeException, InvalidParameterValueException
from rclpy.node import Node

from fomo_ros.store.robot import Parameter, Robot, definitions
from fomo_ros.vocabulary.errors import Code, Refusal


def declare(node: Node, file: str) -> dict[str, Any]:
    """Declare the parameters of config/nodes/`file`.yaml, and return their values."""
    return {name: _declare(node, name, each) for name, each in definitions(file).items()}


def declare_robot(node: Node) -> Robot:
    """Declare the parameters that the arm's nodes share."""
    return Robot.of(declare(node, "common"), node.get_namespace())


def _declare(node: Node, name: str, parameter: Parameter) -> Any:
    default, bounds = parameter.preset, parameter.bounds
    descriptor = ParameterDescriptor(
        description=parameter.description, read_only=not parameter.live
    )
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
