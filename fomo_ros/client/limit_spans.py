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
        self._ongoing: list[_Ongoing] = []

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
        self._ongoing = [each for each in self._ongoing if now - each.last_held < _OVER_AFTER]
        return ["Following freely again."] if told and not self._told() else news

    def _ongoing_for(self, limit: Limit, now: float) -> _Ongoing:
        """Joints come and go as an arm slides along something, and it is still one span."""
        for each in self._ongoing:
            shared = set(each.span.joints) & set(limit.joints) or not limit.joints
            if shared and each.span.code == limit.code:
                each.span.joints = tuple(dict.fromkeys((*each.span.joints, *limit.joints)))
                return each
        frame = self.frames
        span = Span(limit.code, tuple(limit.joints), limit.text, time.time(), frame, frame)
        self._ongoing.append(_Ongoing(span, now, now))
        if len(self.spans) < _MOST_SPANS:
            self.spans.append(span)
        return self._ongoing[-1]

    def _told(self) -> set[str]:
        return {each.span.text for each in self._ongoing if each.told}
