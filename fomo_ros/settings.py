"""Where the package's configuration and a robot's state are, and what the environment asks for."""

import os
import re
from functools import reduce
from pathlib import Path

from fomo_ros import system
from fomo_ros.vocabulary.errors import Code, Refusal

CONFIG = Path(__file__).parent / "config"
if CONFIG.is_file():  # in a clone on Windows, where git has made a text of the link
    CONFIG = Path(__file__).parents[1] / "config"
DEFAULT_ROBOT = "fomo"
SIDES = ("left", "right")  # of a pair of arms, each in a namespace of that name

_NAMESPACE = re.compile(r"(/[A-Za-z_][A-Za-z0-9_]*)*")
_MAX_NAMESPACE = 100  # characters: it is part of topic and file names
_WORDS = {"1": True, "true": True, "yes": True, "on": True}
_WORDS |= {"0": False, "false": False, "no": False, "off": False}
_OWN_WORDS = {"FOMO_NICLA_MOUNTED": {"head": True, "bench": False}}


def variable(name: str, default: str = "") -> str:
    """An environment variable; `default` if it is unset or blank."""
    return os.environ.get(name, "").strip() or default


def yes_or_no(name: str, value: str) -> bool:
    """Read a switch. A word that means neither is refused, since a guess could open the gate."""
    word, words = value.strip().lower(), _WORDS | _OWN_WORDS.get(name, {})
    if word not in words:
        raise Refusal(Code.BAD_ARGUMENT, f"{name} is {value!r}. Set it to 1 or 0.")
    return words[word]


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
    return (
        any(switch(name) for name in ("FOMO_SIM", "FOMO_SIM_INSTANT", "FOMO_FAKE"))
        or wants_physics()
    )


def wants_physics() -> bool:
    """Whether the simulated arm is to be MuJoCo's."""
    return switch("FOMO_PHYSICS")


def ros_namespace(name: str = "") -> str:
    """`name`, or else FOMO_NAMESPACE, as "/left". The root is empty."""
    name = name or variable("FOMO_NAMESPACE")
    namespace = f"/{name.strip().strip('/')}".rstrip("/")
    if len(namespace) > _MAX_NAMESPACE or not _NAMESPACE.fullmatch(namespace):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"The namespace {name[:120]!r} is not a ROS name. Use up to {_MAX_NAMESPACE} letters, "
            "digits and underscores, starting with a letter.",
        )
    return namespace


def side_namespace(side: str, name: str = "") -> str:
    """The namespace of one arm of the pair that is in `name`, or else in FOMO_NAMESPACE."""
    return ros_namespace(f"{ros_namespace(name)}/{side}")


def side_subject(side: str) -> str:
    """How a line about one arm of a pair begins. A single arm has no side, and needs none."""
    return f"{side.title()} arm: " if side else ""


def ros_domain() -> int:
    """ROS_DOMAIN_ID. It keeps robots apart on the local host too."""
    domain = variable("ROS_DOMAIN_ID", "0")
    if not (domain.isdecimal() and len(domain) < 4 and int(domain) <= 232):
        raise Refusal(Code.BAD_ARGUMENT, f"ROS_DOMAIN_ID is {domain[:40]!r}. It can be 0 to 232.")
    return int(domain)


def place(namespace: str, domain: int) -> str:
    """Where a robot is, for messages."""
    return f"namespace {namespace or '/'} of ROS domain {domain}"


def runtime_folder() -> Path:
    """Where this user's sockets, locks and simulated ports are."""
    return system.private_folder(Path(variable("FOMO_RUNTIME") or system.default_runtime_folder()))


def state_folder(home: str, *, simulated: bool, namespace: str, robot: str) -> Path:
    """The folder of one robot. `home` is FOMO_HOME, or empty."""
    folder = Path(home or "~/.fomo").expanduser().absolute()
    if simulated and not home:
        folder = system.subfolder(folder, "sim" if robot == DEFAULT_ROBOT else f"sim-{robot}")
    if name := namespace.strip("/"):
        folder = reduce(system.subfolder, name.split("/"), folder / "robots")
    return folder


def is_shipped(robot: str) -> bool:
    """Whether this is the name of one of our own profiles, which need no checking."""
    return robot.isalnum() and (CONFIG / "robots" / robot).is_dir()
