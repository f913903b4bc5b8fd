"""The controllers that MoveIt expects, on a node and a thread of their own.

Taking a goal of 10,000 points off the wire keeps an executor busy for longer than the driver's
queue lasts, so the executor that feeds the legs must not be the one to do it.
"""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from fomo_ros.control.guard.goals import BadGoal, BadJoints, OldStamp, TrajectoryGoal
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.run import Run
from fomo_ros.control.guard.trajectories import GoalMissed
from fomo_ros.hosts.ros.arrivals import Arrivals
from fomo_ros.hosts.ros.guard.goals import cancelled, end, key, serve
from fomo_ros.hosts.ros.guard.topic import TrajectoryTopic
from fomo_ros.hosts.ros.guard.trajectories import read_goal
from fomo_ros.hosts.ros.runtime import awaitable, soon
from fomo_ros.model.calibration import Units
from fomo_ros.model.profile import Angles
from fomo_ros.pulse import beat
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin

Result = FollowJointTrajectory.Result

_FEEDBACK_PERIOD = 0.05  # seconds


class Controller:
    """Goals are read on this thread, and run on the guard's."""

    def __init__(self, guard_node: Node, guard: Guard, simulated: bool) -> None:
        self._guard_node, self._guard = guard_node, guard
        self._label = "[simulated] " if simulated else ""
        self._runs: dict[bytes, Run] = {}  # for the guard's thread
        self.open_goals = 0
        self._node = Node(
            "arm_controller",
            namespace=guard_node.get_namespace(),
            use_global_arguments=False,  # they would give it the guard's name
            start_parameter_services=False,
            enable_rosout=False,
        )
        arrivals = Arrivals(self._node)
        name = "arm_controller/follow_joint_trajectory"
        self._server = serve(
            self._node, arrivals, FollowJointTrajectory, name, self._execute, self._cancel
        )
        self._topic = TrajectoryTopic(self._node, guard_node, guard)
        if guard.gripper is not None:
            name = "gripper_controller/gripper_cmd"
            self._gripper_server = serve(
                self._node, arrivals, GripperCommand, name, self._grip, self._cancel
            )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._closing = False
        self._thread = threading.Thread(target=self._spin, name="arm controller", daemon=True)

    def start(self) -> None:
        """Begin to take goals, once the guard's node is on its executor."""
        self._thread.start()

    @property
    def failed(self) -> bool:
        """Whether its thread has died."""
        return self._thread.ident is not None and not self._thread.is_alive()

    def close(self) -> None:
        """Take no more goals."""
        self._closing = True
        self._executor.create_task(lambda: None)  # a mere wake would not end its wait
        if self._thread.is_alive():
            self._thread.join()

    def _spin(self) -> None:
        while not self._closing:
            self._executor.spin_once(1.0)
            beat()

    async def _execute(self, handle: Any, origin: Origin) -> Any:
        ending: Refusal | str
        try:
            goal = self._read(handle)
        except Refusal as refusal:
            ending = refusal
        else:
            feedback = _Feedback(self._guard_node, self._guard, handle, goal)
            ending = await self._run(handle, lambda: self._guard.follow(goal, feedback, origin))
        # The server keeps a goal for as long as its result, and the points are the bulk of it.
        handle.request.trajectory.points = []
        end(handle, ending)
        return Result(error_code=_error_code(ending), error_string=self._label + str(ending))

    async def _grip(self, handle: Any, origin: Origin) -> Any:
        """The effort that is asked for is ignored: the driver sets the squeeze."""
        degrees, due = math.degrees(handle.request.command.position), _Throttle()

        def feedback(*_: object) -> None:
            if due():
                handle.publish_feedback(GripperCommand.Feedback(**self._jaw()))

        ending = await self._run(handle, lambda: self._guard.grip(degrees, feedback, origin))
        jaw = self._jaw()
        if isinstance(ending, Refusal):  # the result has no room for a reason
            self._guard_node.get_logger().warning(f"gripper_cmd: {ending.text}")
            jaw["stalled"] = ending.code is Code.STALLED
        end(handle, ending)
        reached = not (isinstance(ending, Refusal) or jaw["stalled"])
        return GripperCommand.Result(**jaw, reached_goal=reached)

    def _jaw(self) -> dict[str, float | bool]:
        arm, joint = self._guard.arm, self._guard.gripper or 0
        try:
            state = arm.state
        except Refusal:
            return {"position": math.nan, "effort": math.nan, "stalled": False}
        position = Units.of(arm.profile, arm.files.calibration).radians(state.measured)[joint]
        servo = state.servos[joint]
        effort = abs(servo.effort)
        return {"position": float(position), "effort": effort, "stalled": servo.grasping}

    async def _run(self, handle: Any, begin: Callable[[], Run]) -> Refusal | str:
        ending: Future[Refusal | str] = Future()
        self.open_goals += 1
        soon(self._guard_node, self._begin, handle, begin, ending)
        result: Refusal | str = await awaitable(self._node, ending)
        self.open_goals -= 1
        return result

    def _read(self, handle: Any) -> TrajectoryGoal:
        now = self._guard_node.get_clock().now().nanoseconds * 1e-9
        try:
            return read_goal(handle.request, self._guard.arm.profile, now)
        except BadGoal as refusal:
            Log(self._guard.arm.folder).refusal("trajectory", refusal)
            raise

    def _begin(
        self, handle: Any, begin: Callable[[], Run], ending: "Future[Refusal | str]"
    ) -> None:
        run = self._runs[key(handle)] = begin()
        if handle.is_cancel_requested:
            run.cancel(cancelled())

        def finish(ended: "Future[object]") -> None:
            del self._runs[key(handle)]
            error = ended.exception()
            ending.set_result(error if isinstance(error, Refusal) else str(ended.result()))

        run.future.add_done_callback(finish)

    def _cancel(self, handle: Any) -> None:
        def cancel() -> None:
            if run := self._runs.get(key(handle)):
                run.cancel(cancelled())
                self._guard.tick()

        soon(self._guard_node, cancel)


class _Throttle:
    """Says whether feedback is due."""

    def __init__(self) -> None:
        self._due = 0.0

    def __call__(self) -> bool:
        if (now := time.monotonic()) < self._due:
            return False
        self._due = max(self._due + _FEEDBACK_PERIOD, now + _FEEDBACK_PERIOD / 2)
        return True


class _Feedback:
    """One goal's feedback, for all of the arm's joints in their own order."""

    def __init__(self, node: Node, guard: Guard, handle: Any, goal: TrajectoryGoal) -> None:
        self._node, self._handle, self._times = node, handle, goal.trajectory.times
        self._names = list(guard.arm.profile.names)
        self._due = _Throttle()

    def __call__(self, seconds: float, desired: Angles, actual: Angles) -> None:
        if not self._due():
            return
        message = FollowJointTrajectory.Feedback(joint_names=self._names)
        message.header.stamp = self._node.get_clock().now().to_msg()
        points = (message.desired, message.actual, message.error)
        for point, positions in zip(points, (desired, actual, desired - actual), strict=True):
            point.positions = positions.tolist()
            point.time_from_start = Duration(seconds=seconds).to_msg()
        if hasattr(message, "index"):  # control_msgs 6.3 and later
            message.index = min(int(np.searchsorted(self._times, seconds)), len(self._times) - 1)
        self._handle.publish_feedback(message)


def _error_code(ending: Refusal | str) -> int:
    if not isinstance(ending, Refusal) or ending.code is Code.CANCELLED:
        return int(Result.SUCCESSFUL)
    if isinstance(ending, BadJoints):
        return int(Result.INVALID_JOINTS)
    if isinstance(ending, OldStamp):
        return int(Result.OLD_HEADER_TIMESTAMP)
    if isinstance(ending, GoalMissed):
        return int(Result.GOAL_TOLERANCE_VIOLATED)
    astray = ending.code in (Code.OFF_PATH, Code.STALLED)
    return int(Result.PATH_TOLERANCE_VIOLATED if astray else Result.INVALID_GOAL)
