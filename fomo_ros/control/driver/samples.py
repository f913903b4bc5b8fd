"""One cycle of the driver, as the recorder takes it."""

import math

from fomo_ros.control.driver.loop import Driver
from fomo_ros.recorder.recorder import Recorder
from fomo_ros.recorder.recording import Channel
from fomo_ros.vocabulary.state import DriverState

_UNANSWERED = (math.nan,) * (len(Channel) - Channel.POSITION)


def sample(driver: Driver, recorder: Recorder, state: DriverState | None) -> None:
    """Call it after each cycle, with the state if one was made."""
    now, journal, row = driver.clock(), recorder.journal, list[float]()
    if driver.dropped:
        journal.dropped(now, (servo.joint.name for servo in driver.dropped))
    journal.see(now, state)
    for servo, target in zip(driver.servos, journal.target, strict=True):
        row += target, servo.goal
        if servo.answered and (read := servo.reading):
            row += servo.position, read.load / 1000, read.current, read.voltage, read.temperature
            row += read.status, read.torque, 0 if servo.grasping else servo.contact
        else:
            row += _UNANSWERED
    recorder.record(now, row)
