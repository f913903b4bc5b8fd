"""Stopping, locking and resuming every robot that can be reached. No host is ever started."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from time import monotonic, sleep

from fomo_ros.client.connection import Connection, has_ros
from fomo_ros.client.local import SocketLink
from fomo_ros.client.target import SERVED_BY, Kind, Link, not_stopped
from fomo_ros.freezes import earliest_sending
from fomo_ros.link.addresses import address_file, address_files
from fomo_ros.link.epochs import epoch_at
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.stop import EpochRequest, ResumeRequest, StopRequest, StopResult

# Seconds
_HEAD_START = 0.02
_AGAIN = 0.1
_MENDING = 0.6  # in which a host makes its deleted address files anew

Halt = StopRequest | ResumeRequest
Reach = Callable[[Connection, Halt], Iterator[StopResult]]
Attempt = Callable[[], Iterable[StopResult]]


def halt(connection: Connection, request: Halt, reach: Reach | None = None) -> Iterator[StopResult]:
    """Each robot's answer as it comes, and at least one. By default, those of the namespace."""
    results: list[StopResult] = []
    for _ in _tries(connection):
        for result in (reach or halt_namespace)(connection, request):
            results.append(result)
            if not result.absent:
                yield result
        if results:
            break
    present = [result for result in results if not result.absent]
    for result in results:
        if result.absent:  # beside a robot that is there, one that never was is no failure
            excused = Outcome(text="No arm has been connected.")
            yield replace(result, outcome=excused) if present else result
    if isinstance(request, ResumeRequest) or request.lock:
        yield from _in_files(connection, isinstance(request, StopRequest), results)
    elif not results:
        yield StopResult.refused(not_stopped(Refusal(Code.UNREACHABLE, connection.nobody(None))))


def halt_robot(connection: Connection, kind: Kind, request: Halt) -> list[StopResult]:
    """The answer of one robot's host; none if it has none."""
    link = connection.host(kind, even_silent=isinstance(request, StopRequest))
    return [_halt(link, request, kind, connection.target.namespace)] if link else []


def stop_robot(connection: Connection, kind: Kind) -> None:
    """Stop the one robot whose command was given up."""
    if not halt_robot(connection, kind, StopRequest()) and (cockpit := connection.cockpit(kind)):
        cockpit.stop(StopRequest())


def halt_namespace(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """The robots of the connection's namespace."""
    answered = set()

    def attempt(kind: Kind) -> list[StopResult]:
        looks = kind == "arm" or connection.uses_ros or connection.runs_here(kind)
        if results := halt_robot(connection, kind, request) if looks else []:
            answered.add(kind)
        return results

    # Loading ROS to look further keeps Python busy, so the stops for this machine leave first.
    near = [kind for kind, role in SERVED_BY.items() if connection.local.listens(role)]
    far = [kind for kind in SERVED_BY if kind not in near]
    yield from _at_once([partial(attempt, k) for k in near], [partial(attempt, k) for k in far])
    if "arm" not in answered and isinstance(request, StopRequest):
        try:
            if cockpit := connection.cockpit(any_robot=True):
                yield from cockpit.stop(request)
        except Refusal as refusal:
            yield StopResult.refused(not_stopped(refusal))


def halt_others(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """Those of every other namespace of the ROS domain."""
    target = connection.target

    def on_this_machine(kind: Kind, file: Path) -> list[StopResult]:
        link = SocketLink(target, file)
        return [_halt(link, request, kind, "")] if link.listens() else []

    def on_the_graph() -> Iterator[StopResult]:
        def is_done(kind: Kind, namespace: str) -> bool:
            link = SocketLink(replace(target, namespace=namespace))
            return namespace == target.namespace or link.listens(SERVED_BY[kind])

        yield from _at_once(
            partial(lambda *how: [_halt(*how)], each, request, each.kind, each.target.namespace)
            for each in (connection.graph().neighbours() if has_ros() else ())
            if not is_done(each.kind, each.target.namespace)
        )

    near = [
        partial(on_this_machine, kind, file)
        for kind, role in SERVED_BY.items()
        for file in address_files(role, target.domain)
        if file != address_file(role, target.domain, target.namespace)
    ]
    yield from _at_once(near, then=[on_the_graph])


def halt_everywhere(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """Both at once."""
    return _at_once(partial(each, connection, request) for each in (halt_namespace, halt_others))


def halt_nearest(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """The robots of the namespace, or if it has none, all others."""
    if not (yield from _counted(halt_namespace(connection, request))):
        yield from halt_others(connection, request)


def find_patiently(connection: Connection, kind: Kind) -> Link:
    """The way to a robot that is to be stopped, however long discovery takes to show it."""
    for _ in _tries(connection):
        if link := connection.host(kind) or connection.cockpit(any_robot=True):
            return link
    raise Refusal(Code.UNREACHABLE, connection.nobody(kind))


def failure(results: Sequence[StopResult]) -> Refusal | None:
    """Why not every robot did as it was asked, with all their answers; None if they did."""
    refusals = [refusal for result in results if (refusal := result.outcome.refusal)]
    return Refusal(refusals[0].code, "\n".join(map(named, results))) if refusals else None


def named(result: StopResult) -> str:
    """One robot's answer, and which robot that is."""
    where = f" ({result.robot} in {result.namespace or '/'})" if result.robot else ""
    return result.outcome.shown + where


def _in_files(
    connection: Connection, locked: bool, results: list[StopResult]
) -> Iterator[StopResult]:
    """A lock outlasts its host, and so it is set and lifted without one too."""
    from fomo_ros.client.locks import set_lock  # slow

    target = connection.target
    with suppress(Refusal):  # a cockpit has done this, in the state folder that counts
        if locked and not connection.host(even_silent=True) and connection.cockpit(any_robot=True):
            return
    own = [each for each in results if each.namespace == target.namespace]
    # A host that has answered has seen to its own lock. Only a lock is set past a silent one.
    served = {"g1" if each.robot == "g1" else "arm" for each in own if each.epoch or not locked}
    try:
        for kind in SERVED_BY:
            if kind not in served:
                set_lock(target, kind, locked, connection.met.get(kind))
    except Refusal as refusal:
        verdict = "NOT LOCKED" if locked else "NOT RESUMED"
        yield StopResult.refused(Refusal(refusal.code, f"{verdict}. {refusal.text}"))
        return
    stored = "The lock is stored: no host moves a robot here until `fomo resume`."
    if not own:
        ending = f"None was stopped. {stored}" if locked else "The next to start is not locked."
        yield StopResult(Outcome(text=f"{connection.nobody(None)} {ending}"))
    elif locked and not all(each.epoch for each in own):
        yield StopResult(Outcome(text=stored))


def _tries(connection: Connection) -> Iterator[None]:
    """The last begins after the mending, however long those before it have taken."""
    began = monotonic()
    mended = began + _MENDING
    yield
    while began < mended or (connection.uses_ros and connection.graph().may_yet_show):
        sleep(_AGAIN)
        began = monotonic()
        yield


def _counted(results: Iterable[StopResult]) -> Generator[StopResult, None, int]:
    count = 0
    for result in results:
        count += 1
        yield result
    return count


def _halt(link: Link, request: Halt, kind: Kind, namespace: str) -> StopResult:
    stops = isinstance(request, StopRequest)
    try:
        epoch = 0 if stops else epoch_at(earliest_sending(), partial(link.call, EpochRequest()))
        result = link.call(request, epoch=epoch)
        # A result that names no robot was refused on the way.
        return result if result.robot else result.checked()
    except Refusal as refusal:
        return StopResult(
            Outcome.of(not_stopped(refusal, kind) if stops else refusal), kind, namespace
        )


def _at_once(attempts: Iterable[Attempt], then: Iterable[Attempt] = ()) -> Iterator[StopResult]:
    """Each on a thread, so that a robot that hangs delays no other. `then` begin a bit later."""
    news: SimpleQueue[StopResult | Future[None]] = SimpleQueue()

    def report(attempt: Attempt) -> None:
        for result in attempt():
            news.put(result)

    with ThreadPoolExecutor(64, "stop") as threads:
        running = [threads.submit(report, attempt) for attempt in attempts]
        if then:
            wait(running, _HEAD_START)
        running += [threads.submit(report, attempt) for attempt in then]
        for future in running:
            future.add_done_callback(news.put)
        for _ in running:
            while isinstance(item := news.get(), StopResult):
                yield item
            item.result()
