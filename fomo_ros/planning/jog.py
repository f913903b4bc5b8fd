"""One step of a jog, in which the pitch gives way before the tip does."""

import numpy as np

from fomo_ros.model.inverse import TOLERANCE, Solver
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.profile import Angles

_GIVING_WAY = sorted(np.arange(-4, 4.1, 0.5).tolist(), key=abs)  # degrees of pitch, least first


def jog_step(solver: Solver, present: Angles, point: Vector, pitch_by: float) -> Angles:
    """A pose with the tip at a point, or else near it, and pitched up by so many degrees."""
    wrist = np.eye(len(present))[solver.arm[3]]
    before, after = solver.locate(np.array([present, present + wrist]))[1]
    upward = wrist * np.sign(np.sin(np.radians(after - before)))
    for pitch in [pitch_by] if pitch_by else _GIVING_WAY:
        pose = solver.toward(present + pitch * upward, point)
        if np.linalg.norm(solver.locate(pose)[0] - point) <= TOLERANCE:
            return pose
    return solver.toward(present + pitch_by * upward, point)
