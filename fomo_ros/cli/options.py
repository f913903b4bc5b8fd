"""The options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer


def _text(flag: str, metavar: str, description: str) -> object:
    return typer.Option(flag, metavar=metavar, help=description, show_default=False)


NamespaceOption = Annotated[
    str, _text("--namespace", "NAME", "The robot's ROS namespace. Default: FOMO_NAMESPACE.")
]
RobotOption = Annotated[
    str, _text("--robot", "ROBOT", "fomo, so101, so100 or a profile. Default: FOMO_ROBOT.")
]
SimOption = Annotated[
    bool, typer.Option("--sim", help="Use a simulated robot, and refuse a real one.")
]
PhysicsOption = Annotated[
    bool, typer.Option("--physics", help="Like --sim, with gravity and things to pick up.")
]
NoRosOption = Annotated[
    bool, typer.Option("--no-ros", help="Use the local host, even where ROS is installed.")
]
IKnowOption = Annotated[
    bool, typer.Option("--i-know", help="Open the gate: you have made sure that the arm is clear.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]
AllowCalibrationOption = Annotated[
    bool, typer.Option("--allow-calibration", help="Let callers change the calibration.")
]
ReadOnlyOption = Annotated[bool, typer.Option("--read-only", help="Offer only what reads.")]
G1Option = Annotated[bool, typer.Option("--g1", help="Offer the Unitree G1's tools as well.")]
G1OnlyOption = Annotated[bool, typer.Option("--g1-only", help="Offer them, and not the arm's.")]


def aim(
    *,
    namespace: NamespaceOption = "",
    robot: RobotOption = "",
    sim: SimOption = False,
    physics: PhysicsOption = False,
    no_ros: NoRosOption = False,
) -> None:
    """Put the options that were given in place of their variables, for all that follows."""
    given = {"FOMO_NAMESPACE": namespace, "FOMO_ROBOT": robot}
    switches = {"FOMO_SIM": sim, "FOMO_PHYSICS": physics, "FOMO_NO_ROS": no_ros}
    given |= {name: "1" for name, on in switches.items() if on}
    os.environ.update({name: value for name, value in given.items() if value})


def aimed(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `aim`, which take effect before it runs."""
    own, shared = inspect.signature(command), inspect.signature(aim).parameters

    @functools.wraps(command)
    def run(**given: Any) -> None:
        aim(**{name: given.pop(name) for name in shared})
        command(**given)

    vars(run)["__signature__"] = own.replace(
        parameters=[*own.parameters.values(), *shared.values()]
    )
    run.__annotations__ = command.__annotations__ | aim.__annotations__
    return run
