"""calibrate: the report. Every change to the arm's own calibration is the guard's to make."""

import math
from dataclasses import replace

from fomo_ros.store.entries import printable
from fomo_ros.verbs.camera_place import calibrate_camera
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import CalibrateRequest, CalibrateResult, JointCalibration


def calibrate(context: Context, request: CalibrateRequest) -> CalibrateResult:
    """Report the calibration, after the change that was asked for."""
    if request.mode in ("", "report"):
        return _report(context)
    if request.mode == "camera":
        return calibrate_camera(context, request)
    changed = context.ask_guard(request)
    if not changed.outcome.ok or request.mode in ("reset", "zone"):
        return changed
    report = _report(context)
    outcome = report.outcome.worded(f"{changed.outcome.text}\n")
    return replace(report, outcome=outcome, eeprom=changed.eeprom)


def _report(context: Context) -> CalibrateResult:
    try:
        calibration = context.calibration.load()
    except Refusal as missing:
        if missing.code is Code.NOT_CALIBRATED:
            return CalibrateResult(Outcome.of(missing.text))
        raise
    document = context.calibration.document()
    joints = []
    for index, joint in enumerate(context.profile.joints):
        stored = document["servos"].get(str(joint.id), {})
        joints.append(
            JointCalibration(
                id=joint.id,
                name=joint.name,
                home_deg=calibration.fold[index],
                min_deg=calibration.measured_low[index],
                max_deg=calibration.measured_high[index],
                window_min_deg=calibration.low[index],
                window_max_deg=calibration.high[index],
                method=printable(stored.get("method")),
                verified=stored.get("verified") is True,
                t=printable(stored.get("t")),
            )
        )
    when = printable(document.get("t"))
    title = f"The calibration of {when or 'an unknown date'}, in {context.calibration.path}:"
    lines = [title, *map(_line, joints)]
    if fitted := [
        f"{context.profile.names[index]} {zero.degrees:.1f}°"
        for index, zero in calibration.zeros.items()
        if zero.fitted
    ]:
        lines.append(f"Zeros fitted by touch: {', '.join(fitted)}.")
    return CalibrateResult(Outcome.of("\n".join(lines)), when, joints)


def _line(joint: JointCalibration) -> str:
    source = "no measured range" if math.isnan(joint.min_deg) else joint.method
    return (
        f"- {joint.name} ({joint.id}): home {joint.home_deg:.1f}°, window "
        f"{joint.window_min_deg:.1f}° to {joint.window_max_deg:.1f}°"
        + (f" ({source})" if source else "")
    )
