"""Seeded trials of the guard in the physics simulator, for the tests and bench/physical.py."""

import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import yaml

from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.model.zones import Zone
from fomo_ros.sim.physics.cube_finder import cube_pixel
from fomo_ros.sim.physics.props import BOWL, CUBES, TABLE, Cube
from fomo_ros.sim.physics.view import WEBCAM_SIZE, WorldView
from fomo_ros.sim.scene.picture import draw
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.robot import Robot
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.verbs.context import Context
from fomo_ros.verbs.service import VerbService
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import NOW
from fomo_ros.vocabulary.reads import Picture
from fomo_ros.vocabulary.steps import Step
from fomo_ros.vocabulary.verbs import MoveRequest, PhotoRequest
from support.physics import GAINS, physics_rig
from support.rig import frame
from support.virtual_host import VirtualHost

SO101 = load_profile("so101")
PAN_AXIS = (0.0388, 0.0)
_MOVED, _NEAR_FOLD = 5.0, 30.0  # degrees
# A drawn arm whose zeros and table are right, as touching the table leaves them.
MEASURED = {"zeros": {}, "table": 0.0}
IN_THE_BOWL = (BOWL.x, BOWL.y, 0.02)


class Table(VirtualHost):
    """An SO-101 in the physics with its webcam, driven through the verbs."""

    def __init__(self, folder, cubes=CUBES, bowl=BOWL, robot="so101", **arm):
        rig = physics_rig(folder, robot, cubes=cubes, bowl=bowl, record=0, **arm)
        super().__init__(rig, folder, "", True)
        self.world, robot = rig.world, Robot(rig.profile, folder, True, "")
        self._verbs, self.context = VerbService(robot, self), Context(robot, self)

    def ask(self, request):
        return self._verbs.handle(request, NOW)

    def call(self, name, **arguments):
        """The result of a tool."""
        tool = find_tool(name)
        return tool.run(tool.parse(arguments), self)

    def capture(self, request):
        matrix = camera_matrix(*WEBCAM_SIZE, SO101.field_of_view).ravel().tolist()
        jpeg, (width, height) = WorldView(self.world, draw).jpeg(80), WEBCAM_SIZE
        return Picture(jpeg=jpeg, source="webcam", width=width, height=height, matrix=matrix)

    def pixel_of(self, point):
        """Where the webcam shows a point."""
        lens = self.context.chain.pose(np.zeros(6), OPTICAL_FRAME)
        seen = camera_matrix(*WEBCAM_SIZE, SO101.field_of_view) @ np.linalg.inv(lens)[:3]
        u, v, depth = seen @ [*point, 1]
        return np.array([u, v]) / depth

    def photo(self):
        return Path(self.ask(PhotoRequest()).checked().path).read_bytes()

    def move(self, *steps, speed=60.0, **more):
        request = MoveRequest(steps=steps, speed_dps=speed, i_know=True, **more)
        return self.ask(request).checked()


def seeded_cube(seed):
    """At any yaw, 14 to 28 cm from the pan axis, on the webcam's side of the folded arm."""
    random = np.random.default_rng(seed)
    distance, bearing = random.uniform(0.14, 0.28), math.radians(random.uniform(-48, -8))
    x, y = PAN_AXIS[0] + distance * math.cos(bearing), distance * math.sin(bearing)
    return Cube("red", x, y, random.uniform(0, 90), random.uniform(0.022, 0.030))


def fetch(folder, cube, **arm):
    """Why a cube that is picked by its pixel does not end in the bowl; empty if it does."""
    table = Table(folder, [cube], **arm)
    try:
        table.move(Step("pick", pixel=cube_pixel(table.photo(), cube.name)))
        table.rig.run(3.0)  # a model thinks
        table.move(Step("place", IN_THE_BOWL))
    except Refusal as refusal:
        return refusal.text
    table.rig.run(0.3)
    position = table.world.position(cube.name)
    return "" if BOWL.holds(position) else f"The cube is at {position.round(3)}."


@dataclass
class Tally:
    """What the guard allowed, by kind, and what came of it that should not have."""

    allowed: Counter = field(default_factory=Counter)
    contacts: list = field(default_factory=list)
    stalls: list = field(default_factory=list)


class Session:
    """Random planned commands, one after another, beside a solid zone.

    The robot, the zone, the servos' gain, and the arm's masses, friction and delay change with
    the seed.
    """

    def __init__(self, folder, seed, tally, volts=7.4):
        self.seed, self.tally, self._random = seed, tally, np.random.default_rng(seed)
        robot, zone = ("so101", "so101", "fomo")[seed % 3], self._zone()
        box = {"name": zone.name, "min": zone.low.tolist(), "max": zone.high.tolist()}
        (folder / "zones.yaml").write_text(yaml.dump({"table": {"z": TABLE}, "boxes": [box]}))
        arm = {"seed": seed, "volts": volts, "gain": GAINS[seed % 2], "deviate": MEASURED}
        self.rig = physics_rig(folder, robot, zones=[zone], record=0, **arm)
        self.world = self.rig.world
        self._home = self.rig.calibration.home
        self.rig.after_cycle = self._watch
        self._touched = {}

    def run(self, attempts):
        """Try each kind in turn. How many the guard allows is up to the guard."""
        kinds = (self._move, self._graze, self._reach)
        for number in range(attempts):
            kind = kinds[number % len(kinds)]
            name, case = kind.__name__.strip("_"), f"seed {self.seed}, number {number}"
            began, self._touched = self.rig.angles, {}
            try:
                kind()
            except Refusal as refusal:
                if refusal.code is Code.STALLED:
                    self.tally.stalls.append(f"{case}, {name}: {refusal.text}")
            if np.abs(self.rig.angles - began).max() > _MOVED:
                self.rig.run(0.2)
                self.tally.allowed[name] += 1
            if self._touched:
                self.tally.contacts.append(f"{case}, {name}: {self._touched}")

    def _watch(self):
        if not (contacts := self.world.take_contacts()):
            return
        folded = np.abs(self.rig.angles - self._home)[1:3].max() <= _NEAR_FOLD
        for pair, depth in contacts.items():
            if pair[1] == "box" or not folded:  # a fold rests on itself and on the table
                self._touched[pair] = round(depth, 5)

    def _zone(self):
        bearing = self._random.choice([-1, 1]) * self._random.uniform(0.5, 1.3)
        middle = np.array([math.cos(bearing), math.sin(bearing)]) * self._random.uniform(0.3, 0.38)
        height = self._random.uniform(0.05, 0.3)
        return Zone("box", np.array([*middle - 0.06, TABLE]), np.array([*middle + 0.06, height]))

    def _pose(self):
        calibration = self.rig.calibration
        return self._random.uniform(calibration.low, calibration.high)

    def _play(self, pose, **options):
        offsets = dict(zip(self.rig.profile.names, (pose - self._home).tolist(), strict=True))
        keyframe = frame(self._random.choice([45.0, 90.0, 90.0]), **offsets)
        return self.rig.result(self.rig.play(keyframe, **options))

    def _move(self):
        self._play(self._pose())

    def _graze(self):
        """As an agent does that backs off until it is no longer refused."""
        here, barred = self.rig.state.commanded, self._pose()
        for share in np.linspace(1, 0.05, 40):
            try:
                self._play(here + (barred - here) * share, dry_run=True)
            except Refusal:
                continue
            if share < 1:
                self._play(here + (barred - here) * share)
            return

    def _reach(self):
        point = self._random.uniform([0.1, -0.3, 0.0], [0.4, 0.3, 0.12]).tolist()
        self.rig.result(self.rig.play(steps=[Step("reach", point, speed_dps=90.0)]))
