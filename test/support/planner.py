"""A stand-in for MoveIt, which knows the exported files and none of the product's code."""

from itertools import combinations
from xml.etree import ElementTree as ET

import numpy as np
import yaml
import yourdfpy
from scipy.spatial.transform import Rotation


class Planner:
    """Angles are radians, in the order of joint_limits.yaml."""

    def __init__(self, folder):
        self.limits = yaml.safe_load((folder / "joint_limits.yaml").read_text())["joint_limits"]
        self.low, self.high, self.speed, self.acceleration = (
            np.array([limit[key] for limit in self.limits.values()])
            for key in ("min_position", "max_position", "max_velocity", "max_acceleration")
        )
        self.urdf = yourdfpy.URDF.load(next(folder.glob("*.urdf")), build_scene_graph=False)
        self.srdf = ET.parse(next(folder.glob("*.srdf"))).getroot()
        off = [{e.get("link1"), e.get("link2")} for e in self.srdf.findall("disable_collisions")]
        self._boxes = [(k.name, c) for k in self.urdf.robot.links for c in k.collisions]
        pairs = combinations(enumerate(name for name, _ in self._boxes), 2)
        self._pairs = np.array([(i, j) for (i, a), (j, b) in pairs if a != b and {a, b} not in off])

    def state(self, name):
        """A named state; a joint that it leaves out is at its lower limit."""
        named = self.srdf.find(f"group_state[@name='{name}']")
        values = {joint.get("name"): float(joint.get("value")) for joint in named}
        return np.array([values.get(j, low) for j, low in zip(self.limits, self.low, strict=True)])

    def free(self, rows):
        return bool(self.each_free(rows).all())

    def each_free(self, rows):
        poses = {self.urdf.robot.joints[0].parent: np.tile(np.eye(4), (len(rows), 1, 1))}
        for joint in self.urdf.robot.joints:
            turn = np.tile(np.eye(4), (len(rows), 1, 1))
            if joint.name in self.limits:
                angles = rows[:, list(self.limits).index(joint.name)]
                turn[:, :3, :3] = Rotation.from_rotvec(np.outer(angles, joint.axis)).as_matrix()
            origin = np.eye(4) if joint.origin is None else joint.origin
            poses[joint.child] = poses[joint.parent] @ origin @ turn
        boxes = np.array(
            [(poses[k] @ c.origin)[:, :3] * [*c.geometry.box.size / 2, 1] for k, c in self._boxes]
        )
        one, other = (boxes[side].reshape(-1, 3, 4) for side in self._pairs.T)
        sides, apart = np.dstack([one[..., :3], other[..., :3]]), one[..., 3] - other[..., 3]
        near = (np.abs(apart) < np.abs(sides).sum(axis=2)).all(axis=1)
        sides, apart = sides[near].swapaxes(1, 2), apart[near]
        crossed = np.cross(sides[:, :3, None], sides[:, None, 3:]).reshape(-1, 9, 3)
        axes = np.hstack([sides, crossed])
        room = np.abs(axes @ apart[..., None])[..., 0] - np.abs(axes @ sides.swapaxes(1, 2)).sum(2)
        meets = np.zeros(len(near), bool)
        meets[near] = ~(room > 1e-15).any(axis=1)
        return ~meets.reshape(-1, len(rows)).any(axis=0)

    def plan(self, start, goal):
        """Times, positions, speeds and accelerations at full pace; None if the line is barred."""
        way = goal - start
        line = np.linspace(start, goal, 2 + int(np.degrees(np.abs(way).max()) * 2))
        if not (self.free(line[::12]) and self.free(line)):
            return None
        most = 1 / np.abs(way / self.acceleration).max()
        top = min(1 / np.abs(way / self.speed).max(), np.sqrt(most))
        ramp, end = top / most, 1 / top + top / most
        times = np.append(np.arange(0, end - 1e-3, 0.1), end)
        rising, falling = np.minimum(times, ramp), np.maximum(times - (end - ramp), 0)
        share = most * (rising**2 - falling**2) / 2 + top * (times - rising)
        bend = most * ((times < ramp) * 1.0 - (falling > 0))
        pace = most * (rising - falling)
        return times, start + np.outer(share, way), np.outer(pace, way), np.outer(bend, way)
