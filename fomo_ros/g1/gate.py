"""The gate: check the FSM, take the mutex, call, release, restore, measure.

Everything runs on one event loop, so a stop can come between two steps but never inside one.
A command fills the report that it is given, and raises Refusal for a failure that ends it.
"""

import asyncio
import math
from contextlib import AbstractContextManager

from fomo_ros.g1 import fsm, plans
from fomo_ros.g1.clock import now, until
from fomo_ros.g1.codes import NONE, OK, WRONG_FSM, failed
from fomo_ros.g1.gesture_player import SWITCH_TIMEOUT, GesturePlayer
from fomo_ros.g1.gestures import GESTURES, RELEASE, find_gesture
from fomo_ros.g1.lock import LOCKED_TEXT, MotionLock
from fomo_ros.g1.mutex import Command, Mutex
from fomo_ros.g1.plans import MAX_HOLD, Plan, Stride
from fomo_ros.g1.reports import GestureReport, Report, Walk, WalkReport
from fomo_ros.g1.robot import ACTION_TIMEOUT, Robot
from fomo_ros.g1.walk import walk
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import first_epoch

STOP_TIMEOUT = 3.0  # seconds for the robot to come to rest
_RELEASE_WAIT = 5.0  # seconds that a stop waits for the arm
_SHUTTING_DOWN = Refusal(Code.INTERRUPTED, "The gate is shutting down.")
_STILL_PLAYING = Refusal(
    Code.UNCONFIRMED,
    "The arm was sent its release, and has not confirmed it: a G1 plays a gesture to its end.",
)


class Gate:
    """The commands that move the robot, and those that end its moving."""

    def __init__(self, robot: Robot, lock: MotionLock, *, allow_stand_up: bool = False) -> None:
        self.robot = robot
        self.lock = lock
        self.gestures = GesturePlayer(robot, allow_stand_up=allow_stand_up)
        self.mutex = Mutex()
        self.barred: Refusal | None = None  # why no walk or gesture may begin
        self.epoch, self.stopped_at = first_epoch(), -math.inf  # as an arm's driver counts
        self._closing = False
        self._releasing: asyncio.Future[Report] | None = None

    async def move_velocity(
        self,
        report: WalkReport,
        vx: float,
        vy: float,
        vyaw: float,
        duration: float,
        continuous: bool = False,
        **options: bool,
    ) -> None:
        """Walk at a velocity for a time."""
        if continuous:
            raise Refusal(Code.NOT_ALLOWED, "continuous is refused: a walk lasts at most 10 s.")
        stride = plans.move_velocity(report.plan, vx, vy, vyaw, duration)
        await self._walk("g1_move_velocity", stride, report, **options)

    async def walk_forward(
        self, report: WalkReport, distance: float, speed: float, **options: bool
    ) -> None:
        """Walk a distance."""
        stride = plans.walk_forward(report.plan, distance, speed)
        await self._walk("g1_walk_forward", stride, report, **options)

    async def turn(
        self, report: WalkReport, angle_rad: float, yaw_rate: float, **options: bool
    ) -> None:
        """Turn on the spot."""
        await self._walk("g1_turn", plans.turn(report.plan, angle_rad, yaw_rate), report, **options)

    async def arm_action(
        self,
        report: GestureReport,
        action: str = "",
        action_id: int = NONE,
        hold_seconds: float = 0.0,
        auto_release: bool = True,
        auto_transition: bool = True,
        dry_run: bool = False,
    ) -> None:
        """Play a gesture."""
        report.action_id = find_gesture(action, action_id)
        report.action = GESTURES[report.action_id]
        plans.check_finite(hold_seconds=hold_seconds)
        if report.action_id == RELEASE:
            report.plan.then("release", ACTION_TIMEOUT)
            if dry_run:
                report.add(_rehearsed(report.plan))
            else:
                await self.release_arm(report)
                report.execute_rc = report.release_rc = report.rc
            return
        hold = report.plan.clamp("hold_seconds", hold_seconds, 0.0, MAX_HOLD)
        with self._arrival("g1_arm_action", is_gesture=True) as command:
            switch = await self.gestures.needs_switch(report, auto_transition=auto_transition)
            self.mutex.check_free()
            _plan_gesture(report, hold, switch=switch, release=auto_release)
            if dry_run:
                if switch:
                    await self.gestures.check_at_rest()
                report.add(_rehearsed(report.plan))
            else:
                with self.mutex.held_by(command, report.plan.duration_s):
                    await self._gesture(command, report, hold, auto_release, auto_transition)
        report.add(report.plan.about_clamps())

    async def release_arm(self, report: Report) -> None:
        """Send 99, whatever the FSM and the mutex say, and end the gesture in progress."""
        for command in self.mutex.commands:
            if command.is_gesture:
                command.end(Refusal(Code.STOPPED, "Ended by g1_release_arm."))
        report.rc = await self.gestures.release(report)
        if report.rc == OK and self.gestures.earlier_fsm != NONE and not self.mutex.holder:
            with self.mutex.held_by(Command("g1_release_arm", is_gesture=True), SWITCH_TIMEOUT):
                await self.gestures.restore(report)

    async def stop(self, report: Report) -> None:
        """End every command, send zero velocity and release the arm, whatever the FSM says."""
        self.stopped_at, self.epoch = now(), self.epoch + 1
        holder, raised = self.mutex.holder, set(self.gestures.raised)
        for command in self.mutex.commands:
            command.end(Refusal(Code.STOPPED, "Ended by g1_stop."))
        # A gesture in progress sends its own release; one that was left holding needs ours.
        releasing = self._start_release() if raised.difference(self.mutex.commands) else None
        report.rc = await self.robot.halt()

        def is_over() -> bool:  # so that the caller's next command finds the mutex free
            holder_left = not holder or self.mutex.holder is not holder
            return holder_left and (not releasing or releasing.done())

        await until(is_over, _RELEASE_WAIT if raised else STOP_TIMEOUT)
        at_rest = await self.robot.comes_to_rest(STOP_TIMEOUT if report.rc == OK else 0.0)
        if holder:
            report.add(f"Ended {holder.name}.")
        if report.rc != OK:
            report.fail(failed("The stop", report.rc))
        release = releasing.result() if releasing and releasing.done() else Report()
        if raised and not raised & self.gestures.raised:
            report.add("The arm is released.")
        elif raised and release.rc != WRONG_FSM:  # in such a state, no gesture is held
            report.fail(release.ending if isinstance(release.ending, Refusal) else _STILL_PLAYING)
        if at_rest:
            report.add("Odometry shows the robot at rest.")
        else:
            seen = "shows motion" if self.robot.odometer.reading(now()) else "is silent"
            text = f"Odometry {seen}, so the stop is unconfirmed. Use the robot's remote."
            report.fail(Refusal(Code.UNCONFIRMED, text))

    async def stop_and_lock(self, report: Report) -> None:
        """Stop, and refuse all motion from now on. The stop does not wait for the disk."""
        stored = self.lock.engage()
        await self.stop(report)
        report.add(LOCKED_TEXT)
        await stored

    async def resume(self, report: Report) -> None:
        """Lift the lock. Nothing moves."""
        was_locked, epoch = self.lock.engaged, self.epoch
        await self.lock.lift(lambda: self.epoch != epoch)
        report.add("The G1 may move again." if was_locked else "The G1 was not locked.")

    async def close(self, report: Report) -> None:
        """Leave the robot at rest and its arm released. An idle gate sends nothing."""
        self._closing = True
        holder = self.mutex.holder
        for command in self.mutex.commands:
            command.end(_SHUTTING_DOWN)
        if holder and not holder.is_gesture:
            report.rc = await self.robot.halt()  # the walk may be waiting for a reply
            report.add(f"Sent a stop for {holder.name}.")
        if self.gestures.raised and not (holder and holder.is_gesture):
            await self.release_arm(report)

    def check_open(self) -> None:
        """Refuse if no walk or gesture may begin, whatever state the robot is in."""
        self.lock.check()
        if refusal := _SHUTTING_DOWN if self._closing else self.barred:
            raise Refusal(refusal.code, refusal.text)

    def _start_release(self) -> "asyncio.Future[Report]":
        """A stop is repeated until it is answered, and the robot would queue a release for each."""

        async def release() -> Report:
            report = Report()
            await self.release_arm(report)
            return report

        if not self._releasing or self._releasing.done():
            self._releasing = asyncio.ensure_future(release())
        return self._releasing

    def _arrival(self, name: str, *, is_gesture: bool) -> AbstractContextManager[Command]:
        self.check_open()
        return self.mutex.arrival(name, is_gesture=is_gesture)

    async def _walk(
        self,
        name: str,
        stride: Stride,
        report: WalkReport,
        force: bool = False,
        dry_run: bool = False,
    ) -> None:
        if force:
            raise Refusal(Code.NOT_ALLOWED, "force is refused: nothing gets round the FSM check.")
        report.walk = Walk(NONE, stride.vx, stride.vy, stride.vyaw, stride.metres, stride.radians)
        with self._arrival(name, is_gesture=False) as command:
            report.walk.fsm_before = await self.robot.read_fsm()
            await self.robot.check_walk(report.walk.fsm_before)
            self.mutex.check_free()
            if dry_run:
                report.add(_rehearsed(report.plan))
                if not self.robot.odometer.reading(now()):
                    report.add("Odometry is silent, so the walk could not be measured.")
            else:
                with self.mutex.held_by(command, report.plan.duration_s):
                    await walk(self.robot, stride, command, report)
        report.add(report.plan.about_clamps())

    async def _gesture(
        self,
        command: Command,
        report: GestureReport,
        hold: float,
        auto_release: bool,
        auto_transition: bool,
    ) -> None:
        player = self.gestures
        # Read again: the mutex's last holder, or a person, may have changed the state meanwhile.
        if switch := await player.needs_switch(report, auto_transition=auto_transition):
            await player.check_at_rest()
            switch = await player.needs_switch(report, auto_transition=auto_transition)
        if report.fsm_before != fsm.GESTURE_FSM:
            player.earlier_fsm = NONE
        try:
            if switch:
                await player.switch(command, report)
            await player.play(hold if auto_release else 0.0, command, report)
        except Refusal as refusal:
            report.fail(refusal)
        failure = isinstance(report.ending, Refusal)
        if command in player.raised and (auto_release or failure):
            report.release_rc = await player.release(report)
        elif not failure and not auto_release:
            report.add("The arm may be holding: call g1_release_arm.")
        if player.earlier_fsm != NONE and player.raised:
            report.add(f"FSM {player.earlier_fsm} is restored when the arm is released.")
        elif player.earlier_fsm != NONE:
            report.fsm_after = await player.restore(report)


def _plan_gesture(report: GestureReport, hold: float, *, switch: bool, release: bool) -> None:
    plan = report.plan
    if switch:
        plan.then("switch to FSM 500", SWITCH_TIMEOUT)
    plan.then(report.action, ACTION_TIMEOUT)
    if release:
        plan.then("hold", hold)
        plan.then("release", ACTION_TIMEOUT)
        if switch and fsm.state(report.fsm_before).may_be_sent:
            plan.then(f"switch to FSM {report.fsm_before}", SWITCH_TIMEOUT)
    plan.near({"hold_seconds": (hold, MAX_HOLD)})


def _rehearsed(plan: Plan) -> str:
    steps = ", ".join(dict.fromkeys(leg.command for leg in plan.legs))
    limit = f" Nearest to its limit is {plan.nearest_limit}, with {plan.margin:.3g} to spare."
    return (
        f"Dry run, nothing moved: the gate would allow it ({steps}). Legs: {len(plan.legs)}, "
        f"in at most {plan.duration_s:.3g} s.{limit if plan.nearest_limit else ''}"
    )
