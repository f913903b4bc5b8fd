"""`fomo doctor`: what is wrong, and how to mend it. Nothing moves."""

import json
from collections.abc import Iterator
from importlib import metadata
from typing import Any, Literal, NamedTuple

import typer

from fomo_ros.arm.rules import HOT, MIN_LIFT_VOLTAGE, WARM
from fomo_ros.cli.options import JsonOption, aimed
from fomo_ros.errors import Refusal
from fomo_ros.tools.calling import call_tool
from fomo_ros.tools.connection import Connection, is_ready
from fomo_ros.tools.results import text_of
from fomo_ros.tools.ros_graph import RosGraph, wait_until
from fomo_ros.tools.target import Target

_STARTING = 10.0  # seconds for nodes that were only just started
_CAMERA_TIMEOUT = 40.0  # seconds; each source may have to fail in turn


class Finding(NamedTuple):
    """One check. Unless it is ok, the text says what to do."""

    check: str
    verdict: Literal["ok", "note", "FAIL"]
    text: str


@aimed
def doctor(as_json: JsonOption = False) -> None:
    """Check the install, graph, port, servos, supply, calibration and camera."""
    findings = []
    with Connection(Target.from_environment()) as connection:
        for finding in examine(connection):
            findings.append(finding)
            if not as_json:
                text = finding.text.replace("\n", "\n" + " " * 19)
                print(f"{finding.verdict:<6}{finding.check:<13}{text}", flush=True)
    if as_json:
        print(json.dumps([finding._asdict() for finding in findings]))
    raise typer.Exit(int(any(finding.verdict == "FAIL" for finding in findings)))


def examine(connection: Connection) -> Iterator[Finding]:
    """Ask the nodes, since only the driver may open the port. They are started if need be."""
    yield _install()
    try:
        running = connection.find()
        way = running or connection.reach()
    except Refusal as refusal:
        yield Finding("graph", "FAIL", refusal.text)
        return
    if not isinstance(way, RosGraph):
        cockpit = connection.target.cockpit
        yield Finding("graph", "note", f"Behind {cockpit}. For every check, run this there.")
        yield _tool(connection, "servos", "move")
        yield _calibration(connection)
        return
    wait_until(lambda: is_ready(way), _STARTING)
    status, state = way.status(), way.arm_state()
    yield _graph(connection.target.place, bool(running), status, state)
    if state:
        yield from _bus(state)
    if status:
        yield _calibration(connection)
        closed = f'Closed. Pass --i-know, or write {{"ok": true}} to {status.home}/bench.json.'
        yield Finding("gate", *(("ok", "Open.") if status.gate_open else ("note", closed)))
        yield _camera(way)


def _install() -> Finding:
    try:
        version = metadata.version("fomo-the-arm")
    except metadata.PackageNotFoundError:
        return Finding("install", "ok", "No fomo-the-arm is installed beside fomo_ros.")
    return Finding(
        "install",
        "FAIL",
        f"fomo-the-arm {version} is installed too, and has the same `fomo` package and command. "
        "Run `pip uninstall fomo-the-arm`, then install fomo_ros again with --force-reinstall.",
    )


def _graph(place: str, was_running: bool, status: Any, state: Any) -> Finding:
    silent = [name for name, heard in (("driver", state), ("bridge", status)) if not heard]
    if silent or (state.connected and not status.ready):
        return Finding(
            "graph",
            "FAIL",
            f"No answer from the {' or the '.join(silent) or 'guard'} in {place}. See what "
            "`fomo up` or `ros2 launch` prints, and check that ROS's variables are the same here.",
        )
    what = f"{'a simulated ' if status.simulated else ''}{status.robot}"
    if was_running:
        return Finding("graph", "ok", f"The nodes of {what} run in {place}.")
    return Finding("graph", "ok", f"None was running in {place}; started one for {what}, for now.")


def _bus(state: Any) -> Iterator[Finding]:
    heard = [servo for servo in state.servos if servo.fresh]
    if not (state.connected or heard):
        yield Finding("port", "FAIL", state.problem)
        return
    yield Finding("port", "ok", f"{state.port} is open, with permission to read and write.")
    yield _servos(state)
    if heard:
        yield _rail(heard)


def _servos(state: Any) -> Finding:
    failures, notes = [], list(state.notes)
    for servo in state.servos:
        name = f"{servo.name} ({servo.id})"
        if not servo.fresh:
            failures.append(f"{name} is silent. Check the supply, its cable and its id.")
        elif servo.unfit:
            failures.append(f"{name}: {servo.unfit}")
        elif servo.temperature >= WARM:
            remarks = failures if servo.temperature >= HOT else notes
            remarks.append(f"{name} is at {servo.temperature:.0f} °C. Fold the arm; let it cool.")
        elif servo.faults:
            notes.append(f"{name} reports {', '.join(servo.faults)}. Check the supply and load.")
    if failures or notes:
        return Finding("servos", "FAIL" if failures else "note", "\n".join(failures + notes))
    return Finding("servos", "ok", f"All {len(state.servos)} answer.")


def _rail(servos: list[Any]) -> Finding:
    if over := [servo for servo in servos if servo.voltage > servo.max_voltage]:
        text = f"{over[0].voltage:.1f} V is above the servos' {over[0].max_voltage:.1f} V."
        return Finding("rail", "FAIL", f"{text} Unplug this supply, and use the arm's own.")
    volts = min(servo.voltage for servo in servos)
    if volts < MIN_LIFT_VOLTAGE:
        text = f"{volts:.1f} V is under the {MIN_LIFT_VOLTAGE:.1f} V that lifting needs."
        return Finding("rail", "FAIL", f"{text} Plug in the arm's supply; USB is not enough.")
    return Finding("rail", "ok", f"{volts:.1f} V.")


def _calibration(connection: Connection) -> Finding:
    result = call_tool("calibrate", {}, connection=connection)
    if result["status"] == "success" and result["calib"]["servos"]:
        return Finding("calibration", "ok", f"Made {result['calib']['t']}.")
    return Finding("calibration", "FAIL", text_of(result))


def _tool(connection: Connection, check: str, tool: str) -> Finding:
    result = call_tool(tool, {}, connection=connection)
    return Finding(check, "ok" if result["status"] == "success" else "FAIL", text_of(result))


def _camera(graph: RosGraph) -> Finding:
    try:
        capture = ("camera/capture", "fomo_msgs/srv/Capture")
        outcome = graph.ask(*capture, {}, _CAMERA_TIMEOUT, lambda _: None).outcome
    except Refusal:
        return Finding("camera", "FAIL", "The camera node does not answer. See what it prints.")
    return Finding("camera", "ok" if outcome.ok else "FAIL", outcome.text)
