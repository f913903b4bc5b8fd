"""Keeping a graph to this host, and to a ROS domain that nobody else uses."""

import random
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path

from filelock import FileLock, Timeout

from fomo_ros.link.addresses import place_key
from fomo_ros.settings import CONFIG, place, runtime_folder, variable
from fomo_ros.system import private_folder
from fomo_ros.vocabulary.errors import Code, Refusal

DDS_MIDDLEWARES = ("rmw_cyclonedds", "rmw_fastrtps")  # those that we can put on an interface

_PRIVATE_DOMAINS = range(40, 100)  # higher ones run into Linux's ephemeral ports
_LOOKING = 0.3  # seconds: longer than `is_claimed` holds a lock, so a look is not taken for a claim
_MENDING = 0.5
_PROFILE, _OLD_PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def claim(name: str, domain: int, namespace: str) -> FileLock:
    """The lock that a node holds for as long as it runs."""
    return FileLock(
        str(runtime_folder() / f"{name}@{place_key(domain, namespace)}.lock"), timeout=_LOOKING
    )


class Claim:
    """Holds that lock until it is released, or refuses. It takes it anew if its file is deleted."""

    def __init__(self, name: str, domain: int, namespace: str) -> None:
        self._released, taken = threading.Event(), Future[bool]()
        path = Path(claim(name, domain, namespace).lock_file)
        # On a thread, since filelock lets only the thread that took a lock release it.
        self._holder = threading.Thread(target=self._hold, args=(path, taken), daemon=True)
        self._holder.start()
        if not taken.result():
            raise Refusal(
                Code.BUSY,
                f"A {name} is already running in {place(namespace, domain)}. Stop it, or give "
                "this robot its own namespace.",
            )

    def release(self) -> None:
        """Give it up."""
        self._released.set()
        self._holder.join()

    def _hold(self, path: Path, taken: "Future[bool]") -> None:
        pause = 0.0
        while not self._released.wait(pause):
            with (
                suppress(OSError, Refusal),  # Timeout is an OSError
                FileLock(str(private_folder(path.parent) / path.name), timeout=_LOOKING),
            ):
                if not pause:
                    taken.set_result(True)
                while not self._released.wait(_MENDING) and path.exists():
                    pass
            if not taken.done():
                taken.set_result(False)
                return
            pause = 0.05


def is_claimed(name: str, domain: int, namespace: str) -> bool:
    """Whether this user runs such a node on this host. If not, that is known at once."""
    try:
        with claim(name, domain, namespace):
            return False
    except Timeout:
        return True


def loopback_environment() -> dict[str, str]:
    """The variables with which a ROS process listens and talks on 127.0.0.1 alone."""
    return {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        **_with_profile("loopback.xml"),
    }


def local_environment() -> dict[str, str]:
    """The variables that keep a ROS process to this host, and leave it its middleware."""
    environment = {**loopback_environment(), "CYCLONEDDS_URI": cyclone_on("lo")}
    del environment["RMW_IMPLEMENTATION"]
    return environment


def cyclone_on(interface: str) -> str:
    """A CYCLONEDDS_URI that keeps Cyclone DDS to one interface."""
    return (
        f'<CycloneDDS><Domain><General><Interfaces><NetworkInterface name="{escape(interface)}"/>'
        "</Interfaces></General></Domain></CycloneDDS>"
    )


def lan_environment() -> dict[str, str]:
    """The variables with which other hosts find a process quickly, unless a profile is set."""
    return {} if variable(_PROFILE) or variable(_OLD_PROFILE) else _with_profile("lan.xml")


def _with_profile(name: str) -> dict[str, str]:
    variables = {_PROFILE: str(CONFIG / "dds" / name)}
    if not _is_kilted_or_later():
        variables[_OLD_PROFILE] = variables[_PROFILE]
    elif variable(_OLD_PROFILE):
        variables[_OLD_PROFILE] = ""  # or Kilted would load that file as well
    return variables


def require_fast_dds() -> None:
    """Nodes on loopback run on Fast DDS. A caller on another middleware could not stop them."""
    chosen = variable("RMW_IMPLEMENTATION", "rmw_fastrtps_cpp")
    if not chosen.startswith("rmw_fastrtps"):
        raise Refusal(
            Code.NOT_ALLOWED,
            f"RMW_IMPLEMENTATION is {chosen[:60]}, and only Fast DDS can be kept to loopback here. "
            "Unset it, or start the nodes with `ros2 launch`, or with `fomo up --lan`, which "
            "follows your own ROS settings.",
        )


@contextmanager
def private_domain() -> Iterator[int]:
    """Hold a domain id on which no ROS process of this host runs."""
    for domain in random.sample(_PRIVATE_DOMAINS, len(_PRIVATE_DOMAINS)):
        lock = FileLock(str(runtime_folder() / f"domain-{domain}.lock"), timeout=0)
        with suppress(Timeout):
            lock.acquire()
        if not lock.is_locked:
            continue
        try:
            if str(domain) != variable("ROS_DOMAIN_ID") and _is_quiet(domain):
                yield domain
                return
        finally:
            lock.release()
    raise Refusal(Code.BUSY, "Every spare ROS domain of this host is in use.")


def _is_kilted_or_later() -> bool:
    from importlib import metadata  # slow, and the nodes never ask

    try:
        return int(metadata.version("ros-rclpy").split(".")[0]) >= 9
    except metadata.PackageNotFoundError:
        return variable("ROS_DISTRO") >= "kilted"  # the names run through the alphabet


def _is_quiet(domain: int) -> bool:
    """Whether the discovery ports of a domain's first participants, as RTPS sets them, are free."""
    first = 7400 + 250 * domain
    try:
        for port in (first, *range(first + 10, first + 30, 2)):
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True
