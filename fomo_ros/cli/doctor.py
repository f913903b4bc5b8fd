"""`fomo doctor`: what is wrong, and how to mend it."""

import json
from collections.abc import Iterator
from importlib import metadata
from typing import Annotated, Literal, NamedTuple

import typer

from fomo_ros.cli import health
from fomo_ros.cli.options import IKnowOption, JsonOption, aimed
from fomo_ros.client.arm import Client
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.safety.rules import HOT, WARM
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.records import HealthRequest
from fomo_ros.vocabulary.state import DriverState, RobotState, ServoState
from fomo_ros.waiting import wait_until

_STARTING = 10.0  # seconds for a host that was only just started


class Finding(NamedTuple):
    """One check. Unless it is ok, the text says what to do."""

    check: str
    verdict: Literal["ok", "note", "FAIL"]
    text: str


@aimed
def doctor(
    as_json: JsonOption = False,
    exercise: Annotated[
        bool, typer.Option("--exercise", help="Then raise the arm, and measure each joint's wear.")
    ] = False,
    i_know: IKnowOption = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Then plot load, heat and supply, until Ctrl-C.")
    ] = False,
) -> None:
    """Check the install, graph, port, servos, supply, calibration and camera."""
    if watch and as_json:
        raise Refusal(Code.BAD_ARGUMENT, "--watch draws for a person, so it goes without --json.")
    findings: list[Finding] = []

    def tell(found: Iterator[Finding]) -> None:
        for finding in found:
            findings.append(finding)
            if not as_json:
                text = finding.text.replace("\n", "\n" + " " * 21)
                print(f"{finding.verdict:<6}{finding.check:<15}{text}", flush=True)

    with Connection(Target.from_environment()) as connection:
        tell(examine(connection))
        reached = not any(f.check == "graph" and f.verdict == "FAIL" for f in findings)
        if exercise and reached:
            from fomo_ros.cli.exercise import exercised

            tell(exercised(Client(connection), i_know))
        if watch and reached:
            health.watch(Client(connection))
    if as_json:
        print(json.dumps([finding._asdict() for finding in findings]))
    raise typer.Exit(int(any(finding.verdict == "FAIL" for finding in findings)))


def examine(connection: Connection) -> Iterator[Finding]:
    """Ask the host, since only its driver may open the port. One is started if need be."""
    yield _install()
    arm = Client(connection)
    try:
        running = connection.find()
        if (running or connection.reach()) is connection.local:
            wait_until(connection.is_ready, _STARTING)
        state = arm.state()
    except Refusal as refusal:
        yield Finding("graph", "FAIL", refusal.text)
        return
    behind = running is not None and running is not connection.host()
    if behind:
        yield Finding("graph", "ok", f"Behind {connection.target.cockpit}, on another host.")
    else:
        yield _graph(connection.target.place, bool(running), state)
    if state.driver:
        yield from _bus(state.driver)
        yield _health(arm, with_plots=bool(running))
    if state.bridge:
        yield from _files(arm)
        yield _gate(state)
        yield _camera(arm)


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


def _graph(place: str, was_running: bool, state: RobotState) -> Finding:
    parts = {"driver": state.driver, "bridge": state.bridge}
    silent = [name for name, heard in parts.items() if not heard]
    if silent or not (state.guard and state.guard.ready):
        return Finding(
            "graph",
            "FAIL",
            f"No answer from the {' or the '.join(silent) or 'guard'} in {place}. See what "
            "`fomo up` or `ros2 launch` prints, and check that ROS's variables are the same here.",
        )
    what = f"{'a simulated ' if state.outcome.simulated else ''}{state.robot}"
    if was_running:
        return Finding("graph", "ok", f"The host of {what} runs in {place}.")
    return Finding("graph", "ok", f"None was running in {place}; started one for {what}, for now.")


def _bus(state: DriverState) -> Iterator[Finding]:
    heard = [servo for servo in state.servos if servo.fresh]
    if not (state.connected or heard):
        yield Finding("port", "FAIL", state.problem)
        return
    yield Finding("port", "ok", f"{state.port} is open, with permission to read and write.")
    yield _servos(state)
    if heard:
        yield _rail(heard, state.weak_supply)


def _servos(state: DriverState) -> Finding:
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


def _rail(servos: list[ServoState], weak: bool) -> Finding:
    if over := [servo for servo in servos if servo.voltage > servo.max_voltage]:
        text = f"{over[0].voltage:.1f} V is above the servos' {over[0].max_voltage:.1f} V."
        return Finding("rail", "FAIL", f"{text} Unplug this supply, and use the arm's own.")
    volts = min(servo.voltage for servo in servos)
    if weak:
        text = f"{volts:.1f} V is too little to lift this arm."
        return Finding("rail", "FAIL", f"{text} Plug in the arm's supply; USB is not enough.")
    return Finding("rail", "ok", f"{volts:.1f} V.")


def _health(arm: Client, with_plots: bool) -> Finding:
    try:
        found = arm.request(HealthRequest(health.PLOT_WIDTH * with_plots)).checked()
    except Refusal as refusal:
        return Finding("health", "note", refusal.text)
    worries = list(health.worries(found))
    lines = [*worries, *health.totals(found.servos), *health.plots(found.recent)]
    return Finding("health", "note" if worries else "ok", "\n".join(lines))


def _files(arm: Client) -> Iterator[Finding]:
    try:
        report, described = arm.calibrate(), arm.describe()
    except Refusal as refusal:
        yield Finding("calibration", "FAIL", refusal.text)
        return
    if not report.joints:
        yield Finding("calibration", "FAIL", report.outcome.text)
        return
    yield Finding("calibration", "ok", f"Made {report.t}.")
    if described.problems:
        yield Finding("zones", "FAIL", "\n".join(described.problems))
    else:
        table = "No table" if described.table is None else f"A table at {described.table:g} m"
        yield Finding("zones", "ok", f"{table}, and {len(described.boxes)} boxes.")


def _gate(state: RobotState) -> Finding:
    if state.driver and state.driver.locked:
        return Finding("gate", "note", "A stop has locked the arm. `fomo resume` lifts that.")
    if state.guard and state.guard.gate_open:
        return Finding("gate", "ok", "Open.")
    file = f"{state.guard.home}/bench.json" if state.guard else "bench.json"
    return Finding("gate", "note", f'Closed. Pass --i-know, or write {{"ok": true}} to {file}.')


def _camera(arm: Client) -> Finding:
    try:
        return Finding("camera", "ok", arm.capture().outcome.text)
    except Refusal as refusal:
        if arm.describe().head:
            return Finding("camera", "FAIL", refusal.text)
        return Finding("camera", "note", f"Only photos need one. {refusal.text}")
