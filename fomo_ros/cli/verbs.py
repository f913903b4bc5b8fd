"""The five verbs. Their options are their tools' arguments, and fomo-the-arm's short cuts."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, get_args

import typer

from fomo_ros.cli.output import bad_usage, finish, result_of, run_tool
from fomo_ros.cli.tool_options import derived
from fomo_ros.tools.arm.fields import decoded
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import MotionAction, PoseAction

_HOLD = 40.0  # seconds for calibrating by hand


def _flag(flag: str, description: str, metavar: str | None = None) -> object:
    return typer.Option(flag, metavar=metavar, help=description, show_default=False)


Name = Annotated[str | None, typer.Argument(show_default=False)]
Point = tuple[float, float, float] | None
Pixel = tuple[float, float] | None
_CALIBRATE_FLAGS = {
    "mode": "",
    "hold_seconds": "--hold",
    "write_eeprom": "--eeprom",
    "source": "--import",
}


@derived("calibrate", _CALIBRATE_FLAGS)
def calibrate(
    manual: Annotated[bool, _flag("--manual", "Move the limp arm by hand for 40 s.")] = False,
    touch: Annotated[bool, _flag("--touch", "Measure the table and the zeros by touch.")] = False,
    camera: Annotated[bool, _flag("--camera", "Show how well the webcam is measured.")] = False,
    reset: Annotated[bool, _flag("--reset", "Move the calibration aside.")] = False,
    undo: Annotated[bool, _flag("--undo", "Bring the last calibration back.")] = False,
    as_json: bool = False,
    **arguments: object,
) -> None:
    """Show the calibration, or change it."""
    typed, source = "extremes" in arguments, arguments.get("source")
    asked = {"manual": manual or typed, "reset": reset, "import": source is not None}
    asked |= {"touch": touch, "camera": camera or "pixel" in arguments or "forget" in arguments}
    asked |= {"undo": undo, "zone": "zone" in arguments}
    mode, *others = [mode for mode, wanted in asked.items() if wanted] or ["report"]
    if others:
        mistake = f"Choose one of --{mode} and --{others[0]}; --extremes goes with --manual."
        bad_usage(Refusal(Code.BAD_ARGUMENT, mistake), as_json=as_json)
    with suppress(OSError):
        if source and Path(str(source)).is_file():  # the host may run in another folder
            arguments["source"] = str(Path(str(source)).absolute())
    if manual and not typed:
        arguments.setdefault("hold_seconds", _HOLD)
    run_tool("calibrate", {"mode": mode, **arguments}, as_json=as_json)


@derived("photo", {"inline": ""})
def photo(
    show: Annotated[bool, _flag("--open", "Open it in this desktop's viewer.")] = False,
    as_json: bool = False,
    **arguments: object,
) -> None:
    """Take a photo, and say where it is."""
    result = result_of("photo", arguments, as_json=as_json)
    if show and str(result.get("path")).endswith(".jpg") and Path(result["path"]).is_file():
        typer.launch(result["path"])
    finish(result, as_json=as_json)


@derived("move")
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
        Pixel, _flag("--look-at-pixel", "Centre it, of the last photo.", "U V")
    ] = None,
    point: Annotated[
        Point,
        _flag("--look-at-point", "Aim at it: metres ahead, left and up from the base.", "X Y Z"),
    ] = None,
    reach: Annotated[Point, _flag("--reach", "Take the tip there, in metres.", "X Y Z")] = None,
    by: Annotated[Point, _flag("--reach-by", "The same, from where it is.", "DX DY DZ")] = None,
    reach_pixel: Annotated[Pixel, _flag("--reach-pixel", "Or in the last photo.", "U V")] = None,
    grip: Annotated[float | None, _flag("--grip", "Per cent open; 0 closes.", "N")] = None,
    pick: Annotated[Point, _flag("--pick", "Pick up the thing with this middle.", "X Y Z")] = None,
    pick_pixel: Annotated[Pixel, _flag("--pick-pixel", "Or that of the last photo.", "U V")] = None,
    place: Annotated[Point, _flag("--place", "Put it down; z 0 is the table.", "X Y Z")] = None,
    place_pixel: Annotated[Pixel, _flag("--place-pixel", "Or there in the photo.", "U V")] = None,
    push: Annotated[Point, _flag("--push", "Push the thing with this middle...", "X Y Z")] = None,
    push_to: Annotated[Point, _flag("--push-to", "...to here.", "X Y Z")] = None,
    height: Annotated[
        float | None, _flag("--height", "Of what those pixels show, above the table.", "M")
    ] = None,
    pitch: Annotated[float | None, _flag("--pitch", "For those: 0 level, -90 down.", "N")] = None,
    roll: Annotated[float | None, _flag("--roll", "For those: the wrist's angle.", "N")] = None,
    straight: Annotated[bool, _flag("--straight", "Reach along the straight line.")] = False,
    as_json: bool = False,
    **arguments: object,
) -> None:
    """Move, stop or read the arm. Everything that is given makes one command.

    Flags run in this order: reach, grip, pick, place, push, home. For another order, give JSON.
    """
    hand = {"pitch": pitch, "roll": roll}
    shown = {"pixel": reach_pixel, "height": reach_pixel and height}
    reaches = (reach or by or reach_pixel) and {
        "point": reach,
        "by": by,
        "straight": straight,
        **shown,
        **hand,
    }
    shown = {"pixel": pick_pixel, "height": pick_pixel and height}
    picks = (pick or pick_pixel) and {"point": pick, **shown, **hand}
    shown = {"pixel": place_pixel, "height": place_pixel and height}
    places = (place or place_pixel) and {"point": place, **shown, **hand}
    if (straight and not reaches) or ({pitch, roll} != {None} and not (reaches or picks or places)):
        # As an action, so that a stop beside it still runs, and the tool says what is missing.
        reaches = {"straight": straight, **hand}
    if height is not None and not (reach_pixel or pick_pixel or place_pixel or pixel):
        reaches = {"point": reach, "by": by, "height": height}
    steps: list[object] = [
        reaches and {"reach": reaches},
        grip is not None and {"grip": {"open": grip}},
        picks and {"pick": picks},
        places and {"place": places},
        (push or push_to) and {"push": {"from": push, "to": push_to}},
    ]
    flagged = [
        home and not any(steps) and {"home": True},
        look and {"look": {"pan": look[0], "tilt": look[1]}},
        pixel and {"look_at": {"pixel": list(pixel), "height": height}},
        point and {"look_at": {"point": list(point)}},
        torque is not None and {"torque": {"on": True, "off": False}.get(torque.lower(), torque)},
        stop and {"stop": True},
        read and {"read": True},
    ]
    last = home and any(steps) and {"home": True}
    listed = [*filter(None, flagged), *_typed_actions(actions), *filter(None, [*steps, last])]
    run_tool("move", {"actions": listed, **arguments}, as_json=as_json)


def _typed_actions(text: str | None) -> list[object]:
    """Text that is not JSON is passed on: the tool says why, and still runs a stop beside it."""
    if text is None:
        return []
    with suppress(ValueError):
        if isinstance(actions := decoded(text), list):
            return actions
    return [text]


@derived("pose")
def pose(
    action: Annotated[
        str, typer.Argument(metavar="[ACTION]", help=", ".join(get_args(PoseAction)) + ".")
    ] = "list",
    name: Name = None,
    as_json: bool = False,
    **arguments: object,
) -> None:
    """List, show, save, go to, nudge or delete a named place."""
    run_tool("pose", {"action": action, "name": name, **arguments}, as_json=as_json)


@derived("motion")
def motion(
    action: Annotated[
        str,
        typer.Argument(
            metavar="[ACTION]", help=", ".join(get_args(MotionAction)) + "; or a name, to run it."
        ),
    ] = "list",
    name: Name = None,
    as_json: bool = False,
    **arguments: object,
) -> None:
    """List, show, run, save, record or delete a sequence of keyframes."""
    if name is None and action not in get_args(MotionAction):
        action, name = "run", action
    run_tool("motion", {"action": action, "name": name, **arguments}, as_json=as_json)
