"""An arm with weight, on a table with things on it. Time is an argument, as on the plain bus.

world = World(profile)
rig = Rig(folder, profile.name, bus=world.bus)  # or ServoPort(world.bus, link), in real time
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

import mujoco
import numpy as np

from fomo_ros.model.calibration import Units
from fomo_ros.model.kinematics import Pose, Vector
from fomo_ros.model.profile import Profile
from fomo_ros.model.zones import Zone
from fomo_ros.sim.physics.contacts import Contacts, Pair, Touch
from fomo_ros.sim.physics.deviations import Deviations
from fomo_ros.sim.physics.model import ARM_LOOKS, PROPS, STEP, build_model
from fomo_ros.sim.physics.motor import FRICTION, GEARS, MOTOR_7V4, MOTOR_12V, VISCOSITY
from fomo_ros.sim.physics.props import BOWL, CUBES, TABLE, Bowl, Cube
from fomo_ros.sim.scene.room import Solids
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.sim.servos.supply import HIGHEST_FOR_7V4, Supply

_LIMP_FRICTION = 0.2  # N·m to turn a 1:345 gearbox backwards. A guess: a real fold stays put
_SHAFT_SHARE = 0.35  # of the friction, on the far side of the backlash. A guess
_JAM = 100.0  # N·m
_AT_REST = 1e-3  # rad/s and m/s
_SLEEP_AFTER = 10  # turns of the firmware, at rest
_STEPS_A_TURN = 2  # of the physics, for each of the firmware, which costs more
_USUAL_SUPPLY = Supply.rated(7.4)


class World:
    """The servos' firmware drives MuJoCo's motors, and reads its joints. For any thread.

    Of a servo's mechanical switches, `jammed`, `obstacle` and `move_by_hand` act here. `zones`
    become solid.
    """

    def __init__(
        self,
        profile: Profile,
        servos: Sequence[SimServo] | None = None,
        *,
        supply: Supply = _USUAL_SUPPLY,
        deviations: Deviations | None = None,
        cubes: Sequence[Cube] = CUBES,
        bowl: Bowl | None = BOWL,
        zones: Sequence[Zone] = (),
        record: int | None = 100_000,
    ) -> None:
        self.profile, self.cubes = profile, tuple(cubes)
        self.deviations = actual = deviations or Deviations()
        self.table = TABLE + actual.table
        self.bowl = bowl and bowl._replace(z=self.table)
        self.servos = list(servos or folded_servos(profile))
        self.bus: SimBus = _Bus(self.servos, self.advance, supply, record)
        self.calibration = true_calibration(profile)  # as its owner would have measured it
        zeros = self.calibration.zero + [actual.zeros.get(name, 0.0) for name in profile.names]
        self._units = Units(zeros, profile.signs)
        fold = self._units.radians(self.calibration.fold)
        model = build_model(profile, fold, actual, cubes, self.bowl, zones)
        self._model, self._data = model, mujoco.MjData(model)
        # The joints of the arm come first in the model, and then their rotors.
        self._shafts = [int(model.joint(name).id) for name in profile.names]
        first_rotor = int(model.joint(f"{profile.names[0]}/rotor").id)
        self._rotors = slice(first_rotor, first_rotor + len(self._shafts))
        self._signs: list[float] = profile.signs.tolist()
        self._frictions = [FRICTION * actual.friction.get(name, 1.0) for name in profile.names]
        motor = MOTOR_12V if supply.volts > HIGHEST_FOR_7V4 else MOTOR_7V4
        self._motors = [motor.geared(actual.gears.get(name, GEARS)) for name in profile.names]
        self._contacts = Contacts(model, self._data)
        self._velocities = self._data.qvel.copy()
        self._lock = threading.RLock()
        self._now: float | None = None
        self._torques: list[float] = []
        self._switches: list[tuple[bool, bool, float | None]] = []
        self._rested = 0
        for servo in self.servos:
            servo.delay = actual.delay
        self._place_arm()
        if deviations:
            self._lay_table()

    def advance(self, now: float) -> None:
        """Let time pass until `now`, in seconds."""
        with self._lock:
            if self._now is None:
                self._now = now
            while (due := int((now - self._now) / STEP + 0.001)) > 0:
                steps = min(due, _STEPS_A_TURN)
                self._now += steps * STEP
                self._turn(steps)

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

    def take_contacts(self) -> dict[Pair, float]:
        """What the arm has touched since the last call, and how deep, in metres."""
        with self._lock:
            deepest, self._contacts.deepest = self._contacts.deepest, {}
            return deepest

    def touches(self) -> list[Touch]:
        """What the arm touches now."""
        with self._lock:
            return list(self._contacts.touches(self._velocities)) if self._data.ncon else []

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

    def _lay_table(self) -> None:
        """Let the limp arm come to lie on its own table, and take that for its fold."""
        data, table = self._data, self._model.geom("table")
        things = slice(self._rotors.stop, None)
        placed = data.qpos[things].copy()
        for share in np.linspace(0, 3, 60).clip(max=1):
            # Only ever lower than it was compiled: MuJoCo looks for no contact above that.
            table.pos[2] = self.table - 0.05 * (1 - share)
            self._rested = 0
            self._turn(_STEPS_A_TURN)
            data.qpos[things], data.qvel[things] = placed, 0
        self._wake()
        self.take_contacts()
        self.calibration = replace(self.calibration, fold=np.array(self._degrees))

    def _place_arm(self) -> None:
        """Put the joints where the servos say that they are."""
        self._degrees = [servo.degrees for servo in self.servos]
        radians = self._units.radians(np.array(self._degrees))
        self._data.qpos[self._shafts] = self._data.qpos[self._rotors] = radians
        self._data.qvel[: self._rotors.stop] = 0
        self._wake()

    def _wake(self) -> None:
        self._rested = 0
        mujoco.mj_forward(self._model, self._data)

    def _turn(self, steps: int) -> None:
        """One turn of the firmware, and the physics that follows."""
        data, servos, dt = self._data, self.servos, steps * STEP
        if any(abs(s.degrees - d) > 1e-6 for s, d in zip(servos, self._degrees, strict=True)):
            self._place_arm()  # a hand has turned one
        torques, dampings, currents, switches = [], [], [], []
        speeds = data.qvel[self._rotors].tolist()
        for servo, motor, sign, speed in zip(
            servos, self._motors, self._signs, speeds, strict=True
        ):
            duty = servo.drive(dt)
            torque, braking, amperes = motor.drive(duty or 0.0, servo.voltage, sign * speed)
            amperes = 0.0 if duty is None else amperes
            servo.temperature = motor.warmed(servo.temperature, amperes, dt)
            torques.append(sign * torque)
            dampings.append(braking + VISCOSITY)
            currents.append(amperes)
            switches.append((duty is None, servo.jammed, servo.obstacle))
        if switches != self._switches:
            self._switch(switches)
        # At rest nothing would move, and soft friction would let the arm creep.
        if self._rested < _SLEEP_AFTER or math.dist(torques, self._torques) > 1e-3:
            data.ctrl = self._torques = torques
            self._model.dof_damping[self._rotors] = dampings
            self._velocities = data.qvel.copy()
            mujoco.mj_step(self._model, data, steps)
            self._degrees = self._units.degrees(data.qpos[self._shafts]).tolist()
            resting = max(map(abs, data.qvel.tolist())) < _AT_REST
            self._rested = self._rested + 1 if resting else 0
            if data.ncon:
                self._contacts.note()
        for servo, degrees, amperes in zip(servos, self._degrees, currents, strict=True):
            servo.sense(degrees, amperes, dt)
        self.bus.sag()

    def _switch(self, switches: list[tuple[bool, bool, float | None]]) -> None:
        """Give each joint the friction and the end stops of its servo's present state."""
        self._switches, self._rested, model = switches, 0, self._model
        limp, jammed, _ = np.array(switches, dtype=float).T
        on_shaft = np.multiply(self._frictions, _SHAFT_SHARE)
        on_rotor = np.where(limp, _LIMP_FRICTION, self._frictions) - on_shaft
        model.dof_frictionloss[self._shafts] = np.where(jammed, _JAM, on_shaft)
        model.dof_frictionloss[self._rotors] = on_rotor
        stops = np.array([servo.stops for servo in self.servos]).clip(0, 360)
        model.jnt_range[self._shafts] = np.sort(self._units.radians(stops.T).T)


class _Bus(SimBus):
    """A bus whose servos move only together."""

    def __init__(
        self,
        servos: Sequence[SimServo],
        advance: Callable[[float], None],
        supply: Supply,
        record: int | None,
    ) -> None:
        super().__init__(servos, supply=supply, record=record)
        self._advance = advance

    def advance(self, now: float) -> None:
        self._advance(now)
