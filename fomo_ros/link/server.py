"""Taking connections from this user's other processes, for as long as a host runs."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Listener
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, cast

from fomo_ros import system
from fomo_ros.link.addresses import address_in
from fomo_ros.link.endpoint import Endpoint
from fomo_ros.link.envelope import MAX_REQUEST_BYTES
from fomo_ros.link.line import Line, Message
from fomo_ros.vocabulary.base import Result
from fomo_ros.vocabulary.errors import Refusal

if TYPE_CHECKING:
    from fomo_ros.system import Pipe

_BACKLOG = 128
_MENDING = 0.2  # seconds between looks at its files, which a cleaner may delete
_RETRY = 0.05
_IDLE = 0.5  # seconds of silence after which a caller may have to make room


class Server:
    """Serves an endpoint until it is closed. Its maker holds the claim to these address files."""

    def __init__(self, endpoint: Endpoint, address_files: Sequence[Path]) -> None:
        self._endpoint, self._address_files = endpoint, address_files
        self._callers: list[_Caller] = []
        self._closed, self._changing = threading.Event(), threading.Lock()
        self._listener: Listener | None = None
        self._files: list[Path] = []
        if (stale := Path(address_in(address_files[0]))).parent == address_files[0].parent:
            stale.unlink(missing_ok=True)  # a killed host's
        self._listen()
        _on_thread(self._mend)

    @property
    def answering(self) -> bool:
        """After `close`, whether an answer has yet to leave."""
        return any(caller.line.sending for caller in self._callers)

    def close(self) -> None:
        """Take no more calls. Those that are open still get their answers."""
        with self._changing:
            self._closed.set()
            self._stop_listening()
            for file in self._files:
                with suppress(OSError):
                    file.unlink()
        for caller in self._callers:
            caller.dismiss()

    def _listen(self) -> None:
        address = system.new_address(system.private_folder(self._address_files[0].parent))
        listener = Listener(address, backlog=_BACKLOG)
        self._stop_listening()
        self._listener, self._files = listener, [*self._address_files, *system.files_of(address)]
        _on_thread(partial(self._accept, listener))
        for file in self._address_files:
            file.write_text(address, "utf-8")

    def _stop_listening(self) -> None:
        listener, self._listener = self._listener, None
        if listener:
            with suppress(OSError):  # wakes the thread that waits in accept
                system.connect(str(listener.address), _RETRY).close()
            with suppress(OSError):
                listener.close()

    def _mend(self) -> None:
        while not self._closed.wait(_MENDING):
            with self._changing, suppress(OSError, Refusal):
                if not (self._closed.is_set() or all(file.exists() for file in self._files)):
                    self._listen()

    def _accept(self, listener: Listener) -> None:
        while listener is self._listener:
            try:
                caller = _Caller(cast("Pipe", listener.accept()), self._endpoint)
            except (OSError, RuntimeError):  # no descriptor is left, or no thread
                for each in self._callers:  # they dial again when they have something to ask
                    if monotonic() - each.heard_at > _IDLE and not each.calls:
                        each.dismiss()
                self._closed.wait(_RETRY)
            else:
                self._callers = [each for each in self._callers if each.line.sending] + [caller]
                if self._closed.is_set():
                    caller.dismiss()


class _Caller:
    """One connection, and the calls that are open on it."""

    def __init__(self, pipe: "Pipe", endpoint: Endpoint) -> None:
        self.calls: set[int] = set()
        self.heard_at = monotonic()
        self._endpoint, self._dismissed = endpoint, False
        self.line = Line(pipe, self._hear, MAX_REQUEST_BYTES)
        self.line.start()

    def dismiss(self) -> None:
        """Hang up once its calls are answered."""
        self._dismissed = True
        if not self.calls:
            self.line.close()

    def _hear(self, messages: list[Message]) -> None:
        for number, body in sorted(messages, key=lambda message: bool(message.body)):
            self.heard_at = monotonic()
            if body:
                self.calls.add(number)
                call = self._endpoint.begin(number, body, self._is_gone)
                call.add_done_callback(partial(self._answer, number))
            else:
                self._endpoint.withdraw(number)

    def _is_gone(self) -> bool:
        return self._dismissed or not self.line.open

    def _answer(self, number: int, ended: "Future[Result]") -> None:
        self.line.send(number, partial(self._endpoint.answer, ended))
        self.calls.discard(number)
        if self._dismissed:
            self.dismiss()


def _on_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="link", daemon=True).start()
