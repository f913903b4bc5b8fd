"""`fomo tools`: what an agent can say."""

import json
import textwrap
from typing import Annotated

import typer

from fomo_ros.tools.catalogue import all_tools
from fomo_ros.tools.reference import markdown, signature
from fomo_ros.tools.schemas import plain_schema


def tools(
    as_json: Annotated[bool, typer.Option("--json", help="Print their JSON schemas.")] = False,
    as_markdown: Annotated[bool, typer.Option("--markdown", help="Print the reference.")] = False,
) -> None:
    """List the tools and their arguments."""
    if as_markdown:
        print(markdown(all_tools()), end="")
    elif as_json:
        entries = [
            {"name": tool.name, "description": tool.description, "schema": plain_schema(tool)}
            for tool in all_tools()
        ]
        print(json.dumps(entries, indent=1))
    else:
        for tool in all_tools():
            print(textwrap.fill(signature(tool), 100, subsequent_indent=" " * 8))
            print(textwrap.indent(textwrap.fill(tool.description, 96), " " * 4), end="\n\n")
