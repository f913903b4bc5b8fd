"""Who asked for a request, and when: by the stop count, which is its one defence against a stop.

The driver draws its `epoch` at random when it starts or was held up, and adds one at each stop.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

from fomo_ros.vocabulary.errors import Code, Refusal

_MOST_STOPS = 1000  # between two looks; an epoch further on than that is a new start


@dataclass(frozen=True)
class Origin:
    """It goes with a request through every hop."""

    caller: str = ""  # the front end, such as "fomo mcp"
    epoch: int = 0  # the stop count when it was asked for; 0 stands for now
    given_up: Callable[[], bool] = lambda: False  # nobody waits for the answer any more

    def check(self, epoch: int, what: str) -> None:
        """Refuse to begin, if the stop count is now another, or the caller has left."""
        if self.epoch and self.epoch != epoch:
            raise overtaken(self.epoch, epoch, what)
        if self.given_up():
            raise Refusal(Code.CANCELLED, f"Its caller had given up, so {what} did not begin.")


NOW = Origin()


def first_epoch() -> int:
    """Far from any earlier one, so that a start can be told from a stop."""
    return random.SystemRandom().randrange(1, 2**31)


def stopped_between(earlier: int, later: int) -> bool:
    """Whether stops, rather than nothing or a new start, lie between two epochs."""
    return 0 < later - earlier < _MOST_STOPS


def overtaken(earlier: int, later: int, what: str) -> Refusal:
    """The ending of something that was asked for at one epoch, and has met another."""
    if stopped_between(earlier, later):
        return Refusal(Code.STOPPED, f"Stopped before {what} had finished.")
    return Refusal(Code.INTERRUPTED, f"The driver restarted or was held up, which ended {what}.")
