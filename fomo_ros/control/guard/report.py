"""What came of a command, as figures and in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fomo_ros.arm.keyframes import Plan
from fomo_ros.arm.path import STEP, count_legs
from fomo_ros.arm.rules import warnings
from fomo_ros.arm.situation import Situation
from fomo_ros.arm.state import ArmState

_MOVED = 0.05  # degrees


@dataclass
class KeyframeReport:
    """As fomo_msgs/KeyframeReport."""

    target_deg: list[float]
    speed_dps: float
    slowed: bool
    duration_s: float
    reached_deg: list[float] = field(default_factory=list)


@dataclass
class PlayReport:
    """As fomo_msgs/PlayReport. It is filled in as the run goes, however that ends."""

    joint_names: Sequence[str]
    keyframes: list[KeyframeReport] = field(default_factory=list)
    legs: int = 0
    legs_done: int = 0
    duration_s: float = 0.0
    elapsed_s: float = 0.0
    settle_s: float = 0.0
    reached_deg: list[float] = field(default_factory=list)
    folded: bool = False
    torque: bool = False
    stalled: Sequence[str] = ()
    grasping: Sequence[str] = ()
    warnings: Sequence[str] = ()
    margin_deg: float = 0.0
    margin_joint: str = ""
    preview_step_s: float = 0.0
    preview_deg: Sequence[float] = ()

    def expect(self, plan: Plan, situation: Situation) -> None:
        """Enter what is known before the arm moves."""
        self.keyframes = [
            KeyframeReport(
                stage.target.tolist(),
                stage.speed,
                stage.slowed,
                (stage.last_step - stage.first_step) * STEP,
            )
            for stage in plan.stages
        ]
        self.legs, self.duration_s = count_legs(len(plan.rows) - 1), (len(plan.rows) - 1) * STEP
        self.margin_deg, self.margin_joint = situation.margin(plan.rows)
        self.warnings = [*plan.remarks, *warnings(situation.state)]

    def conclude(self, state: ArmState) -> None:
        """Enter where the arm has ended up."""
        self.reached_deg = state.measured.tolist()
        self.folded, self.torque = state.folded, state.powered
        self.grasping = [servo.name for servo in state.servos if servo.grasping]


def rehearsed(report: PlayReport, plan: Plan, situation: Situation) -> str:
    """The verdict of a dry run that passed."""
    return " ".join(
        [
            f"Dry run: allowed, and nothing was moved. It would take {report.duration_s:.2f} s in",
            f"{report.legs} legs, and end with {_angles(plan.rows[-1].tolist(), plan, situation)}.",
            f"The nearest limit is {report.margin_deg:.1f}° away, for {report.margin_joint}.",
            *_remarks(report),
        ]
    )


def played(report: PlayReport, plan: Plan, situation: Situation) -> str:
    """What was measured after a command that succeeded."""
    frames = len(report.keyframes)
    done = f"Played {frames} keyframes" if frames > 1 else "Moved"
    return " ".join(
        [
            f"{done} in {report.elapsed_s:.2f} s.",
            f"Measured: {_angles(report.reached_deg, plan, situation)}.",
            *(f"{name} has closed on something, and grasps it." for name in report.grasping),
            "The arm is folded." if report.folded else "The arm is unfolded, and holds there.",
            *_remarks(report),
        ]
    )


def _angles(degrees: Sequence[float], plan: Plan, situation: Situation) -> str:
    """The joints that the plan moves; all of them if it moves none."""
    moved = np.ptp(plan.rows, axis=0) > _MOVED
    joints = zip(situation.profile.names, degrees, situation.calibration.home, moved, strict=True)
    return ", ".join(
        f"{name} {angle:.1f}° ({round(angle - home, 1) + 0.0:+.1f}° from home)"
        for name, angle, home, moves in joints
        if moves or not moved.any()
    )


def _remarks(report: PlayReport) -> list[str]:
    lowered = sorted({round(frame.speed_dps) for frame in report.keyframes if frame.slowed})
    speeds = " and ".join(f"{speed}°/s" for speed in lowered)
    return [*([f"Rule 5: the speed was lowered to {speeds}."] if lowered else []), *report.warnings]
