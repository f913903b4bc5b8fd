"""What the guard does for each mode of `calibrate`. A host hands `calibrate` to its guard."""

from fomo_ros.calibration.by_hand import calibrate_by_hand
from fomo_ros.calibration.by_touch import calibrate_by_touch
from fomo_ros.calibration.zone import zone_by_hand
from fomo_ros.control.guard.files import usable
from fomo_ros.control.guard.limp import go_limp
from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Task
from fomo_ros.safety.rules import check_readable
from fomo_ros.store.zones import save_table
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import CalibrateRequest


def calibrate(run: Run, request: CalibrateRequest, eeprom: list[int]) -> Task[str]:
    """Make the change that is asked for. `eeprom` gets the ids of the servos that were written."""
    match request.mode:
        case "manual" | "import":
            return (yield from calibrate_by_hand(run, request, eeprom))
        case "touch":
            return (yield from calibrate_by_touch(run, request.hold_seconds))
        case "zone":
            return (yield from zone_by_hand(run, request.zone, request.hold_seconds))
        case "undo":
            return (yield from _undo(run))
        case "reset":
            return (yield from _reset(run))
    raise Refusal(Code.BAD_ARGUMENT, f"mode is {request.mode[:40]!r}, which is not the guard's.")


def _undo(run: Run) -> Task[str]:
    """Bring the calibration before the last back, with the table that touch may have moved."""
    arm, state, table = run.arm, run.state(), usable(run.files.zones).table
    check_readable(state)
    yield from go_limp(run)

    def undo() -> str:
        if (restored := arm.calibration_file.undo(state.offsets, table)) == table:
            return ""
        save_table(arm.folder, restored)
        return ", and so is the table's height"

    too = yield from arm.compute(undo)
    return f"The earlier calibration is back{too}. To take that back, undo again."


def _reset(run: Run) -> Task[str]:
    """Move the calibration aside. Under torque, that would leave no way to fold."""
    state = run.state()
    if state.connected:
        check_readable(state)  # a servo that does not answer may be holding the arm up
    if state.powered:
        yield from go_limp(run)
    remark = yield from run.arm.compute(run.arm.calibration_file.reset)
    return f"The calibration was reset; poses and motions stay. {remark}"
