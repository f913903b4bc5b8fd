"""Finding home and the windows with a person at the limp arm."""

from dataclasses import astuple
from functools import partial

import numpy as np

from fomo_ros.calibration import roll, sweep
from fomo_ros.calibration.imports import import_calibration
from fomo_ros.calibration.measurement import Measurement
from fomo_ros.calibration.plausibility import check_fold
from fomo_ros.control.guard.limp import go_limp, limp_reading, sample
from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Task
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.profile import Angles
from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.safety.rules import check_readable
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import CalibrateRequest

_STILL_FOR = 0.4  # seconds
_STILL_WITHIN = 0.5  # degrees
_STILL_LIMIT = 8.0  # seconds for a person to let go


def calibrate_by_hand(run: Run, request: CalibrateRequest, eeprom: list[int]) -> Task[str]:
    """Find the ranges, take the resting arm as home, and save. `eeprom` gets the ids written."""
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
    zones = run.files.zones
    table = BASE_UNDERSIDE if isinstance(zones, Refusal) else zones.table
    yield from arm.compute(lambda: check_fold(calibration, arm.chain, table))
    saved = yield from arm.compute(
        lambda: file.save(calibration, measurement.method, measurement.ranges.keys())
    )
    texts = ["Calibrated; home is the arm as it rests.", saved, *remarks]
    if request.write_eeprom:
        texts.append((yield from _store_limits(run, calibration, eeprom)))
    return " ".join(filter(None, texts))


def _given(run: Run, request: CalibrateRequest) -> Task[Measurement | None]:
    """Check all that can be checked before torque is touched, or a person's time is taken."""
    arm, profile, state = run.arm, run.arm.profile, run.state()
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

    hand = f", shut and {roll.UPRIGHT}" * any(map(roll.rolls, profile.joints))
    run.hint = f"Take each joint by hand to both ends of its travel, then fold the arm{hand}."
    _, samples = yield from sample(run, max(seconds, sweep.MIN_SWEEP_SECONDS), show)
    return sweep.swept(profile, samples)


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
