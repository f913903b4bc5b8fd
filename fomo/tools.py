"""fomo_ros.tools, under the name that programs written for fomo-the-arm import."""

from typing import Any

from fomo_ros import tools as _tools

__all__ = list(_tools.__all__)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_tools, name)
