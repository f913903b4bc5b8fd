"""The gripper: how wide its jaw stands at an angle, and so how large a thing it holds."""

import math
from functools import cached_property
from itertools import product

import numpy as np

from fomo_ros.model.kinematics import Vector
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code, Refusal

USUAL_WIDTH = 0.025  # metres: of a thing, until a photo or the grip has told
_THINNEST = 0.003  # metres from shut; a narrower grasp may be the fingers pressing on each other
_CORNERS = np.array([*product((-1, 1), repeat=3)])
_NEAR = 0.015  # metres
_SAMPLES = 65


def gripper_joint(profile: Profile) -> int:
    """Where the jaw stands among the joints."""
    for index, joint in enumerate(profile.joints):
        if joint.grips:
            return index
    raise Refusal(Code.BAD_ARGUMENT, f"{profile.name} has no gripper, so it can only reach.")


class Gripper:
    """A jaw that closes on a fixed finger, whose end is the tip. Widths are in metres."""

    def __init__(self, scene: PlanningScene) -> None:
        self.joint = gripper_joint(scene.profile)
        self._scene = scene
        ends = [float(end[self.joint]) for end in scene.window]
        self._shut, self._open = ends[:: scene.profile.joints[self.joint].sign]

    def at(self, pose: Angles, per_cent: float) -> Angles:
        """The same pose, with the jaw this far open."""
        opened = pose.copy()
        opened[self.joint] = np.interp(per_cent, [0, 100], [self._shut, self._open])
        return opened

    def per_cent(self, pose: Angles) -> float:
        """How far open the jaw is."""
        return 100 * (float(pose[self.joint]) - self._shut) / (self._open - self._shut)

    def width(self, per_cent: float) -> float:
        """The room between the fingertips."""
        return float(np.interp(per_cent, np.linspace(0, 100, _SAMPLES), self._widths))

    def opening(self, width: float) -> float:
        """The per cent that leaves this much room, or as much as there can be."""
        return float(np.interp(width, self._widths, np.linspace(0, 100, _SAMPLES)))

    def held(self) -> float | None:
        """The width of what it grasps, by measurement; None if that is nothing."""
        state = self._scene.state
        if not state.servos[self.joint].grasping:
            return None
        width = self.width(self.per_cent(state.measured))
        return width if width >= self.width(0) + _THINNEST else None

    def still_held(self, width: float | None, pose: Angles) -> float | None:
        """The width of a thing that was held, unless the jaw is wider than that in this pose."""
        return None if width is None or self.width(self.per_cent(pose)) > width else width

    @cached_property
    def across(self) -> Vector:
        """The axis of the tip's frame along which the jaw opens."""
        first = (self._fingertips[1] - self._fingertips[0])[:2]
        axis = int(np.abs(first).argmax())
        direction: Vector = np.eye(3)[axis] * np.sign(first[axis])
        return direction

    @cached_property
    def _widths(self) -> Vector:
        widths: Vector = np.maximum.accumulate(self._fingertips @ self.across)
        return widths

    @cached_property
    def _fingertips(self) -> Vector:
        """The corner of the jaw that meets the tip, from shut to open, in the tip's frame."""
        chain, poses = self._scene.chain, np.tile(self._scene.calibration.home, (_SAMPLES, 1))
        poses[:, self.joint] = np.linspace(self._shut, self._open, _SAMPLES)
        jaw = next(link.name for link in chain.links if link.column == self.joint)
        frames = chain.poses(self._scene.units.radians(poses), [jaw, chain.tip])
        seen = np.linalg.inv(frames[chain.tip][0]) @ frames[jaw]
        corners = [
            shape.origin @ [*corner, 1]
            for shape in chain.shapes
            if shape.link == jaw
            for corner in _CORNERS * shape.half
        ]
        tip = np.linalg.inv(seen[0])[:, 3]
        fingertip = min(corners, key=lambda each: float(np.linalg.norm(each - tip)), default=tip)
        # A jaw that is drawn as one rough box has no corner there.
        points: Vector = (seen @ (fingertip if math.dist(fingertip, tip) < _NEAR else tip))[:, :3]
        return points


def held_width(scene: PlanningScene) -> float | None:
    """The width of what the robot grasps, if it has a gripper and that grasps anything."""
    return Gripper(scene).held() if any(servo.grasping for servo in scene.state.servos) else None


def holding(scene: PlanningScene, width: float | None) -> PlanningScene:
    """The scene with a thing of this width in the gripper. Its other sides are taken as equal."""
    return scene.holding(None if width is None else (width, width, width))


def with_held(scene: PlanningScene) -> PlanningScene:
    """The scene with what the gripper grasps now, at the size that the grip tells."""
    width = held_width(scene)
    return scene if width is None else holding(scene, width)
