"""LeRobot's own SO-101 follower, run by LeRobot's Python with a port and a calibration file.

It takes an action from each line of input, observes and sends as `lerobot-teleoperate` does, and
prints the seconds that the sending took.
"""

import json
import sys
from pathlib import Path
from time import monotonic

from lerobot.robots.so_follower import SO101Follower, SO101FollowerConfig


def main() -> None:
    """Follow until the input ends."""
    port, file = sys.argv[1], Path(sys.argv[2])
    robot = SO101Follower(SO101FollowerConfig(port=port, id=file.stem, calibration_dir=file.parent))
    robot.connect(calibrate=False)
    for line in sys.stdin:
        robot.get_observation()
        began = monotonic()
        robot.send_action(json.loads(line))
        print(monotonic() - began, flush=True)
    robot.disconnect()


if __name__ == "__main__":
    main()
