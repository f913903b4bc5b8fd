"""A stream's limits as spans of time. An arm on the edge of a rule flickers in and out of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from fomo_ros.vocabulary.state import Limit

_WORTH_TELLING = 0.2  # seconds for which a limit has held
_OVER_AFTER = 0.5  # seconds without it
_MOST_SPANS = 100


@dataclass
class Span:
    """One rule, for as long as it held these joints back. A frame is one target."""

    code: str
    joints: tuple[str, ...]
    text: str
    time: float  # of day
    first_frame: int
    last_frame: int


@dataclass
class _Ongoing:
    span: Span
    began: float
    last_held: float
    told: bool = False


class LimitSpans:
    """`spans` has the first hundred, however brief. A person is told only of those that last."""

    def __init__(self) -> None:
        self.frames = self.limited = 0
        self.spans: list[Span] = []
        self._ongoing: dict[tuple[str, tuple[str, ...]], _Ongoing] = {}

    def note(self, limits: Sequence[Limit], now: float) -> list[str]:
        """Count one target and the limits on it, at `now` seconds. It returns what is news."""
        told, news = self._told(), []
        for limit in limits:
            each = self._ongoing_for(limit, now)
            each.last_held, each.span.last_frame = now, self.frames
            if now - each.began >= _WORTH_TELLING and not each.told:
                each.told = True
                if limit.text not in told:
                    news.append(limit.text)
        self.frames += 1
        self.limited += bool(limits)
        self._ongoing = {
            key: each for key, each in self._ongoing.items() if now - each.last_held < _OVER_AFTER
        }
        return ["Following freely again."] if told and not self._told() else news

    def _ongoing_for(self, limit: Limit, now: float) -> _Ongoing:
        key = limit.code, tuple(limit.joints)
        if key not in self._ongoing:
            span = Span(*key, limit.text, time.time(), self.frames, self.frames)
            self._ongoing[key] = _Ongoing(span, now, now)
            if len(self.spans) < _MOST_SPANS:
                self.spans.append(span)
        return self._ongoing[key]

    def _told(self) -> set[str]:
        return {each.span.text for each in self._ongoing.values() if each.told}
