"""A stream of targets, sent from a thread so that the caller never waits for the host."""

import threading
from collections.abc import Callable, Mapping
from typing import SupportsFloat

from fomo_ros.client.calls import Call
from fomo_ros.client.connection import GLANCE
from fomo_ros.link.channel import new_number
from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import RobotState
from fomo_ros.vocabulary.stream import CloseStream, OpenStream, StreamTarget

_REFRESH = 0.02  # seconds without a target after which the state is fetched all the same
_PATIENCE = 2 * GLANCE


class Stream:
    """The newest target wins. Leaving its `with` block brakes the arm, and never drops it."""

    def __init__(
        self, call: Call, i_know: bool, label: str, on_end: Callable[[Refusal], None]
    ) -> None:
        self._link, self._id, self._on_end = call.link, new_number(53), on_end
        self._state = call.ask(OpenStream(self._id, i_know, label)).checked()
        self._names = {str(servo.id): servo.name for servo in self._state.servos}
        self._names |= {name: name for name in self._names.values()}
        self._target: dict[str, float] = {}
        self._given = self._answered = 0  # targets
        self._ending: Refusal | None = None
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="fomo stream", daemon=True)
        self._thread.start()

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def state(self) -> RobotState:
        """The newest state. Once the stream has ended, this raises the reason."""
        if self._ending:
            raise Refusal(self._ending.code, self._ending.text)
        return self._state

    def send(self, position: Mapping[str, SupportsFloat], wait: float = 0.0) -> RobotState:
        """Aim these joints at these servo degrees; the others keep their targets.

        It returns at once, with the newest state, whose `limits` say what holds the arm back.
        For up to `wait` seconds it waits for the state that answers this very target.
        """
        target = limits.each_once("position", map(self._checked, position.items()))
        limits.check_angles("position", target)
        _ = self.state
        with self._changed:
            self._target |= target
            self._given = given = self._given + 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._answered >= given or self._ending, wait)
        return self.state

    def close(self) -> None:
        """End it, and wait until the arm is at rest."""
        with self._changed:
            earlier, self._ending = self._ending, self._ending or _closed()
            self._changed.notify_all()
        if threading.current_thread() is not self._thread:
            self._thread.join()
        if not earlier:
            self._link.call(CloseStream(self._id), silence=_PATIENCE)

    def _checked(self, target: tuple[str, SupportsFloat]) -> tuple[str, float]:
        joint, degrees = target
        if not (name := self._names.get(str(joint).strip().lower())):
            known = ", ".join(self._state.position)
            raise limits.mistake("position", f"{joint!r:.60} is no joint. There are {known}")
        try:
            return name, float(degrees)
        except (TypeError, ValueError, OverflowError):
            raise limits.mistake(f"position.{name}", f"{degrees!r:.40} is not a number") from None

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._target or self._ending, _REFRESH)
                if self._ending:
                    return
                target, self._target, given = self._target, {}, self._given
            try:
                request = StreamTarget(self._id, target)
                self._state = self._link.call(request, silence=_PATIENCE).checked()
            except Refusal as refusal:
                self._ending = refusal
                self._on_end(refusal)
            with self._changed:
                self._answered = given
                self._changed.notify_all()


def _closed() -> Refusal:
    return Refusal(Code.CANCELLED, "The stream is closed.")
