"""Which episode LeRobot is recording. It tells a robot nothing, but it tells its log."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Listener(Protocol):
    """What hears of episodes."""

    def begin_episode(self, index: int) -> None:
        """The last one has been saved, and this one begins."""

    def end_episode(self) -> None:
        """The actions that follow are not recorded."""

    def discard_episode(self) -> None:
        """The last one is to be done again."""


@contextmanager
def following_episodes(listener: Listener) -> Iterator[None]:
    """Tell the listener what LeRobot announces to its user."""

    def hear(record: logging.LogRecord) -> bool:
        said = str(record.msg)
        if begun := re.fullmatch(r"Recording episode (\d+)", said):
            listener.begin_episode(int(begun[1]))
        elif said in ("Reset the environment", "Stop recording"):
            listener.end_episode()
        elif said == "Re-record episode":
            listener.discard_episode()
        return True

    logging.getLogger().addFilter(hear)
    try:
        yield
    finally:
        logging.getLogger().removeFilter(hear)
