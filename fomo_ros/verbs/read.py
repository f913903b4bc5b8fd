"""A read: where the arm is and what its head feels, in words that carry all the facts."""

import math
import time
from dataclasses import replace

from fomo_ros.recorder.incidents import Incidents
from fomo_ros.safety.rules import WARM
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import DriverState, Senses, ServoState
from fomo_ros.vocabulary.verbs import MoveResult

_RECENT = 300.0  # seconds

_FELT = 4.0  # newtons: the arm model's errors stay below that


def read(context: Context, result: MoveResult) -> MoveResult:
    """Add the arm to a result. A silent servo makes it an error, which still lists the others."""
    state, others = context.backend.next_state(), context.backend.latest()
    # The driver's own word for it comes once the arm has been still for a while.
    state = replace(state, folded=state.folded or result.report.folded)
    newtons = _force(state)
    problem, busy, senses = state.unreadable, others.busy, others.senses or Senses()
    answering = [servo for servo in state.servos if servo.fresh]
    if problem and not answering:
        raise problem
    try:
        home = list(context.calibration.load().home)
        posture = f"The arm is {'folded' if state.folded else 'not folded'}."
    except Refusal as missing:
        home = [math.nan] * len(state.servos)
        absent = missing.code is Code.NOT_CALIBRATED
        posture = "The arm is not calibrated, so it has no home yet." if absent else missing.text
    lines = [
        f"Servo degrees: {', '.join(map(_angle, state.servos, home))}.",
        f"{posture} {_condition(answering, busy)}",
    ]
    if state.locked:
        lines.append("A stop has locked it: nothing moves until a person runs `fomo resume`.")
    if tip := context.tip(state):
        place = ", ".join(f"{round(metres, 3) + 0:.3f}" for metres in tip)
        lines.append(f"The tip is at [{place}] m.")
    if state.powered:  # a limp arm feels nothing
        lines.append(_touch(newtons))
    if context.profile.head:
        lines.append(_head(senses))
    text = "\n".join([*lines, *_lately(context)])
    return replace(
        result,
        outcome=Outcome.of(Refusal(problem.code, f"{problem.text}\n{text}") if problem else text),
        tip=tip,
        servos=state.servos,
        folded=state.folded,
        busy=busy,
        senses=senses,
        touching=newtons > 0,
        force_n=newtons,
    )


def _lately(context: Context) -> list[str]:
    """The recorder's explanation of a recent incident, as `fomo why` gives it."""
    return [
        f"The last incident, {age:.0f} s ago: {incident.text}"
        for incident in Incidents(context.folder).newest(1).incidents
        if 0 <= (age := time.time() - incident.t) < _RECENT
    ]


def _angle(servo: ServoState, home: float) -> str:
    if not servo.fresh:
        return f"{servo.name} silent"
    away = "" if math.isnan(home) else f" (home {round(servo.position_deg - home, 1) + 0:+.1f})"
    return f"{servo.name} {servo.position_deg:.1f}{away}"


def _condition(servos: list[ServoState], busy: str) -> str:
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


def _force(state: DriverState) -> float:
    """Newtons. An arm at rest feels more than the reflex does, which must never cry wolf."""
    newtons, resting = math.hypot(*state.force), not (state.command.running or state.folded)
    return newtons if state.touching or (resting and newtons > _FELT) else 0.0


def _touch(newtons: float) -> str:
    if not newtons:
        return f"It feels no contact; one of under {_FELT:g} N may go unnoticed."
    return f"It is touching something, with about {newtons:.1f} N."


def _head(senses: Senses) -> str:
    if not senses.ok:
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
