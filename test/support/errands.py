"""An agent's errands under physics, by the tools and one photo: for the tests and bench/errands.py.

Each takes a seed, which draws the arm and the scene, and returns why it failed, or nothing.
"""

import math

import cv2
import numpy as np

from fomo_ros.camera.jpeg import decode
from fomo_ros.sim.physics.cube_finder import cube_pixel
from fomo_ros.sim.physics.props import CUBE_COLOURS, TABLE, Bowl, Cube
from fomo_ros.tools.results import text_of
from support.trials import PAN_AXIS, Table

_APART = 0.075  # metres between cubes: the open jaw needs that much
_PUSH = 0.05
_IN_THE_BOWL = 0.027  # metres from its middle to each of three spots


class Failed(Exception):
    pass


class Errand:
    """Some owner's arm, whose zeros and table have been measured, at either gain."""

    def __init__(self, folder, seed, cubes, with_bowl=False, **arm):
        self.random = random = np.random.default_rng([seed, 24])
        self.bowl = Bowl(*_place(random, (0.19, 0.24), (35, 55))) if with_bowl else None
        self.cubes = _cubes(random, cubes)
        arm = {"gain": (32, 16)[seed % 2], "deviate": {"table": 0.0, "zeros": {}}} | arm
        self.table = Table(folder, self.cubes, bowl=self.bowl, seed=seed, **arm)
        self.world, self.photo = self.table.world, self.table.photo()

    def any_pixel(self, cube):
        """One of those that show the cube, on whichever face."""
        u, v = cube_pixel(self.photo, cube.name)
        image, colour = decode(self.photo).astype(float), np.array(CUBE_COLOURS[cube.name])
        cosines = image @ colour / np.linalg.norm(image + 1e-6, axis=-1) / np.linalg.norm(colour)
        _, patches = cv2.connectedComponents((cosines > 0.985).astype(np.uint8))
        shown = np.argwhere(patches == patches[round(v), round(u)])[:, ::-1]
        return self.random.choice(shown).tolist()

    def call(self, name, **arguments):
        result = self.table.call(name, **arguments)
        if result["status"] != "success":
            raise Failed(text_of(result))
        return result

    def move(self, *actions):
        result = self.call("move", actions=list(actions), speed=60, i_know=True)
        self.table.rig.run(0.5)  # a model thinks
        return result


def stack(folder, seed, **arm):
    errand = Errand(folder, seed, 2, **arm)
    upper, lower = errand.cubes
    errand.move({"pick": {"pixel": errand.any_pixel(upper)}})
    (thing,) = errand.move({"place": {"pixel": errand.any_pixel(lower)}})["things"]
    off = errand.world.position(upper.name) - errand.world.position(lower.name)
    if abs(off[2] - (upper.side + lower.side) / 2) > 0.002:
        raise Failed(f"The upper cube is {off.round(3)} from the lower.")
    if abs(thing["height"] - lower.side) > 0.008:
        raise Failed(f"It is stacked at {lower.side:.3f}, and was reported at {thing['height']}.")


def fill_the_bowl(folder, seed, **arm):
    errand = Errand(folder, seed, 3, with_bowl=True, **arm)
    bowl = errand.bowl
    # The folded arm may hide the bowl's middle, which a model makes out from the rest.
    pixel = errand.table.pixel_of([bowl.x, bowl.y, TABLE]) + errand.random.uniform(-2, 2, 2)
    (middle,) = errand.call("photo", pixels=[pixel.tolist()], height=0)["points"]
    for third, cube in enumerate(errand.cubes):
        turn = math.tau * third / 3
        spot = middle + _IN_THE_BOWL * np.array([math.cos(turn), math.sin(turn), 0])
        errand.move({"pick": {"pixel": errand.any_pixel(cube)}}, {"place": {"point": [*spot]}})
    for cube in errand.cubes:
        if not bowl.holds(position := errand.world.position(cube.name)):
            raise Failed(f"The {cube.name} cube is {(position - middle).round(3)} from the middle.")


def push(folder, seed, **arm):
    """In any direction. It must end within a centimetre of where it was sent."""
    errand = Errand(folder, seed, 1, **arm)
    (cube,), turn = errand.cubes, errand.random.uniform(0, math.tau)
    by, began = _PUSH * np.array([math.cos(turn), math.sin(turn), 0]), [cube.x, cube.y]
    pixel = errand.any_pixel(cube)
    (middle,) = errand.call("photo", pixels=[pixel])["points"]
    errand.move({"push": {"from": {"pixel": pixel}, "to": {"point": [*(middle + by)]}}})
    if math.dist(went := errand.world.position(cube.name)[:2] - began, by[:2]) > 0.01:
        raise Failed(f"The cube went {went.round(3)}, not {by[:2].round(3)}.")


def _place(random, distances, bearings):
    distance, bearing = random.uniform(*distances), math.radians(random.uniform(*bearings))
    return PAN_AXIS[0] + distance * math.cos(bearing), distance * math.sin(bearing)


def _cubes(random, count):
    """At any yaw, 16 to 28 cm from the pan axis, on the webcam's side of the folded arm."""
    while True:
        places = [_place(random, (0.16, 0.28), (-55, -12)) for _ in range(count)]
        if all(math.dist(a, b) > _APART for i, a in enumerate(places) for b in places[:i]):
            return [
                Cube(str(name), *place, random.uniform(0, 90), random.uniform(0.022, 0.028))
                for name, place in zip(random.permutation([*CUBE_COLOURS]), places, strict=False)
            ]
