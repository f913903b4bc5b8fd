"""An arm with weight, on a table with things on it. Time is an argument, as on the plain bus.

world = World(profile)
rig = Rig(folder, profile.name, bus=world.bus)  # or ServoPort(world.bus, link), in real time
"""

import threading
from collections.abc import Callable, Sequence

import mujoco
import numpy as np

from fomo_ros.model.calibration import Units
from fomo_ros.model.kinematics import Pose, Vector
from fomo_ros.model.profile import Profile
from fomo_ros.model.zones import Zone
from fomo_ros.sim.physics.model import (
    ARM_LOOKS,
    ARM_SHAPES,
    FRICTION,
    PROPS,
    STEP,
    build_model,
)
from fomo_ros.sim.physics.props import BOWL, CUBES, Bowl, Cube
from fomo_ros.sim.scene.room import Solids
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.sim.servos.servo import NOMINAL_VOLTAGE, SimServo

_LIMP_FRICTION = 0.2  # N·m to turn a 1:345 gearbox backwards. A guess: a real fold stays put
_JAM = 100.0  # N·m
_AT_REST = 1e-3  # rad/s and m/s
_SLEEP_AFTER = 20  # steps at rest


class World:
    """The servos' firmware drives MuJoCo's motors, and reads its joints. For any thread.

    Of a servo's mechanical switches, `jammed` and `move_by_hand` act here. `zones` become solid.
    """

    def __init__(
        self,
        profile: Profile,
        servos: Sequence[SimServo] | None = None,
        *,
        cubes: Sequence[Cube] = CUBES,
        bowl: Bowl | None = BOWL,
        zones: Sequence[Zone] = (),
        record: int | None = 100_000,
    ) -> None:
        self.profile, self.cubes, self.bowl = profile, tuple(cubes), bowl
        self.servos = list(servos or folded_servos(profile))
        self.bus: SimBus = _Bus(self.servos, self.advance, record)
        truth = true_calibration(profile)
        self._units = Units.of(profile, truth)
        model = build_model(profile, self._units.radians(truth.fold), cubes, bowl, zones)
        self._model, self._data = model, mujoco.MjData(model)
        joints = [model.joint(name) for name in profile.names]
        self._positions = np.array([joint.qposadr[0] for joint in joints])
        self._dofs = np.array([joint.dofadr[0] for joint in joints])
        stops = self._units.radians(np.array([s.travel or (0, 360) for s in self.servos]).T)
        model.jnt_range[[joint.id for joint in joints]] = np.sort(stops.T)
        self._owners = [model.geom(index).name.rsplit("/", 1)[0] for index in range(model.ngeom)]
        self._of_arm = model.geom_group == ARM_SHAPES
        self._lock = threading.RLock()
        self._now: float | None = None
        self._inputs: list[tuple[float, float]] = []
        self._rested = 0
        self._contacts: dict[tuple[str, str], float] = {}
        self._place_arm()

    def advance(self, now: float) -> None:
        """Let time pass until `now`, in seconds."""
        with self._lock:
            if self._now is None:
                self._now = now
            while now - self._now > STEP * 0.999:
                self._now += STEP
                self._step()

    def position(self, name: str) -> Vector:
        """Where a cube's centre, or a link's origin, really is."""
        return self.pose(name)[:3, 3]

    def pose(self, name: str) -> Pose:
        """The pose of a cube or a link."""
        with self._lock:
            body, pose = self._data.body(name), np.eye(4)
            pose[:3, :3], pose[:3, 3] = body.xmat.reshape(3, 3), body.xpos
            return pose

    def orientation(self, cube: str) -> list[float]:
        """How a cube is turned, as w, x, y, z."""
        with self._lock:
            return [float(part) for part in self._data.body(cube).xquat]

    def put(
        self, cube: str, position: Sequence[float], turn: Sequence[float] = (1, 0, 0, 0)
    ) -> None:
        """Move a cube, as a hand would."""
        with self._lock:
            joint = self._data.joint(cube)
            joint.qpos, joint.qvel = [*position, *turn], 0
            self._wake()

    def take_contacts(self) -> dict[tuple[str, str], float]:
        """What the arm has touched since the last call, and how deep, in metres.

        A key is a link and another link, a cube, a zone, "bowl" or "table".
        """
        with self._lock:
            contacts, self._contacts = self._contacts, {}
            return contacts

    def solids(self) -> Solids:
        """What a camera can see."""
        model, data = self._model, self._data
        seen = np.isin(model.geom_group, (ARM_LOOKS, PROPS))
        kinds, halves = model.geom_type[seen], model.geom_size[seen]
        spheres = kinds == int(mujoco.mjtGeom.mjGEOM_SPHERE)
        cylinders = kinds == int(mujoco.mjtGeom.mjGEOM_CYLINDER)
        halves[cylinders], halves[spheres] = halves[cylinders][:, [0, 0, 1]], halves[spheres, :1]
        with self._lock:
            centres, turns = data.geom_xpos[seen], data.geom_xmat[seen].reshape(-1, 3, 3)
        return Solids(
            centres, turns, halves, model.geom_rgba[seen, 2::-1] * 255, cylinders | spheres
        )

    def distance_along(self, origin: Vector, direction: Vector) -> float:
        """How far a ray goes before it meets a cube, the bowl or a zone."""
        groups = (np.arange(6) == PROPS).astype(np.uint8)
        ray = np.array(origin), np.array(direction)
        with self._lock:
            metres = mujoco.mj_ray(self._model, self._data, *ray, groups, True, -1, None)
        return float(metres) if metres >= 0 else np.inf

    def _place_arm(self) -> None:
        """Put the joints where the servos say that they are."""
        degrees = np.array([servo.degrees for servo in self.servos])
        self._data.qpos[self._positions] = self._units.radians(degrees)
        self._data.qvel[self._dofs] = 0
        self._degrees: list[float] = degrees.tolist()
        self._told = self._degrees
        self._wake()

    def _wake(self) -> None:
        self._rested = 0
        mujoco.mj_forward(self._model, self._data)

    def _step(self) -> None:
        model, data, servos = self._model, self._data, self.servos
        if any(abs(s.degrees - told) > 1e-6 for s, told in zip(servos, self._told, strict=True)):
            self._place_arm()  # a hand has turned one
        self._told = self._degrees
        inputs = [
            (servo.drive(degrees, STEP) * servo.voltage / NOMINAL_VOLTAGE, _friction(servo))
            for servo, degrees in zip(servos, self._told, strict=True)
        ]
        if self._rested >= _SLEEP_AFTER and inputs == self._inputs:
            return  # nothing would move, and soft friction would let the arm creep
        self._inputs = inputs
        duties, model.dof_frictionloss[self._dofs] = zip(*inputs, strict=True)
        data.ctrl = self._units.signs * duties
        mujoco.mj_step(model, data)
        self._degrees = self._units.degrees(data.qpos[self._positions]).tolist()
        self._rested = self._rested + 1 if np.abs(data.qvel).max() < _AT_REST else 0
        if data.ncon:
            self._note_contacts()

    def _note_contacts(self) -> None:
        contacts = self._data.contact
        geoms = contacts.geom
        for index in np.flatnonzero(self._of_arm[geoms].any(axis=1)):
            link, other = sorted(geoms[index], key=lambda geom: (not self._of_arm[geom], geom))
            pair = self._owners[link], self._owners[other]
            depth = float(contacts.includemargin[index] - contacts.dist[index])
            self._contacts[pair] = max(self._contacts.get(pair, 0.0), depth)


def _friction(servo: SimServo) -> float:
    return _JAM if servo.jammed else FRICTION if servo.torque else _LIMP_FRICTION


class _Bus(SimBus):
    """A bus whose servos move only together."""

    def __init__(
        self, servos: Sequence[SimServo], advance: Callable[[float], None], record: int | None
    ) -> None:
        super().__init__(servos, record=record)
        self._advance = advance

    def advance(self, now: float) -> None:
        self._advance(now)
