"""The names that programs rely on: commands, flags, tools, routes, interfaces and parameters."""

import inspect
import re
from pathlib import Path

import typer
import yaml

import fomo.tools
from fomo_ros.cli import app
from fomo_ros.errors import Code

TOP = Path(app.__file__).parents[2]


def flags(command, words=()):
    for parameter in command.params:
        for name in (*parameter.opts, *parameter.secondary_opts):
            if name.startswith("-"):
                yield " ".join(["fomo", *words, name])
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, (*words, name))


def tools():
    for name in fomo.tools.__all__:
        if name.isupper():
            yield from (f"{name} has {tool.tool_name}" for tool in getattr(fomo.tools, name))
        else:
            parameters = inspect.signature(getattr(fomo.tools, name)).parameters
            yield from (f"{name} argument {place} {each}" for place, each in enumerate(parameters))


def routes():
    for path in (TOP / "fomo_ros" / "cockpit").glob("*.py"):
        for method, route in re.findall(r'@router\.(\w+)\(\s*"(.*?)"', path.read_text()):
            yield f"{method} {route}"


def interfaces():
    for path in (TOP / "msg" / "fomo_msgs").glob("*/*.*"):
        for part, text in enumerate(path.read_text().split("\n---")):
            for kind, field in re.findall(r"^([\w/\[\]<=]+) (\w+)", text, re.MULTILINE):
                yield f"{path.name} {part} {kind} {field}"


def parameters():
    for path in (TOP / "config" / "nodes").glob("*.yaml"):
        for name, definition in yaml.safe_load(path.read_text()).items():
            yield f"parameter {path.stem} {name} {definition.get('environment', '')}".strip()


def surface(monkeypatch):
    monkeypatch.setattr("sys.argv", ["fomo"])
    codes = (f"code {code.value}" for code in Code)
    commands = flags(typer.main.get_command(app.make_app()))
    return {*commands, *tools(), *routes(), *interfaces(), *parameters(), *codes}
