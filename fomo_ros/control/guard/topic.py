"""The stream of arm_controller/joint_trajectory, which nobody opens and nobody can be answered."""

import math
from collections.abc import Callable

from fomo_ros.control.guard.files import usable
from fomo_ros.control.guard.goals import SentTrajectory, checked_trajectory
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.stream import Stream
from fomo_ros.model.calibration import Units
from fomo_ros.vocabulary.errors import Refusal

ENDS_AFTER = 2.0  # seconds of silence
QUIET = 1.0  # seconds of silence that it needs after a stop, or after it has failed
_RETRY_AFTER = 1.0  # seconds, after it was refused
_A_TARGETS_TIME = 0.5  # seconds: a message that takes longer was meant as a trajectory
_WARNING_PERIOD = 2.0  # seconds


class TopicStream:
    """For the guard's thread. `warn` is told why the arm does not do what the topic says."""

    def __init__(self, guard: Guard, warn: Callable[[str], object]) -> None:
        self._guard, self._clock, self._tell = guard, guard.arm.clock, warn
        self._stream: Stream | None = None
        self._quiet_at = self._retry_at = self._warned_at = -math.inf
        guard.on_epoch.append(self._mute)

    def receive(self, sent: SentTrajectory | Refusal) -> None:
        """Aim at a message's last point. A malformed one is warned of, and moves nothing."""
        arm, now = self._guard.arm, self._clock()
        self._guard.notice_epoch()
        if now < self._quiet_at:
            self._mute()
            self._warn(f"After a stop or a fault, a stream needs {QUIET:g} s of silence to begin.")
            return
        try:
            trajectory = checked_trajectory(usable(sent), arm.profile)
        except Refusal as refusal:
            self._warn(refusal.text)
            return
        if trajectory.times[-1] > _A_TARGETS_TIME:
            self._warn(
                "This topic takes a stream of targets: the arm heads for the last point at once. "
                "Send a whole trajectory to the action follow_joint_trajectory."
            )
        if self._stream is None and now >= self._retry_at:
            stream = self._stream = self._guard.stream("stream (topic)", ENDS_AFTER, shared=True)
            stream.run.future.add_done_callback(lambda _: self._ended(stream))
        if self._stream:
            units, joints = Units.of(arm.profile, arm.files.calibration), trajectory.joints
            degrees = trajectory.positions[-1] * units.signs[joints] + units.zero[joints]
            self._stream.aim(dict(zip(joints, degrees.tolist(), strict=True)))

    def _ended(self, stream: Stream) -> None:
        self._stream = None
        if isinstance(error := stream.run.future.exception(), Refusal) and not stream.abandoned:
            self._warn(error.text)
            if stream.opened.done():
                self._mute()
            self._retry_at = self._clock() + _RETRY_AFTER

    def _warn(self, text: str) -> None:
        if self._clock() - self._warned_at >= _WARNING_PERIOD:
            self._warned_at = self._clock()
            self._tell(f"arm_controller/joint_trajectory: {text}")

    def _mute(self) -> None:
        self._quiet_at = self._clock() + QUIET
