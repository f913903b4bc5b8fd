"""One source on a thread of its own, connected for as long as somebody wants its frames."""

import threading
from collections.abc import Callable
from concurrent import futures
from contextlib import closing
from dataclasses import dataclass, field

from fomo_ros.camera.jpeg import failed
from fomo_ros.camera.source import DEFAULT_QUALITY, Frame, Source
from fomo_ros.vocabulary.errors import Refusal

PATIENCE = 6.0  # seconds for one source to give a frame
_RETRY = 1.0  # seconds between a stream's attempts to connect
_CLOSING = "the camera node is shutting down"


@dataclass(eq=False)
class _Request:
    after: float
    quality: int
    answer: "futures.Future[Frame]" = field(default_factory=futures.Future)


class Feed:
    """Shares one connection between a stream and any number of photos.

    `on_frame` gets every frame, on the feed's thread. `problem` is why there are none.
    """

    def __init__(self, source: Source, on_frame: Callable[[Frame], None] | None = None) -> None:
        self.problem = ""
        self._source = source
        self._on_frame = on_frame
        self._streaming = self._closed = False
        self._requests: list[_Request] = []
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="camera feed", daemon=True)
        self._thread.start()

    @property
    def awaited(self) -> bool:
        """Whether a photo waits for a frame."""
        return bool(self._requests)

    def stream(self, wanted: bool) -> None:
        """Stay connected, and reconnect after a failure; or stop doing so."""
        with self._changed:
            self._streaming = wanted
            self._changed.notify()

    def capture(self, after: float, quality: int) -> Frame:
        """Wait for a frame that was exposed after a moment of the monotonic clock."""
        request = _Request(after, quality)
        with self._changed:
            if self._closed:
                raise failed(_CLOSING)
            self._requests.append(request)
            self._changed.notify()
        futures.wait([request.answer], PATIENCE)
        late = failed(self.problem or f"no frame came within {PATIENCE:g} s")
        self._answer(lambda each: each is request, late)
        return request.answer.result()

    def close(self) -> None:
        """Fail the open requests, and begin to disconnect."""
        with self._changed:
            self._closed = True
            self._answer(lambda _: True, failed(_CLOSING))
            self._changed.notify()

    def join(self, timeout: float) -> None:
        """Wait until a closed feed has disconnected."""
        self._thread.join(timeout)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._wanted())
                if self._closed:
                    return
                earlier = list(self._requests)
            try:
                self._connect()
            except Exception as error:  # whatever a camera sends, the thread must live to retry
                refusal = error if isinstance(error, Refusal) else failed(repr(error)[:200])
                self.problem = refusal.text
                # A request that came during this attempt deserves one of its own.
                self._answer(earlier.__contains__, refusal)
                with self._changed:
                    self._changed.wait_for(lambda: self._closed or self._requests, _RETRY)

    def _connect(self) -> None:
        with closing(self._source(self._quality)) as frames:
            for frame in frames:
                self._deliver(frame)
                if not self._wanted():
                    return

    def _deliver(self, frame: Frame) -> None:
        self.problem = ""
        self._answer(
            lambda each: frame.exposed_after >= each.after and frame.quality in (0, each.quality),
            frame,
        )
        if self._on_frame and not self._closed:
            self._on_frame(frame)

    def _wanted(self) -> bool:
        return not self._closed and (self._streaming or bool(self._requests))

    def _quality(self) -> int:
        with self._changed:
            return self._requests[0].quality if self._requests else DEFAULT_QUALITY

    def _answer(self, chosen: Callable[[_Request], bool], result: Frame | Refusal) -> None:
        with self._changed:
            for request in list(filter(chosen, self._requests)):
                self._requests.remove(request)
                if isinstance(result, Frame):
                    request.answer.set_result(result)
                else:
                    request.answer.set_exception(failed(result.text))
