"""An SO-101 as LeRobot leaves it."""

import json

from fomo_ros.sim.servos.robot import calibrate_like_lerobot
from support.robots import model


def known_to_lerobot(file, bus):
    """Store the arm's ranges in its servos, and in this file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(calibrate_like_lerobot(model("so101").profile, bus.servos)))
    return file
