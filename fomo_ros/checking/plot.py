"""One episode as a picture: each joint's action and state, and what the guard and the model saw."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fomo_ros.checking.arms import RecordedArm
from fomo_ros.checking.dataset import Episode
from fomo_ros.checking.episode import ALTERED_MM, Trace, Verdict, examine
from fomo_ros.lerobot.units import MOTORS
from fomo_ros.model.path import STEP
from fomo_ros.store.files import storing
from fomo_ros.vocabulary.errors import Code, Refusal

_FORMATS = (".png", ".svg", ".pdf")
_LIMIT_COLOURS = ("tab:orange", "tab:purple", "tab:olive", "tab:cyan", "tab:brown")


def check_file(path: Path) -> None:
    """Refuse a place that cannot take the picture, before a long check."""
    if path.suffix.lower() not in _FORMATS:
        raise Refusal(Code.BAD_ARGUMENT, f"--plot takes a file ending in {', '.join(_FORMATS)}.")
    with storing(path):
        if not path.parent.is_dir():
            raise Refusal(Code.BAD_ARGUMENT, f"--plot: there is no folder {path.parent}.")


def draw(path: Path, episode: Episode, arms: Sequence[RecordedArm]) -> None:
    """A column for each arm, in the data set's own units."""
    verdict, traces = examine(episode, arms)
    figure = Figure(figsize=(4 + 8 * len(arms), 12), layout="constrained")
    grid = figure.subplots(len(MOTORS) + 1, len(arms), sharex=True, squeeze=False)
    for arm, actions, states, axes in zip(
        arms, episode.actions, episode.states, grid.T, strict=True
    ):
        for joint, name in enumerate(arm.names):
            axes[joint].plot(episode.times, actions[:, joint], "k", lw=1, label="action")
            axes[joint].plot(episode.times, states[:, joint], "tab:blue", lw=1, label="state")
            axes[joint].set_ylabel(name, parse_math=False)
            _mark(axes[joint], name, verdict)
        if trace := next((each for each in traces if each.arm is arm), None):
            _draw_trace(axes, trace)
        axes[-1].set_xlabel("seconds")
    drawn = [zip(*each.get_legend_handles_labels(), strict=True) for each in grid.flat]
    legend = {label: handle for pairs in drawn for handle, label in pairs}
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=5)
    figure.suptitle(
        f"Episode {verdict.index}: {verdict.altered_frames} of {verdict.frames} frames altered"
    )
    figure.savefig(picture := BytesIO(), format=path.suffix.lower()[1:])
    with storing(path):
        path.write_bytes(picture.getvalue())


def _mark(axes: Axes, joint: str, verdict: Verdict) -> None:
    for span in verdict.blocked:
        if span.joint == joint:
            axes.axvspan(span.start_s, span.end_s, color="tab:red", alpha=0.25, label="blocked")
    for fault in verdict.faults:
        if fault.joint == joint and fault.at_s is not None:
            axes.axvline(fault.at_s, color="tab:red", label=f"fault: {fault.code.value}")


def _draw_trace(axes: Sequence[Axes], trace: Trace) -> None:
    goals = trace.arm.values(trace.played.goals)
    for joint, column in enumerate(goals.T):
        times = np.arange(len(column)) * STEP
        axes[joint].plot(times, column, "tab:orange", lw=1, ls="--", label="the guard's goal")
    for joint, column in enumerate(trace.arm.values(trace.modelled.expected).T):
        axes[joint].plot(trace.times, column, "tab:green", lw=1, ls=":", label="a free joint")
    tip = axes[-1]
    tip.plot(trace.times, trace.missed_mm, "tab:orange", lw=1)
    tip.axhline(ALTERED_MM, color="grey", lw=0.5)
    tip.set_ylabel("tip held off, mm")
    codes = sorted({span.code for span in trace.played.limits})
    for span in trace.played.limits:
        colour = _LIMIT_COLOURS[codes.index(span.code) % len(_LIMIT_COLOURS)]
        tip.axvspan(span.start_s, span.end_s, color=colour, alpha=0.2, label=span.code)
