"""The pose tool."""

from typing import Annotated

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
from fomo_ros.tools.arm.results import Extras, keyed, leftovers, ramp
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import PoseAction, PoseRequest, PoseResult, StoredPose


class PoseArguments(VerbArguments):
    action: PoseAction = Field(
        "list",
        description="save stores where the arm is now. goto and nudge move it. restore undoes "
        "a delete or a save that replaced one.",
    )
    name: Name = None
    description: Description = ""
    i_know: IKnow = False
    seconds: Seconds = 0.0
    nudge: Annotated[Offsets | None, FromJson] = Field(
        None,
        description='Degrees to add to the pose, as {"$outer_joint": 5}: an object with a number '
        "for each joint. With action nudge and no name, they are added to where the arm is.",
    )
    speed: Speed = None
    dry_run: DryRun = False

    def request(self) -> PoseRequest:
        return self.filled(PoseRequest)


def _run(arguments: PoseArguments, graph: Graph) -> ToolResult:
    result = graph.ask(arguments.request())
    if arguments.action in ("goto", "nudge"):
        return from_outcome(result.outcome, **ramp(result, arguments.dry_run))
    extras = _stored(arguments, result) if result.outcome.ok else {}
    return from_outcome(result.outcome, **extras)


def _stored(arguments: PoseArguments, result: PoseResult) -> Extras:
    ids = list(result.joint_ids)
    if arguments.action == "list":
        usable = {pose.name: _rel_deg(pose, ids) for pose in result.poses if not pose.problem}
        return {"poses": usable, **leftovers(result.poses, result.restorable)}
    if arguments.action in ("delete", "restore"):
        return {}
    (pose,) = result.poses
    entry: Extras = {"rel_deg": _rel_deg(pose, ids), "description": pose.description}
    if not pose.builtin:
        entry["t"] = pose.t
    if arguments.action == "save":
        return {"pose": entry, "ok": True, "name": pose.name, **entry}
    return {
        "pose": entry | {"builtin": pose.builtin},
        "absolute": keyed(ids, result.absolute_deg),
        "reachable": result.reachable,
    }


def _rel_deg(pose: StoredPose, ids: list[int]) -> object:
    # As in fomo-the-arm, whose saved poses come from JSON and so have strings for keys.
    return keyed(ids, pose.rel_deg) if pose.builtin else keyed(map(str, ids), pose.rel_deg)


POSE = Tool(
    name="pose",
    description="Named places for the arm: list, show, save, go to, nudge or delete them. They "
    "are stored relative to home, so they survive a new calibration. Built in: $poses.",
    robot="arm",
    arguments=PoseArguments,
    run=_run,
    only_reads=lambda arguments: not arguments.request().acts,
    only_stores=lambda arguments: arguments.action in ("save", "delete", "restore"),
)
