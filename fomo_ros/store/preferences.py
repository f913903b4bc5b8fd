"""setup.json: the robot and the port that `fomo setup` was told, for when nothing names them."""

from pathlib import Path
from typing import NamedTuple

from fomo_ros.settings import DEFAULT_ROBOT, state_folder, variable
from fomo_ros.store.files import locked, read_json, write_json

FILE = "setup.json"

_TEXT = {"type": "string", "maxLength": 4096, "pattern": r"^[^\x00]*\Z"}
_SCHEMA = {"type": "object", "properties": {"robot": _TEXT, "port": _TEXT}}


class Preferences(NamedTuple):
    """What is empty was not said."""

    robot: str = ""
    port: str = ""


def real_folder(home: str, namespace: str) -> Path:
    """The state folder of a namespace's real arm. `home` is FOMO_HOME, or empty."""
    return state_folder(home, simulated=False, namespace=namespace, robot="")


def load_preferences(home: str, namespace: str) -> Preferences:
    """Those of one namespace."""
    stored = read_json(real_folder(home, namespace) / FILE, _SCHEMA) or {}
    return Preferences(stored.get("robot", "").strip(), stored.get("port", "").strip())


def save_preferences(home: str, namespace: str, preferences: Preferences) -> Path:
    """Replace them, and say where they are."""
    path = real_folder(home, namespace) / FILE
    with locked(path):
        write_json(path, preferences._asdict())
    return path


def chosen_robot(named: str, home: str, namespace: str) -> str:
    """The robot that is named, else FOMO_ROBOT's, else the remembered one, else the default."""
    named = named or variable("FOMO_ROBOT")
    return named or load_preferences(home, namespace).robot or DEFAULT_ROBOT
