"""What the simulated camera sees and feels, from where the servos really are."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fomo_ros.model.calibration import Units
from fomo_ros.model.kinematics import (
    IMU_FRAME,
    OPTICAL_FRAME,
    RANGE_FRAME,
    WRIST_OPTICAL_FRAME,
    Pose,
    Vector,
    transform,
)
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.sim.scene.room import Limb, Shot, distance_along
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.store.urdf import load_chain

# For a URDF without a camera: from the arm's right.
_STAND = transform((0.15, -0.55, 0.3), np.radians((-105, 0, 0)).tolist())


class View:
    """The head's view; for a robot without a head, that of a fixed webcam, with the arm in it."""

    def __init__(
        self, profile: Profile, servos: Sequence[SimServo], paint: Callable[[Shot], bytes]
    ) -> None:
        self._paint = paint
        self._profile = profile
        self._servos = tuple(servos)
        self._chain = load_chain(profile)
        self._units = Units.of(profile, true_calibration(profile))
        self._lock = threading.Lock()
        self._latest: dict[bool, tuple[object, bytes]] = {}
        self.has_wrist_camera = WRIST_OPTICAL_FRAME in self._chain.names

    def jpeg(self, quality: int, on_wrist: bool = False) -> bytes:
        """The picture now. It is drawn only if something has moved."""
        with self._lock:
            radians = self._radians()
            state = (radians.round(4).tolist(), self._loose_things(), quality)
            drawn, jpeg = self._latest.get(on_wrist, (None, b""))
            if drawn != state:
                poses = self._chain.poses(radians)
                shot = self._shot(poses.get(OPTICAL_FRAME, _STAND), poses, quality)
                if on_wrist:
                    lens, field = poses[WRIST_OPTICAL_FRAME], self._profile.wrist_field_of_view
                    shot = shot._replace(lens=lens, field_of_view=field)
                self._latest[on_wrist] = state, (jpeg := self._paint(shot))
            return jpeg

    def senses(self) -> dict[str, Any]:
        """Gravity in g and the range, from the sensors that the URDF has. No gyroscope."""
        frames = {IMU_FRAME, RANGE_FRAME}.intersection(self._chain.names)
        poses = self._chain.poses(self._radians(), frames)
        felt: dict[str, Any] = {}
        if IMU_FRAME in poses:
            up = poses[IMU_FRAME][2, :3].round(4).tolist()
            felt["imu"] = dict(zip(("ax", "ay", "az"), up, strict=True))
        if RANGE_FRAME in poses:
            metres = self._distance_along(poses[RANGE_FRAME][:3, 3], poses[RANGE_FRAME][:3, 0])
            felt["tof_mm"] = round(1000 * metres) if np.isfinite(metres) else None
        return felt

    def _loose_things(self) -> object:
        """Where everything is that can move without the arm."""
        return None

    def _shot(self, lens: Pose, poses: dict[str, Pose], quality: int) -> Shot:
        limbs = [] if self._profile.head else self._limbs(poses)
        return Shot(lens, self._profile.field_of_view, limbs, quality)

    def _distance_along(self, origin: Vector, direction: Vector) -> float:
        return distance_along(origin, direction)

    def _radians(self) -> Angles:
        return self._units.radians(np.array([servo.degrees for servo in self._servos]))

    def _limbs(self, poses: dict[str, Pose]) -> list[Limb]:
        """From the base to the tip, and through each part that branches off, such as a jaw."""
        line = self._chain.lineage(self._chain.tip)
        ends = [(poses[link.parent], poses[link.name]) for link in line]
        limbs = [(start[:3, 3], end[:3, 3]) for start, end in ends]
        for shape in self._chain.shapes:
            if all(link.name != shape.link for link in line):
                joint, middle = poses[shape.link][:3, 3], (poses[shape.link] @ shape.origin)[:3, 3]
                limbs.append((joint, 2 * middle - joint))
        return limbs
