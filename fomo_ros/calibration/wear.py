"""What an exercise says of an arm, beside the arm model and its own last run."""

from collections.abc import Iterator

from fomo_ros.calibration.exercise import Exercise, JointFigures
from fomo_ros.model.motor import Motor
from fomo_ros.vocabulary.state import ServoState

# A sound servo has about 1° of backlash, and a run tells it to about 1°.
_WORN, _LOOSE = 2.4, 2.0  # degrees
_GROWN = 1.5  # degrees since the last run
_STIFF = 3.0  # times the model's friction, or lag
_DOUBLED = 2.0  # times the last run's
# The data sheets' volts for each °/s of a 1:345 servo, of the 7.4 V and the 12 V kind. A leader's
# 1:191 needs 0.55 of it.
_VOLTS_PER_DPS, _VOLTS_PER_DPS_12V = 7.4 / 300, 12 / 270
_LEADERS = 0.72
_MOST_SAG = 0.08  # of the supply


def joint_summary(servo: ServoState, now: JointFigures, last: JointFigures | None) -> str:
    """A joint's figures, in a line."""
    motor = Motor.of(servo.gain, servo.voltage)

    def spelled(figures: JointFigures) -> str:
        friction = _friction(motor, figures)
        return f"{figures.backlash_deg:.1f}°, {friction:.2f} N·m, {figures.lag_s * 1000:.0f} ms"

    model = f"model {motor.fit.friction:.2f} N·m, {motor.lag * 1000:.0f} ms"
    return f"{spelled(now)} ({model}{f'; last run {spelled(last)}' if last else ''})."


def joint_faults(servo: ServoState, now: JointFigures) -> Iterator[str]:
    """What is wrong with a joint. The first of these spoils the figures for the later ones."""
    usual = _VOLTS_PER_DPS_12V if servo.max_voltage > 10 else _VOLTS_PER_DPS
    motor = Motor.of(servo.gain, servo.voltage)
    if now.volts_per_dps < _LEADERS * usual:
        yield (
            f"It has a leader's gears: it turns on {now.volts_per_dps / usual:.0%} of the voltage "
            "that 1:345 needs, and is that much weaker. Look for C044 or C046 on its label, and "
            "fit a follower's servo."
        )
    elif (now.horn_play_deg or 0) > _LOOSE:
        yield (
            f"A loose horn: the link flops by {now.horn_play_deg:.0f}° that the servo does not "
            "see. Tighten the screws of its horn and bracket, then calibrate again."
        )
    elif now.backlash_deg > _WORN:
        yield (
            f"A worn gear: {now.backlash_deg:.1f}° of backlash, where a new servo has about 1°. "
            "Replace the gears or the servo."
        )
    elif _friction(motor, now) > _STIFF * motor.fit.friction:
        yield "It binds. Look for a pinched cable, a screw that rubs, or dirt in its gears."
    elif now.lag_s > _STIFF * motor.lag:
        yield "It lags. Something may have lowered its acceleration or its torque limit."


def joint_changes(now: JointFigures, last: JointFigures) -> Iterator[str]:
    """What is no fault yet, but has grown since the last run."""
    if now.backlash_deg > last.backlash_deg + _GROWN:
        yield "Its backlash has grown since the last run."
    if now.friction_v > _DOUBLED * last.friction_v > 0:
        yield "Its friction has doubled since the last run."


def supply_summary(now: Exercise, last: Exercise | None) -> str:
    """The supply's figures, in a line."""
    before = f" (last run {last.rest_v:.1f} and {last.lowest_v:.1f} V)" if last else ""
    return f"{now.rest_v:.1f} V at rest, {now.lowest_v:.1f} V under load{before}."


def supply_faults(now: Exercise, floor: float) -> Iterator[str]:
    """What is wrong with the supply. `floor` is the volts under which the arm may not lift."""
    if now.lowest_v < max(floor, now.rest_v * (1 - _MOST_SAG)):
        yield (
            "A weak supply: it sags under the arm's own weight. Use the arm's own, with short "
            "thick leads; a USB port or a phone's charger is not enough."
        )


def _friction(motor: Motor, figures: JointFigures) -> float:
    return motor.torque(figures.friction_v / motor.volts)
