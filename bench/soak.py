"""Minutes of episodes with a core kept busy, and whether any process grows meanwhile."""

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from threading import Event
from time import monotonic
from typing import NamedTuple

import psutil

from bench.devices import plugged_in
from bench.episodes import Episodes
from bench.processes import FOMO, READ, Caller, Program
from bench.referee import Referee
from bench.serving import megabytes

# A kill hides a leak. So kills end after the first third, and growth is taken over the last.
_KILLING, _GROWN = 1 / 3, 2 / 3
_BUSY = """
import os
parent = os.getppid()
try:
    while os.getppid() == parent:
        pass
except KeyboardInterrupt:
    pass
"""


class Usage(NamedTuple):
    """What one process holds."""

    megabytes: float
    threads: int
    files: int


_FLAT = Usage(megabytes=3, threads=2, files=2)  # a pool may add a thread; a photo opens a socket


def soak(minutes: float, seed: int, no_ros: bool) -> bool:
    """Run, print what happened, and say whether all was well."""
    bus, seconds = Referee(), 60 * minutes
    with ExitStack() as stack:
        environment = stack.enter_context(plugged_in(bus)).environment
        environment["FOMO_NO_ROS"] = str(int(no_ros))
        up = stack.enter_context(Program([*FOMO, "up", "--i-know"], environment))
        up.until_it_says("Ready")
        agent, other, onlooker = (stack.enter_context(Caller(environment)) for _ in range(3))
        planner = (
            None if no_ros else stack.enter_context(Caller(environment, tools="bench.trajectories"))
        )
        senders = partial(Caller, environment, tools="bench.hands")
        for caller in (agent, other, onlooker):
            caller.do("move", **READ)
        stack.enter_context(Program([sys.executable, "-c", _BUSY], environment))
        threads, over = stack.enter_context(ThreadPoolExecutor(1)), Event()
        stack.callback(over.set)
        looks = threads.submit(lambda: Counter(_look_on(onlooker, over)))
        episodes, began, told = (
            Episodes(bus, up, agent, other, planner, senders, seed),
            monotonic(),
            0,
        )
        before: dict[str, Usage] = {}
        while (share := (monotonic() - began) / seconds) < 1 and not looks.done():
            if share > _GROWN and not before:
                before = _usage(up, agent)
            episodes.play_one(may_kill=share < _KILLING)
            for foul in bus.fouls[told:]:
                print(f"At {monotonic() - began:.0f} s: {foul}", flush=True)
                told += 1
        after = _usage(up, agent)
        over.set()
        outcomes = episodes.outcomes + looks.result()
    deaths = sum("starting it again" in line for line in up.lines) - episodes.kills.total()
    for (event, result), count in sorted(outcomes.items()):
        print(f"{count:6}  {event}: {result}")
    print(f"\n{episodes.outcomes.total()} commands and {bus.goals_judged} goals, all answered.")
    print(f"{len(bus.fouls)} fouls. {episodes.kills.total()} kills; {deaths} other deaths.\n")
    return _is_flat(before, after) and not (bus.fouls or deaths)


def _look_on(caller: Caller, over: Event) -> Iterator[tuple[str, str]]:
    """Read and take photos throughout. Each may fail while its node is down, but is answered."""
    for name, tool, arguments in cycle([("read", "move", READ), ("photo", "photo", {})]):
        if over.wait(0.5):
            return
        yield f"an onlooker's {name}", caller.call(tool, **arguments).code or "success"


def _usage(up: Program, agent: Caller) -> dict[str, Usage]:
    programs = {"fomo up": up, "agent": agent}
    processes = up.nodes() | {name: psutil.Process(p.process.pid) for name, p in programs.items()}
    return {
        name: Usage(megabytes([process]), process.num_threads(), process.num_fds())
        for name, process in sorted(processes.items())
    }


def _is_flat(before: dict[str, Usage], after: dict[str, Usage]) -> bool:
    print("Over the last third:")
    flat = bool(before)
    for name in sorted(before.keys() & after.keys()):
        was, now = before[name], after[name]
        grows = any(b - a > most for a, b, most in zip(was, now, _FLAT, strict=True))
        flat &= not grows
        print(
            f"  {name:12}{was.megabytes:6.1f} to {now.megabytes:5.1f} MB, {was.threads} to "
            f"{now.threads} threads, {was.files} to {now.files} files{'  GROWS' * grows}"
        )
    return flat
