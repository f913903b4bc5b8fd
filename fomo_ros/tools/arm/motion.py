"""The motion tool."""

from fomo_ros.tools.arm import results
from fomo_ros.tools.arm.derived import VerbArguments, derive
from fomo_ros.tools.arm.results import Extras, keyed, rounded
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import MotionRequest, MotionResult, StoredMotion


class MotionArguments(VerbArguments[MotionRequest]):
    def request(self) -> MotionRequest:
        return self.filled(go_home=self.values().get("stay") is False)


def _run(arguments: MotionArguments, graph: Graph) -> ToolResult:
    request = arguments.request()
    action, result = request.action, graph.ask(request)
    extras: Extras = {}
    if request.dry_run and action in ("run", "save"):
        extras = results.rehearsal(result.outcome, result.report)
    elif action == "run":
        extras = _played(result) if result.report.keyframes else results.refused_pose(result.report)
    elif result.outcome.ok and action == "list":
        extras = _listed(result)
    elif result.outcome.ok and result.motions:
        extras = {"motion": _entry(result.motions[0]), "reachable": result.reachable}
    return from_outcome(result.outcome, **extras)


def _listed(result: MotionResult) -> Extras:
    usable = {
        motion.name: {
            "description": motion.description,
            "frames": len(motion.frames),
            "stay": motion.stay,
            "builtin": motion.builtin,
        }
        for motion in result.motions
        if not motion.problem
    }
    return {"motions": usable, **results.leftovers(result.motions, result.restorable)}


def _entry(motion: StoredMotion) -> Extras:
    frames = [
        {
            "rel": dict(frame.rel),
            "speed": frame.speed_dps,
            "hold_s": frame.hold_s,
        }
        for frame in motion.frames
    ]
    entry: Extras = {"description": motion.description, "frames": frames, "stay": motion.stay}
    return entry | {"builtin": motion.builtin} | ({} if motion.builtin else {"t": motion.t})


def _played(result: MotionResult) -> Extras:
    (motion,), report = result.motions, result.report
    extras = results.ending(result.outcome, report)
    frames: list[Extras] = []
    for number, (frame, keyframe) in enumerate(zip(motion.frames, report.keyframes, strict=False)):
        if not keyframe.reached_deg and not report.stalled:
            break
        commanded = keyed(report.joint_names, keyframe.target_deg)
        reached = keyed(report.joint_names, keyframe.reached_deg or report.reached_deg)
        frames.append(
            {
                "frame": number + 1,
                "commanded": {joint: commanded[joint] for joint in frame.rel},
                "reached": {joint: reached.get(joint) for joint in frame.rel},
                "speed_dps": rounded(keyframe.speed_dps),
                "s": rounded(keyframe.duration_s),
            }
        )
        if not keyframe.reached_deg:
            frames[-1]["stalled"] = extras["stalled"]
            break
    if result.outcome.ok and not result.stay:
        extras["home"] = {"ok": True, "s": rounded(report.keyframes[-1].duration_s)}
    total = len(motion.frames)
    return extras | {
        "name": motion.name,
        "frames": frames,
        "frames_total": total,
        "stay": result.stay,
    }


MOTION = Tool(
    name="motion",
    description="Gestures: list, show, run, save, record or delete them. A motion is keyframes, "
    "played from wherever the arm is and ending folded unless it stays. All of it is checked "
    "before anything moves. Built in: $motions.",
    robot="arm",
    arguments=derive(MotionArguments, MotionRequest),
    run=_run,
    only_reads=lambda arguments: not arguments.request().acts,
    only_stores=lambda arguments: arguments.request().action in ("save", "delete", "restore"),
)
