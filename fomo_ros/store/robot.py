"""One robot as a host is told of it, and the parameters that config/nodes defines for its parts."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from fomo_ros.model.profile import Profile
from fomo_ros.settings import CONFIG, number, state_folder, switch, variable
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Code, Refusal

Value = str | bool | int | float


class Robot(NamedTuple):
    """What every part of a host knows."""

    profile: Profile
    folder: Path
    simulated: bool
    namespace: str = ""

    @classmethod
    def of(cls, common: Mapping[str, Value], namespace: str) -> "Robot":
        """From the values of config/nodes/common.yaml."""
        profile, simulated = load_profile(str(common["robot"])), bool(common["simulated"])
        folder = state_folder(
            str(common["home"]), simulated=simulated, namespace=namespace, robot=profile.name
        )
        return cls(profile, folder, simulated, namespace.rstrip("/"))


class Parameter(NamedTuple):
    """One entry of a file under config/nodes."""

    default: Value
    description: str
    environment: str = ""
    bounds: tuple[float, float] | None = None
    live: bool = False  # it may be changed while the node runs

    @property
    def preset(self) -> Value:
        """Its value unless one is given: its variable's, or else its default."""
        if isinstance(self.default, str):
            return variable(self.environment, self.default)
        if isinstance(self.default, bool):
            return switch(self.environment, self.default)
        return number(self.environment, self.default) if self.environment else self.default


def definitions(part: str) -> dict[str, Parameter]:
    """The parameters of one part, such as "driver"."""
    document = yaml.safe_load((CONFIG / "nodes" / f"{part}.yaml").read_bytes())
    return {name: Parameter(**definition) for name, definition in document.items()}


def parameters(part: str, given: Mapping[str, Value]) -> dict[str, Value]:
    """Their values where there is no ROS to declare them."""
    values = {}
    for name, parameter in definitions(part).items():
        values[name] = value = given.get(name, parameter.preset)
        if (bounds := parameter.bounds) and not bounds[0] <= float(value) <= bounds[1]:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"Parameter {name} is {value}; it can be {bounds[0]} to {bounds[1]}.",
            )
    return values
