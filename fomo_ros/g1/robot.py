"""The G1 as the gate knows it: what it was heard to publish, and what may be said to it."""

import asyncio
import itertools
import math

from fomo_ros.g1 import fsm
from fomo_ros.g1.api import Api
from fomo_ros.g1.battery import Battery
from fomo_ros.g1.clock import now, until
from fomo_ros.g1.codes import (
    BAD_REPLY,
    NO_SUCH_API,
    NONE,
    NOT_SENT,
    OK,
    TIMED_OUT,
    Declined,
    decoded,
    failed,
)
from fomo_ros.g1.odometry import Odometer, Sample
from fomo_ros.g1.plans import MAX_VELOCITY, SLICE
from fomo_ros.g1.rpc import Reply, Rpc
from fomo_ros.vocabulary.errors import Code, Refusal

READ_TIMEOUT = 1.0  # seconds
READ_ATTEMPTS = 2  # a read may be repeated; a command never is
COMMAND_TIMEOUT = 2.0
ACTION_TIMEOUT = 12.0  # the reply comes when the gesture is over, and presets take under 10 s
_MODEL_WAIT = 1.0  # seconds for a gate that has just started to hear mode_machine
_DISCOVERY = 0.5  # seconds to give a listener to appear


class Robot:
    """Every command passes through here, and the last check of its values with it."""

    def __init__(
        self, rpc: Rpc, odometry_topic: str, battery_topic: str, *, walk_in_500: bool = False
    ) -> None:
        self.rpc = rpc
        self.mode_machine = NONE
        self._walk_in_500 = walk_in_500
        self.odometer = Odometer(odometry_topic)
        self.battery_topic = battery_topic
        self.battery: Battery | None = None
        self.battery_time = -math.inf
        self.speeches = itertools.count()  # the voice service wants each numbered

    @property
    def walks_in_500(self) -> bool:
        """Whether its owner, or its model, says that it does."""
        return self._walk_in_500 or self.mode_machine in fsm.ONE_AXIS_WAISTS

    def hear_model(self, mode_machine: int) -> None:
        """Take the model's number from the wire. 0 names none."""
        self.mode_machine = mode_machine or NONE

    def hear_odometry(self, sample: Sample) -> None:
        """Take a sample from the wire."""
        self.odometer.feed(sample, now())

    def hear_battery(self, battery: Battery) -> None:
        """Take a frame from the wire."""
        self.battery, self.battery_time = battery, now()

    async def comes_to_rest(self, timeout: float) -> bool:
        """Whether odometry shows the robot at rest, now or soon."""
        return await until(lambda: self.odometer.at_rest(now()), timeout)

    async def check_walk(self, state: int) -> None:
        """Refuse a walk unless this robot walks in that FSM state."""
        if state == fsm.GESTURE_FSM:
            await until(lambda: self.walks_in_500 or self.mode_machine != NONE, _MODEL_WAIT)
        fsm.check_walk(state, walks_in_500=self.walks_in_500)

    async def read(self, api: Api) -> Reply:
        """The reply to a request that changes nothing. Raises Declined unless its code is 0."""
        for _ in range(READ_ATTEMPTS):
            reply = await self.rpc.call(api, {}, READ_TIMEOUT)
            if reply.rc == OK:
                return reply
            if reply.rc == NOT_SENT:
                await asyncio.sleep(_DISCOVERY)
        if reply.rc == TIMED_OUT:
            raise Declined(Code.TIMEOUT, f"{api.name} failed ({decoded(reply.rc)}).", reply.rc)
        raise failed(api.name, reply.rc)

    async def read_fsm(self) -> int:
        """The FSM's id. One that cannot be read is the wrong one."""
        try:
            return number_in(await self.read(Api.GetFsmId))
        except Declined as failure:
            raise _unreadable(failure) from None

    async def read_mode(self) -> int:
        """The FSM's mode, or NONE on firmware that has no such query."""
        try:
            return number_in(await self.read(Api.GetFsmMode))
        except Declined as failure:
            if failure.rc == NO_SUCH_API:
                return NONE
            raise _unreadable(failure) from None

    async def glance_at_fsm(self, timeout: float) -> int:
        """The FSM's id, when there is no time for a second attempt."""
        try:
            return number_in(await self.rpc.call(Api.GetFsmId, {}, timeout))
        except Declined as failure:
            raise _unreadable(failure) from None

    async def set_fsm(self, target: int) -> int:
        """Ask for a state that balances. Code 0 does not mean that the robot is in it."""
        if not fsm.state(target).may_be_sent:
            raise Refusal(Code.NOT_ALLOWED, f"{fsm.named(target)} could make the robot fall.")
        return (await self.rpc.call(Api.SetFsmId, {"data": target}, COMMAND_TIMEOUT)).rc

    async def set_velocity(self, velocity: tuple[float, float, float], seconds: float) -> int:
        """Send one slice of a walk."""
        limits = zip(velocity, MAX_VELOCITY.values(), strict=True)
        if not (0 < seconds <= SLICE and all(abs(value) <= limit for value, limit in limits)):
            raise Refusal(Code.NOT_ALLOWED, f"{velocity} for {seconds} s is past the limits.")
        parameter = {"velocity": velocity, "duration": seconds}
        return (await self.rpc.call(Api.SetVelocity, parameter, SLICE)).rc

    async def halt(self) -> int:
        """Send zero velocity. Damping, which other programs call a stop, would drop the robot."""
        parameter = {"velocity": (0.0, 0.0, 0.0), "duration": 1.0}
        return (await self.rpc.call(Api.SetVelocity, parameter, COMMAND_TIMEOUT)).rc

    async def run_action(self, number: int) -> int:
        """Play a gesture, or the release, to its end."""
        parameter = {"data": number, "action_id": number}  # as the Python and the C++ SDK name it
        return (await self.rpc.call(Api.ExecuteAction, parameter, ACTION_TIMEOUT)).rc


def number_in(reply: Reply, key: str = "data") -> int:
    """The whole number in a reply such as {"data": 501}."""
    if reply.rc != OK:
        raise failed("The read", reply.rc)
    document = reply.document()
    value = document.get(key) if isinstance(document, dict) else None
    if type(value) is not int or not 0 <= value < 2**31:
        raise unreadable_reply(reply)
    return value


def unreadable_reply(reply: Reply) -> Declined:
    """The refusal for a reply that is not what its api promises."""
    return failed(f"Reading {reply.data[:60]!a}", BAD_REPLY)


def _unreadable(failure: Declined) -> Declined:
    return fsm.wrong(
        f"the FSM cannot be read ({decoded(failure.rc)}), which counts as the wrong one. "
        "Run `fomo g1 doctor`."
    )
