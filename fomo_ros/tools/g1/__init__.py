"""The Unitree G1's tools. Each is one call to the gate, which holds every rule."""

from typing import Any

from fomo_ros.tools.definition import Tool
from fomo_ros.tools.g1.arm import ARM_ACTION, RELEASE_ARM
from fomo_ros.tools.g1.reading import BATTERY, STATE
from fomo_ros.tools.g1.unitree import USE_UNITREE
from fomo_ros.tools.g1.walking import MOVE_VELOCITY, STOP, TURN, WALK_FORWARD

TOOLS: tuple[Tool[Any], ...] = (
    ARM_ACTION,
    RELEASE_ARM,
    MOVE_VELOCITY,
    WALK_FORWARD,
    TURN,
    STOP,
    STATE,
    BATTERY,
    USE_UNITREE,
)
