"""What the servers cost: starting, idling, a photo, and a stop from the command line."""

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from statistics import median
from time import monotonic, sleep
from typing import Any

import psutil

from bench.contenders import Contender, Peer
from bench.devices import Devices
from bench.processes import Caller, Failure, Program, wait_for
from bench.table import Figures, Row
from fomo_ros.client.ros_client import RosClient

_STARTS = 5
_PHOTOS = 20
_IDLE = 10.0  # seconds
_FOUR_NODES = ("driver", "guard", "camera", "bridge")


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
    """The four nodes, or a server that has none, with no caller."""
    nodes, parent = server.nodes(), psutil.Process(server.process.pid)
    counted = [nodes[name] for name in _FOUR_NODES] if nodes else [parent]
    sleep(2)
    began, before = monotonic(), _cpu_seconds(counted)
    sleep(_IDLE)
    share = (_cpu_seconds(counted) - before) / (monotonic() - began)
    figures = {Row.IDLE_CPU: 100 * share, Row.IDLE_MEMORY: megabytes(counted)}
    if nodes:
        figures[Row.IDLE_MEMORY_ALL] = megabytes([parent, *nodes.values()])
    return figures


def photos(contender: Contender, caller: Caller) -> Figures:
    """From the call until the photo is saved. The source is named, so no other camera is tried."""

    def typical() -> float:
        times = []
        for index in range(_PHOTOS):
            sleep(0.1 + index / _PHOTOS / 30)  # at every phase of the camera's 30 Hz
            times.append(caller.do("photo", source="lan").seconds)
        return 1000 * median(times)

    figures = {Row.PHOTO_COLD: typical()}
    if not isinstance(contender, Peer):
        topic = ("camera/image_raw/compressed", "sensor_msgs/msg/CompressedImage")
        with listening(contender.devices, *topic) as frames:
            wait_for(lambda: len(frames) > 5, "the stream")
            figures[Row.PHOTO] = typical()
    return figures


def cold_stops(contender: Contender, _: Caller) -> Figures:
    """The whole life of the stop command's process."""
    times = []
    for _each in range(_STARTS):
        began, command = monotonic(), contender.stop_command
        ran = subprocess.run(command, env=contender.environment, capture_output=True, check=False)
        if ran.returncode:
            raise Failure(f"The stop command failed: {ran}")
        times.append(monotonic() - began)
    return {Row.COLD_STOP: median(times)}


def megabytes(processes: Iterable[psutil.Process]) -> float:
    """Resident memory. A library that they share is counted for each."""
    return sum(process.memory_info().rss for process in processes) / 1e6


def _cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
