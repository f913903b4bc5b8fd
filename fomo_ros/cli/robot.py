"""`fomo robot`: a profile from a URDF, and MoveIt's configuration from a profile."""

from pathlib import Path
from typing import Annotated

import typer

from fomo_ros import settings
from fomo_ros.cli.options import aimed
from fomo_ros.cli.output import needs_extra
from fomo_ros.vocabulary.errors import Code, Refusal

app = typer.Typer(no_args_is_help=True, help="Import a URDF, or export to MoveIt.")


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.urdf", show_default=False)],
) -> None:
    """Make a profile in this folder from a URDF with meshes, and say what was guessed."""
    with needs_extra("meshes"):
        from fomo_ros.profiles.from_urdf import import_urdf

    for guess in import_urdf(file, Path.cwd()):
        print(f"- {guess}")
    print(f"The profile is in {Path.cwd()}. Look at it with: fomo dash --sim --robot .")


@app.command("export-moveit")
@aimed
def export_moveit(folder: Annotated[Path, typer.Argument(show_default=False)]) -> None:
    """Write MoveIt's configuration for this arm: its limits, its fold and its zones."""
    from fomo_ros.profiles import moveit
    from fomo_ros.sim.servos.robot import true_calibration
    from fomo_ros.store.calibration import CalibrationFile
    from fomo_ros.store.robot import Robot
    from fomo_ros.store.zones import load_zones

    home, namespace = settings.variable("FOMO_HOME"), settings.ros_namespace()
    robot, simulated = _meant(home, namespace)
    arm = Robot.of({"robot": robot, "simulated": simulated, "home": home}, namespace)
    file = CalibrationFile(arm.folder, arm.profile)
    never_started = simulated and not (home or file.path.exists())
    calibration = true_calibration(arm.profile) if never_started else file.load()
    files = moveit.export_moveit(calibration, load_zones(arm.folder), namespace, folder)
    print(f"Wrote {', '.join(each.name for each in files)} in {folder}, from {arm.folder}.")
    print(
        f"They are for the {arm.profile.name}. Export again when its calibration or zones change."
    )


def _meant(home: str, namespace: str) -> tuple[str, bool]:
    """The robot, and whether it is simulated. As for any command, it is the one that runs here."""
    from fomo_ros.client.local import SocketLink
    from fomo_ros.client.target import Target
    from fomo_ros.store.preferences import chosen_robot
    from fomo_ros.store.profiles import load_profile
    from fomo_ros.vocabulary.reads import StateRequest

    robot, link = chosen_robot("", home, namespace), SocketLink(Target.from_environment())
    if not link.listens("bridge"):
        return robot, settings.wants_simulation()
    state = link.call(StateRequest()).checked()
    if load_profile(robot).name == state.robot:
        return robot, state.outcome.simulated
    if not settings.is_shipped(state.robot.partition("+")[0]):
        raise Refusal(Code.BAD_ARGUMENT, f"The arm here is {state.robot}. Give --robot its folder.")
    return state.robot, state.outcome.simulated
