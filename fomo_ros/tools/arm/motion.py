"""The motion tool."""

from typing import Annotated

from pydantic import Field, StrictBool

from fomo_ros.tools.arm import results
from fomo_ros.tools.arm.fields import (
    Description,
    DryRun,
    FromJson,
    IKnow,
    Name,
    Number,
    Offsets,
    Text,
    Unsigned,
    VerbArguments,
)
from fomo_ros.tools.arm.results import Extras, keyed, rounded
from fomo_ros.tools.definition import Arguments, Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.limits import FRAME_SPEED, MAX_FRAME_HOLD, MAX_FRAMES, MAX_STORED_FRAMES
from fomo_ros.vocabulary.verbs import MotionAction, MotionRequest, MotionResult, StoredMotion


class FrameArguments(Arguments):
    rel: Offsets = Field(
        default_factory=dict,
        description='Degrees from home, as {"$outer_joint": 25}: an object with a number for each '
        "joint. Joints left out stay.",
    )
    pose: Text = Field("", description="A pose to go to; rel is then added to it.")
    speed: Unsigned = Field(FRAME_SPEED, description="Of the fastest joint, in °/s.")
    hold_s: Number = Field(0.0, description=f"Rest afterwards, up to {MAX_FRAME_HOLD:g} s.")


class MotionArguments(VerbArguments):
    action: MotionAction = Field(
        "list",
        description="run plays one. save stores frames. record lets the folded arm go limp, and "
        "stores what a person shows by hand. restore undoes a delete or a save that replaced one.",
    )
    name: Name = None
    i_know: IKnow = False
    speed: Unsigned | None = Field(
        None,
        description="For run: one °/s for every frame. To play it slower or faster, use tempo.",
    )
    stay: StrictBool | None = Field(
        None, description="true: end in the last frame. false: end at home. Unset: as it was saved."
    )
    frames: Annotated[
        Annotated[list[Annotated[FrameArguments, FromJson]], Field(max_length=MAX_STORED_FRAMES)]
        | None,
        FromJson,
    ] = Field(
        None, description=f"Up to {MAX_FRAMES} keyframes, in order: to save, or to run unsaved."
    )
    description: Description = ""
    seconds: Number = Field(0.0, description="For record: how long the person has. 0 means 10.")
    dry_run: DryRun = False
    tempo: Unsigned = Field(0.0, description="For run: 0.5 is half as fast, 2 twice. 0 means 1.")

    def request(self) -> MotionRequest:
        frames = [MotionFrame(f.rel, f.speed, f.hold_s, f.pose) for f in self.frames or ()]
        return self.filled(MotionRequest, frames=frames, go_home=self.stay is False)


def _run(arguments: MotionArguments, graph: Graph) -> ToolResult:
    action, result = arguments.action, graph.ask(arguments.request())
    extras: Extras = {}
    if arguments.dry_run and action in ("run", "save"):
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
    arguments=MotionArguments,
    run=_run,
    only_reads=lambda arguments: not arguments.request().acts,
    only_stores=lambda arguments: arguments.action in ("save", "delete", "restore"),
)
