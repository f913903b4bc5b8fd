import pytest

from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from support.lerobot_files import cached
from support.rig import Rig


@pytest.fixture
def arm(tmp_path, monkeypatch):
    """Makes an arm as LeRobot leaves it, folded and shut, with its file in LeRobot's cache."""
    monkeypatch.setenv("HF_LEROBOT_HOME", str(tmp_path / "lerobot"))

    def make(document, robot="so101", **resting_ticks):
        rig = Rig(tmp_path / "home", robot, calibrated=False, start=False)
        for name, entry in document.items():
            servo, low, high = rig.bus[entry["id"]], entry["range_min"], entry["range_max"]
            servo.travel = None
            servo.set(Register.OFFSET, entry["homing_offset"])
            servo.set(Register.MIN_LIMIT, low)
            servo.set(Register.MAX_LIMIT, high)
            folded = {"shoulder_lift": low, "elbow_flex": high, "wrist_flex": 2500, "gripper": low}
            tick = (folded | resting_ticks).get(name, 2048)
            servo.move_by_hand((tick + entry["homing_offset"]) * DEGREES_PER_TICK)
        rig.file = cached(tmp_path, document)
        rig.start()
        return rig

    return make
