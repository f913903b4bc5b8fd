"""The pose tool."""

from typing import Annotated, Any

from pydantic import Field

from fomo_ros.tools.arm.fields import (
    Description,
    DryRun,
    FromJson,
    IKnow,
    Name,
    Offsets,
    Seconds,
    Speed,
    VerbArguments,
)
from fomo_ros.tools.arm.results import LONG, QUICK, Extras, ask, keyed, problems, ramp
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.verbs.requests import PoseAction, PoseRequest, joint_degrees


class PoseArguments(VerbArguments):
    action: PoseAction = Field(
        "list", description="save stores where the arm is now. goto and nudge move it."
    )
    name: Name = None
    description: Description = ""
    i_know: IKnow = False
    seconds: Seconds = 0.0
    nudge: Annotated[Offsets | None, FromJson] = Field(
        None,
        description='Degrees to add to the pose, as {"tilt": 5}. With action nudge and no name, '
        "they are added to where the arm is.",
    )
    speed: Speed = None
    dry_run: DryRun = False

    def request(self) -> PoseRequest:
        """What the bridge is sent."""
        return PoseRequest(
            action=self.action,
            name=self.name or "",
            description=self.description,
            nudge=joint_degrees(self.nudge or {}),
            speed_dps=self.speed or 0.0,
            seconds=self.seconds,
            i_know=self.i_know,
            dry_run=self.dry_run,
        )


def _run(arguments: PoseArguments, graph: Graph) -> ToolResult:
    moves = arguments.action in ("goto", "nudge")
    response = ask(graph, "pose", arguments.request(), LONG if moves else QUICK)
    if moves:
        return from_outcome(response.outcome, **ramp(response, arguments.dry_run))
    extras = _stored(arguments, response) if response.outcome.ok else {}
    return from_outcome(response.outcome, **extras)


def _stored(arguments: PoseArguments, response: Any) -> Extras:
    ids = list(response.joint_ids)
    if arguments.action == "list":
        usable = {pose.name: _rel_deg(pose, ids) for pose in response.poses if not pose.problem}
        return {"poses": usable, **problems(response.poses)}
    if arguments.action == "delete":
        return {}
    (pose,) = response.poses
    entry = {"rel_deg": _rel_deg(pose, ids), "description": pose.description}
    if not pose.builtin:
        entry["t"] = pose.t
    if arguments.action == "save":
        return {"pose": entry, "ok": True, "name": pose.name, **entry}
    return {
        "pose": entry | {"builtin": pose.builtin},
        "absolute": keyed(ids, response.absolute_deg),
        "reachable": response.reachable,
    }


def _rel_deg(pose: Any, ids: list[int]) -> Extras:
    # As in fomo-the-arm, whose saved poses come from JSON and so have strings for keys.
    return keyed(ids if pose.builtin else map(str, ids), pose.rel_deg)


POSE = Tool(
    name="pose",
    description="Named places for the arm: list, show, save, go to, nudge or delete them. They "
    "are stored relative to home, so they survive a new calibration. Built in on Fomo: home, "
    "attention, up, look_around_left, look_around_right.",
    robot="arm",
    arguments=PoseArguments,
    run=_run,
    only_reads=lambda arguments: arguments.action in ("list", "show") or arguments.dry_run,
)
