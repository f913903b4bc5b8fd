"""Stopping, locking and resuming every robot that can be reached. No host is ever started."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import sleep

from fomo_ros.client.connection import Connection, has_ros
from fomo_ros.client.local import SocketLink
from fomo_ros.client.target import Kind, Link, not_stopped
from fomo_ros.link import sockets
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.stop import ResumeRequest, StopRequest, StopResult

_HEAD_START = 0.02  # seconds
_AGAIN = 0.1

Halt = StopRequest | ResumeRequest
Attempt = Callable[[], Iterable[StopResult]]


def halt_robot(connection: Connection, kind: Kind, request: Halt) -> list[StopResult]:
    """The answer of one robot's host; none if it has none."""
    connection.stops += isinstance(request, StopRequest)
    link = connection.host(kind, even_silent=isinstance(request, StopRequest))
    return [_halt(link, request, kind, connection.target.namespace)] if link else []


def stop_robot(connection: Connection, kind: Kind) -> None:
    """Stop the one robot whose command was given up."""
    if not halt_robot(connection, kind, StopRequest()) and (cockpit := connection.cockpit(kind)):
        cockpit.stop(StopRequest())


def halt_namespace(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """The answer of each robot of the connection's namespace, as it comes."""
    namespace, answered = connection.target.namespace, set()

    def attempt(kind: Kind) -> list[StopResult]:
        looks = kind == "arm" or connection.uses_ros or connection.runs_here(kind)
        if results := halt_robot(connection, kind, request) if looks else []:
            answered.add(kind)
        return results

    if connection.local.listens("driver"):
        # Loading ROS to look for a G1 keeps Python busy, so the arm's stop leaves before that.
        yield from _at_once([partial(attempt, "arm")], then=[partial(attempt, "g1")])
    else:
        yield from _at_once([partial(attempt, "arm"), partial(attempt, "g1")])
    if "arm" not in answered and isinstance(request, StopRequest):
        try:
            if cockpit := connection.cockpit():
                yield from cockpit.stop(request)
                return
        except Refusal as refusal:
            yield StopResult.refused(not_stopped(refusal))
    if "g1" not in answered and connection.runs_here("g1"):
        cause = Refusal(Code.UNREACHABLE, "A G1's gate runs here, but this install has no ROS.")
        yield StopResult(Outcome.of(not_stopped(cause, "g1")), "g1", namespace)


def halt_others(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """The same for every other namespace of the ROS domain."""
    target = connection.target
    here = [*sockets.addresses("driver", target.domain)]

    def on_this_machine(path: Path) -> list[StopResult]:
        link = SocketLink(target, path)
        return [_halt(link, request, "arm", "")] if link.listens("driver") else []

    def on_the_graph() -> Iterator[StopResult]:
        def is_done(kind: Kind, namespace: str) -> bool:
            link = SocketLink(replace(target, namespace=namespace))
            return namespace == target.namespace or (kind == "arm" and link.listens("driver"))

        yield from _at_once(
            partial(lambda *how: [_halt(*how)], each, request, each.kind, each.target.namespace)
            for each in (connection.graph().neighbours() if has_ros() else ())
            if not is_done(each.kind, each.target.namespace)
        )

    own = sockets.address("driver", target.domain, target.namespace)
    yield from _at_once(
        [partial(on_this_machine, p) for p in here if p != own], then=[on_the_graph]
    )


def halt_everywhere(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """Both at once."""
    return _at_once(partial(halt, connection, request) for halt in (halt_namespace, halt_others))


def halt_nearest(connection: Connection, request: Halt) -> Iterator[StopResult]:
    """The robots of the namespace, or if it has none, all others."""
    if not (yield from _counted(halt_namespace(connection, request))):
        yield from halt_others(connection, request)


def patiently(
    halt: Callable[[Connection, Halt], Iterator[StopResult]], connection: Connection, request: Halt
) -> Iterator[StopResult]:
    """Halt again and again while nobody answers, for as long as discovery can take."""
    for _ in _tries(connection):
        if (yield from _counted(halt(connection, request))):
            return


def find_patiently(connection: Connection, kind: Kind) -> Link:
    """The way to a robot that is to be stopped, however long discovery takes to show it."""
    for _ in _tries(connection):
        if link := connection.find(kind):
            return link
    raise Refusal(Code.UNREACHABLE, connection.nobody(kind))


def nobody_stopped(connection: Connection) -> Refusal:
    """The refusal for a stop that found no robot at all."""
    return not_stopped(Refusal(Code.UNREACHABLE, connection.nobody(None)))


def failure(results: Sequence[StopResult]) -> Refusal | None:
    """Why not every robot did as it was asked, with all their answers; None if they did."""
    refusals = [refusal for result in results if (refusal := result.outcome.refusal)]
    return Refusal(refusals[0].code, "\n".join(map(named, results))) if refusals else None


def named(result: StopResult) -> str:
    """One robot's answer, and which robot that is."""
    where = f" ({result.robot} in {result.namespace or '/'})" if result.robot else ""
    return result.outcome.shown + where


def _tries(connection: Connection) -> Iterator[None]:
    yield
    while connection.uses_ros and connection.graph().may_yet_show:
        sleep(_AGAIN)
        yield


def _counted(results: Iterable[StopResult]) -> Generator[StopResult, None, int]:
    count = 0
    for result in results:
        count += 1
        yield result
    return count


def _halt(link: Link, request: Halt, kind: Kind, namespace: str) -> StopResult:
    try:
        result = link.call(request)
        # A result that names no robot was refused on the way.
        return result if result.robot else result.checked()
    except Refusal as refusal:
        failure = not_stopped(refusal, kind) if isinstance(request, StopRequest) else refusal
        return StopResult(Outcome.of(failure), kind, namespace)


def _at_once(attempts: Iterable[Attempt], then: Iterable[Attempt] = ()) -> Iterator[StopResult]:
    """Each on a thread, so that a robot that hangs delays no other. `then` begin a bit later."""
    with ThreadPoolExecutor(64, "stop") as threads:

        def begin(attempt: Attempt) -> "Future[list[StopResult]]":
            return threads.submit(lambda: list(attempt()))

        running = [*map(begin, attempts)]
        if then:
            wait(running, _HEAD_START)
        for future in as_completed([*running, *map(begin, then)]):
            yield from future.result()
