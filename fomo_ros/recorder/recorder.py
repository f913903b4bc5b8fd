"""The recorder: it takes every cycle, notices an incident, and has another thread store it."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from fomo_ros.recorder.explanation import explain
from fomo_ros.recorder.health import Health
from fomo_ros.recorder.incidents import Incidents
from fomo_ros.recorder.journal import Journal
from fomo_ros.recorder.recording import Recording, Ring
from fomo_ros.store.log import Log
from fomo_ros.store.robot import Robot
from fomo_ros.vocabulary.base import Result
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.records import Event, HealthResult, Incident, IncidentResult

T = TypeVar("T")

BEFORE, AFTER = 30.0, 3.0  # seconds of an incident

_FIRST_WRITE = 0.1  # seconds after it: whoever asks at once gets what is known by then
_COUNT_EVERY = 20.0  # seconds
_MOST_WAITING = 3  # copies of the ring, on a disk that hangs

_logger = logging.getLogger(__name__)


@dataclass(eq=False)
class _Open:
    """An incident whose last seconds have yet to pass."""

    trigger: Event
    incident: Incident  # as it was last stored
    writes: list[float]  # when


class Recorder:
    """For the driver's thread. Nothing here waits: `worker` has the files and the arithmetic."""

    def __init__(self, robot: Robot, rate: float, worker: Executor | None = None) -> None:
        self._joints, self._simulated = robot.profile.names, robot.simulated
        self._log = Log(robot.folder)
        self.journal = Journal(self._joints, self._log)
        self._ring = Ring(len(self._joints), math.ceil((BEFORE + AFTER + 1) * rate))
        self._incidents, self._health = Incidents(robot.folder), Health(robot.folder, self._joints)
        self._worker = worker or ThreadPoolExecutor(1, "recorder")
        self._waiting: deque[None] = deque()
        self._open: _Open | None = None
        self._now = 0.0
        self._counted_at = self._count_at = -math.inf

    def record(self, now: float, row: Sequence[float]) -> None:
        """Take one cycle's channels, joint after joint."""
        self._now = now
        self._ring.add(now, row)
        if trigger := self.journal.next_trigger():
            self._begin(trigger, [now + _FIRST_WRITE, now + AFTER])
        if (current := self._open) and now >= current.writes[0]:
            self._write(current)
        if now >= self._count_at:
            self._count_at = now + _COUNT_EVERY
            self._count(lambda _: self._health.save())

    def save(self, caller: str) -> "Future[Result]":
        """Make an incident of this moment."""
        trigger = self.journal.note(Event(self._now, "saved", caller=caller))
        return self._write(self._begin(trigger, [self._now, self._now + AFTER]))

    def health(self, samples: int) -> "Future[Result]":
        """The totals until this moment."""

        def answer(recent: Recording) -> Result:
            totals, health = self._health.totals(), self._health
            result = HealthResult(
                servos=totals, recent=recent.series(samples), problem=health.problem
            )
            return result.labelled(self._simulated)

        return self._count(answer)

    def close(self) -> "Future[None]":
        """Begin to store what is not yet."""
        if trigger := self.journal.next_trigger():
            self._begin(trigger, [self._now])
        self._finish()
        return self._count(lambda _: self._health.save())

    def _begin(self, trigger: Event, writes: list[float]) -> _Open:
        self._finish()
        incident = Incident(t=time.time() + trigger.t - self._now, simulated=self._simulated)
        self._open = _Open(trigger, incident, writes)
        return self._open

    def _finish(self) -> None:
        if current := self._open:
            del current.writes[1:]
            self._write(current)

    def _write(self, current: _Open) -> "Future[Result]":
        current.writes.pop(0)
        self._open = current if current.writes else None
        recording = self._cut(current.trigger.t)

        def store() -> Result:
            earlier, trigger = current.incident, replace(current.trigger, t=0.0)
            incident = explain(earlier, trigger, recording)
            try:
                current.incident = incident = self._incidents.save(incident, recording)
            except Refusal as refusal:
                _logger.warning("An incident was not kept: %s", refusal.text)
                text = f"The incident was not kept. {refusal.text}\n{incident.text}"
                return IncidentResult.refused(Refusal(refusal.code, text))
            if not earlier.name:
                said = {"ok": True, "code": incident.code, "text": incident.text}
                self._log.write(f"incident {incident.name}", said)
            return IncidentResult(incident=incident).labelled(self._simulated)

        return self._submit(store)

    def _count(self, then: Callable[[Recording], T]) -> "Future[T]":
        now, wall_time, recent = self._now, time.time(), self._cut(self._now)

        def count() -> T:
            self._health.count(recent, self._counted_at - now, wall_time)
            self._counted_at = now
            return then(recent)

        return self._submit(count)

    def _cut(self, instant: float) -> Recording:
        start = instant - BEFORE
        times, values = self._ring.since(start)
        targets = np.array(self.journal.target_times, dtype=float)
        events = [replace(event, t=event.t - instant) for event in self.journal.since(start)]
        return Recording(
            self._joints, times - instant, values, targets[targets > start] - instant, events
        )

    def _submit(self, work: Callable[[], T]) -> "Future[T]":
        if len(self._waiting) >= _MOST_WAITING:
            refused: Future[T] = Future()
            refused.set_exception(Refusal(Code.STORAGE, "The state folder does not answer."))
            return refused

        def attempt() -> T:
            try:
                return work()
            except Exception:
                _logger.exception("The recorder failed")
                raise
            finally:
                self._waiting.pop()

        self._waiting.append(None)
        return self._worker.submit(attempt)
