"""The calibrate tool."""

import math
from pathlib import Path
from typing import Annotated

from pydantic import Field

from fomo_ros.tools.arm.derived import VerbArguments, derive
from fomo_ros.tools.arm.fields import ByJoint, FromJson, Number, Text
from fomo_ros.tools.arm.results import Extras, rounded
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import CalibrateRequest, JointCalibration, JointRange

_Ends = Annotated[list[Number], Field(min_length=2, max_length=2), FromJson]
_Extremes = Annotated[dict[Text, _Ends], ByJoint]


class CalibrateArguments(VerbArguments[CalibrateRequest]):
    def request(self) -> CalibrateRequest:
        given = self.values()
        extremes = [JointRange(joint, *ends) for joint, ends in given.get("extremes", {}).items()]
        return self.filled(extremes=extremes, source=_located(given.get("source", "")))


def _located(source: str) -> str:
    """A path made absolute, since the nodes may run in another folder. An id stays as it is."""
    is_path = "/" in source or source.lower().endswith(".json")
    return str(Path(source).absolute()) if is_path and not source.startswith("~") else source


def _run(arguments: CalibrateArguments, graph: Graph) -> ToolResult:
    result = graph.ask(request := arguments.request())
    if not result.outcome.ok or request.mode in ("reset", "zone"):
        return from_outcome(result.outcome)
    if request.mode == "camera":
        return from_outcome(
            result.outcome,
            camera_marks=result.camera_marks,
            camera_measured=result.camera_measured,
            camera_error_px=rounded(result.camera_error_px),
        )
    servos = {str(joint.id): _entry(joint) for joint in result.joints}
    extras: Extras = {"calib": {"t": result.t or None, "servos": servos}}
    if request.mode != "report":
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
    "arm, which must be folded and limp; all but reset and camera also need i_know.",
    robot="arm",
    arguments=derive(CalibrateArguments, CalibrateRequest, extremes=_Extremes),
    run=_run,
    only_reads=lambda arguments: not arguments.request().acts,
    calibrates=lambda arguments: arguments.request().acts,
)
