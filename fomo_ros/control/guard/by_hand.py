"""The work for which the arm goes limp: calibrating it, and being shown a motion."""

from collections.abc import Callable
from dataclasses import astuple
from functools import partial

import numpy as np

from fomo_ros.calibration import sweep
from fomo_ros.calibration.sweep import Measurement
from fomo_ros.control.guard.limp import go_limp, limp_reading
from fomo_ros.control.guard.run import Run
from fomo_ros.control.guard.touch import calibrate_by_touch
from fomo_ros.control.tasks import Task
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.profile import Angles
from fomo_ros.planning.simplify import MAX_RECORD_SECONDS, Lesson, learn
from fomo_ros.safety.rules import check_readable, near_home
from fomo_ros.store.lerobot import import_calibration
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import CalibrateRequest

_STILL_FOR = 0.4  # seconds
_STILL_WITHIN = 0.5  # degrees
_STILL_LIMIT = 8.0  # seconds for a person to let go


def reset(run: Run) -> Task[str]:
    """Move the calibration aside. Under torque, that would leave no way to fold."""
    state = run.state()
    if state.connected:
        check_readable(state)  # a servo that does not answer may be holding the arm up
    if state.powered:
        yield from go_limp(run)
    remark = yield from run.arm.compute(run.arm.calibration_file.reset)
    return f"The calibration was reset; poses and motions stay. {remark}"


def calibrate(run: Run, request: CalibrateRequest, eeprom: list[int]) -> Task[str]:
    """Find the ranges, take the resting arm as home, and save. `eeprom` gets the ids written."""
    if request.mode == "touch":
        return (yield from calibrate_by_touch(run, request.hold_seconds))
    arm, file = run.arm, run.arm.calibration_file
    given = yield from _given(run, request)
    yield from go_limp(run)
    measurement = given or (yield from _sweep(run, request.hold_seconds))
    run.hint = "Let go: the arm as it rests becomes home."
    fold = yield from _resting(run)
    earlier = yield from arm.compute(file.load_if_valid)
    calibration, remarks = sweep.calibrate(
        arm.profile, fold, measurement, earlier, run.state().offsets
    )
    saved = yield from arm.compute(
        lambda: file.save(calibration, measurement.method, measurement.ranges.keys())
    )
    texts = ["Calibrated; home is the arm as it rests.", saved, *remarks]
    if request.write_eeprom:
        texts.append((yield from _store_limits(run, calibration, eeprom)))
    return " ".join(filter(None, texts))


def record(run: Run, seconds: float) -> Task[tuple[Lesson, bool]]:
    """Watch a person move the limp arm. Returns what it learnt, and whether it was left folded."""
    if not 1 <= seconds <= MAX_RECORD_SECONDS:
        raise Refusal(
            Code.BAD_ARGUMENT, f"seconds is {seconds:g}; record for 1 to {MAX_RECORD_SECONDS:.0f}."
        )
    arm, scene = run.arm, run.scene()
    if not near_home(scene.calibration, scene.state.measured):
        raise Refusal(
            Code.UPRIGHT, "Rule 7: teaching starts from the fold. Send the arm home first."
        )
    yield from go_limp(run)
    run.hint = "The arm is limp: move it by hand. If you leave it upright, it will hold there."
    times, shown = yield from _sample(run, seconds)
    folded = near_home(scene.calibration, shown[-1])
    if not folded:
        yield from arm.answer(arm.host.set_torque(True))
    return (yield from arm.compute(lambda: learn(times, shown, scene))), folded


def _given(run: Run, request: CalibrateRequest) -> Task[Measurement | None]:
    """Check all that can be checked before torque is touched, or a person's time is taken."""
    arm, profile, state = run.arm, run.arm.profile, run.state()
    if request.mode not in ("manual", "import"):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"mode is {request.mode[:40]!r}; the guard takes manual, import, touch or reset.",
        )
    check_readable(state)
    if request.mode == "import":
        return (
            yield from arm.compute(
                partial(import_calibration, request.source, profile, state.servos)
            )
        )
    if request.extremes:
        return Measurement(sweep.typed_ranges(profile, map(astuple, request.extremes)), "typed")
    return None


def _sweep(run: Run, seconds: float) -> Task[Measurement]:
    profile = run.arm.profile
    low, high = limp_reading(run).copy(), limp_reading(run).copy()

    def show(row: Angles) -> None:
        np.minimum(low, row, out=low)
        np.maximum(high, row, out=high)
        run.detail = sweep.sweep_progress(profile, low, high)

    run.hint = "Take each joint by hand to both ends of its travel, then fold the arm."
    _, samples = yield from _sample(run, max(seconds, sweep.MIN_SWEEP_SECONDS), show)
    return Measurement(sweep.swept_ranges(profile, samples), "manual")


def _sample(
    run: Run, seconds: float, show: Callable[[Angles], None] = lambda _: None
) -> Task[tuple[Angles, Angles]]:
    began, run.total_s = run.arm.clock(), seconds
    times: list[float] = []
    rows: list[Angles] = []
    while run.done_s < seconds:
        row, run.done_s = limp_reading(run), min(run.arm.clock() - began, seconds)
        if not rows or row is not rows[-1]:
            times.append(run.done_s)
            rows.append(row)
            show(row)
        yield
    return np.array(times), np.array(rows)


def _resting(run: Run) -> Task[Angles]:
    clock = run.arm.clock
    began = since = clock()
    anchor = limp_reading(run)
    while clock() - since < _STILL_FOR:
        if clock() - began > _STILL_LIMIT:
            raise Refusal(
                Code.BAD_CALIBRATION,
                "Rule 7: home is set only on a still arm, so nothing was changed. "
                "Fold it and let go before the time is up.",
            )
        yield
        if np.abs(limp_reading(run) - anchor).max() > _STILL_WITHIN:
            anchor, since = limp_reading(run), clock()
    return limp_reading(run)


def _store_limits(run: Run, calibration: Calibration, eeprom: list[int]) -> Task[str]:
    # With the fold inside them: a joint that rests outside its limits can be given no goal.
    low = np.minimum(calibration.measured_low, calibration.fold)
    high = np.maximum(calibration.measured_high, calibration.fold)
    limits = {
        joint.id: (float(low[index]), float(high[index]))
        for index, joint in enumerate(calibration.profile.joints)
        if joint.folds and not np.isnan(low[index])
    }
    eeprom += yield from run.arm.answer(run.arm.host.store_limits(limits))
    if failed := sorted(limits.keys() - eeprom):
        raise Refusal(
            Code.UNCONFIRMED,
            f"The calibration was saved, but servos {failed} did not read their limits back.",
        )
    return f"Servos {', '.join(map(str, eeprom))} saved their limits, and read them back."
