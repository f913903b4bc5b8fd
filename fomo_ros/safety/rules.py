"""The rules that a path and the arm's condition must meet. docs/safety.md has them all.

The guard holds a whole path to these before it sends a leg, and the driver holds each leg to them
again. Every comparison is written so that NaN fails it.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress

import numpy as np

from fomo_ros.model.arm_model import ArmModel
from fomo_ros.model.calibration import HOME_SLACK, Calibration
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.path import MAX_ACCELERATION, STEP
from fomo_ros.model.profile import Angles, Mask, Profile, Window
from fomo_ros.model.state import ArmState
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import DriverState, Limit, ServoState

DEFAULT_SPEED = 30.0  # °/s
MAX_SPEED = 90.0
MAX_HOLD = 30.0  # seconds
FOLD_TOLERANCE = 5.0  # degrees
IDLE_AFTER = 2.0  # seconds
WARM = 55.0  # °C
HOT = 65.0

# Degrees past a servo's own limit from which it may start. It jumps to the limit as it does.
LIMIT_SLACK = HOME_SLACK
_AT_HOME = 0.5  # degrees from home within which a move is no lift
_ROUNDING = 1e-6
_WAY_SAMPLES = 24


class PathRefusal(Refusal):
    """A refusal that can be shown: `pose` is where the arm would have broken the rule."""

    def __init__(self, code: Code, text: str, pose: Angles, links: tuple[str, ...] = ()) -> None:
        super().__init__(code, text)
        self.pose = pose
        self.links = links  # those that would have hit something


def windows(calibration: Calibration, state: ArmState) -> tuple[Angles, Angles]:
    """Each joint's window, cut to the limits in its servo's EEPROM (rules 3 and 4)."""
    return _cut(calibration, *((s.min_limit_deg, s.max_limit_deg) for s in state.servos))


@lru_cache(maxsize=8)
def _cut(calibration: Calibration, *limits: tuple[float, float]) -> tuple[Angles, Angles]:
    low, high = np.transpose(limits)
    cut = np.array([np.maximum(calibration.low, low), np.minimum(calibration.high, high)])
    cut.flags.writeable = False
    return cut[0], cut[1]


def near_home(calibration: Calibration, angles: Angles) -> bool:
    """Whether these angles are the fold's."""
    away = np.abs(angles - calibration.home)[calibration.profile.folds]
    return bool((away <= FOLD_TOLERANCE).all())


def hot_servos(state: ArmState) -> list[ServoState]:
    """The servos that are too hot for anything but a fold."""
    return [s for s in state.servos if s.temperature >= HOT or "over-temperature" in s.faults]


def hot_arm(profile: Profile, state: ArmState) -> list[ServoState]:
    """Those of them that bear the arm, which must fold before they let go. A gripper does not."""
    return [s for s in hot_servos(state) if not profile.joints[profile.index(s.id)].grips]


def check_readable(state: ArmState) -> None:
    """Refuse unless every servo answers (rule 10)."""
    if refusal := state.unreadable:
        raise refusal


def check_unlocked(state: ArmState) -> None:
    """Refuse while a stop's lock stands."""
    if state.locked:
        raise Refusal(
            Code.LOCKED,
            "The arm was stopped and locked, so nothing moves until a person runs `fomo resume`.",
        )


def check_fit(state: ArmState) -> None:
    """Refuse unless every servo can safely be given a goal (rules 4, 8 and 10)."""
    check_readable(state)
    for servo in state.servos:
        if servo.unfit:
            raise Refusal(Code.SERVO_FAULT, f"Rule 10: {servo} {servo.unfit}")
        if not servo.voltage <= servo.max_voltage:
            raise Refusal(
                Code.POWER,
                f"Rule 8: the supply is {servo.voltage:.1f} V, above the {servo.max_voltage:.1f} V "
                f"limit of {servo}. Nothing moves until the supply suits the servos.",
            )
        low, high = servo.min_limit_deg, servo.max_limit_deg
        if not low - LIMIT_SLACK <= servo.commanded_deg <= high + LIMIT_SLACK:
            raise Refusal(
                Code.OUT_OF_WINDOW,
                f"Rule 4: {servo} is at {servo.commanded_deg:.1f}°, outside the limits in its "
                f"EEPROM ({low:.1f}° to {high:.1f}°), so any goal would make it jump. "
                "Move it back inside by hand.",
            )


def check_zeros(calibration: Calibration, state: ArmState) -> None:
    """Refuse a calibration whose angles no longer mean what they did (rule 4)."""
    if shifted := calibration.shifted(state.offsets):
        named = ", ".join(str(state.servos[index]) for index in shifted)
        raise Refusal(
            Code.BAD_CALIBRATION,
            f"Rule 4: the homing offset of {named} has changed since the calibration, so home and "
            "the windows are wrong. If LeRobot has calibrated the arm again, fold it and import "
            "the new file; otherwise calibrate again.",
        )


def check_shapes(profile: Profile, chain: Chain) -> None:
    """Refuse a robot with a link whose extent is unknown (rules 12 and 13)."""
    if chain.shapeless or not chain.shapes:
        links = ", ".join(chain.shapeless) or "each link"
        raise Refusal(
            Code.KEEP_OUT,
            f"Rules 12 and 13 cannot be checked, so nothing moves. In {profile.urdf}, give "
            f"{links} a <collision> made only of boxes, cylinders or spheres; or have them "
            "fitted to its meshes with `fomo robot import`.",
        )


def check_path(
    rows: Angles,
    calibration: Calibration,
    state: ArmState,
    first_step: int = 0,
    streamed: bool = False,
) -> None:
    """Refuse a path, or a leg of one, that breaks rule 3, 4, 5, 8 or 10."""
    profile = calibration.profile
    times = np.arange(first_step, first_step + len(rows)) * STEP
    check_windows(rows, times, profile, windows(calibration, state))
    steps = rows[1:] - rows[:-1]
    check_speeds(rows[1:], times[1:], steps / STEP, profile, streamed)
    sharpness = np.abs(steps[1:] - steps[:-1]) / STEP**2
    most = profile.stream_accelerations if streamed else np.full(rows.shape[1], MAX_ACCELERATION)
    if found := first(~(sharpness <= most * 1.001)):
        row, joint = found
        name = profile.names[joint]
        raise too_sharp(name, sharpness[found], times[row + 1], rows[row + 1], most[joint])
    _check_power_and_heat(rows, calibration, state)


def check_whole(rows: Angles, model: ArmModel, state: ArmState) -> None:
    """Refuse a path to a pose that the supply cannot hold, or that leaves a hot arm up (8, 10)."""
    calibration = model.calibration
    arm = [not joint.grips for joint in calibration.profile.joints]
    moves = np.ptp(rows, axis=0) > _ROUNDING
    only_grips = moves.any() and not moves[arm].any()
    if (hot := hot_servos(state)) and not (only_grips or near_home(calibration, rows[-1])):
        raise PathRefusal(Code.OVERHEATED, overheated(hot), rows[-1])
    strain = model.strain(rows, state)
    # The way home is never barred, and neither is a pose that is no worse than the present one.
    if not near_home(calibration, rows[-1]) and (found := first(_too_heavy(strain))):
        row = int(strain[:, found[1]].argmax())
        raise PathRefusal(Code.POWER, _unheld(model, state, rows[row], found[1]), rows[row])


def within_means(
    model: ArmModel, state: ArmState, here: Angles, goals: Angles
) -> tuple[Angles, list[Limit]]:
    """A stream's goals, cut to what the supply and the heat allow (8, 10). NaN brakes a joint."""
    calibration, limits = model.calibration, []
    for code, text, joints in _confinements(calibration.profile, state):
        lowered = np.clip(goals, *np.sort([here, calibration.home], axis=0))
        held = joints & (np.abs(lowered - goals) > _AT_HOME / 10)
        held &= ~_opening(calibration.profile, goals - here)
        goals = np.where(held, np.where(lowered == here, np.nan, lowered), goals)
        if held.any():
            limits.append(Limit(code.value, tuple(compress(calibration.profile.names, held)), text))
    if model.may_strain(state):
        way = np.linspace(here, np.where(np.isnan(goals), here, goals), _WAY_SAMPLES)
        if found := first(_too_heavy(model.strain(way, state))):
            row, joint = found
            text = _unheld(model, state, way[row], joint)
            limits.append(Limit(Code.POWER.value, (calibration.profile.names[joint],), text))
            goals = np.where(calibration.profile.folds & ~np.isnan(goals), way[row - 1], goals)
    return goals, limits


def check_windows(
    rows: Angles, times: Angles, profile: Profile, window: tuple[Angles, Angles]
) -> None:
    """Refuse rows that leave a window, or that go further outside one than the row before."""
    low, high = window
    if np.count_nonzero((low <= rows) & (rows <= high)) == rows.size:
        return
    excess = np.maximum(np.maximum(low - rows, rows - high), 0)
    broken = ~(excess <= np.minimum.accumulate(excess) + _ROUNDING)
    if found := first(broken):
        joint = found[1]
        row = int(np.argmax(np.where(broken[:, joint], excess[:, joint], 0)))
        raise out_of_window(profile, joint, rows[row], window, f" at {times[row]:.2f} s")


def check_speeds(
    rows: Angles, times: Angles, speeds: Angles, profile: Profile, streamed: bool = False
) -> None:
    """Refuse speeds, in °/s at each of `rows`, above the joints' limits."""
    speeds, limits = np.abs(speeds), profile.stream_speeds if streamed else profile.speeds
    if found := first(~(speeds <= limits * 1.001)):
        joint = found[1]
        row = int(np.argmax(speeds[:, joint]))
        speed, limit = speeds[row, joint], limits[joint]
        raise PathRefusal(
            Code.TOO_FAST,
            f"Rule 5: {profile.names[joint]} would move at {speed:.1f}°/s "
            f"({np.radians(speed):.3f} rad/s) at {times[row]:.2f} s; its limit is {limit:.0f}°/s "
            f"({np.radians(limit):.3f} rad/s). Give it more time.",
            rows[row],
        )


def too_sharp(
    joint: str, acceleration: float, time: float, pose: Angles, limit: float = MAX_ACCELERATION
) -> PathRefusal:
    """The refusal of too high an acceleration."""
    return PathRefusal(
        Code.TOO_FAST,
        f"Rule 5: {joint} would accelerate at {acceleration:.0f}°/s² at {time:.2f} s; the limit is "
        f"{limit:.0f}°/s² ({np.radians(limit):.2f} rad/s²). Give it more time.",
        pose,
    )


def out_of_window(
    profile: Profile, index: int, pose: Angles, window: tuple[Angles, Angles], when: str
) -> PathRefusal:
    """The refusal of a pose in which one joint is outside its window."""
    joint, low, high = profile.joints[index], window[0][index], window[1][index]
    return PathRefusal(
        Code.OUT_OF_WINDOW,
        f"Rule {3 if joint.window is Window.ABOUT_HOME else 4}: {joint.name} would be at "
        f"{pose[index]:.6g}°{when}, outside its window of {low:.1f}° to {high:.1f}°.",
        pose,
    )


def overheated(hot: Iterable[ServoState]) -> str:
    """The text of a refusal for heat."""
    named = " and ".join(f"{servo} is at {servo.temperature:.0f} °C" for servo in hot)
    may = "The arm may only fold, or open a gripper: go home and wait."
    return f"Rule 10: {named}; the limit is {HOT:.0f} °C. {may}"


def warnings(state: ArmState) -> list[str]:
    """What a caller should know, though it refuses nothing."""
    found = []
    for servo in state.servos:
        if servo.temperature >= WARM:
            found.append(f"{servo} is at {servo.temperature:.0f} °C; motion ends at {HOT:.0f} °C.")
        if servo.faults:
            found.append(f"{servo} reports: {', '.join(servo.faults)}.")
    return found


def first(broken: Mask) -> tuple[int, int] | None:
    """The row and the joint of the earliest true value."""
    if not np.count_nonzero(broken):  # far quicker than any(), on a few rows
        return None
    return divmod(int(broken.argmax()), broken.shape[1])


def weak_supply(profile: Profile, state: DriverState) -> str:
    """The text of a refusal for a supply under its floor."""
    return (
        f"Rule 8: the supply is {_volts(state):.1f} V, below the {profile.supply_floor.volts:.1f} "
        "V that the arm needs to lift. Check the power supply; the arm may still fold."
    )


def _check_power_and_heat(rows: Angles, calibration: Calibration, state: ArmState) -> None:
    for code, text, joints in _confinements(calibration.profile, state):
        distance = np.maximum(np.abs(rows - calibration.home), _AT_HOME)
        leaving = distance > np.minimum.accumulate(distance) + _ROUNDING
        leaving &= ~_opening(calibration.profile, np.diff(rows, axis=0, prepend=rows[:1]))
        if found := first(leaving & joints):
            raise PathRefusal(code, text, rows[found[0]])


def _confinements(profile: Profile, state: ArmState) -> Iterator[tuple[Code, str, Mask]]:
    """Why some joints may only go toward the fold, and which."""
    if hot := hot_servos(state):
        yield Code.OVERHEATED, overheated(hot), np.ones(len(profile.joints), bool)
    if state.weak_supply:
        yield Code.POWER, weak_supply(profile, state), np.array([j.lifts for j in profile.joints])


def _opening(profile: Profile, steps: Angles) -> Mask:
    """Where a gripper does not close, which it always may."""
    opening: Mask = (steps * profile.signs >= 0) & [joint.grips for joint in profile.joints]
    return opening


def _too_heavy(strain: Angles) -> Mask:
    heavy: Mask = ~(strain <= np.maximum(strain[0], 1.0) + _ROUNDING)
    return heavy


def _unheld(model: ArmModel, state: ArmState, pose: Angles, joint: int) -> str:
    weight = abs(model.statics.at(pose[np.newaxis]).weight[0, joint])
    return (
        f"Rule 8: on a supply of {_volts(state):.1f} V, {state.servos[joint].name} can hold "
        f"{model.holds(state):.2f} N·m, and this pose would ask {weight:.2f} of it. Keep the arm "
        "nearer its base, or use a stronger supply."
    )


def _volts(state: DriverState) -> float:
    return min(servo.voltage for servo in state.servos)
