"""Taking each contender through the measurements, one at a time."""

import dataclasses
import subprocess
import sys
from collections.abc import Callable, Collection
from time import monotonic

from bench import moving, serving, validating
from bench.contenders import Contender, Local, Peer, PeerWithDashboard, entered, install_peer
from bench.devices import Devices, plugged_in
from bench.processes import READ, Caller
from bench.table import LOCAL, ROS, Figures, Row

_WITH_A_CALLER: dict[str, Callable[[Contender, Caller], Figures]] = {
    "state": moving.state,
    "starts": moving.starts,
    "floors": moving.floors,
    "jams": moving.jams,
    "photos": serving.photos,
    "cold-stops": serving.cold_stops,
    "stops": moving.stops,
    "refusals": validating.refusals,
}
PARTS = ("validation", "up", "idle", *_WITH_A_CALLER, "top-rate")

_PEER, _SERVED = "fomo-the-arm", "with its dashboard"
_NEED_A_SERVER = {"up", "idle", "cold-stops", "stops"}
_FLAT_OUT = 2000.0  # Hz, far more than the wire carries
_FLAT_OUT_SECONDS = 4.0
_FLAT_OUT_RUNS = range(3)  # the best counts: a virtual machine's host takes cores away at times


def compare(parts: Collection[str], peer: bool) -> dict[str, Figures]:
    """The table's columns, ours first."""
    if peer:
        install_peer()
    ours = validating.validation() if "validation" in parts else {}
    columns = {ROS: ours | _column(ROS, Contender, parts)}
    columns[LOCAL] = _column(LOCAL, Local, set(parts) - {"refusals", "top-rate"})
    if peer:
        columns[_PEER] = _column(_PEER, Peer, set(parts) - {"floors", "refusals", "top-rate"})
        columns[_SERVED] = _column(_SERVED, PeerWithDashboard, set(parts) & _NEED_A_SERVER)
        for column in (columns[ROS], columns[LOCAL]) if "starts" in parts else ():
            theirs = columns[_PEER][Row.FIRST_GOAL]
            column[Row.FIRST_GOAL_SHARE] = column[Row.FIRST_GOAL] / theirs
    columns["bare loop"] = bare = _bare_column(parts)
    if "top-rate" in parts:
        ours = columns[ROS]
        ours[Row.TOP_RATE_SHARE] = ours[Row.TOP_RATE] / bare[Row.TOP_RATE]
    return columns


def _column(name: str, kind: type[Contender], parts: Collection[str]) -> Figures:
    figures: Figures = {}

    def due(part: str) -> bool:
        if part in parts:
            print(f"{name}: {part}", file=sys.stderr)
        return part in parts

    with entered(kind) as contender:
        if due("up"):
            figures |= _starts(contender)
        with contender.serving() as server:
            if server and due("idle"):
                figures |= serving.idle(server)
            with contender.caller() as caller:
                caller.do("move", **READ)  # the first call imports and connects
                for part, measure in _WITH_A_CALLER.items():
                    if due(part):
                        figures |= measure(contender, caller)
        if due("top-rate"):
            figures[Row.TOP_RATE] = max(_top_rate(contender) for _ in _FLAT_OUT_RUNS)
    return figures


def _starts(contender: Contender) -> Figures:
    times = {Row.UP: serving.start(contender)}
    if not isinstance(contender, Peer):
        unwired = dict.fromkeys(("FOMO_PORT", "FOMO_NICLA_URL", "FOMO_NICLA_PORT"), "")
        alone = dataclasses.replace(contender, environment=contender.environment | unwired)
        times[Row.UP_SIM] = serving.start(alone, "--sim")
    return {row: seconds for row, seconds in times.items() if seconds}


def _top_rate(contender: Contender) -> float:
    """Cycles a second that end in a goal, with every node running and a move under way."""
    devices = contender.devices
    parameters = devices.home / "flat-out.yaml"
    parameters.write_text(f"/**/fomo_driver: {{ros__parameters: {{rate: {_FLAT_OUT}}}}}")
    with (
        devices.still_picture(),
        contender.serving("--params-file", str(parameters)),
        contender.caller() as caller,
    ):
        began, _ = moving.long_move(devices, caller, _FLAT_OUT_SECONDS)
    return _goal_rate(devices, began)


def _goal_rate(devices: Devices, since: float) -> float:
    return moving.rate_of([goal.time for goal in devices.goals(since)])


def _bare_column(parts: Collection[str]) -> Figures:
    figures: Figures = {}
    with plugged_in() as devices:

        def loop(rate: float, seconds: float) -> float:
            began, port = monotonic(), devices.environment["FOMO_PORT"]
            command = [sys.executable, "-m", "bench.bare_loop", port, str(rate), str(seconds)]
            subprocess.run(command, env=devices.environment, check=True)
            return began

        if "top-rate" in parts:
            runs = (loop(_FLAT_OUT, _FLAT_OUT_SECONDS) for _ in _FLAT_OUT_RUNS)
            figures[Row.TOP_RATE] = max(_goal_rate(devices, began) for began in runs)
        if "state" in parts:
            figures |= moving.state_figures(
                devices.readings(loop(100, moving.WATCHED), monotonic())
            )
    return figures
