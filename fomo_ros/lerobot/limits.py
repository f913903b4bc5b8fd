"""When and why the guard limited an action: on the terminal at once, and in the log by episode."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict

from fomo_ros.client.limit_spans import LimitSpans
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.state import Limit

_logger = logging.getLogger(__name__)


class _Take(LimitSpans):
    """An episode, or the actions outside any."""

    def __init__(self, episode: int | None = None) -> None:
        super().__init__()
        self.episode = episode


class LimitLog:
    """`subject` is how its lines begin, such as "Left arm: ". It is an `episodes.Listener`."""

    def __init__(
        self,
        log: Log,
        subject: str = "",
        dataset: str = "",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._log, self._subject, self._dataset, self._clock = log, subject, dataset, clock
        self._take = self._outside = _Take()
        self._unsaved: _Take | None = None
        self._limited_episodes: list[int] = []

    def note(self, limits: Sequence[Limit]) -> None:
        """Count one action, and what held the arm back at it."""
        take, frame = self._take, self._take.frames
        where = "Action" if take.episode is None else f"Episode {take.episode}, frame"
        for news in take.note(limits, self._clock()):
            _logger.warning("%s%s %d: %s", self._subject, where, frame, news)

    def begin_episode(self, index: int) -> None:
        """The last one has been saved, and this one begins."""
        self._keep_episode()
        self._take = self._unsaved = _Take(index)

    def end_episode(self) -> None:
        """The actions that follow are not recorded."""
        self._take = self._outside

    def discard_episode(self) -> None:
        """The last one is to be done again."""
        self._take, self._unsaved = self._outside, None

    def close(self) -> None:
        """Log what is left, and name the episodes that an owner may want to do again."""
        self._keep_episode()
        self._write(self._outside)
        self._take = self._outside = _Take()
        if episodes := ", ".join(map(str, self._limited_episodes)):
            _logger.warning(
                "%sEpisodes with limited actions: %s. They hold what the arm was told in their "
                "place. `fomo log` says when and why.",
                self._subject,
                episodes,
            )
        self._limited_episodes = []

    def _keep_episode(self) -> None:
        take, self._unsaved = self._unsaved, None
        if take and take.limited and take.episode is not None:
            self._limited_episodes.append(take.episode)
            self._write(take)

    def _write(self, take: _Take) -> None:
        if not take.limited:
            return
        of = f" of {self._dataset}" if self._dataset else ""
        where = "outside any episode" if take.episode is None else f"in episode {take.episode}{of}"
        when = "; ".join(
            f"{span.code} at {time.strftime('%X', time.localtime(span.time))}, "
            f"frames {span.first_frame} to {span.last_frame}"
            for span in take.spans[:3]
        )
        more = f"; and {len(take.spans) - 3} more" if len(take.spans) > 3 else ""
        text = f"The guard limited {take.limited} of {take.frames} actions {where}: {when}{more}."
        _logger.warning("%s%s", self._subject, text)
        facts = {"dataset": self._dataset, "episode": take.episode, "frames": take.frames}
        facts |= {"limited": take.limited}
        spans = [asdict(span) for span in take.spans]
        self._log.write("lerobot", {"ok": True, "text": text, **facts, "spans": spans})
