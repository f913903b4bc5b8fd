"""`fomo setup`: from a plugged-in arm to its first move, with a question before each step."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from fomo_ros.cli.options import aimed
from fomo_ros.cli.output import result_of
from fomo_ros.cli.setup_servos import check_servos, choose_port
from fomo_ros.client.arm import connect
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.hosts.bringup.succession import take_over
from fomo_ros.model.profile import Profile
from fomo_ros.settings import variable
from fomo_ros.store import lerobot
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.preferences import Preferences, load_preferences, real_folder, save_preferences
from fomo_ros.store.profiles import load_profile, shipped_robots
from fomo_ros.tools.results import text_of
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import DriverState
from fomo_ros.waiting import wait_until

_FIRST_POSE = "attention"
_SWEEP_SECONDS = 40
_SERVOS_WITHIN = 10.0  # seconds, for a host that was only just started


@aimed
def setup(
    port: Annotated[
        str, typer.Option(metavar="DEVICE", help="The servo adapter.", show_default=False)
    ] = "",
    ids: Annotated[
        bool, typer.Option("--ids", help="Give the servos their ids, one at a time.")
    ] = False,
) -> None:
    """Take a plugged-in arm to its first move, and remember its robot and port."""
    target = Target.from_environment(cockpit=False)
    if target.sim and (port or ids):
        raise Refusal(Code.BAD_ARGUMENT, "A simulated arm brings its own port and ids.")
    if not target.sim:
        take_over(target.domain, target.namespace)
    with Connection(target) as connection:
        if connection.runs_here():
            raise Refusal(
                Code.BUSY, f"A host is running in {target.place}. End it, and run setup again."
            )
    remembered = Preferences()
    with suppress(Refusal):  # a damaged file is about to be replaced
        remembered = load_preferences(target.home, target.namespace)
    robot, profile = _choose_robot(target, remembered)
    os.environ.update(FOMO_ROBOT=robot, FOMO_DASH="off")
    if not target.sim:
        port = os.environ["FOMO_PORT"] = choose_port(port or variable("FOMO_PORT", remembered.port))
        check_servos(port, profile, ids)
    if typer.confirm(f"Remember {profile.name}, so that no command needs a flag?", default=True):
        chosen = Preferences(robot, port or remembered.port)
        print(f"Saved in {save_preferences(target.home, target.namespace, chosen)}.")
    print("Starting the arm's host.")
    arm = connect()
    wait_until(lambda: (driver := arm.state().driver) and not driver.unreadable, _SERVOS_WITHIN)
    description = arm.describe()
    if not description.calibrated or typer.confirm("It is calibrated. Calibrate it again?"):
        _calibrate(arm.state().driver)
    if _FIRST_POSE in description.poses:
        _first_move()
    print("Done. Next: `fomo doctor` checks everything, and `fomo dash` opens the cockpit.")
    if any(joint.grips for joint in profile.joints):
        print("Before it picks anything up, measure the table: `fomo calibrate --touch --i-know`.")


def _choose_robot(target: Target, remembered: Preferences) -> tuple[str, Profile]:
    robot = target.robot
    while True:
        robot = (
            robot
            or typer.prompt(
                "Which robot is it: so101 or so100 (add +wrist_camera if it has one), fomo (with a "
                "camera head), or a file?",
                default=remembered.robot or _likeliest_robot(target),
            ).strip()
        )
        try:
            profile = load_profile(robot)
        except Refusal as refusal:
            print(refusal.text)
            robot = ""
        else:
            ours = robot.lower().partition("+")[0] in shipped_robots()
            return robot.lower() if ours else str(Path(robot).expanduser().absolute()), profile


def _likeliest_robot(target: Target) -> str:
    """All have the same servos, so only an earlier calibration or a head's camera can tell."""
    folder = real_folder(target.home, target.namespace)
    for robot in ("fomo", "so101"):  # an SO-100's calibration is like an SO-101's
        if CalibrationFile(folder, load_profile(robot)).load_if_valid():
            return robot
    return "fomo" if variable("FOMO_NICLA_URL") or variable("FOMO_NICLA_PORT") else "so101"


def _calibrate(driver: DriverState | None) -> None:
    if problem := driver.unreadable if driver else Refusal(Code.NO_ARM, "The driver is silent."):
        raise problem
    print("Fold the arm, so that it rests by itself with any gripper shut. That becomes its home.")
    arm = lerobot.fingerprint(driver.servos if driver else ())
    files = lerobot.made_for(arm, lerobot.cached_files())
    if not files:
        print("LeRobot has no calibration on this machine that fits these servos.")
    while True:
        for file in files:
            if typer.confirm(f"Is it folded? Import LeRobot's {file}?", default=True):
                if _run("calibrate", mode="import", source=str(file.absolute())):
                    return
                break
        else:
            question = f"Measure it by hand? You have {_SWEEP_SECONDS} s to move each joint."
            typer.confirm(question, default=True, abort=True)
            if _run("calibrate", mode="manual", hold_seconds=_SWEEP_SECONDS):
                return


def _first_move() -> None:
    question = "Is the base clamped, with room all around? Lift the wrist a little, and fold again?"
    if typer.confirm(question) and not (
        _run("pose", action="goto", name=_FIRST_POSE)
        and _run("move", actions=[{"home": True}, {"torque": False}])
    ):
        raise typer.Exit(1)


def _run(tool: str, **arguments: object) -> bool:
    """Run a tool as a person who has just agreed to it. A stop ends the whole setup."""
    result = result_of(tool, {**arguments, "i_know": True})
    print(text_of(result))
    if result.get("code") in (Code.STOPPED, Code.CANCELLED):
        raise typer.Exit(1)
    return bool(result["status"] == "success")
