"""Draw demo.gif: the demo's errand in the physics simulator, on a virtual clock."""

import sys
from importlib import import_module
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from fomo_ros.model.kinematics import transform
from fomo_ros.sim.physics.cube_finder import cube_pixel
from fomo_ros.sim.scene.picture import draw
from fomo_ros.sim.scene.room import Shot
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.steps import Step

_DOCS = Path(__file__).parent
_LENS = transform((0.62, -0.24, 0.33), np.radians((-116, 0, 61)).tolist())
_SIZE = (640, 400)
_CYCLES = 14  # of 10 ms between two pictures
_SHOWN_MS = 70  # twice as fast as it happens


def main() -> None:
    """Play the errand through the verbs, the guard and the driver, and film it."""
    sys.path.append(str(_DOCS.parent / "test"))
    trials = import_module("support.trials")
    with TemporaryDirectory() as folder:
        table, scenes = trials.Table(Path(folder)), []
        table.rig.after_cycle = lambda: scenes.append(table.world.solids())
        table.move(Step("pick", pixel=cube_pixel(table.photo(), "red")))
        table.move(Step("place", trials.IN_THE_BOWL), Step("home"))
        table.rig.run(1.0)
        Log.flush()
    shots = (Shot(_LENS, 62.0, [], 100, solids, _SIZE) for solids in scenes[::_CYCLES])
    pictures = [Image.open(BytesIO(draw(shot))) for shot in shots]
    # One palette and no dither, so that only what moves is stored again.
    palette = pictures[0].quantize(96, Image.Quantize.MAXCOVERAGE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(_DOCS / "demo.gif", save_all=True, append_images=rest, duration=_SHOWN_MS, loop=0)


if __name__ == "__main__":
    main()
