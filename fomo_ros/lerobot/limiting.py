"""Telling the user when and why the guard limited an action, which no data set records."""

import logging
from collections import Counter
from collections.abc import Sequence

from fomo_ros.vocabulary.state import Limit

QUIET = 30  # free actions after which a limit is over; an arm on its edge flickers in and out

_logger = logging.getLogger(__name__)


class LimitReport:
    """Warns once as each limit begins, and sums them up at the end."""

    def __init__(self) -> None:
        self._actions = self._limited = 0
        self._by_code: Counter[str] = Counter()
        self._last_seen: dict[tuple[str, str], int] = {}  # the action, by code and joint

    def note(self, limits: Sequence[Limit]) -> None:
        """Count one action, and what held the arm back at it."""
        self._actions += 1
        self._limited += bool(limits)
        self._by_code.update({limit.code for limit in limits})
        for limit in limits:
            keys = [(limit.code, joint) for joint in limit.joints]
            if all(self._last_seen.get(key, -QUIET) + QUIET < self._actions for key in keys):
                joints = ", ".join(limit.joints)
                _logger.warning(
                    "Action %d: the guard holds %s. %s", self._actions, joints, limit.text
                )
            self._last_seen |= dict.fromkeys(keys, self._actions)

    def sum_up(self) -> None:
        """Say how much was limited, if anything was."""
        if self._limited:
            _logger.warning(
                "The guard limited %d of %d actions (%s). A recording holds those as they were "
                "asked for; its observations show what the arm did.",
                self._limited,
                self._actions,
                ", ".join(f"{code}: {count}" for code, count in self._by_code.most_common()),
            )
