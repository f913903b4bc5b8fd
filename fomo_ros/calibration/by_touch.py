"""Calibrating by touch: watching a person rest the limp arm's fingers on the table."""

from functools import partial

import numpy as np

from fomo_ros.calibration.measurement import not_calibrated
from fomo_ros.calibration.sweep import MIN_SWEEP_SECONDS
from fomo_ros.calibration.touch import MIN_TOUCHES, TableFit, TableFitter
from fomo_ros.control.guard.files import usable
from fomo_ros.control.guard.limp import go_limp, limp_reading
from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Task
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.profile import Angles
from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.safety.rules import check_readable, check_zeros, near_home
from fomo_ros.store.zones import table_at

DEFAULT_SECONDS = 300.0
MAX_TOUCHES = 40

_REST_FOR = 1.0  # seconds
_REST_WITHIN = 0.4  # degrees
_ELSEWHERE = 4.0  # degrees that some joint must differ by, for a rest to be another
_PATIENCE = 60.0  # seconds without a new touch, after which the person has given up
_PATIENCE_WITH_ENOUGH = 15.0


def calibrate_by_touch(run: Run, seconds: float) -> Task[str]:
    """Gather touches until the person has finished, then fit them and save."""
    arm, state = run.arm, run.state()
    check_readable(state)
    earlier, table = usable(run.files.calib), usable(run.files.zones).table
    check_zeros(earlier, state)
    expected = BASE_UNDERSIDE if table is None else table
    fitter = yield from arm.compute(lambda: TableFitter(arm.chain, earlier, expected))
    yield from go_limp(run)
    seconds = max(seconds, MIN_SWEEP_SECONDS) if seconds else DEFAULT_SECONDS
    fit = yield from _gather(run, fitter, earlier, seconds)
    if fit is None:
        raise not_calibrated(f"it needs {MIN_TOUCHES} touches or more, and got none.")
    if fit.problem:
        raise not_calibrated(fit.problem)

    def save() -> None:
        with table_at(arm.folder, fit.table):
            fitted = fit.calibration.with_offsets(state.offsets)
            arm.calibration_file.save(fitted, "touch", (), (table, round(fit.table, 4)))

    yield from arm.compute(save)
    moved, names = fit.calibration.zero - earlier.zero, arm.profile.names
    shifts = ", ".join(f"{names[joint]} {moved[joint]:+.1f}°" for joint in fitter.joints)
    return (
        f"Calibrated by {fit.touches} touches, which lie {fit.scatter * 1000:.1f} mm from the "
        f"table (root mean square); over the table, the fingers' height is good to about "
        f"{fit.doubt * 1000:.1f} mm. The table is at z = {fit.table:.4f} m, and is stored in "
        f"zones.yaml. The zeros moved: {shifts}."
        + f" Rests high in the air that were left out: {fit.in_the_air}." * bool(fit.in_the_air)
        + f" Slips that were left out: {fit.slips}." * bool(fit.slips)
        + " The arm is limp: fold it." * (not near_home(earlier, run.arm.state.measured))
    )


def _gather(
    run: Run, fitter: TableFitter, calibration: Calibration, seconds: float
) -> Task[TableFit | None]:
    """Ends when the arm is folded again, or no touch comes, or none could help."""
    clock, began = run.arm.clock, run.arm.clock()
    arm_joints = [not joint.grips for joint in calibration.profile.joints]
    known = [limp_reading(run)]  # where it lay at first is no touch
    fit, run.total_s = None, min(_PATIENCE, seconds)  # the countdown is to the next touch
    run.hint = (
        "The arm is limp. Shut the gripper, rest its fingertips lightly on the table, and keep "
        "still for a second. Do that near and far, with the fingers upright and slanting."
    )
    run.detail = "Touches: 0."
    while len(known) <= MAX_TOUCHES:
        rest = yield from next_rest(run, began)
        if rest is None:
            break
        if near_home(calibration, rest):
            if fit:
                break
        elif np.abs(rest - known)[:, arm_joints].max(axis=1).min() > _ELSEWHERE:
            known.append(rest)
            fit = yield from run.arm.compute(partial(fitter.fit, np.array(known[1:])))
            if fit.hopeless:
                break
            patience = _PATIENCE_WITH_ENOUGH if fit.enough else _PATIENCE
            run.total_s = min(clock() - began + patience, seconds)
            advice = "Enough: fold the arm to finish" if fit.enough else f"Next: {fit.next_place}"
            doubt = " One may have slipped: more will tell which." * bool(fit.contradiction)
            run.detail = f"Touches: {fit.touches}.{doubt} {advice}."
    return fit


def next_rest(run: Run, began: float) -> Task[Angles | None]:
    """The angles at which the arm next keeps still; None if it does not in time."""
    clock = run.arm.clock
    rows, since = [limp_reading(run)], clock()
    while clock() - since < _REST_FOR:
        if clock() - began >= run.total_s:
            return None
        yield
        row, run.done_s = limp_reading(run), min(clock() - began, run.total_s)
        if np.abs(row - rows[0]).max() > _REST_WITHIN:
            rows, since = [], clock()
        rows.append(row)
    rest: Angles = np.median(rows, axis=0)
    return rest
