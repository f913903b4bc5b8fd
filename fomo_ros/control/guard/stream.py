"""A stream: the newest target, chased for as long as its sender lives (rule 14)."""

import math
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from fomo_ros.control.guard.run import Run
from fomo_ros.control.guard.streamed_legs import StreamedLegs
from fomo_ros.control.tasks import Task
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles
from fomo_ros.model.sag import SWINGS_ON
from fomo_ros.model.state import ArmState
from fomo_ros.planning.horizon import AHEAD, steer, top_speeds
from fomo_ros.planning.jaw import with_held
from fomo_ros.safety import rules
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import check_angles
from fomo_ros.vocabulary.state import Limit

SILENCE = 0.25  # seconds without a target after which the arm brakes
FAR = 10.0  # degrees: a first target that is further away is approached at the default speed
_CAUGHT_UP = 3.0  # degrees from its target at which a joint's approach is over
_PERIODS = (STEP, 0.1)  # seconds between targets that are bridged by an even speed
_SETTLING = 0.12  # seconds after which a joint whose goal moves less than this shows its sag:
_SLOW = 0.6  # degrees
# A healthy shaft trails by less than this, in degrees and in seconds of its own speed:
_TRAIL = (8.0, 0.1)
_NEAR_PERIOD = 0.045  # seconds between two stretches near an obstacle
_SLOWEST = 3.0  # °/s


class Stream:
    """`opened` is done once it takes targets. It ends after `patience` seconds without a word."""

    def __init__(self, run: Run, patience: float, lends: bool) -> None:
        self.run = run
        self.lends = lends  # whether a gripper's goal may run in it
        self.opened: Future[None] = Future()
        self.limits: tuple[Limit, ...] = ()
        self._clock, self._patience = run.arm.clock, patience
        self._legs = StreamedLegs(run.arm)
        self._target = np.full(len(run.arm.profile.joints), np.nan)  # NaN: brake, or stay
        self._lent: dict[int, float] = {}  # the targets of joints that a goal moves meanwhile
        self._heard_at, self._aimed_at, self._paced_at = self._clock(), -math.inf, -math.inf
        self._period = 1 / 30
        self._speeds = np.zeros_like(self._target)
        self._shaft_speeds: deque[Angles] = deque(maxlen=SWINGS_ON)
        self._approaching = np.zeros(len(self._target), bool)
        self._resumes = self._aimed = self._outdated = self._closing = False
        self._next_at = -math.inf
        self._again_at = math.inf  # the step by which the last leg needs a successor
        self._scene: tuple[object, PlanningScene] | None = None

    @property
    def abandoned(self) -> bool:
        """Whether its sender has been silent for longer than it waits."""
        return self._clock() - self._heard_at > self._patience

    def aim(self, position: Mapping[int, float]) -> None:
        """Take servo degrees, by joint index. Without any, it only hears that its sender lives."""
        self._heard_at = self._clock()
        check_angles("position", {self.run.arm.profile.names[j]: a for j, a in position.items()})
        if position and not self._closing:
            self._forget_if_silent()
            self._resumes |= bool(np.isnan(self._target).all())
            self._target[list(position)] = list(position.values())
            self._aimed_at, self._aimed = self._heard_at, True

    def lend(self, joint: int, degrees: float | None) -> None:
        """Have one joint follow somebody else's targets, until None gives it back."""
        if degrees is None:
            self._lent.pop(joint, None)
            self._target[joint], self._outdated = math.nan, True
        elif self._lent.get(joint) != degrees and not (self._closing or self.run.ending):
            self._lent[joint], self._outdated = degrees, True

    def close(self) -> None:
        """Brake, hold and end."""
        self._closing = True

    def task(self) -> Task[str]:
        """All of its life."""
        run, began = self.run, self._clock()
        yield from run.at_rest()
        scene = self._scene_for(run.state())
        _check_cool(scene.state)
        yield from run.arm.compute(lambda: scene.gaps(scene.state.commanded[np.newaxis]))
        self._sag = run.arm.weigh(scene)
        self._earlier = (-math.inf, run.state().commanded)
        self._heard_at = self._clock()
        self.opened.set_result(None)
        while True:
            state = run.unless_stopped()
            self._outdated |= self._legs.see(state)
            run.done_s = self._clock() - began
            self._notice_endings(state)
            if (self._closing or run.ending) and not self._legs.running:
                break
            self._shaft_speeds.append(np.nan_to_num(np.abs([s.speed_dps for s in state.servos])))
            self._learn_sag(state)
            self._steer(state)
            yield
        if run.ending:
            raise run.ending
        return f"The stream was closed after {run.done_s:.1f} s; the arm holds."

    def _notice_endings(self, state: ArmState) -> None:
        try:
            _check_cool(state)
        except Refusal as refusal:
            self.run.cancel(refusal)
        if self.abandoned and not self._lent:
            text = f"The stream's sender was silent for {self._patience:g} s; the arm holds."
            self.run.cancel(Refusal(Code.INTERRUPTED, text))
        if self._closing or self.run.ending:
            self._outdated |= bool(self._lent)
            self._aimed_at, self._lent = -math.inf, {}
        self._forget_if_silent()

    def _forget_if_silent(self) -> None:
        if self._clock() - self._aimed_at > SILENCE and not np.isnan(self._target).all():
            self._target[:], self._outdated = math.nan, True

    def _learn_sag(self, state: ArmState) -> None:
        then, commanded = self._earlier
        if self._clock() - then < _SETTLING or state.problem:
            return
        self._earlier = (self._clock(), state.commanded)
        driven = [s.torque and abs(s.speed_dps) < 2 * _SLOW / _SETTLING for s in state.servos]
        resting = (np.abs(state.commanded - commanded) < _SLOW) & driven
        self._sag.learn(state.commanded, state.measured, resting)

    def _steer(self, state: ArmState) -> None:
        due = self._legs.running and state.command.step >= self._again_at
        due |= self._aimed
        if not (self._outdated or (due and self._clock() >= self._next_at)):
            return
        if not (branch := self._legs.branch(state)):
            return
        step, recent = branch
        scene = self._scene_for(state)
        if self._aimed:
            self._pace(recent[1], scene)
        target, speeds = self._target.copy(), np.minimum(self._speeds, _keeping_up(state))
        for joint, degrees in self._lent.items():
            target[joint], speeds[joint] = degrees, scene.profile.speeds[joint]
        speeds, swing = np.minimum(speeds, top_speeds(scene.profile)), np.max(self._shaft_speeds, 0)
        stretch = steer(scene, self._sag, recent, target, speeds, swing)
        self.limits, self._aimed, self._outdated = stretch.limits, False, False
        self._next_at = self._clock() + _NEAR_PERIOD * stretch.near
        self._again_at = step + (1 if stretch.rows is None else AHEAD // 3)
        if (rows := stretch.rows) is None:
            return
        if len(rows) == 1 and self._legs.moves_after(step):
            rows = rows[[0, 0]]
        if len(rows) > 1:
            self._legs.send(state, step, recent, rows)
            if len(rows) <= AHEAD and not stretch.near:  # it ends on the target
                self._again_at = math.inf

    def _pace(self, here: Angles, scene: PlanningScene) -> None:
        """Choose speeds that get to this target just after the next is due: even, and no guess."""
        distances = np.nan_to_num(np.abs(np.clip(self._target, *scene.window) - here))
        if self._resumes:
            self._approaching[:] = distances.max() > FAR
        else:
            interval = min(max(self._aimed_at - self._paced_at, _PERIODS[0]), _PERIODS[1])
            self._period += (interval - self._period) / 5
        self._approaching &= (distances > _CAUGHT_UP) | np.isnan(self._target)
        self._resumes, self._paced_at = False, self._aimed_at
        speeds = np.maximum(distances / (self._period + STEP), _SLOWEST)
        self._speeds = np.where(self._approaching, np.minimum(speeds, rules.DEFAULT_SPEED), speeds)

    def _scene_for(self, state: ArmState) -> PlanningScene:
        """The run's scene with what is held, which is worked out only on change."""
        scene = self.run.scene(held=False)
        key = scene.zones, scene.calibration, [servo.grasping for servo in state.servos]
        if self._scene is None or self._scene[0] != key:
            self._scene = key, with_held(scene)
        return replace(self._scene[1], state=state)


def _keeping_up(state: ArmState) -> Angles:
    """Speeds at which no goal runs away from a slow shaft, which would leave the validated way."""
    speeds = np.abs([servo.speed_dps for servo in state.servos])
    behind = np.abs(state.commanded - state.measured) > _TRAIL[0] + _TRAIL[1] * speeds
    return np.where(behind, np.maximum(speeds / 2, rules.DEFAULT_SPEED), np.inf)


def _check_cool(state: ArmState) -> None:
    if hot := rules.hot_servos(state):
        raise Refusal(Code.OVERHEATED, rules.overheated(hot))
