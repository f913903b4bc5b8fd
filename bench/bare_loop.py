"""The driver's reads and writes on Feetech's own SDK, and nothing else: PORT HZ SECONDS."""

import sys
import time

import scservo_sdk as sdk

from fomo_ros.bus.blocks import GOAL_SIZE, TELEMETRY_SIZE, Goal
from fomo_ros.bus.registers import Register

IDS = range(1, 7)


def main() -> None:
    """Each cycle, read every servo's telemetry, and send each its position as its goal."""
    port, period, seconds = sdk.PortHandler(sys.argv[1]), 1 / float(sys.argv[2]), float(sys.argv[3])
    port.openPort()
    servos = sdk.sms_sts(port)
    reader = sdk.GroupSyncRead(servos, Register.TORQUE.address, TELEMETRY_SIZE)
    writer = sdk.GroupSyncWrite(servos, Register.ACCELERATION.address, GOAL_SIZE)
    for servo_id in IDS:
        reader.addParam(servo_id)
    due = time.monotonic()
    end = due + seconds
    while due < end:
        if reader.txRxPacket() == sdk.COMM_SUCCESS and reader.last_result:
            writer.clearParam()
            for servo_id in IDS:
                position = reader.getData(servo_id, Register.POSITION.address, 2)
                writer.addParam(servo_id, list(Goal(position, 1024, 254).encode()))
            writer.txPacket()
        due = max(due + period, time.monotonic())
        if (spare := due - time.monotonic()) > 0:
            time.sleep(spare)


if __name__ == "__main__":
    main()
