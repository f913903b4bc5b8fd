"""LeRobot's calibration files, and arms as it leaves them."""

import json
from pathlib import Path

from fomo_ros.sim.servos.robot import calibrate_like_lerobot
from support.hand import calibrate
from support.robots import model

CASES = Path(__file__).parents[1] / "data" / "lerobot"  # rebuilt from owners' figures


def known_to_lerobot(file, bus):
    """Store the arm's ranges in its servos, and in this file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(calibrate_like_lerobot(model("so101").profile, bus.servos)))
    return file


def case(name, **changes):
    document = json.loads((CASES / f"{name}.json").read_text())
    return document | {joint: document[joint] | change for joint, change in changes.items()}


def cached(tmp_path, document, name="robots/so101_follower/Blue"):
    file = tmp_path / f"lerobot/calibration/{name}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(document, indent=4))
    return file


def imported(rig, source="blue"):
    return calibrate(rig, "import", source=str(source))
