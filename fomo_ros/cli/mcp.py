"""`fomo mcp`: the tools, for an MCP client."""

import asyncio
import json
import os
from pathlib import Path
from typing import Annotated

import typer

from fomo_ros.cli.options import (
    AllowCalibrationOption,
    G1OnlyOption,
    G1Option,
    IKnowOption,
    ReadOnlyOption,
    aimed,
)
from fomo_ros.cli.output import needs_extra
from fomo_ros.client.target import Target
from fomo_ros.hosts.bringup.start import python_command
from fomo_ros.settings import variable
from fomo_ros.store.profiles import FILE as PROFILE_FILE
from fomo_ros.tools.catalogue import chosen_tools
from fomo_ros.tools.policy import Policy
from fomo_ros.vocabulary.errors import Code, Refusal

# An MCP client starts its server in a bare environment, and in a folder of its own choosing.
_SETTINGS = ("FOMO_", "ROS_", "RMW_", "FASTDDS_", "FASTRTPS_", "CYCLONEDDS_")
_SOURCED_ROS = ("AMENT_PREFIX_PATH", "LD_LIBRARY_PATH", "PYTHONPATH")


@aimed
def mcp(
    read_only: ReadOnlyOption = False,
    allow_calibration: AllowCalibrationOption = False,
    i_know: IKnowOption = False,
    g1: G1Option = False,
    g1_only: G1OnlyOption = False,
    ask: Annotated[
        bool, typer.Option("--ask", help="Only you open the gate: each motion waits for your word.")
    ] = False,
    print_config: Annotated[
        bool, typer.Option("--print-config", help="Print a client's settings for these options.")
    ] = False,
) -> None:
    """Serve the tools over MCP, on standard input and output."""
    Target.from_environment()  # a bad setting is better refused now than at every call
    if ask and i_know:
        raise Refusal(Code.BAD_ARGUMENT, "--i-know opens the gate that --ask keeps. Give one.")
    if print_config:
        flags = {
            "--read-only": read_only,
            "--allow-calibration": allow_calibration,
            "--i-know": i_know,
            "--g1": g1,
            "--g1-only": g1_only,
            "--ask": ask,
        }
        print(json.dumps(_config([flag for flag, given in flags.items() if given]), indent=2))
        return
    with needs_extra("mcp"):
        from fomo_ros.tools.mcp_server import ToolServer

    policy = Policy(read_only=read_only, allow_calibration=allow_calibration, gate_open=i_know)
    asyncio.run(ToolServer(chosen_tools(g1, g1_only), policy, ask).serve())


def _config(flags: list[str]) -> object:
    paths = _SOURCED_ROS if variable("AMENT_PREFIX_PATH") else ()
    settings = {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith(_SETTINGS) or name in paths
    }
    for name in ("FOMO_HOME", "FOMO_ROBOT", "FOMO_PORT", "FOMO_NICLA_PORT"):
        path = Path(settings.get(name, "")).expanduser()
        is_path = path.is_file() or path.is_char_device() or (path / PROFILE_FILE).is_file()
        if settings.get(name) and (is_path or name == "FOMO_HOME"):
            settings[name] = str(path.absolute())
    python, *arguments = python_command("fomo_ros.cli.main")
    arguments += ["mcp", *flags]
    return {"mcpServers": {"fomo": {"command": python, "args": arguments, "env": settings}}}
