"""A follower arm that takes LeRobot's actions as a stream through the guard."""

import logging
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import SupportsFloat, TypeVar

from fomo_ros.client import Client, Code, Refusal, Stream
from fomo_ros.client.whereabouts import whereabouts
from fomo_ros.lerobot.actions import Actions, Rewrites
from fomo_ros.lerobot.admission import Admission, Options, readable
from fomo_ros.lerobot.episodes import following_episodes
from fomo_ros.lerobot.limits import LimitLog
from fomo_ros.lerobot.terminal import ask_on_terminal, interruptible
from fomo_ros.lerobot.warmth import WarmthNotices
from fomo_ros.store.log import Log
from fomo_ros.waiting import wait_until

_VERDICT = 0.1  # seconds at most for which an action waits to hear whether the guard limits it
_HOT_FOLD_BEGINS, _HOT_FOLD = 2.0, 45.0  # seconds at most
_MOST_REPEATS = 3  # of an ending, to a program that swallows it

T = TypeVar("T")
_logger = logging.getLogger(__name__)


class Follower:
    """One session, from LeRobot's `connect` to its `disconnect`. What fails raises `Refusal`.

    A stop or a fault ends it for good, and its `partner` too.
    """

    def __init__(
        self, arm: Client, options: Options, ask: Callable[[str], bool] = ask_on_terminal
    ) -> None:
        self.admission = Admission(arm, options, ask)
        self.partner: Follower | None = None
        self._arm, self._options, self._subject = arm, options, options.subject
        self._actions = Actions(self.admission.scales, options.max_relative_target)
        self._rewrites = Rewrites()
        self._stream: Stream | None = None
        self._ending: Refusal | None = None
        self._raised = 0
        self._warmth = WarmthNotices(self._subject)
        self._limits = LimitLog(Log(self.admission.folder), self._subject, options.dataset)
        self._session = ExitStack()

    def start(self) -> None:
        """Take the arm's turn, asking for whatever the guard lacks. Nothing moves yet."""
        state = self.admission.admit(self._open).state
        self._arm = self._arm.since(readable(state).epoch)
        self._session.enter_context(following_episodes(self._limits))

    def observation(self) -> dict[str, float]:
        """Where each joint is."""
        with self._ended_by_refusals():
            state = self._on_stream(lambda it: it.state) if self._stream else self._arm.state()
            self._warmth.note(readable(state).servos)
        return self._actions.values(state.position)

    def send(self, action: MutableMapping[str, SupportsFloat]) -> dict[str, float]:
        """Aim at an action, and return what the arm was told.

        What a rule holds back is replaced in `action` too: LeRobot stores that, not the answer.
        """
        self._rewrites.undo(action)
        told, limited = self.aim(action)
        self._rewrites.apply(action, {key: told[key] for key in limited})
        return told

    def aim(self, action: Mapping[str, SupportsFloat]) -> tuple[dict[str, float], list[str]]:
        """What the arm was told for an action, and the keys that a rule held back."""
        wanted = self._actions.targets(action)
        if not self._stream:
            self.start()
        with self._ended_by_refusals():
            targets = self._actions.within_reach(wanted, self._on_stream(lambda it: it.state))
            limits = self._on_stream(lambda it: it.send(targets, wait=_VERDICT)).limits
        self._limits.note(limits)
        held = {
            joint: degrees
            for limit in limits
            for joint, degrees in zip(limit.joints, limit.target_deg, strict=False)
            if joint in targets
        }
        return self._actions.values(targets | held), [*self._actions.values(held)]

    def end(self, reason: Refusal) -> None:
        """Brake, and take no more actions. For any thread."""
        if self._ending:
            return
        self._ending = reason
        if self.partner:
            self.partner.end(reason)
        if self._stream:
            with suppress(Refusal):
                self._stream.close()

    def close(self) -> None:
        """Fold and go limp, or hold. It never raises: LeRobot has a data set to finish."""
        self._session.close()
        self._limits.close()
        if not self._stream:
            return
        try:
            with interruptible():
                self._put_away()
        except KeyboardInterrupt:
            with suppress(Refusal):
                self._arm.stop()
            self._fail(Refusal(Code.STOPPED, "Ctrl-C stopped the fold."))
        except Refusal as refusal:
            self._fail(refusal)
        self._stream, where = None, self._subject + whereabouts(self._arm)
        if self._ending and (self._raised or (self.partner and self.partner._raised)):
            self._ending.text += f" {where}"  # it is on its way to be the program's last line
        else:
            _logger.warning("%s", f"{self._ending.text} {where}" if self._ending else where)

    def _put_away(self) -> None:
        if not self._ending:
            self._on_stream(Stream.close)
        if self._ending and self._ending.code is Code.OVERHEATED:
            self._watch_hot_fold()
        elif self._options.fold_at_end and not self._ending:
            _logger.warning("%sFolding the arm. Ctrl-C stops it.", self._subject)
            self._arm.move(home=True, torque_off=True, i_know=self.admission.i_know)

    def _watch_hot_fold(self) -> None:
        """The host does it. What we say of it must be what came of it."""
        _logger.warning("%sThe arm is too hot, and folds. Ctrl-C stops it.", self._subject)
        busy_at = monotonic()

        def is_over() -> bool:
            nonlocal busy_at
            state = self._arm.state()
            busy_at = monotonic() if state.busy else busy_at
            return state.folded or monotonic() - busy_at > _HOT_FOLD_BEGINS

        wait_until(is_over, _HOT_FOLD)

    def _open(self) -> Stream:
        def on_end(ending: Refusal) -> None:
            if ending.code is not Code.INTERRUPTED:
                self._fail(ending)

        i_know = self.admission.i_know
        self._stream = self._arm.stream(i_know=i_know, label="lerobot", on_end=on_end)
        return self._stream

    def _on_stream(self, use: Callable[[Stream], T]) -> T:
        """A stream that lapsed while this process stood still is replaced, and no other."""
        if self._ending:
            raise self._ending
        try:
            return use(self._stream or self._open())
        except Refusal as ending:
            if ending.code is not Code.INTERRUPTED:
                raise
            stream = self._open()
            _logger.warning("%s%s Going on.", self._subject, ending.text)
        return use(stream)

    def _fail(self, refusal: Refusal) -> None:
        self.end(Refusal(refusal.code, self._subject + refusal.text))

    @contextmanager
    def _ended_by_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if refusal.code is Code.BAD_ARGUMENT:
                raise
            self._fail(refusal)
            self._raised += 1
            ending = self._ending or refusal
            if self._raised > _MOST_REPEATS:  # as LeRobot's asynchronous client would for ever
                raise SystemExit(ending) from None
            raise ending from None
