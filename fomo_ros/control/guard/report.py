"""What came of a command, as figures and in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fomo_ros.model.inverse import Solver, tip_of
from fomo_ros.model.path import STEP, count_legs
from fomo_ros.model.state import ArmState
from fomo_ros.planning.jaw import held_width
from fomo_ros.planning.keyframes import Plan
from fomo_ros.planning.reach import shown
from fomo_ros.safety.rules import warnings
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import KeyframeReport, PlayReport, PlayRequest, Thing

_MOVED = 0.05  # degrees
_AS_ASKED = 12  # millimetres
_DONE = {
    "reach": "reached",
    "grip": "set the grip",
    "pick": "picked",
    "place": "placed",
    "push": "pushed",
    "home": "folded",
}


def planned(
    report: PlayReport, plan: Plan, scene: PlanningScene, reached: Sequence[Sequence[float]] = ()
) -> PlayReport:
    """A report with what is known before the arm moves, or after its first stages."""
    margin_deg, margin_joint = scene.margin(plan.rows)
    return replace(
        report,
        keyframes=[
            KeyframeReport(
                stage.target.tolist(),
                stage.speed,
                stage.slowed,
                (stage.last_step - stage.first_step) * STEP,
                reached[index] if index < len(reached) else (),
            )
            for index, stage in enumerate(plan.stages)
        ],
        legs=count_legs(len(plan.rows) - 1),
        duration_s=(len(plan.rows) - 1) * STEP,
        margin_deg=margin_deg,
        margin_joint=margin_joint,
        warnings=[*plan.remarks, *warnings(scene.state)],
    )


def measured(report: PlayReport, state: ArmState, scene: PlanningScene) -> PlayReport:
    """A report with where the arm has ended up."""
    return replace(
        report,
        reached_deg=state.measured.tolist(),
        tip=tip_of(scene.chain, scene.units, state.measured),
        folded=state.folded,
        torque=state.powered,
        grasping=[servo.name for servo in state.servos if servo.grasping],
    )


def rehearsed(report: PlayReport, plan: Plan, scene: PlanningScene, request: PlayRequest) -> str:
    """The verdict of a dry run that passed."""
    return " ".join(
        [
            f"Dry run: allowed, and nothing was moved. It would take {report.duration_s:.2f} s in",
            f"{report.legs} legs, and end with {_angles(plan.rows[-1].tolist(), plan, scene)}.",
            f"The tip would be at {_tip(report, plan.rows[-1].tolist(), scene, request)}.",
            f"The nearest limit is {report.margin_deg:.1f}° away, for {report.margin_joint}.",
            *_remarks(report),
        ]
    )


def played(report: PlayReport, plan: Plan, scene: PlanningScene, request: PlayRequest) -> str:
    """What was measured after a command that succeeded."""
    frames, width = len(request.keyframes), held_width(scene)
    done = f"Played {frames} keyframes" if frames > 1 else "Moved"
    if request.steps:
        deeds = [*([done.lower()] if frames else []), *(_DONE[step.kind] for step in request.steps)]
        done = ", then ".join(deeds).capitalize()
    size = "" if width is None else f" It is about {1000 * width:.0f} mm wide."
    return " ".join(
        [
            f"{done} in {report.elapsed_s:.2f} s.",
            *map(_found, report.things),
            f"Measured: {_angles(report.reached_deg, plan, scene)}.",
            f"The tip is at {_tip(report, report.reached_deg, scene, request)}.",
            *(f"{name} has closed on something, and grasps it.{size}" for name in report.grasping),
            "The arm is folded." if report.folded else "The arm is unfolded, and holds there.",
            *_remarks(report),
        ]
    )


def _found(thing: Thing) -> str:
    where, off = f"{shown(thing.point)} m", round(1000 * thing.above_target)
    if thing.action == "pick":
        return f"The thing was at {where}."
    if thing.action == "push":
        return f"The thing is at {where} if it kept to the fingers; a photo will show."
    height = max(round(1000 * thing.height), 0)
    text = f"It met a surface {height} mm above the table, and was let go of there, at {where}."
    if off > _AS_ASKED:
        text += (
            f" That is {off} mm higher than asked: unless it is a tall thing, it rests on something"
            " else, such as a rim. Check with a photo."
        )
    return text


def _tip(
    report: PlayReport, degrees: Sequence[float], scene: PlanningScene, request: PlayRequest
) -> str:
    """With its pitch, after steps that have had one."""
    if all(step.kind in ("grip", "home") for step in request.steps):
        return f"{shown(report.tip)} m"
    _, pitch = Solver(scene.chain, scene.units, scene.window).locate(np.array(degrees))
    return f"{shown(report.tip)} m, pitch {round(float(pitch))}°"


def _angles(degrees: Sequence[float], plan: Plan, scene: PlanningScene) -> str:
    """The joints that the plan moves; all of them if it moves none."""
    moved = np.ptp(plan.rows, axis=0) > _MOVED
    joints = zip(scene.profile.names, degrees, scene.calibration.home, moved, strict=True)
    return ", ".join(
        f"{name} {angle:.1f}° ({round(angle - home, 1) + 0.0:+.1f}° from home)"
        for name, angle, home, moves in joints
        if moves or not moved.any()
    )


def _remarks(report: PlayReport) -> list[str]:
    lowered = sorted({round(frame.speed_dps) for frame in report.keyframes if frame.slowed})
    speeds = " and ".join(f"{speed}°/s" for speed in lowered)
    return [*([f"Rule 5: the speed was lowered to {speeds}."] if lowered else []), *report.warnings]
