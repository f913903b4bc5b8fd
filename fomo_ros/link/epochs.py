"""Learning what the stop count was at a moment gone by, with no clock in common."""

from collections.abc import Callable
from time import perf_counter

from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.stop import Epoch

_TRIES = 3


def epoch_at(moment: float, ask: Callable[[], Epoch]) -> int:
    """The count now, or a refusal if a stop has come since then.

    An answer gives the last stop's age at some time between question and answer. While that leaves
    the order open, it asks again; what then remains is less than a stop's own way to the robot.
    """
    for _ in range(_TRIES):
        sent, answer = perf_counter(), ask().checked()
        if sent - answer.age_s > moment:
            raise Refusal(Code.STOPPED, "A stop came before this command was sent.")
        if perf_counter() - answer.age_s <= moment:
            break
    return answer.epoch
