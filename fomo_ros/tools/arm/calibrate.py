"""The calibrate tool."""

import math
from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictBool

from fomo_ros.tools.arm.fields import ByJoint, FromJson, IKnow, Number, Text, VerbArguments, needs
from fomo_ros.tools.arm.results import Extras, rounded
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import (
    CalibrateMode,
    CalibrateRequest,
    ForgetMarks,
    JointCalibration,
    JointRange,
)

Ends = Annotated[list[Number], Field(min_length=2, max_length=2), FromJson]


class CalibrateArguments(VerbArguments):
    mode: CalibrateMode = Field(
        "report",
        description="report: show the calibration. manual: a person moves the limp arm through "
        "its travel and leaves it folded. import: take LeRobot's. reset: move it aside. "
        "touch: a person rests the fingertips on the table in several places. camera: measure "
        "the webcam's place.",
    )
    i_know: IKnow = False
    hold_seconds: Number = Field(
        0.0,
        description="For manual and touch: how long the person has, from 20 to 600 s. Less means "
        "20; touch ends by itself, and has 300 by default.",
    )
    extremes: Annotated[dict[Text, Ends] | None, ByJoint] = Field(
        None,
        description="For manual, in place of moving the arm: the ends of each joint's travel in "
        'servo degrees, as {"$first_joint": [66.4, 251.0]}: an object with a list of two numbers '
        "for each joint. Other joints keep theirs.",
    )
    write_eeprom: StrictBool = Field(
        False, description="For manual: also store the windows of servos 1 to 4 in the servos."
    )
    source: Text | None = Field(
        None, description="For import: LeRobot's calibration file, or the robot's id in its cache."
    )
    pixel: Annotated[
        list[Number] | None,
        FromJson,
        needs("gripper", "For camera: [u, v] where the shut fingertips meet in the last photo."),
    ] = None
    forget: Annotated[
        ForgetMarks | None, needs("gripper", "For camera: take back the last mark, or all.")
    ] = None

    def request(self) -> CalibrateRequest:
        extremes = [JointRange(joint, *ends) for joint, ends in (self.extremes or {}).items()]
        return self.filled(CalibrateRequest, extremes=extremes, source=_located(self.source or ""))


def _located(source: str) -> str:
    """A path made absolute, since the nodes may run in another folder. An id stays as it is."""
    is_path = "/" in source or source.lower().endswith(".json")
    return str(Path(source).absolute()) if is_path and not source.startswith("~") else source


def _run(arguments: CalibrateArguments, graph: Graph) -> ToolResult:
    result = graph.ask(arguments.request())
    if not result.outcome.ok or arguments.mode == "reset":
        return from_outcome(result.outcome)
    if arguments.mode == "camera":
        return from_outcome(
            result.outcome,
            camera_marks=result.camera_marks,
            camera_measured=result.camera_measured,
            camera_error_px=rounded(result.camera_error_px),
        )
    servos = {str(joint.id): _entry(joint) for joint in result.joints}
    extras: Extras = {"calib": {"t": result.t or None, "servos": servos}}
    if arguments.mode != "report":
        extras |= {"ok": True, "eeprom": list(result.eeprom), "summary": result.outcome.text}
    return from_outcome(result.outcome, **extras)


def _entry(joint: JointCalibration) -> Extras:
    return {
        "name": joint.name,
        "home_deg": rounded(joint.home_deg),
        "min_deg": rounded(joint.min_deg),
        "max_deg": rounded(joint.max_deg),
        "continuous": math.isnan(joint.min_deg),
        "method": joint.method,
        "verified": joint.verified,
        "t": joint.t,
    }


CALIBRATE = Tool(
    name="calibrate",
    description="Show or change the arm's calibration: its home (the fold) and the window that "
    "each joint may move in. Nothing moves until there is one. Changing it needs a person at the "
    "arm, which must be folded and limp; manual, import and touch also need i_know.",
    robot="arm",
    arguments=CalibrateArguments,
    run=_run,
    only_reads=lambda arguments: not arguments.request().acts,
    calibrates=lambda arguments: arguments.request().acts,
)
