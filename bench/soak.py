"""Minutes of episodes on two arms at once, and whether any process grows meanwhile."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from threading import Event
from time import monotonic
from typing import NamedTuple

import psutil

from bench.devices import plugged_in
from bench.episodes import Arm, Episodes
from bench.processes import FOMO, READ, Caller, Program
from bench.referee import Referee
from bench.serving import megabytes
from fomo_ros.settings import SIDES

# A kill hides a leak. So kills end after the first third, and growth is taken over the last.
_KILLING, _GROWN = 1 / 3, 2 / 3


class Usage(NamedTuple):
    """What one process holds."""

    megabytes: float
    threads: int
    files: int


_FLAT = Usage(megabytes=3, threads=2, files=2)  # a pool may add a thread; a photo opens a socket


class _Tally(NamedTuple):
    """What one arm went through."""

    episodes: Episodes
    looks: Counter[tuple[str, str]]
    before: dict[str, Usage]
    after: dict[str, Usage]


def soak(minutes: float, seed: int, no_ros: bool) -> bool:
    """Run, print what happened, and say whether all was well.

    The arms share a ROS domain and the machine. Whatever befalls one, the other must not notice.
    """
    with ExitStack() as stack:
        arms = {side: stack.enter_context(_served(side, no_ros)) for side in SIDES}
        threads, over = stack.enter_context(ThreadPoolExecutor(2 * len(arms))), Event()
        stack.callback(over.set)
        runs = {
            side: threads.submit(_play, arm, f"{seed} {side}", 60 * minutes, threads, over)
            for side, arm in arms.items()
        }
        tallies = {side: run.result() for side, run in runs.items()}
        verdicts = [_report(side, arms[side], tally) for side, tally in tallies.items()]
    return all(verdicts)


@contextmanager
def _served(side: str, no_ros: bool) -> Iterator[Arm]:
    with ExitStack() as stack:
        environment = stack.enter_context(plugged_in(bus := Referee(), side)).environment
        environment["FOMO_NO_ROS"] = str(int(no_ros))
        up = stack.enter_context(Program([*FOMO, "up", "--i-know"], environment))
        up.until_it_says("Ready")
        agent, other = (stack.enter_context(Caller(environment)) for _ in range(2))
        planner = (
            None if no_ros else stack.enter_context(Caller(environment, tools="bench.trajectories"))
        )
        for caller in (agent, other):
            caller.do("move", **READ)
        yield Arm(bus, environment, up, agent, other, planner)


def _play(arm: Arm, seed: str, seconds: float, threads: Executor, over: Event) -> _Tally:
    """Until its time is up, or either arm's soak has failed."""
    episodes, began, told, done = Episodes(arm, seed), monotonic(), 0, Event()
    looks = threads.submit(lambda: Counter(_look_on(arm.environment, done)))
    before: dict[str, Usage] = {}
    try:
        while (share := (monotonic() - began) / seconds) < 1 and not over.is_set():
            if share > _GROWN and not before:
                before = _usage(arm.up, arm.agent)
            episodes.play_one(may_kill=share < _KILLING)
            for foul in arm.bus.fouls[told:]:
                side = arm.environment["FOMO_NAMESPACE"]
                print(f"At {monotonic() - began:.0f} s, {side} arm: {foul}", flush=True)
                told += 1
        after = _usage(arm.up, arm.agent)
    except BaseException:
        over.set()
        raise
    finally:
        done.set()
    return _Tally(episodes, looks.result(), before, after)


def _report(side: str, arm: Arm, tally: _Tally) -> bool:
    episodes, bus = tally.episodes, arm.bus
    deaths = sum("starting it again" in line for line in arm.up.lines) - episodes.kills.total()
    incidents = list(Path(arm.environment["FOMO_HOME"]).rglob("incidents/*.npz"))
    stored = sum(path.stat().st_size for path in incidents) / 1e6
    print(f"\nThe {side} arm\n")
    for (event, result), count in sorted((episodes.outcomes + tally.looks).items()):
        print(f"{count:6}  {event}: {result}")
    print(f"\n{episodes.outcomes.total()} commands and {bus.goals_judged} goals, all answered.")
    print(f"The recorder has kept {len(incidents)} incidents, in {stored:.1f} MB.")
    print(f"{len(bus.fouls)} fouls. {episodes.kills.total()} kills; {deaths} other deaths.\n")
    return _is_flat(tally.before, tally.after) and not (bus.fouls or deaths)


def _look_on(environment: dict[str, str], over: Event) -> Iterator[tuple[str, str]]:
    """Read and take photos throughout. Each may fail while its node is down, but is answered."""
    with Caller(environment) as caller:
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
