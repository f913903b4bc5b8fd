"""What the servers cost: starting, idling, a photo, and a stop from the command line."""

import math
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from statistics import median
from time import monotonic, sleep
from typing import Any

import psutil

from bench.contenders import Contender
from bench.devices import Devices
from bench.processes import Caller, Program, turn, wait_for
from bench.table import Figures, Row
from fomo_ros.client.ros_client import RosClient

_STARTS = 5
_PHOTOS = 20
_IDLE = 10.0  # seconds


@contextmanager
def listening(devices: Devices, topic: str, kind: str) -> Iterator[list[tuple[float, Any]]]:
    """A list that grows with each message of a topic, and the time at which it came."""
    heard: list[tuple[float, Any]] = []
    client = RosClient("", int(devices.environment["ROS_DOMAIN_ID"]))
    try:
        client.subscribe(topic, kind, lambda message: heard.append((monotonic(), message)), 32)
        yield heard
    finally:
        client.close()


def start(contender: Contender, *options: str) -> float | None:
    """Seconds from the start of its server's process until that has the arm."""
    times = []
    for _ in range(_STARTS):
        with contender.serving(*options) as server:
            if server is None:
                return None
            times.append(monotonic() - server.began)
    return median(times)


def idle(server: Program) -> Figures:
    """All of a server's processes, with its camera streaming and no caller."""
    nodes, parent = server.nodes(), psutil.Process(server.process.pid)
    counted = [parent, *nodes.values()]
    sleep(2)
    began, before = monotonic(), cpu_seconds(counted)
    sleep(_IDLE)
    share = (cpu_seconds(counted) - before) / (monotonic() - began)
    figures = {Row.IDLE_CPU: 100 * share, Row.IDLE_MEMORY: megabytes(counted)}
    if nodes:
        figures[Row.SHARED_ONCE] = _megabytes_shared_once(counted)
        figures[Row.HOST_MEMORY] = megabytes(nodes.values())
    return figures


def _megabytes_shared_once(processes: Iterable[psutil.Process]) -> float:
    own, shared = 0, Counter[str]()
    for process in processes:
        for area in process.memory_maps():
            own += area.private_clean + area.private_dirty
            shared[area.path] = max(shared[area.path], area.shared_clean + area.shared_dirty)
    return (own + shared.total()) / 1e6


def photos(contender: Contender, caller: Caller) -> Figures:
    """From the call until the photo is saved. The source is named, so no other camera is tried."""

    def typical() -> float:
        times = []
        for index in range(_PHOTOS):
            sleep(0.1 + index / _PHOTOS / 30)  # at every phase of the camera's 30 Hz
            times.append(caller.do("photo", source="lan").seconds)
        return 1000 * median(times)

    figures = {Row.PHOTO_COLD: typical()}
    if type(contender) is Contender:
        topic = ("camera/image_raw/compressed", "sensor_msgs/msg/CompressedImage")
        with listening(contender.devices, *topic) as frames:
            wait_for(lambda: len(frames) > 5, "the stream")
            figures[Row.PHOTO] = typical()
    return figures


def cold_stops(contender: Contender, caller: Caller) -> Figures:
    """From the start of its process: to the last goal that goes on, and to its end."""
    devices, holds, lives = contender.devices, [], []
    for _ in range(_STARTS):
        way = -math.copysign(1, devices.pan)
        caller.send("move", **turn(devices.pan + way * 90))
        devices.until_turning()
        began, command = monotonic(), contender.stop_command
        subprocess.run(command, env=contender.environment, capture_output=True, check=False)
        lives.append(monotonic() - began)
        stopped = caller.answer().seconds < 3
        furthest = max(devices.goals(began), key=lambda goal: way * goal.degrees)
        holds.append(furthest.time - began if stopped else math.inf)
    return {Row.COLD_HOLD: median(holds), Row.COLD_STOP: median(lives)}


def megabytes(processes: Iterable[psutil.Process]) -> float:
    """Resident memory. A library that they share is counted for each."""
    return sum(process.memory_info().rss for process in processes) / 1e6


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """Their CPU time so far."""
    return sum(sum(process.cpu_times()[:2]) for process in processes)
