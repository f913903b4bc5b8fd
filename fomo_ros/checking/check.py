"""The whole check of a data set, an episode at a time on each core."""

import multiprocessing
import os
import signal
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.pool import AsyncResult
from pathlib import Path

from fomo_ros.checking.arms import RecordedArm, check_options, recorded_arms
from fomo_ros.checking.dataset import Dataset, Episode
from fomo_ros.checking.episode import Verdict, judge
from fomo_ros.checking.faults import Fault, dataset_faults, narrow_ranges
from fomo_ros.checking.survey import Survey
from fomo_ros.vocabulary.errors import Code, Refusal

_MOST_JOBS = 8
_WORTH_A_JOB = 30.0  # seconds of episodes that repay the start of a process


@dataclass(frozen=True)
class Options:
    """What the owner knows of the arm. The rest is assumed."""

    calibrations: Sequence[Path] = ()  # LeRobot's files, left first
    volts: float | None = None
    robot: str = ""
    episode: int | None = None  # the only one to play


class Check:
    """Making one reads the data set through once; `run` plays it."""

    def __init__(self, folder: Path, options: Options = Options()) -> None:
        self.dataset = Dataset(folder)
        check_options(self.dataset, options.robot, options.calibrations)
        self.survey = Survey(self.dataset)
        self.arms, self.assumed = recorded_arms(
            self.dataset, self.survey, options.robot, options.calibrations, options.volts
        )
        self.notes = list(narrow_ranges(self.arms, self.survey))
        self.verdicts: list[Verdict] = []
        self._only = options.episode
        self.frames = self.survey.frames  # that will be played
        if self._only is not None:
            if (chosen := next(self.episodes(), None)) is None:
                raise Refusal(Code.BAD_ARGUMENT, f"{folder} has no episode {self._only}.")
            self.frames = len(chosen.times)

    def episodes(self) -> Iterator[Episode]:
        """Those that are to be played."""
        return (each for each in self.dataset.episodes() if self._only in (None, each.index))

    @property
    def faults(self) -> list[Fault]:
        """Those of the whole, and then each episode's."""
        whole = dataset_faults(self.dataset, self.survey, self.arms)
        return [*whole, *(fault for verdict in self.verdicts for fault in verdict.faults)]

    def run(self, jobs: int = 0, progress: Callable[[int], object] = lambda _: None) -> None:
        """Judge every episode. `progress` is told the frames of each that is done."""
        useful = min(self.survey.episodes, int(self.survey.seconds / _WORTH_A_JOB), _MOST_JOBS)
        jobs = jobs or min(os.cpu_count() or 1, useful if self._only is None else 1)
        for verdict in _judged(self.episodes(), self.arms, jobs):
            self.verdicts.append(verdict)
            progress(verdict.frames)


def _judged(
    episodes: Iterator[Episode], arms: Sequence[RecordedArm], jobs: int
) -> Iterator[Verdict]:
    if jobs <= 1:
        yield from (judge(episode, arms) for episode in episodes)
        return
    with (
        tempfile.TemporaryDirectory(prefix="fomo-check-") as scratch,
        multiprocessing.get_context("spawn").Pool(jobs, _become_worker, (scratch,)) as pool,
    ):
        waiting: deque[AsyncResult[Verdict]] = deque()  # not imap, which would read all at once
        for episode in episodes:
            waiting.append(pool.apply_async(judge, (episode, arms)))
            if len(waiting) > 2 * jobs:
                yield waiting.popleft().get()
        yield from (result.get() for result in waiting)


def _become_worker(scratch: str) -> None:
    """Ctrl-C is for the parent, which ends its workers and removes what they leave."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch
