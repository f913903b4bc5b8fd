"""The tools, for a Strands Agent or for calling as functions.

Strands takes seconds to import, so it is loaded only when one of these names is used.
"""

from typing import Any

__all__ = [
    "FOMO_TOOLS",
    "G1_TOOLS",
    "READ_ONLY_TOOLS",
    "calibrate",
    "g1_arm_action",
    "g1_battery",
    "g1_move_velocity",
    "g1_release_arm",
    "g1_state",
    "g1_stop",
    "g1_turn",
    "g1_walk_forward",
    "motion",
    "move",
    "photo",
    "pose",
    "stop",
    "use_unitree",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fomo_ros.tools.strands_tools import exported

    return exported(name)


def __dir__() -> list[str]:
    return __all__
