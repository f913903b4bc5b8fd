"""`fomo robot`: a profile from a URDF, and MoveIt's configuration from a profile."""

from pathlib import Path
from typing import Annotated

import typer

from fomo_ros.cli.output import needs_extra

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


@app.callback()
def _group() -> None:
    pass
