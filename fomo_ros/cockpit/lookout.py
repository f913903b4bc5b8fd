"""What the cockpit knows of the robot: the nodes' last messages, and its state folder."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fomo_ros.arm.calibration import Calibration
from fomo_ros.arm.profile import Profile
from fomo_ros.arm.repertoire import Motion, Pose
from fomo_ros.arm.zones import Zones
from fomo_ros.errors import Refusal
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.log import Log
from fomo_ros.store.named import NamedStore, open_stores
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.zones import FILE as ZONES_FILE
from fomo_ros.store.zones import load_zones
from fomo_ros.tools.ros_graph import RosGraph
from fomo_ros.tools.target import SILENCE


class Folder:
    """One robot's state folder. The cockpit only reads it; changes go through the nodes."""

    def __init__(self, path: Path, profile: Profile) -> None:
        self.path, self.profile = path, profile
        self.calibration = CalibrationFile(path, profile)
        self.log = Log(path)
        self.photos = path / "photos"
        self._zones: tuple[str | None, Zones] = (None, Zones())

    @cached_property
    def stores(self) -> tuple[NamedStore[Pose], NamedStore[Motion]]:
        """Its poses and its motions."""
        return open_stores(self.path, self.profile)

    def zones(self) -> Zones:
        """The keep-out zones. They are the same object for as long as their file is unchanged."""
        revision = self.revision(ZONES_FILE)
        if revision != self._zones[0]:
            self._zones = (revision, load_zones(self.path))
        return self._zones[1]

    def revision(self, *names: str) -> str:
        """A word that changes whenever one of these files does."""
        stamps: list[object] = [self.path, self.profile.name]
        for name in names:
            with suppress(OSError):
                status = (self.path / name).stat()
                stamps += [status.st_mtime_ns, status.st_size]
        return f"{hash(tuple(stamps)):x}"


@dataclass(frozen=True)
class Sight:
    """One look at the robot. The message of a node that has fallen silent is None."""

    arm: Any = None  # fomo_msgs/ArmState
    age: float | None = None  # of that, in seconds
    guard: Any = None  # fomo_msgs/Status
    bridge: Any = None  # fomo_msgs/Status
    senses: Any = None  # fomo_msgs/Senses
    folder: Folder | None = None  # the last that a node named
    trouble: str = ""  # why there is none, though one was named

    @property
    def label(self) -> Any:
        """A message that says which robot this is, and whether it is simulated."""
        return self.arm or self.bridge or self.guard

    @cached_property
    def calibration(self) -> Calibration | None:
        """The arm's calibration, if it has a valid one."""
        return self.folder.calibration.load_if_valid() if self.folder else None


class Lookout:
    """Follows one arm's graph, through its comings and goings. For any number of threads."""

    def __init__(self, graph: RosGraph) -> None:
        self._client, self.target = graph.client, graph.target
        self._named: tuple[str, str] | None = None
        self._folder: Folder | None = None
        self._trouble = ""
        self.look()  # begins to listen

    def look(self) -> Sight:
        """What is known now. It waits for nothing."""
        arm, age = self._fresh("fomo/state", "ArmState")
        guard, _ = self._fresh("fomo/guard/status", "Status")
        bridge, _ = self._fresh("fomo/status", "Status")
        senses, _ = self._fresh("head/senses", "Senses")
        if (status := bridge or guard) and (status.robot, status.home) != self._named:
            self._open(status.robot, status.home)
        return Sight(arm, age, guard, bridge, senses, self._folder, self._trouble)

    def _fresh(self, topic: str, kind: str) -> tuple[Any, float | None]:
        heard = self._client.heard(topic, f"fomo_msgs/msg/{kind}")
        return (heard.message, heard.age) if heard and heard.age < SILENCE else (None, None)

    def _open(self, robot: str, home: str) -> None:
        try:
            # The nodes give only the profile's name, which does not lead to an owner's own file.
            profile = load_profile(self.target.robot or robot)
            if profile.name != robot:
                profile = load_profile(robot)
            self._folder, self._trouble = Folder(Path(home), profile), ""
        except Refusal as refusal:
            self._folder = None
            self._trouble = f"{refusal.text} Give `fomo dash` the same --robot as the nodes."
        self._named = (robot, home)
