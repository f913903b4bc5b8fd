"""Ordinary work by a stream, under physics. Each chore returns why it failed, or nothing.

The operator stands for a person on a leader arm: they see where the fingers truly are, and
correct for it, as they must on an arm that sags and whose zeros are off.
"""

import numpy as np

from fomo_ros.sim.physics.props import Cube
from fomo_ros.store.urdf import load_chain
from support.followers import RATE
from support.physics import physics_world
from support.trials import SO101

_CHAIN = load_chain(SO101)
_FINGERTIP = 0.0063  # metres beyond the tip's frame
_SHUT, _OPEN = -10.0, 25.0  # degrees
_EYE = 2.0  # per second: how quickly a person corrects what they see
_REACH = 0.22  # metres, about which the work is
_REACTION = 5  # targets by which the arm is expected to trail
_DOWN = np.array([0, -20, 30, 80, 0, _OPEN], dtype=float)


class Operator:
    """Moves the fixed fingertip, pointing down. Heights are above the true table."""

    def __init__(self, follower_type, folder, over, things=(), **arm):
        self.world = physics_world(cubes=things, record=0, **arm)
        self._wanted = [np.array([*over, 0.07])] * _REACTION
        self._correction, self._pose = np.array([0, 0, self.world.table]), _DOWN.copy()
        self._pitch = 90.0  # the sum of the three joints that pitch
        for _ in range(8):
            self._solve(self._wanted[-1])
        self.follower = follower_type(folder, self.world, self._pose.copy())
        self.go(*over, 0.05, 1.5)

    @property
    def fingertip(self):
        pose = self.world.pose(_CHAIN.tip)
        return pose[:3, 3] + pose[:3, 2] * _FINGERTIP - [0, 0, self.world.table]

    def go(self, x, y, z, seconds, jaw=None):
        """Below the table, the eye lets the height be: that is how a person presses."""
        start, end, opening = self._wanted[-1], np.array([x, y, z]), self._pose[5]

        def target(t):
            share = min(t / seconds * 1.25, 1)
            self._wanted = [*self._wanted[1:], start + (end - start) * share]
            seen = (self._wanted[0] - self.fingertip) * [1, 1, self._wanted[-1][2] > 0]
            self._correction = (self._correction + seen * _EYE / RATE).clip(-0.15, 0.15)
            frame = self.world.pose(_CHAIN.tip)
            self._pitch += np.degrees(frame[:2, 2] @ frame[:2, 3] / _REACH) * _EYE / RATE
            self._pose[5] = opening if jaw is None else opening + (jaw - opening) * share
            return self._solve(self._wanted[-1])

        self.follower.follow(seconds, target)

    def grasp(self, thing, height):
        """Come down beside a thing that lies ahead, shut the jaw, and lift."""
        x = thing.x - thing.side / 2 - 0.004
        self.go(x, 0, 0.035, 1.0)
        self.go(x, 0, height, 1.2)
        self.go(x + 0.003, 0, height, 1.2, jaw=_SHUT)
        self.go(x, 0, 0.08, 1.5)
        self.go(x, 0, 0.08, 1.0)

    def stay(self, seconds):
        self.follower.follow(seconds, lambda _: self._pose)

    def lifted(self):
        height = self.world.position("red")[2] - self.world.table
        return self.verdict(height > 0.05, f"It is {height * 1000:.0f} mm above the table.")

    def verdict(self, done, otherwise):
        return self.follower.ending or ("" if done else otherwise)

    def _solve(self, point):
        """One step of Newton's method, for the fingertip's place and the hand's pitch."""
        poses = self._pose + np.vstack([np.zeros(6), np.eye(6)[:4] * 0.1])
        frames = _CHAIN.pose(np.radians(poses), _CHAIN.tip)
        tips = frames[:, :3, 3] + frames[:, :3, 2] * _FINGERTIP
        reached = np.c_[tips, poses[:, 1:4].sum(axis=1)]
        miss = [*(point + self._correction), self._pitch] - reached[0]
        self._pose[:4] += np.linalg.solve((reached[1:] - reached[0]).T / 0.1, miss).clip(-15, 15)
        return self._pose


def push(follower_type, folder, **arm):
    """A cube, 10 cm along the table."""
    cube = Cube("red", 0.22, -0.05)
    operator = Operator(follower_type, folder, (0.22, -0.085), [cube], **arm)
    operator.go(0.22, -0.085, 0.006, 1.2, jaw=_SHUT)
    for y in np.linspace(-0.07, 0.05, 9):
        operator.go(operator.world.position("red")[0], y, 0.006, 0.3)
    operator.stay(0.4)
    pushed = operator.world.position("red")[1] - cube.y
    return operator.verdict(pushed >= 0.1, f"It went {pushed * 1000:.0f} mm.")


def pick_up_a_plate(follower_type, folder, **arm):
    """It is 3 mm thick, so the fingertips must be on the table."""
    plate = Cube("red", 0.22, 0, side=0.02, mass=0.01, height=0.003)
    operator = Operator(follower_type, folder, (0.205, 0), [plate], **arm)
    operator.grasp(plate, -0.008)
    return operator.lifted()


def wipe(follower_type, folder, **arm):
    """A line of 16 cm, with the fingertips on the table for nine tenths of it."""
    operator, down = Operator(follower_type, folder, (0.22, -0.08), **arm), []
    operator.go(0.22, -0.08, -0.012, 1.5, jaw=_SHUT)
    operator.follower.watch = lambda: down.append(bool(operator.world.touches()))
    operator.go(0.22, 0.08, -0.012, 3.0)
    short = 0.08 - operator.fingertip[1]
    why = f"It touched for {np.mean(down):.0%} of the way, and ended {short * 1000:.0f} mm short."
    return operator.verdict(np.mean(down) >= 0.9 and short < 0.02, why)


def lift(follower_type, folder, seconds=1.0, mass=0.2, **arm):
    """200 g, at 20 cm from the pan's axis."""
    weight = Cube("red", 0.24, 0, mass=mass)
    operator = Operator(follower_type, folder, (0.22, 0), [weight], **arm)
    operator.grasp(weight, 0.005)
    operator.stay(seconds)
    return operator.lifted()


def hold(follower_type, folder, seconds=300, **arm):
    """A cube, for five minutes."""
    return lift(follower_type, folder, seconds, mass=0.02, **arm)


CHORES = (push, pick_up_a_plate, wipe, lift, hold)
