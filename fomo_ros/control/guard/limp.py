"""Letting the arm go limp for a person's hands, and reading it while it is."""

from collections.abc import Callable

import numpy as np

from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Task
from fomo_ros.model.profile import Angles
from fomo_ros.safety.rules import check_readable
from fomo_ros.vocabulary.errors import Code, Refusal


def go_limp(run: Run) -> Task[None]:
    """Turn torque off. The driver refuses that unless the arm is folded."""
    yield from run.at_rest()
    yield from run.arm.answer(run.arm.host.set_torque(False, run.epoch))
    if not (yield from run.until(lambda state: not state.powered, 1.0)):
        raise Refusal(Code.UNCONFIRMED, "The servos did not go limp, so nothing was changed.")


def limp_reading(run: Run) -> Angles:
    """Where the joints are, as long as all of them answer and none has torque."""
    state = run.state()
    check_readable(state)
    if state.powered:
        raise Refusal(Code.INTERRUPTED, "A servo took torque while the arm was meant to be limp.")
    return state.measured


def sample(
    run: Run, seconds: float, show: Callable[[Angles], None] = lambda _: None
) -> Task[tuple[Angles, Angles]]:
    """The times and the readings of so many seconds. `show` is given each reading."""
    began, run.total_s = run.arm.clock(), seconds
    times: list[float] = []
    rows: list[Angles] = []
    while run.done_s < seconds:
        row, run.done_s = limp_reading(run), min(run.arm.clock() - began, seconds)
        if not rows or row is not rows[-1]:
            times.append(run.done_s)
            rows.append(row)
            show(row)
        yield
    return np.array(times), np.array(rows)
