"""The motion tool."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from fomo_ros.tools.arm.fields import (
    Description,
    DryRun,
    FromJson,
    IKnow,
    Name,
    Number,
    Offsets,
    Positive,
    VerbArguments,
)
from fomo_ros.tools.arm.results import (
    LONG,
    QUICK,
    Extras,
    ask,
    ending,
    keyed,
    problems,
    rehearsal,
    rounded,
)
from fomo_ros.tools.definition import Arguments, Graph, Tool, ToolResult, from_outcome
from fomo_ros.verbs.requests import MotionAction, MotionRequest, joint_degrees
from fomo_ros.vocabulary.limits import FRAME_SPEED, MAX_FRAME_HOLD, MAX_FRAMES


class Frame(Arguments):
    rel: Offsets = Field(
        description='Degrees from home by joint, as {"pan": 25}. Joints left out stay.'
    )
    speed: Positive = Field(FRAME_SPEED, description="Of the fastest joint, in °/s.")
    hold_s: Number = Field(0.0, description=f"Rest afterwards, up to {MAX_FRAME_HOLD:g} s.")


class MotionArguments(VerbArguments):
    action: MotionAction = Field(
        "list",
        description="run plays one. save stores frames. record lets the folded arm go limp, and "
        "stores what a person shows by hand.",
    )
    name: Name = None
    i_know: IKnow = False
    speed: Positive | None = Field(
        None, description="For run: °/s in place of every frame's own, lowered to 90 at most."
    )
    stay: StrictBool | None = Field(
        None, description="true: end in the last frame. false: end at home. Unset: as it was saved."
    )
    frames: Annotated[
        Annotated[list[Annotated[Frame, FromJson]], Field(max_length=MAX_FRAMES)] | None, FromJson
    ] = Field(None, description="For save: the keyframes, in order.")
    description: Description = ""
    seconds: Number = Field(0.0, description="For record: how long the person has. 0 means 10.")
    dry_run: DryRun = False

    def request(self) -> MotionRequest:
        """What the bridge is sent."""
        return MotionRequest(
            action=self.action,
            name=self.name or "",
            description=self.description,
            frames=[
                {"rel": joint_degrees(frame.rel), "speed_dps": frame.speed, "hold_s": frame.hold_s}
                for frame in self.frames or ()
            ],
            speed_dps=self.speed or 0.0,
            stay=self.stay is True,
            go_home=self.stay is False,
            seconds=self.seconds,
            i_know=self.i_know,
            dry_run=self.dry_run,
        )


def _run(arguments: MotionArguments, graph: Graph) -> ToolResult:
    action = arguments.action
    timeout = LONG if action in ("run", "record") else QUICK
    response = ask(graph, "motion", arguments.request(), timeout)
    extras: Extras = {}
    if arguments.dry_run and action in ("run", "save"):
        extras = rehearsal(response)
    elif action == "run":
        extras = _played(response) if response.report.keyframes else {}
    elif response.outcome.ok and action == "list":
        extras = _listed(response.motions)
    elif response.outcome.ok and action != "delete":
        extras = {"motion": _entry(response.motions[0]), "reachable": response.reachable}
    return from_outcome(response.outcome, **extras)


def _listed(motions: Any) -> Extras:
    usable = {
        motion.name: {
            "description": motion.description,
            "frames": len(motion.frames),
            "stay": motion.stay,
            "builtin": motion.builtin,
        }
        for motion in motions
        if not motion.problem
    }
    return {"motions": usable, **problems(motions)}


def _entry(motion: Any) -> Extras:
    frames = [
        {
            "rel": {offset.joint: offset.deg for offset in frame.rel},
            "speed": frame.speed_dps,
            "hold_s": frame.hold_s,
        }
        for frame in motion.frames
    ]
    entry = {"description": motion.description, "frames": frames, "stay": motion.stay}
    return entry | {"builtin": motion.builtin} | ({} if motion.builtin else {"t": motion.t})


def _played(response: Any) -> Extras:
    (motion,), report = response.motions, response.report
    extras = ending(response)
    frames = []
    for number, (frame, keyframe) in enumerate(zip(motion.frames, report.keyframes, strict=False)):
        if not keyframe.reached_deg and not report.stalled:
            break
        named = [offset.joint for offset in frame.rel]
        commanded = keyed(report.joint_names, keyframe.target_deg)
        reached = keyed(report.joint_names, keyframe.reached_deg or report.reached_deg)
        frames.append(
            {
                "frame": number + 1,
                "commanded": {joint: commanded[joint] for joint in named},
                "reached": {joint: reached.get(joint) for joint in named},
                "speed_dps": rounded(keyframe.speed_dps),
                "s": rounded(keyframe.duration_s),
            }
        )
        if not keyframe.reached_deg:
            frames[-1]["stalled"] = extras["stalled"]
            break
    if response.outcome.ok and not response.stay:
        extras["home"] = {"ok": True, "s": rounded(report.keyframes[-1].duration_s)}
    total = len(motion.frames)
    return extras | {
        "name": motion.name,
        "frames": frames,
        "frames_total": total,
        "stay": response.stay,
    }


MOTION = Tool(
    name="motion",
    description="Gestures: list, show, run, save, record or delete them. A motion is keyframes, "
    "played from wherever the arm is and ending folded unless it stays. All of it is checked "
    "before anything moves. Built in: approve (a nod), deny (a shake of the head), happy, "
    "frustrated, curious, wave, look_around, up, sleep.",
    robot="arm",
    arguments=MotionArguments,
    run=_run,
    only_reads=lambda arguments: arguments.action in ("list", "show") or arguments.dry_run,
)
