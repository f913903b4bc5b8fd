"""What the driver does on request. Each task ends only when the servos' readings confirm it."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import Future

from fomo_ros.bus.link import LinkError
from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK
from fomo_ros.control.driver.loop import Driver
from fomo_ros.control.driver.servo import Intent, Servo
from fomo_ros.control.tasks import Task, until
from fomo_ros.safety.rules import FOLD_TOLERANCE, check_fit, check_readable, check_unlocked
from fomo_ros.vocabulary.errors import Code, Refusal

_STORING = 1.0  # seconds for which an answer waits for a file


def stop(driver: Driver, why: str = "Stopped", lock: bool = False) -> Task[str]:
    """Freeze the goals. A folded arm then goes limp, and any other holds.

    With `lock`, nothing moves again until `resume`, whether or not the servos confirm the stop.
    """
    driver.halt(Refusal(Code.STOPPED, f"{why} before the command had finished."))
    storing = driver.files.lock() if lock else None
    try:
        text = yield from _come_to_rest(driver)
    except Refusal as refusal:
        remark = yield from _lock_remark(driver, storing)
        raise Refusal(refusal.code, refusal.text + remark) from None
    return text + (yield from _lock_remark(driver, storing))


def resume(driver: Driver) -> Task[str]:
    """Lift the lock. It stands if its file cannot be removed, as the next driver would find it."""
    was_locked, epoch = driver.files.locked, driver.epoch
    if failure := (yield from _failure(driver, driver.files.remove_lock())):
        raise Refusal(Code.STORAGE, f"The arm stays locked. {failure}")
    if driver.epoch != epoch and driver.files.locked:
        driver.files.lock()
        raise Refusal(Code.LOCKED, "A stop came meanwhile, so the arm stays locked.")
    driver.files.locked = False
    yield  # so that the guard hears of it before the caller does
    return "Resumed; the arm takes commands again." if was_locked else "The arm was not locked."


def _lock_remark(driver: Driver, storing: "Future[None] | None") -> Task[str]:
    if storing and (failure := (yield from _failure(driver, storing))):
        return f" It is locked until `fomo resume`, but a restart may forget that. {failure}"
    return " It is locked until `fomo resume`." if driver.files.locked else ""


def _failure(driver: Driver, work: "Future[None]") -> Task[str]:
    if not (yield from until(work.done, driver.clock, _STORING)):
        return "The state folder does not answer."
    return str(work.exception() or "")


def _come_to_rest(driver: Driver) -> Task[str]:
    yield

    def at_rest() -> bool:
        holding = any(servo.torque and not servo.grasping for servo in driver.servos)
        return driver.running or not (holding and driver.near_home)

    yield from until(at_rest, driver.clock, driver.patience)
    # A command that has begun since the stop shows that every servo was heard.
    yield from _confirm(driver, "the stop", lambda servo: servo.as_intended or driver.running)
    if not any(servo.torque for servo in driver.servos):
        return f"Stopped; torque is off ({'folded' if driver.folded else 'the arm was limp'})."
    if driver.folded and any(servo.grasping for servo in driver.servos):
        return "Stopped; the arm is folded and limp, and the gripper keeps its grasp."
    return "Stopped; the arm holds where it is."


def hold(driver: Driver) -> Task[str]:
    """Power every servo where it is."""
    _check_at_leisure(driver)
    check_unlocked(driver.state())
    check_fit(driver.state())
    epoch = driver.epoch
    driver.power()
    yield
    yield from _confirm(driver, "torque on", lambda servo: servo.driven or driver.epoch != epoch)
    if driver.epoch != epoch:
        raise Refusal(Code.STOPPED, "Stopped before torque was on.")
    return "Torque is on; the arm holds where it is."


def relax(driver: Driver) -> Task[str]:
    """Switch torque off, if the arm is folded (rule 7)."""
    _check_at_leisure(driver)
    if not (yield from until(driver.files.read_calibration().done, driver.clock, _STORING)):
        raise Refusal(Code.STORAGE, "The calibration could not be read in time, so torque stays.")
    _check_at_leisure(driver)
    if driver.state().powered:
        if driver.near_home:
            yield from until(lambda: driver.may_go_limp, driver.clock, driver.patience)
        if not driver.may_go_limp:
            raise _upright(driver)
    for servo in driver.servos:
        servo.intent = Intent.LIMP if servo.torque else Intent.NOTHING
    yield from _confirm(driver, "torque off", lambda servo: not servo.torque)
    return "Torque is off."


def release(driver: Driver) -> Task[str]:
    """Switch torque off wherever the arm is: a person is holding it."""
    driver.halt(Refusal(Code.STOPPED, "The arm was released before the command had finished."))
    for servo in driver.servos:
        servo.intent = Intent.NOTHING
    for _ in _confirm(driver, "torque off", lambda servo: not servo.torque):
        for servo in driver.servos:
            # One that does not answer may have torque, and may hear.
            if (servo.torque or not servo.answered) and not driver.running:
                servo.intent = Intent.LIMP
        yield
    return "Torque is off."


def store_limits(driver: Driver, limits: Mapping[int, tuple[float, float]]) -> Task[list[int]]:
    """Save goal limits, in degrees by servo id, and return the ids that read them back."""
    _check_at_leisure(driver)
    check_readable(driver.state())
    if driver.state().powered:
        raise Refusal(Code.UPRIGHT, "Limits are saved only while the arm is limp.")
    servos = {servo.joint.id: servo for servo in driver.servos}
    for servo_id, (low, high) in limits.items():
        if servo_id not in servos or not 0 <= low < high <= 360:
            raise Refusal(Code.BAD_ARGUMENT, f"{low} to {high} are no limits for servo {servo_id}.")
    saved = []
    for servo_id, (low, high) in limits.items():
        bus = driver.wiring.bus
        if bus is None or driver.running or servos[servo_id].torque:
            break
        ticks = math.floor(low / DEGREES_PER_TICK), math.ceil(high / DEGREES_PER_TICK)
        try:
            if bus.store_limits(servo_id, ticks[0], min(ticks[1], MAX_TICK)):
                saved.append(servo_id)
            servos[servo_id].settings = bus.read_settings(servo_id)
        except LinkError as error:
            raise Refusal(Code.NO_ARM, str(error)) from error
        finally:
            driver.forgive_gap()
        yield
    return saved


def _confirm(driver: Driver, what: str, shows: Callable[[Servo], bool]) -> Task[None]:
    """Wait until each servo has given a reading that `shows` it."""
    waiting = set(driver.servos)

    def confirmed() -> bool:
        waiting.difference_update([s for s in waiting if s.fresh and s.answered and shows(s)])
        return not waiting or driver.wiring.bus is None

    yield from until(confirmed, driver.clock, driver.patience)
    if driver.wiring.bus is None:
        raise Refusal(Code.UNCONFIRMED, f"No servo confirmed {what}. {driver.wiring.problem}")
    if waiting:
        named = ", ".join(str(servo.state()) for servo in driver.servos if servo in waiting)
        others = " The others did." if len(waiting) < len(driver.servos) else ""
        raise Refusal(
            Code.UNCONFIRMED,
            f"Unconfirmed: {named} did not confirm {what}.{others} Cut the power if in doubt.",
        )


def _check_at_leisure(driver: Driver) -> None:
    if driver.running:
        raise Refusal(Code.BUSY, "Rule 11: the arm is moving. Wait, or stop it.")


def _upright(driver: Driver) -> Refusal:
    calibration = driver.calibration
    if calibration is None:
        reason = "without a calibration, the arm is not known to be folded"
    elif problem := driver.wiring.problem:
        reason = f"the arm is not known to be folded ({problem})"
    else:
        away = [
            f"{servo.joint.name} is {abs(servo.position - home):.0f}° from home"
            for servo, home in zip(driver.servos, calibration.home, strict=True)
            if servo.joint.folds and abs(servo.position - home) > FOLD_TOLERANCE
        ]
        reason = f"the arm is not folded ({', '.join(away) or 'it is not at rest at home'})"
    return Refusal(
        Code.UPRIGHT,
        f"Rule 7: {reason}, and could fall without torque. Send it home first, or hold it by hand "
        "and run `fomo release`.",
    )
