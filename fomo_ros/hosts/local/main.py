"""The local host as a process, which bringup.plan starts with a namespace and JSON parameters."""

import gc
import json
import os
import sys
import time
from pathlib import Path

import cv2

from fomo_ros.hosts.bringup.network import Claim
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START
from fomo_ros.hosts.local.host import LocalHost
from fomo_ros.lifetime import Lifetime
from fomo_ros.pulse import beat, start_pulse
from fomo_ros.settings import ros_domain
from fomo_ros.store.log import Log
from fomo_ros.store.robot import Robot, parameters
from fomo_ros.system import LINUX, prepare_process
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.waiting import wait_until
from fomo_ros.wall_clock import watch_wall_clock

_PERIOD = 0.1  # seconds
_SIMULATOR_START = 30.0


def main() -> None:
    """Serve until its lifetime is over."""
    life = Lifetime()
    sys.setswitchinterval(0.001)  # the servo loop must not wait 5 ms for another thread
    cv2.setNumThreads(1)
    prepare_process()
    watch_wall_clock()
    namespace, given = sys.argv[1], json.loads(sys.argv[2])
    try:
        domain, robot = ros_domain(), Robot.of(parameters("common", given["common"]), namespace)
        # Under the nodes' names, so that a namespace has one host of either kind.
        claims = [
            Claim(f"fomo_{role}", domain, namespace) for role in ("driver", "guard", "bridge")
        ]
        host = LocalHost(robot, domain, given)
    except Refusal as refusal:
        print(refusal.text, file=sys.stderr)
        sys.exit(REFUSED_TO_START)
    if robot.simulated and LINUX:  # sooner than the driver's next try
        port = Path(given["driver"]["port"])
        wait_until(lambda: port.exists() or life.over, _SIMULATOR_START)
    gc.freeze()  # a full collection of everything imported would hold up a cycle
    host.open()
    start_pulse()
    try:
        while not life.over:
            host.keep_house()
            beat()
            time.sleep(_PERIOD)
    finally:
        host.close()
        Log.flush()
    del claims
    os._exit(0)  # a planner that waits for a hung disk would keep Python from ending


if __name__ == "__main__":
    main()
