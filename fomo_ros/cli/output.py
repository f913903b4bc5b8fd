"""Running a tool from a terminal: its progress, Ctrl-C, its result and the exit code."""

import json
import shutil
import signal
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from typing import NoReturn

import typer

from fomo_ros import cli
from fomo_ros.client.calls import Asked
from fomo_ros.system import ending_signals
from fomo_ros.tools.calls import call_tool
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.definition import Given, ToolResult, error
from fomo_ros.tools.results import text_of, to_json
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status

_LONG = 2.0  # seconds of work from which progress is shown
_LOG_EVERY = 5.0  # seconds between lines of progress, where one cannot be redrawn


def run_tool(name: str, arguments: Given, *, as_json: bool = False) -> NoReturn:
    """Run a tool, print its result and exit."""
    finish(result_of(name, arguments, as_json=as_json), as_json=as_json)


def result_of(name: str, arguments: Given, *, as_json: bool = False) -> ToolResult:
    """Run a tool. Ctrl-C stops the robot, and arguments that do not parse are bad usage."""
    tool = find_tool(name)
    try:
        if not tool.has_stop(arguments):
            tool.parse(arguments)
    except Refusal as refusal:
        bad_usage(refusal, as_json=as_json)
    cancelled, asked = threading.Event(), Asked(time=cli.typed_at)
    with on_interrupt(cancelled.set), _ProgressLine() as line:
        return call_tool(tool, arguments, progress=line.show, cancelled=cancelled, asked=asked)


def finish(result: ToolResult, *, as_json: bool = False) -> NoReturn:
    """Print a result, and exit with 0 if it is a success, else with 1."""
    if as_json:
        print_json(result)
    else:
        print(text_of(result))
    raise typer.Exit(0 if result["status"] == "success" else 1)


def print_json(result: ToolResult) -> None:
    """Print a whole result."""
    print(json.dumps(to_json(result)))


def bad_usage(refusal: Refusal, *, as_json: bool = False) -> NoReturn:
    """Exit with 2."""
    if as_json:
        print(json.dumps(error(refusal)))
    else:
        print(refusal.text, file=sys.stderr)
    raise typer.Exit(2)


@contextmanager
def on_interrupt(react: Callable[[], object]) -> Iterator[None]:
    """Answer Ctrl-C, a kill or a closed terminal by calling `react`. Another Ctrl-C ends it all."""

    def interrupted(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        react()

    before = {number: signal.signal(number, interrupted) for number in ending_signals()}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn the failed import of an optional library into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as missing:
        if not missing.name or missing.name.startswith("fomo_ros"):
            raise
        raise Refusal(
            Code.NOT_FOUND,
            f"This needs the {extra} extra ({missing.name} is not installed). "
            f"Add it with: {_install_command(extra)}",
        ) from None


def _install_command(extra: str) -> str:
    """fomo_ros is in no package index, so name the place that it was installed from."""
    installed = next(iter(metadata.distributions(name="fomo_ros")), None)
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    if "url" not in origin:
        return f'pip install "PATH_OF_THE_CLONE[{extra}]"'
    scheme = f"{origin['vcs_info']['vcs']}+" if "vcs_info" in origin else ""
    return f'pip install "fomo_ros[{extra}] @ {scheme}{origin["url"]}"'


class _ProgressLine:
    """Progress on standard error: one line that is redrawn, or now and then a line in a log."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._hint, self._due, self._rows = "", 0.0, 0

    def __enter__(self) -> "_ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self._wipe()

    def show(self, progress: Status) -> None:
        if progress.hint and progress.hint != self._hint:
            self._hint = progress.hint
            self._wipe()
            print(progress.hint, file=sys.stderr)
        is_long = progress.total_s >= (_LONG if self._redraws else _LOG_EVERY)
        if is_long and (self._redraws or progress.done_s >= self._due):
            self._due = progress.done_s + _LOG_EVERY
            line = f"{progress.busy}: {progress.done_s:.0f} of {progress.total_s:.0f} s"
            line += f". {progress.detail}" if progress.detail else ""
            rows = textwrap.wrap(line, shutil.get_terminal_size().columns - 1)
            self._wipe()
            print("\n".join(rows) if self._redraws else line, file=sys.stderr, flush=True)
            self._rows = len(rows) * self._redraws

    def _wipe(self) -> None:
        if self._rows:
            print(f"\x1b[{self._rows}A\x1b[J", end="", file=sys.stderr, flush=True)
        self._rows = 0
