"""A read: where the arm is and what its head feels, in words that carry all the facts."""

import math
from typing import Any

from fomo_ros.arm.rules import WARM
from fomo_ros.errors import Code, Refusal
from fomo_ros.verbs.arm import Answer, Arm, unreadable


def read(arm: Arm) -> Answer:
    """Report the arm. A silent servo makes it an error, which still lists the others."""
    state, senses, busy = arm.nodes.state(), arm.nodes.senses(), arm.nodes.busy()
    problem = unreadable(state)
    answering = [servo for servo in state.servos if servo.fresh]
    if problem and not answering:
        raise problem
    try:
        home = list(arm.calibration.load().home)
        posture = f"The arm is {'folded' if state.folded else 'not folded'}."
    except Refusal as missing:
        home = [math.nan] * len(state.servos)
        absent = missing.code is Code.NOT_CALIBRATED
        posture = "The arm is not calibrated, so it has no home yet." if absent else missing.text
    lines = [
        f"Servo degrees: {', '.join(map(_angle, state.servos, home))}.",
        f"{posture} {_condition(answering, busy)}",
    ]
    if arm.profile.head:
        lines.append(_head(senses))
    text = "\n".join(lines)
    return Answer(
        Refusal(problem.code, f"{problem.text}\n{text}") if problem else text,
        {"servos": state.servos, "folded": state.folded, "busy": busy, "senses": senses},
    )


def _angle(servo: Any, home: float) -> str:
    if not servo.fresh:
        return f"{servo.name} silent"
    away = "" if math.isnan(home) else f" (home {round(servo.position_deg - home, 1) + 0:+.1f})"
    return f"{servo.name} {servo.position_deg:.1f}{away}"


def _condition(servos: list[Any], busy: str) -> str:
    powered = [servo.name for servo in servos if servo.torque]
    torque = "on" if len(powered) == len(servos) else f"on in {', '.join(powered)}"
    sentences = [
        f"Torque is {torque if powered else 'off'}.",
        f"The supply is {min(servo.voltage for servo in servos):.1f} V.",
    ]
    if busy:
        sentences.append(f"It is busy with {busy}.")
    for servo in servos:
        if servo.grasping:
            sentences.append(f"{servo.name} is holding something.")
        if servo.temperature >= WARM:
            sentences.append(f"{servo.name} is at {servo.temperature:.0f} °C.")
        if servo.faults:
            sentences.append(f"{servo.name} reports: {', '.join(servo.faults)}.")
    return " ".join(sentences)


def _head(senses: Any) -> str:
    if senses is None or not senses.ok:
        return "The head's sensors do not answer."
    readings = (
        f"{name} {round(value, digits) + 0:.{digits}f}{unit}"
        if math.isfinite(value)
        else f"{name} unknown"
        for name, value, digits, unit in (
            ("distance", senses.tof_mm, 0, " mm"),
            ("roll", senses.roll_deg, 1, "°"),
            ("pitch", senses.pitch_deg, 1, "°"),
        )
    )
    place = "on the head" if senses.mounted else "on the bench, not on the head"
    return f"The camera is {place}: {', '.join(readings)}."
