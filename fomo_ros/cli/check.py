"""`fomo check`: which episodes of a data set are faulty, jam the arm, or meet the guard."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from fomo_ros.cli.options import JsonOption
from fomo_ros.cli.output import needs_extra
from fomo_ros.vocabulary.limits import check_between


def check(
    context: typer.Context,
    dataset: Annotated[Path, typer.Argument(help="A LeRobot data set's folder.")],
    calibration: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="LeRobot's file of that arm. Twice for two, left first."),
    ] = None,
    volts: Annotated[float | None, typer.Option(metavar="V", help="That arm's supply.")] = None,
    robot: Annotated[
        str, typer.Option("--robot", metavar="ROBOT", help="Its profile. Default: by the data set.")
    ] = "",
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the worst episode: .png, .svg, .pdf.")
    ] = None,
    episode: Annotated[
        int | None, typer.Option(metavar="N", help="Play, and draw, this episode alone.")
    ] = None,
    jobs: Annotated[
        int, typer.Option(min=0, max=64, metavar="N", help="Processes; 0 is one a core.")
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the episodes of a data set that are faulty, jam the arm or meet the guard."""
    with needs_extra("check"):
        from fomo_ros.checking import report
        from fomo_ros.checking.check import Check, Options

        if plot:
            from fomo_ros.checking.plot import check_file, draw

            check_file(plot := plot.expanduser())
    if volts is not None:
        check_between("--volts", volts, 4.0, 14.0)
    # Not FOMO_ROBOT: the arm on the desk need not be the one that was recorded.
    robot = robot or context.find_root().params["robot"]
    files = [file.expanduser() for file in calibration or ()]
    work = Check(dataset.expanduser(), Options(files, volts, robot, episode))
    quiet = not sys.stderr.isatty()
    with typer.progressbar(
        length=work.frames, label="Playing", file=sys.stderr, hidden=quiet
    ) as bar:
        work.run(jobs, bar.update)
    print(json.dumps(report.as_json(work)) if as_json else report.as_text(work))
    if plot:
        worst = report.worst_first(work.verdicts)[0].index
        draw(plot, next(each for each in work.episodes() if each.index == worst), work.arms)
        print(f"Drew episode {worst} in {plot}.", file=sys.stderr)
    raise typer.Exit(1 if work.faults else 0)
