"""What `ros2 run fomo_ros NAME` and the launch files start. setup.py reads the names here."""

import signal
import sys
from importlib import import_module
from pathlib import Path

MODULES = {
    "driver": "fomo_ros.hosts.ros.driver.node",
    "guard": "fomo_ros.hosts.ros.guard.node",
    "camera": "fomo_ros.hosts.ros.camera.node",
    "bridge": "fomo_ros.hosts.ros.bridge.node",
    "description": "fomo_ros.hosts.ros.description",
    "g1_gate": "fomo_ros.hosts.ros.g1.gate",
    "sim_arm": "fomo_ros.sim.arm",
    "sim_g1": "fomo_ros.sim.g1.node",
}


def main() -> None:
    """Run the program that this script is named for."""
    # A node that is still importing has nothing to leave safe, so Ctrl-C needs no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    import_module(MODULES[Path(sys.argv[0]).name]).main()
