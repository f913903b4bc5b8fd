"""Simulated servos as `lerobot-calibrate` leaves real ones."""

from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK, Register


def calibrate_like_lerobot(profile, servos):
    """Store each joint's travel in its servo, and return the calibration file's document."""
    document = {}
    for joint, servo in zip(profile.joints, servos, strict=True):
        ends = [round(end / DEGREES_PER_TICK) for end in joint.sim_travel or ()]
        low, high = ends or (0, MAX_TICK)
        servo.set(Register.MIN_LIMIT, low)
        servo.set(Register.MAX_LIMIT, high)
        entry = {"id": joint.id, "drive_mode": 0, "homing_offset": 0}
        document[joint.name] = entry | {"range_min": low, "range_max": high}
    return document
