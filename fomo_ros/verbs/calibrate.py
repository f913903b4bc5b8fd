"""calibrate: the report. Every change is the guard's to make."""

import math
from typing import Any

from fomo_ros.errors import Code, Refusal
from fomo_ros.store.entries import printable
from fomo_ros.verbs.arm import Answer, Arm, prefixed
from fomo_ros.verbs.requests import CalibrateRequest


def calibrate(arm: Arm, request: CalibrateRequest) -> Answer:
    """Report the calibration, after the change that was asked for."""
    if request.mode in ("", "report"):
        return _report(arm)
    ending, response = arm.nodes.guard("calibrate", request)
    eeprom = {"eeprom": list(response.eeprom)}
    if isinstance(ending, Refusal) or request.mode == "reset":
        return Answer(ending, eeprom)
    report = _report(arm)
    return Answer(prefixed(f"{ending}\n", report.ending), {**report.fields, **eeprom})


def _report(arm: Arm) -> Answer:
    try:
        calibration = arm.calibration.load()
    except Refusal as missing:
        if missing.code is Code.NOT_CALIBRATED:
            return Answer(missing.text)
        raise
    document = arm.calibration.document()
    joints = []
    for index, joint in enumerate(arm.profile.joints):
        stored = document["servos"].get(str(joint.id), {})
        joints.append(
            {
                "id": joint.id,
                "name": joint.name,
                "home_deg": calibration.fold[index],
                "min_deg": calibration.measured_low[index],
                "max_deg": calibration.measured_high[index],
                "window_min_deg": calibration.low[index],
                "window_max_deg": calibration.high[index],
                "method": printable(stored.get("method")),
                "verified": stored.get("verified") is True,
                "t": printable(stored.get("t")),
            }
        )
    when = printable(document.get("t"))
    title = f"The calibration of {when or 'an unknown date'}, in {arm.calibration.path}:"
    return Answer("\n".join([title, *map(_line, joints)]), {"t": when, "joints": joints})


def _line(joint: dict[str, Any]) -> str:
    source = "no measured range" if math.isnan(joint["min_deg"]) else joint["method"]
    return (
        f"- {joint['name']} ({joint['id']}): home {joint['home_deg']:.1f}°, window "
        f"{joint['window_min_deg']:.1f}° to {joint['window_max_deg']:.1f}°"
        + (f" ({source})" if source else "")
    )
