"""How promptly the arm sets off, stops and gives up, by the packets that reach the servos."""

import math
import random
from functools import partial
from itertools import pairwise
from statistics import median
from time import monotonic, sleep

import numpy as np

from bench.contenders import Contender
from bench.devices import PAN, Devices, Goal
from bench.processes import READ, STOP, Caller, Failure, turn, wait_for
from bench.table import Figures, Row

SPEED = 30.0  # °/s
WATCHED = 10.0  # seconds over which the state rate is taken
_TURN = 30.0  # degrees
_TOO_FAR = 170.0
_MOVES = 20
_JAMS = 12
_EARLY = 3  # of them, in the first 0.1 s, in which a free shaft may stand too
_LIMP_MOVES = 10

_chance = random.Random(0)


def rate_of(times: list[float]) -> float:
    """Events a second."""
    return (len(times) - 1) / (times[-1] - times[0])


def state_figures(times: list[float]) -> Figures:
    """From the times at which a joint was read."""
    period = float(np.percentile(np.diff(times), 99))
    return {Row.STATE_RATE: rate_of(times), Row.STATE_PERIOD: 1000 * period}


def long_move(devices: Devices, caller: Caller, seconds: float) -> tuple[float, float]:
    """Pan away from where the head is, and return when the goals began and ended."""
    away = devices.pan - math.copysign(5 * seconds, devices.pan)
    goals = devices.goals(caller.do("move", **turn(away, speed=5)).began)
    return goals[0].time, goals[-1].time


def state(contender: Contender, caller: Caller) -> Figures:
    """How often, and how evenly, a moving joint is read."""
    devices = contender.devices
    return state_figures(devices.readings(*long_move(devices, caller, WATCHED)))


def starts(contender: Contender, caller: Caller) -> Figures:
    """From a call to its first goal, and what a whole move takes beyond its travel."""
    devices, first, stepped, beyond, limp = contender.devices, [], [], [], []
    caller.do("move", **turn(0, speed=60))
    for index in range(_MOVES):
        sleep(_chance.uniform(0.1, 0.2))  # so that no call keeps step with a loop
        answer = caller.do("move", **turn(0 if index % 2 else _TURN))
        goals = devices.goals(answer.began)
        first.append(goals[0].time - answer.began)
        stepped.append(_changes(goals)[0].time - answer.began)
        beyond.append(answer.seconds - _TURN / SPEED)
    for index in range(_LIMP_MOVES):
        caller.do("move", actions=[{"torque": False}])
        sleep(_chance.uniform(0.1, 0.2))
        answer = caller.do("move", **turn(0 if index % 2 else 3))
        limp.append(devices.goals(answer.began)[0].time - answer.began)
    return {
        Row.FIRST_GOAL: 1000 * median(first),
        Row.FIRST_GOAL_WORST: 1000 * max(first),
        Row.FIRST_GOAL_LIMP: 1000 * median(limp),
        Row.FIRST_STEP: 1000 * median(stepped),
        Row.OVERHEAD: 1000 * median(beyond),
    }


def floors(contender: Contender, caller: Caller) -> Figures:
    """What a first goal cannot come before: the way to the guard, and validating there."""

    def milliseconds(code: str, **arguments: object) -> float:
        answers = []
        for _ in range(_MOVES):
            sleep(_chance.uniform(0.1, 0.2))
            answers.append(caller.call("move", **arguments))
        if wrong := [answer for answer in answers if answer.code != code]:
            raise Failure(f"move {arguments} was to end with {code!r}: {wrong[0].text}")
        return 1000 * median(answer.seconds for answer in answers)

    caller.do("move", **turn(0, speed=60))
    return {
        Row.DRY_RUN: milliseconds("", dry_run=True, **turn(_TURN)),
        Row.NO_PATH: milliseconds("out_of_window", **turn(_TOO_FAR)),
    }


def stops(contender: Contender, caller: Caller) -> Figures:
    """From a second process's call of stop to the last goal that goes on."""
    devices, travels, holds = contender.devices, [], []
    with contender.caller() as other:
        other.do("move", **READ)
        for _ in range(contender.stops):
            way = -math.copysign(1, devices.pan)
            end = devices.pan + way * _TURN
            caller.send("move", **turn(end))
            devices.until_turning()
            sleep(_chance.uniform(0.05, 0.15))
            asked = other.call("move", **STOP).began
            goals = devices.goals(caller.answer().began)
            before = [goal for goal in goals if goal.time <= asked][-1]
            furthest = max(goals, key=lambda goal: way * goal.degrees)
            if abs(furthest.degrees - PAN.sim_rest - end) < 1:
                return {Row.STOP_TRAVEL: math.inf}
            travels.append(abs(furthest.degrees - before.degrees))
            holds.append(max(furthest.time - asked, 0))
    within = float(np.percentile(holds, 99, method="inverted_cdf"))
    return {Row.STOP_TRAVEL: max(travels), Row.STOP_HOLD: 1000 * within}


def jams(contender: Contender, caller: Caller) -> Figures:
    """From a jam to the goal that gives way. The first is there before the move begins."""
    devices, waits = contender.devices, []
    servo = devices.bus[PAN.id]
    for delay in np.linspace(0, 0.55, _JAMS):
        caller.do("move", **turn(0, speed=60))
        sleep(0.2)
        servo.jammed, sent = not delay, monotonic()
        caller.send("move", **turn(2 * _TURN))
        began = wait_for(partial(devices.goals, sent), "a goal")[0].time
        sleep(max(began + delay - monotonic(), 0))
        servo.jammed, jammed = True, monotonic() if delay else began
        caller.answer()
        servo.jammed = False
        back = [b for a, b in pairwise(devices.goals(jammed)) if b.degrees < a.degrees]
        if not back:
            raise Failure("The goals never gave way to a jam.")
        waits.append(back[0].time - jammed)
    return {Row.JAM: 1000 * max(waits[_EARLY:]), Row.JAM_AT_REST: 1000 * max(waits[:_EARLY])}


def _changes(goals: list[Goal]) -> list[Goal]:
    return [after for before, after in pairwise(goals) if after.degrees != before.degrees]
