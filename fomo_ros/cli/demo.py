"""`fomo demo`: one sentence, played on a simulated arm through the real host."""

import os
import tempfile
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

from fomo_ros.cli.options import aimed
from fomo_ros.cli.output import result_of
from fomo_ros.client.connection import close_shared_connections, shared_connection
from fomo_ros.hosts.bringup.network import loopback_environment, private_domain
from fomo_ros.settings import DEFAULT_ROBOT, wants_physics
from fomo_ros.sim.physics import require_mujoco
from fomo_ros.sim.physics.props import BOWL, TABLE
from fomo_ros.sim.physics.world_state import whereabouts
from fomo_ros.sim.servos.robot import seed_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.tools.definition import Given, ToolResult
from fomo_ros.tools.results import text_of
from fomo_ros.vocabulary.errors import Code, Refusal

SENTENCE: tuple[tuple[str, str, Given], ...] = (
    ("look 40 degrees left", "move", {"actions": [{"look": {"pan": 40}}], "i_know": True}),
    ("tilt up a little", "move", {"actions": [{"joint": "tilt", "by": 15}], "i_know": True}),
    ("take a photo", "photo", {}),
    ("then nod", "motion", {"action": "run", "name": "approve", "i_know": True}),
)
ERRAND = "take a photo, pick the red cube, and put it in the bowl"
_KEPT = ("FOMO_NO_ROS", "FOMO_RUNTIME")


@aimed
def demo() -> None:
    """Play a sentence on a simulated arm; with --robot so101, pick a cube. Never a real arm."""
    robot = os.environ.get("FOMO_ROBOT", "").strip() or DEFAULT_ROBOT
    profile = load_profile(robot)
    picks = any(joint.grips for joint in profile.joints)
    if not (picks or profile.head):
        raise Refusal(Code.BAD_ARGUMENT, f"The demo needs a head or a gripper: {robot} has none.")
    physics = picks or wants_physics()
    if physics:
        require_mujoco()
    folder = Path(tempfile.mkdtemp(prefix="fomo-demo-"))
    seed_calibration(folder, profile)
    sentence = ERRAND if picks else ", ".join(words for words, _, _ in SENTENCE)
    play: Callable[[], str] = partial(_fetch_the_cube, folder) if picks else _look_and_nod
    with private_domain() as domain:
        _seal_environment(domain, folder)
        os.environ.update(FOMO_ROBOT=robot, FOMO_PHYSICS=str(int(physics)))
        print(f'"{sentence}"\n')
        where = (
            f"on loopback, in ROS domain {domain}"
            if shared_connection().uses_ros
            else "with no ROS"
        )
        print(f"Starting a simulated arm {where}.", flush=True)
        try:
            photo = play()
        finally:
            close_shared_connections()
    print(f"\nThe photo is {photo}")


def _look_and_nod() -> str:
    results = [_play(*step) for step in SENTENCE]
    return next(str(result["path"]) for result in results if "path" in result)


def _fetch_the_cube(folder: Path) -> str:
    """The cube is found in the photo alone. The physics is asked only for the proof."""
    from fomo_ros.sim.physics.cube_finder import cube_pixel  # OpenCV is slow to load

    photo = str(_play("take a photo", "photo", {})["path"])
    pixel = list(cube_pixel(Path(photo).read_bytes(), "red"))
    for words, action in (
        (f"pick the red cube, which the photo shows at {pixel}", {"pick": {"pixel": pixel}}),
        ("put it in the bowl", {"place": {"point": [BOWL.x, BOWL.y, round(TABLE + 0.02, 2)]}}),
    ):
        _play(words, "move", {"actions": [action], "speed": 60, "i_know": True})
    _play("then fold", "move", {"actions": [{"home": True}], "speed": 90, "i_know": True})
    cube = whereabouts(folder)["red"]
    place = ", ".join(f"{metres:.3f}" for metres in cube.position)
    verdict = "in the bowl" if cube.in_bowl else "NOT in the bowl"
    print(f"\nThe physics has the red cube at [{place}] m: {verdict}.")
    if not cube.in_bowl:
        raise typer.Exit(1)
    return photo


def _seal_environment(domain: int, folder: Path) -> None:
    """Forget whatever says where a real robot is."""
    for name in [name for name in os.environ if name.startswith("FOMO_") and name not in _KEPT]:
        del os.environ[name]
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    os.environ.update(
        loopback_environment(),
        ROS_DOMAIN_ID=str(domain),
        FOMO_HOME=str(folder),
        FOMO_SIM="1",
        FOMO_DASH="off",
    )


def _play(words: str, tool: str, arguments: Given) -> ToolResult:
    call = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    print(f"\n{words}\n  {tool}({call})", flush=True)
    result = result_of(tool, arguments)
    print(textwrap.indent(text_of(result), "  "), flush=True)
    if result["status"] != "success":
        raise typer.Exit(1)
    return result
