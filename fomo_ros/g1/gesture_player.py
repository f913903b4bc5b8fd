"""A gesture: switch the FSM if need be, play, hold, release, and switch back."""

import asyncio

from fomo_ros.g1 import fsm
from fomo_ros.g1.clock import now
from fomo_ros.g1.codes import ARM_IN_USE, NONE, OK, decoded, failed, may_have_run
from fomo_ros.g1.gestures import RELEASE
from fomo_ros.g1.mutex import Command
from fomo_ros.g1.reports import GestureReport, Report
from fomo_ros.g1.robot import ACTION_TIMEOUT, Robot
from fomo_ros.vocabulary.errors import Code, Refusal

SWITCH_TIMEOUT = 3.0  # seconds for the robot to show a new FSM id
_REST_WAIT = 1.0
_RETRY = 0.2


class GesturePlayer:
    """Plays gestures, and knows which are not yet released and which FSM to go back to."""

    def __init__(self, robot: Robot, *, allow_stand_up: bool) -> None:
        self.robot = robot
        self.allow_stand_up = allow_stand_up
        self.raised: set[Command] = set()  # gestures that may have run, and are not released
        self.earlier_fsm = NONE  # the state to go back to, once the arm is released

    async def needs_switch(self, report: GestureReport, *, auto_transition: bool) -> bool:
        """Read the FSM, and say whether a gesture must switch it. Refuses if it may not."""
        state = report.fsm_before = report.fsm_after = await self.robot.read_fsm()
        mode = await self.robot.read_mode() if state == fsm.RUN_FSM else NONE
        switch = fsm.needs_switch(state, mode, allow_stand_up=self.allow_stand_up)
        if switch and not auto_transition:
            raise fsm.wrong(
                f"in {fsm.named(state)} a gesture needs a switch to 500, and auto_transition is "
                "off."
            )
        return switch

    async def check_at_rest(self) -> None:
        """Refuse to switch the FSM under a robot that may be moving."""
        if not await self.robot.comes_to_rest(_REST_WAIT):
            seen = "it is moving" if self.robot.odometer.reading(now()) else "odometry is silent"
            raise fsm.wrong(f"the FSM is switched only with the robot at rest, and {seen}.")

    async def switch(self, command: Command, report: GestureReport) -> None:
        """Go to the gesture's state, and confirm it."""
        earlier = report.fsm_before
        command.check()
        self.earlier_fsm = earlier if fsm.state(earlier).may_be_sent else NONE
        report.fsm_after = NONE
        rc, report.fsm_after = await self._go_to(fsm.GESTURE_FSM)
        if report.fsm_after != fsm.GESTURE_FSM:
            raise fsm.wrong(
                f"the robot was asked for FSM 500 ({decoded(rc)}) and is in "
                f"{fsm.named(report.fsm_after)}. A person selects the mode with the remote."
            )
        report.add(f"Switched from FSM {earlier} to 500.")

    async def play(self, hold: float, command: Command, report: GestureReport) -> None:
        """Play the report's gesture and hold it. A stop ends the waiting, not the gesture."""

        async def run() -> int:
            command.check()
            self.raised.add(command)
            rc = await self.robot.run_action(report.action_id)
            if not may_have_run(rc):
                self.raised.discard(command)
            return rc

        playing = asyncio.ensure_future(run())
        either: list[asyncio.Future[int] | asyncio.Future[Refusal]] = [playing, command.ended]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not playing.done():
            playing.cancel()
            command.check()
        report.rc = report.execute_rc = playing.result()
        if report.rc != OK:
            raise failed(f"The gesture {report.action!r}", report.rc)
        report.add(f"Played {report.action!r} ({report.action_id}).")
        await command.pause(hold)

    async def release(self, report: Report) -> int:
        """Send 99. The robot may refuse that while our own gesture plays; then it is retried."""
        deadline, raised = now() + ACTION_TIMEOUT, set(self.raised)
        while (rc := await self.robot.run_action(RELEASE)) == ARM_IN_USE:
            if not raised & self.raised or now() > deadline:
                break
            await asyncio.sleep(_RETRY)
        if rc == OK:
            self.raised -= raised  # not one that began after the release was sent
            report.add("The arm is released.")
        else:
            report.fail(failed("The release", rc))
        return rc

    async def restore(self, report: Report) -> int:
        """Go back to the state before the gesture, and return the one that the robot is in."""
        earlier, self.earlier_fsm = self.earlier_fsm, NONE
        try:
            at_rest = await self.robot.comes_to_rest(_REST_WAIT)
            state = await self.robot.read_fsm()
            if state != fsm.GESTURE_FSM:  # the switch never took, or a person has taken over
                return state
            if at_rest:
                _, state = await self._go_to(earlier)
            reason = f"it is in {fsm.named(state)}" if at_rest else "odometry shows no rest"
        except Refusal:
            state, reason = NONE, "the FSM cannot be read"
        if state == earlier:
            report.add(f"Back in FSM {earlier}.")
        else:
            report.fail(Refusal(Code.UNCONFIRMED, f"FSM {earlier} was not restored: {reason}."))
        return state

    async def _go_to(self, target: int) -> tuple[int, int]:
        rc = await self.robot.set_fsm(target)
        deadline = now() + SWITCH_TIMEOUT
        while True:
            state = await self.robot.read_fsm()
            if state == target or now() >= deadline:
                return rc, state
            await asyncio.sleep(_RETRY)
