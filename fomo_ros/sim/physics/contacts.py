"""What the physics arm touches: how deep, how hard, and how fast it came."""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from fomo_ros.model.kinematics import Vector
from fomo_ros.sim.physics.model import ARM_SHAPES

Pair = tuple[str, str]  # a link, and another link, a cube, a zone, "bowl" or "table"


class Touch(NamedTuple):
    """One point of contact."""

    pair: Pair
    force: Vector  # newtons on the link, in base_link
    speed: float  # m/s at which the two were closing, just before


class Contacts:
    """Reads MuJoCo's contacts by name."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        self._owners = [model.geom(index).name.rsplit("/", 1)[0] for index in range(model.ngeom)]
        self._of_arm: list[bool] = (model.geom_group == ARM_SHAPES).tolist()
        self.deepest: dict[Pair, float] = {}  # metres

    def note(self) -> None:
        """Add the present depths to `deepest`."""
        contacts = self._data.contact
        for index, link, other in self._present():
            pair = self._owners[link], self._owners[other]
            depth = float(contacts.includemargin[index] - contacts.dist[index])
            self.deepest[pair] = max(self.deepest.get(pair, 0.0), depth)

    def touches(self, velocities: Vector) -> Iterator[Touch]:
        """The present contacts. `velocities` are the joints', from before the last step."""
        model, data = self._model, self._data
        wrench, jacobians = np.zeros(6), np.zeros((2, 3, model.nv))
        for index, link, other in self._present():
            contact = data.contact[index]
            axes = contact.frame.reshape(3, 3) * (1 if contact.geom[1] == link else -1)
            mujoco.mj_contactForce(model, data, index, wrench)
            for geom, jacobian in zip((other, link), jacobians, strict=True):
                mujoco.mj_jac(model, data, jacobian, None, contact.pos, model.geom_bodyid[geom])
            speed = float(axes[0] @ (jacobians[0] - jacobians[1]) @ velocities)
            yield Touch((self._owners[link], self._owners[other]), wrench[:3] @ axes, speed)

    def _present(self) -> Iterator[tuple[int, int, int]]:
        """The index of each contact of the arm, the arm's geom, and the other."""
        of_arm = self._of_arm
        for index, geoms in enumerate(self._data.contact.geom.tolist()):
            link, other = sorted(geoms, key=lambda geom: (not of_arm[geom], geom))
            if of_arm[link]:
                yield index, link, other
