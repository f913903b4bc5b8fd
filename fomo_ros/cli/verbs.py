"""The five verbs, with fomo-the-arm's flags. What a value may be is for each tool to say."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from fomo_ros.cli.options import (
    IKnowOption,
    JsonOption,
    aimed,
)
from fomo_ros.cli.output import bad_usage, finish, result_of, run_tool
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.arm.fields import decoded
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.verbs.requests import MotionAction, PoseAction

_HOLD = 40.0  # seconds for calibrating by hand


def _field(tool: str, field: str, flag: str, metavar: str | None = None) -> Any:
    """An option that the tool's definition describes."""
    description = find_tool(tool).arguments.model_fields[field].description
    return typer.Option(flag, metavar=metavar, help=description, show_default=False)


def _flag(flag: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, metavar=metavar, help=description, show_default=False)


def _given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


DryRun = Annotated[bool, _field("move", "dry_run", "--dry-run")]
Name = Annotated[str | None, typer.Argument(show_default=False)]


@aimed
def calibrate(
    manual: Annotated[bool, _flag("--manual", "Move the limp arm by hand, and fold it.")] = False,
    reset: Annotated[bool, _flag("--reset", "Move the calibration aside.")] = False,
    hold: Annotated[float | None, _flag("--hold", "Seconds for --manual: 40.", "S")] = None,
    extremes: Annotated[str | None, _field("calibrate", "extremes", "--extremes", "JSON")] = None,
    eeprom: Annotated[bool, _field("calibrate", "write_eeprom", "--eeprom")] = False,
    source: Annotated[str | None, _field("calibrate", "source", "--import", "FILE_OR_ID")] = None,
    i_know: IKnowOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show the calibration, or change it."""
    asked = {"manual": manual or extremes is not None, "reset": reset, "import": source is not None}
    modes = [mode for mode, wanted in asked.items() if wanted] or ["report"]
    if len(modes) > 1:
        mistake = "Choose one of --manual (or --extremes), --reset and --import."
        bad_usage(Refusal(Code.BAD_ARGUMENT, mistake), as_json=as_json)
    with suppress(OSError):
        if source and Path(source).is_file():  # the nodes may run in another folder
            source = str(Path(source).absolute())
    arguments = _given(
        mode=modes[0],
        hold_seconds=_HOLD if manual and hold is None and extremes is None else hold,
        extremes=extremes,
        write_eeprom=eeprom,
        source=source,
        i_know=i_know,
    )
    run_tool("calibrate", arguments, as_json=as_json)


@aimed
def photo(
    source: Annotated[str, _field("photo", "source", "--source", "SOURCE")] = "auto",
    quality: Annotated[int | None, _field("photo", "quality", "--quality", "1..100")] = None,
    show: Annotated[bool, _flag("--open", "Open it in this desktop's viewer.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Take a photo, and say where it is."""
    result = result_of("photo", _given(source=source, quality=quality), as_json=as_json)
    if show and str(result.get("path")).endswith(".jpg") and Path(result["path"]).is_file():
        typer.launch(result["path"])
    finish(result, as_json=as_json)


@aimed
def move(
    actions: Annotated[
        str | None,
        typer.Argument(
            metavar="[JSON]", help='Such as \'[{"joint": "base", "by": -20}]\'.', show_default=False
        ),
    ] = None,
    read: Annotated[bool, _flag("--read", "Report the angles, after any move.")] = False,
    stop: Annotated[bool, _flag("--stop", "Halt, before anything else.")] = False,
    home: Annotated[bool, _flag("--home", "Fold.")] = False,
    torque: Annotated[str | None, _flag("--torque", "Hold, or go limp.", "on|off")] = None,
    look: Annotated[
        tuple[float, float] | None, _flag("--look", "Degrees from home: left, up.", "PAN TILT")
    ] = None,
    pixel: Annotated[
        tuple[float, float] | None, _flag("--look-at-pixel", "Centre it, of the last photo.", "U V")
    ] = None,
    point: Annotated[
        tuple[float, float, float] | None,
        _flag("--look-at-point", "Aim at it: metres ahead, left and up from the base.", "X Y Z"),
    ] = None,
    speed: Annotated[float | None, _field("move", "speed", "--speed", "DEG_PER_S")] = None,
    seconds: Annotated[float | None, _field("move", "seconds", "--seconds", "S")] = None,
    dry_run: DryRun = False,
    i_know: IKnowOption = False,
    as_json: JsonOption = False,
) -> None:
    """Move, stop or read the arm. Everything that is given makes one command."""
    flagged = [
        home and {"home": True},
        look and {"look": {"pan": look[0], "tilt": look[1]}},
        pixel and {"look_at": {"pixel": list(pixel)}},
        point and {"look_at": {"point": list(point)}},
        torque is not None and {"torque": {"on": True, "off": False}.get(torque.lower(), torque)},
        stop and {"stop": True},
        read and {"read": True},
    ]
    listed = [*filter(None, flagged), *_typed_actions(actions)]
    arguments = _given(actions=listed, speed=speed, seconds=seconds, dry_run=dry_run, i_know=i_know)
    run_tool("move", arguments, as_json=as_json)


def _typed_actions(text: str | None) -> list[Any]:
    """Text that is not JSON is passed on: the tool says why, and still runs a stop beside it."""
    if text is None:
        return []
    with suppress(ValueError):
        if isinstance(actions := decoded(text), list):
            return actions
    return [text]


@aimed
def pose(
    action: Annotated[
        str, typer.Argument(metavar="[ACTION]", help=", ".join(get_args(PoseAction)) + ".")
    ] = "list",
    name: Name = None,
    description: Annotated[
        str | None, _field("pose", "description", "--description", "TEXT")
    ] = None,
    nudge: Annotated[str | None, _field("pose", "nudge", "--nudge", "JSON")] = None,
    speed: Annotated[float | None, _field("pose", "speed", "--speed", "DEG_PER_S")] = None,
    seconds: Annotated[float | None, _field("pose", "seconds", "--seconds", "S")] = None,
    dry_run: DryRun = False,
    i_know: IKnowOption = False,
    as_json: JsonOption = False,
) -> None:
    """List, show, save, go to, nudge or delete a named place."""
    arguments = _given(
        action=action,
        name=name,
        description=description,
        nudge=nudge,
        speed=speed,
        seconds=seconds,
        dry_run=dry_run,
        i_know=i_know,
    )
    run_tool("pose", arguments, as_json=as_json)


@aimed
def motion(
    action: Annotated[
        str,
        typer.Argument(
            metavar="[ACTION]", help=", ".join(get_args(MotionAction)) + "; or a name, to run it."
        ),
    ] = "list",
    name: Name = None,
    speed: Annotated[float | None, _field("motion", "speed", "--speed", "DEG_PER_S")] = None,
    stay: Annotated[bool | None, _flag("--stay/--no-stay", "End in the last frame.")] = None,
    frames: Annotated[str | None, _field("motion", "frames", "--frames", "JSON")] = None,
    description: Annotated[
        str | None, _field("motion", "description", "--description", "TEXT")
    ] = None,
    seconds: Annotated[float | None, _field("motion", "seconds", "--seconds", "S")] = None,
    dry_run: DryRun = False,
    i_know: IKnowOption = False,
    as_json: JsonOption = False,
) -> None:
    """List, show, run, save, record or delete a sequence of keyframes."""
    if name is None and action not in get_args(MotionAction):
        action, name = "run", action
    arguments = _given(
        action=action,
        name=name,
        speed=speed,
        stay=stay,
        frames=frames,
        description=description,
        seconds=seconds,
        dry_run=dry_run,
        i_know=i_know,
    )
    run_tool("motion", arguments, as_json=as_json)
