"""`fomo tools`: what an agent can say."""

import json
import textwrap
from typing import Annotated

import typer

from fomo_ros.cli.options import aimed
from fomo_ros.tools.catalogue import all_tools
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.reference import markdown, signature
from fomo_ros.tools.robot_words import present_robot
from fomo_ros.tools.schemas import tool_schemas


@aimed
def tools(
    as_json: Annotated[bool, typer.Option("--json", help="Print their JSON schemas.")] = False,
    as_markdown: Annotated[bool, typer.Option("--markdown", help="Print the reference.")] = False,
) -> None:
    """List the tools and their arguments."""
    if as_markdown:
        print(markdown(all_tools()), end="")
        return
    shown = tool_schemas(all_tools(), Policy(), present_robot())
    if as_json:
        entries = [
            {"name": s.name, "description": s.description, "schema": s.schema} for s in shown
        ]
        print(json.dumps(entries, indent=1))
        return
    for each in shown:
        print(textwrap.fill(signature(each.tool), 100, subsequent_indent=" " * 8))
        print(textwrap.indent(textwrap.fill(each.description, 96), " " * 4), end="\n\n")
