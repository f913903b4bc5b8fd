"""How the gripper is turned for work: from above if that can be, and square to the thing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fomo_ros.model.inverse import Goal, Solver
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.profile import Angles

# Degrees of pitch
DOWN, STEEP = -90.0, -45.0
TILTS = (0, 5, 10, 15, 20, 30, 40)  # by which it may give way
SLANTED = DOWN + TILTS[2]  # above this, one finger could be under the other


def pitched(goal: Goal, first: float = DOWN) -> Iterator[Goal]:
    """A goal at its own pitch, or else at each that will do, the best first."""
    pitches = [first + tilt for tilt in TILTS] if goal.pitch is None else [goal.pitch]
    return (replace(goal, pitch=pitch) for pitch in pitches)


def levelled(goal: Goal, solver: Solver, across: Vector, near: Angles) -> Goal:
    """A goal with the nearest roll at which the fingers, which open `across`, are side by side."""
    if (joint := solver.roll_joint) is None:
        return goal
    poses = np.tile(near, (360, 1))
    poses[:, joint] = np.linspace(solver.window[0][joint], solver.window[1][joint], len(poses))
    radians = solver.units.radians(poses)
    radians[:, solver.arm] = 0
    jaws = solver.chain.pose(radians, solver.chain.tip)[:, :3, :3] @ across
    travel = np.abs(poses[:, joint] - near[joint]) / 3600
    best = (np.abs(jaws[:, 2]) + travel).argmin()
    return replace(goal, roll=float(np.degrees(radians[best, joint])))


def squared(
    goal: Goal, solver: Solver, across: Vector, near: Angles, yaw: float, every: float
) -> Goal:
    """A steep goal with the nearest roll at which the jaw opens toward `yaw`, seen from above.

    Any multiple of `every` degrees from that will do as well.
    """
    if (joint := solver.roll_joint) is None:
        return goal
    ends = np.degrees(solver.units.radians(np.array(solver.window)))[:, joint]
    for _ in range(3):  # a roll moves the tip about the thing, and so turns the arm a little
        if not len(found := next(solver.solutions(goal, near))):
            break
        radians = solver.units.radians(near := found[0])
        rolled = radians + 1e-3 * np.eye(len(near))[joint]
        frames = solver.chain.pose(np.array([radians, rolled]), solver.chain.tip)
        x, y, _ = (frames[:, :3, :3] @ across).T
        now, later = x + 1j * y
        turn = (yaw - np.angle(now, deg=True) + every / 2) % every - every / 2
        roll = float(np.degrees(radians[joint]) + turn * np.sign(np.angle(later / now)))
        goal = replace(goal, roll=roll + every * (int(roll < ends.min()) - int(roll > ends.max())))
    return goal
