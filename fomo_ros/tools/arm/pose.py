"""The pose tool."""

from fomo_ros.tools.arm.derived import VerbArguments, derive
from fomo_ros.tools.arm.results import Extras, keyed, leftovers, ramp
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import PoseRequest, PoseResult, StoredPose


def _run(arguments: VerbArguments[PoseRequest], graph: Graph) -> ToolResult:
    result = graph.ask(request := arguments.request())
    if request.action in ("goto", "nudge"):
        return from_outcome(result.outcome, **ramp(result, request.dry_run))
    extras = _stored(request, result) if result.outcome.ok else {}
    return from_outcome(result.outcome, **extras)


def _stored(request: PoseRequest, result: PoseResult) -> Extras:
    ids = list(result.joint_ids)
    if request.action == "list":
        usable = {pose.name: _rel_deg(pose, ids) for pose in result.poses if not pose.problem}
        return {"poses": usable, **leftovers(result.poses, result.restorable)}
    if request.action in ("delete", "restore"):
        return {}
    (pose,) = result.poses
    entry: Extras = {"rel_deg": _rel_deg(pose, ids), "description": pose.description}
    if not pose.builtin:
        entry["t"] = pose.t
    if request.action == "save":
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
    arguments=derive(VerbArguments[PoseRequest], PoseRequest),
    run=_run,
    only_reads=lambda arguments: not arguments.request().acts,
    only_stores=lambda arguments: arguments.request().action in ("save", "delete", "restore"),
)
