"""`fomo demo`: one sentence, played on a simulated arm through the real nodes."""

import os
import tempfile
import textwrap
from pathlib import Path

import typer

from fomo_ros.bringup.network import loopback_environment, private_domain
from fomo_ros.cli.output import result_of
from fomo_ros.client.connection import close_shared_connections, shared_connection
from fomo_ros.settings import DEFAULT_ROBOT
from fomo_ros.sim.servos import seed_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.tools.definition import Given, ToolResult
from fomo_ros.tools.results import text_of

SENTENCE: tuple[tuple[str, str, Given], ...] = (
    ("look 40 degrees left", "move", {"actions": [{"look": {"pan": 40}}], "i_know": True}),
    ("tilt up a little", "move", {"actions": [{"joint": "tilt", "by": 15}], "i_know": True}),
    ("take a photo", "photo", {}),
    ("then nod", "motion", {"action": "run", "name": "approve", "i_know": True}),
)
_KEPT = ("FOMO_NO_ROS", "FOMO_RUNTIME")


def demo() -> None:
    """Play a sentence on a simulated arm. It never reaches a real one."""
    profile, folder = load_profile(DEFAULT_ROBOT), Path(tempfile.mkdtemp(prefix="fomo-demo-"))
    seed_calibration(folder, profile)
    with private_domain() as domain:
        _seal_environment(domain, folder)
        print(f'"{", ".join(words for words, _, _ in SENTENCE)}"\n')
        where = (
            f"on loopback, in ROS domain {domain}"
            if shared_connection().uses_ros
            else "with no ROS"
        )
        print(f"Starting a simulated arm {where}.", flush=True)
        try:
            results = [_play(*step) for step in SENTENCE]
        finally:
            close_shared_connections()
    print(f"\nThe photo is {next(result['path'] for result in results if 'path' in result)}")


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
