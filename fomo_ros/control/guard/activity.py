"""Telling the recorder, which is the driver's, who asked for what and which rules held it back."""

from collections.abc import Callable
from dataclasses import replace

from fomo_ros.control.guard.run import Run
from fomo_ros.control.guard.stream import Stream
from fomo_ros.vocabulary.records import Activity


class ActivityReporter:
    """`listener` hears of each change, on the guard's thread. It must not wait."""

    def __init__(self) -> None:
        self.listener: Callable[[Activity], None] | None = None
        self._told: tuple[object, ...] = (None, None, None)
        self._stream: Stream | None = None

    def follow(self, run: Run | None, stream: Stream | None) -> None:
        """Look at the command whose turn it is."""
        if not (run and self.listener):
            return
        frame = next((each for each in run.report.keyframes if not each.reached_deg), None)
        aim, limits = (stream.aimed_at, stream.limits) if stream else (frame, ())
        if (told := (id(run), aim, limits)) == self._told:
            return
        target = stream.target.tolist() if stream else frame.target_deg if frame else ()
        news = tuple(target) if told[:2] != self._told[:2] else ()
        self._told, self._stream = told, stream
        self.listener(replace(_of(run), streamed=bool(stream), target=news, limits=limits))

    def end(self, run: Run, code: str, text: str) -> None:
        """Tell how any request ended."""
        ending = replace(_of(run), ended=True, code=code, text=text)
        if self._told[0] == id(run):
            ending = replace(
                ending, abandoned=bool(code and self._stream and self._stream.abandoned)
            )
            self._told, self._stream = (None, None, None), None
        if self.listener:
            self.listener(ending)


def _of(run: Run) -> Activity:
    return Activity(id(run), run.origin.caller, run.label)
