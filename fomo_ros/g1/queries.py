"""The commands that move nothing: the state, the battery, and use_unitree's calls."""

import asyncio
from contextlib import suppress

from fomo_ros.g1 import fsm
from fomo_ros.g1.api import ALLOWED, LISTING, Api, checked_parameters, find_api
from fomo_ros.g1.clock import now, until
from fomo_ros.g1.codes import NONE, OK, Declined, decoded, failed
from fomo_ros.g1.gate import Gate
from fomo_ros.g1.gestures import GESTURES
from fomo_ros.g1.lock import LOCKED_TEXT
from fomo_ros.g1.reports import BatteryReport, CallReport, ListedAction, StateReport
from fomo_ros.g1.robot import COMMAND_TIMEOUT, number_in, unreadable_reply
from fomo_ros.g1.rpc import Reply
from fomo_ros.vocabulary.errors import Code, Refusal

MAX_BATTERY_WAIT = 30.0  # seconds
_BATTERY_FRESH = 5.0
_SPEECH_TIMEOUT = 10.0


async def state(gate: Gate, report: StateReport) -> None:
    """What the robot is doing, and what the gate would let it do."""
    robot = gate.robot
    await asyncio.gather(_read_fsm(gate, report), _read_controller(gate, report))
    report.locked, report.mode_machine = gate.lock.engaged, robot.mode_machine
    if report.locked:
        report.add(LOCKED_TEXT)
    if report.debug_mode:
        report.add("The robot is in debug mode: its controller is off until it is restarted.")
    if gate.mutex.holder:
        report.busy = gate.mutex.holder.name
        report.add(f"{report.busy} is running.")
    if reading := robot.odometer.reading(now()):
        report.has_odometry, report.at_rest = True, robot.odometer.at_rest(now())
        report.x, report.y, report.yaw = reading.sample.x, reading.sample.y, reading.sample.yaw
        report.add(
            f"{'At rest' if report.at_rest else 'Not at rest'} at x {report.x:.2f} m, "
            f"y {report.y:.2f} m, yaw {report.yaw:.2f} rad."
        )
    else:
        report.add(f"No odometry on {robot.odometer.source}.")
    if robot.battery and now() - robot.battery_time < _BATTERY_FRESH:
        report.soc_pct = robot.battery.soc_pct
        report.add(f"Battery {report.soc_pct} %.")


async def battery(gate: Gate, report: BatteryReport, timeout: float) -> None:
    """The latest frame. If that is older than `timeout`, a newer one is awaited as long."""
    robot = gate.robot
    if not 0 <= timeout <= MAX_BATTERY_WAIT:
        raise Refusal(Code.BAD_ARGUMENT, f"timeout is {timeout:g}, and must be from 0 to 30 s.")
    oldest = now() - timeout
    report.stale = not await until(lambda: robot.battery_time >= oldest, timeout)
    if robot.battery is None:
        raise Refusal(
            Code.UNREACHABLE,
            f"No battery frame has come on {robot.battery_topic}. Run `fomo g1 doctor`.",
        )
    vars(report).update(vars(robot.battery))
    report.topic, report.age_s = robot.battery_topic, now() - robot.battery_time
    stale = "Stale: the" if report.stale else "The"
    report.add(f"{robot.battery} {stale} sample is {report.age_s:.1f} s old.")


async def use_unitree(
    gate: Gate, report: CallReport, service: str, method: str, **fields: str | int
) -> None:
    """One call from the allow-list."""
    if not method:
        report.add(f"Allowed: {LISTING}.")
        return
    api = find_api(service, method)
    given = {name: value for name, value in fields.items() if value not in (NONE, "")}
    values = checked_parameters(api, given)
    if ALLOWED[api]:
        answer = await _tell(gate, api, values)
    else:
        answer = _decode(api, await gate.robot.read(api), report)
    report.rc = OK
    report.add(f"{api.service} {api.name}: {decoded(OK)}. {answer}")


async def _tell(gate: Gate, api: Api, values: dict[str, object]) -> str:
    timeout = COMMAND_TIMEOUT
    if api is Api.LedControl:
        values = {name.upper(): value for name, value in values.items()}
    elif api is Api.TtsMaker:
        values, timeout = {"index": next(gate.robot.speeches), **values}, _SPEECH_TIMEOUT
    reply = await gate.robot.rpc.call(api, values, timeout)
    if reply.rc != OK:
        raise failed(api.name, reply.rc)
    return ""


def _decode(api: Api, reply: Reply, report: CallReport) -> str:
    if api is Api.CheckMode:
        report.name, report.form = controller_in(reply)
        return f"The controller is {report.name!r}." if report.name else "It is in debug mode."
    if api is Api.GetActionList:
        report.actions = _actions_in(reply)
        playable = sum(action.allowed for action in report.actions)
        return f"It lists {len(report.actions)} actions, of which the gate allows {playable}."
    report.value = number_in(reply, "volume" if api is Api.GetVolume else "data")
    return f"{fsm.named(report.value)}." if api is Api.GetFsmId else f"It is {report.value}."


def controller_in(reply: Reply) -> tuple[str, str]:
    """The name and form in CheckMode's reply. The name is empty in debug mode."""
    match reply.document():
        case {"name": str(name), **rest}:
            return _printable(name), _printable(str(rest.get("form", "")))
    raise unreadable_reply(reply)


def _actions_in(reply: Reply) -> list[ListedAction]:
    match reply.document():
        case [list(presets), list(taught)]:
            entries = presets + taught
        case {"actions": list(entries)}:  # older firmware
            pass
        case _:
            raise unreadable_reply(reply)
    actions = []
    for entry in entries:
        match entry:
            case {"id": int(number), "name": str(name)} if 0 <= number < 2**31:
                actions.append(ListedAction(int(number), _printable(name), number in GESTURES))
            case {"name": str(name)}:
                actions.append(ListedAction(NONE, _printable(name), allowed=False))
    return actions


def _printable(text: str) -> str:
    """JSON can spell characters that a ROS string cannot hold."""
    return "".join(filter(str.isprintable, text))


async def _read_fsm(gate: Gate, report: StateReport) -> None:
    robot = gate.robot
    try:
        report.fsm_id = number_in(await robot.read(Api.GetFsmId))
    except Declined as failure:
        report.fail(failure)
        return
    report.rc, report.fsm_name = OK, fsm.state(report.fsm_id).name
    with suppress(Declined):
        report.fsm_mode = await robot.read_mode()
    with suppress(Refusal):
        gate.check_open()
        with suppress(Declined):
            await robot.check_walk(report.fsm_id)
            report.can_walk = True
        fsm.needs_switch(
            report.fsm_id, report.fsm_mode, allow_stand_up=gate.gestures.allow_stand_up
        )
        report.can_gesture = True
    mode = "unknown" if report.fsm_mode == NONE else report.fsm_mode
    report.add(
        f"{fsm.named(report.fsm_id)}, mode {mode}: it "
        f"{'may' if report.can_walk else 'may not'} walk, and "
        f"{'may' if report.can_gesture else 'may not'} gesture."
    )


async def _read_controller(gate: Gate, report: StateReport) -> None:
    with suppress(Declined):
        report.controller, _ = controller_in(await gate.robot.read(Api.CheckMode))
        report.debug_mode = not report.controller
