"""A walk: sent in slices, each after a look at the FSM, and judged by odometry."""

import asyncio
import math

from fomo_ros.g1.clock import now, until
from fomo_ros.g1.codes import NOT_SENT, OK, decoded, failed
from fomo_ros.g1.mutex import Command
from fomo_ros.g1.odometry import FRESH, Reading, Travel, travel
from fomo_ros.g1.plans import RENEWAL, SLICE, Stride
from fomo_ros.g1.reports import WalkReport
from fomo_ros.g1.robot import Robot
from fomo_ros.vocabulary.errors import Code, Refusal

SETTLE = 0.5  # seconds between the end of a walk and its measurement
LEAST_MOTION = 0.05  # metres or radians that odometry can tell from swaying
LEAST_SHARE = 0.25  # of the request
_ODOMETRY_WAIT = 1.0  # seconds


async def walk(robot: Robot, stride: Stride, command: Command, report: WalkReport) -> None:
    """Walk, stop and measure. The caller holds the mutex."""
    await until(lambda: robot.odometer.reading(now()), _ODOMETRY_WAIT)
    # The command that held the mutex before may have changed the state since it was read.
    await robot.check_walk(await robot.read_fsm())
    command.check()
    before = robot.odometer.reading(now())
    try:
        await _send_slices(robot, stride, command, report)
    except Refusal as refusal:
        report.fail(refusal)
    finally:
        halting = asyncio.ensure_future(robot.halt())
    after = await _reading_when_settled(robot)
    if (rc := await halting) != OK:
        report.add(f"The closing stop was not confirmed ({decoded(rc)}); the last slice ran out.")
    elif isinstance(report.ending, Refusal):
        report.add("The robot was sent a stop.")
    if report.rc != NOT_SENT:
        _judge(stride, travel(before, after), robot.odometer.source, report)


async def _send_slices(robot: Robot, stride: Stride, command: Command, report: WalkReport) -> None:
    sent, remaining = now(), stride.duration
    end = sent + remaining
    while remaining > 0:
        command.check()
        seconds = min(SLICE, remaining)
        if (rc := await robot.set_velocity((stride.vx, stride.vy, stride.vyaw), seconds)) != OK:
            raise failed("The walk", rc)
        report.rc = OK
        if remaining <= SLICE:
            break
        await command.pause(sent + RENEWAL - now())
        await robot.check_walk(await robot.glance_at_fsm(max(sent + SLICE - now(), 0.0)))
        if now() > sent + SLICE:
            raise Refusal(Code.TIMEOUT, "A slice ran out before the gate could renew it.")
        sent = now()
        remaining = end - sent
    await command.pause(end - now())


async def _reading_when_settled(robot: Robot) -> Reading | None:
    await asyncio.sleep(SETTLE)
    settled = now()
    await until(lambda: robot.odometer.reading_since(settled), FRESH)
    return robot.odometer.reading_since(settled)


def _judge(stride: Stride, way: Travel | None, source: str, report: WalkReport) -> None:
    if way is None:
        report.fail(
            Refusal(
                Code.UNCONFIRMED,
                f"There was no odometry on {source}, so whether the robot moved is unknown. "
                "Look at it before you send more.",
            )
        )
        return
    facts = report.walk
    facts.measured, facts.odom_source = True, source
    facts.measured_m, facts.measured_rad = way.straight, way.turned
    # Progress counts in the direction that was asked for, and along the way if that is an arc.
    heading = math.atan2(stride.vy, stride.vx)
    ahead = way.forward * math.cos(heading) + way.left * math.sin(heading)
    around = way.turned * math.copysign(1.0, stride.vyaw)
    parts = [(ahead, stride.metres, "m"), (around, abs(stride.radians), "rad")]
    parts = [part for part in parts if part[1]]
    judged = [part for part in parts if part[1] >= LEAST_MOTION] or parts
    facts.moved = bool(judged) and all(
        got >= max(LEAST_MOTION, LEAST_SHARE * asked) for got, asked, _ in judged
    )
    amounts = " and ".join(f"{got:.2f} of {asked:.2f} {unit}" for got, asked, unit in parts)
    report.add(f"Odometry measured {amounts or 'nothing'} ({stride}, for {stride.duration:.3g} s).")
    if not facts.moved and not isinstance(report.ending, Refusal):
        report.fail(
            Refusal(
                Code.NOT_MOVED,
                f"The robot accepted the command (rc 0) but did not move: that takes "
                f"{LEAST_SHARE:.0%} of the request, and at least {LEAST_MOTION} m or rad.",
            )
        )
