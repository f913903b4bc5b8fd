"""Where the package's configuration and a robot's state are, and what the environment asks for."""

import os
from pathlib import Path

from fomo_ros.errors import Code, Refusal

CONFIG = Path(__file__).parent / "config"
DEFAULT_ROBOT = "fomo"

_YES = ("1", "true", "yes", "on", "head")
_NO = ("0", "false", "no", "off", "bench")


def variable(name: str, default: str = "") -> str:
    """An environment variable; `default` if it is unset or blank."""
    return os.environ.get(name, "").strip() or default


def yes_or_no(name: str, value: str) -> bool:
    """Read a switch. A word that means neither is refused, since a guess could open the gate."""
    word = value.strip().lower()
    if word not in _YES + _NO:
        raise Refusal(Code.BAD_ARGUMENT, f"{name} is {value!r}. Set it to 1 or 0.")
    return word in _YES


def switch(name: str, default: bool = False) -> bool:
    """An environment variable that is on or off."""
    return yes_or_no(name, variable(name, str(default)))


def number(name: str, default: float) -> float:
    """An environment variable that is a number."""
    value = variable(name, str(default))
    try:
        return float(value)
    except ValueError:
        raise Refusal(Code.BAD_ARGUMENT, f"{name} is {value!r}. Set it to a number.") from None


def wants_simulation() -> bool:
    """Whether FOMO_SIM, or one of fomo-the-arm's two other names for it, is on."""
    return any(switch(name) for name in ("FOMO_SIM", "FOMO_SIM_INSTANT", "FOMO_FAKE"))


def state_folder(home: str, *, simulated: bool, namespace: str, robot: str) -> Path:
    """The folder of one robot. `home` is FOMO_HOME, or empty."""
    folder = Path(home or "~/.fomo").expanduser().absolute()
    if simulated and not home:
        folder /= "sim" if robot == DEFAULT_ROBOT else f"sim-{robot}"
    if name := namespace.strip("/"):
        folder = folder / "robots" / name
    return folder
