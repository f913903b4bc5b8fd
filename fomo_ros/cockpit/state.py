"""The documents of /api/health, /api/state and their kin. They keep fomo-the-arm's keys."""

import math
from dataclasses import asdict

from fomo_ros import __version__
from fomo_ros.cockpit.monitor import Snapshot
from fomo_ros.cockpit.replies import Document
from fomo_ros.model.calibration import CENTRE
from fomo_ros.planning.simplify import MAX_RECORD_SECONDS
from fomo_ros.safety.rules import HOT, WARM
from fomo_ros.tools.arm.results import rounded
from fomo_ros.vocabulary.limits import FRAME_SPEED, MAX_FRAME_HOLD, MAX_FRAMES
from fomo_ros.vocabulary.reads import Description, JointDescription
from fomo_ros.vocabulary.state import ServoState

_LIMITS = {
    "warm": WARM,
    "hot": HOT,
    "record_s": MAX_RECORD_SECONDS,
    "frames": MAX_FRAMES,
    "frame_speed": FRAME_SPEED,
    "frame_hold_s": MAX_FRAME_HOLD,
}


def health(now: Snapshot) -> Document:
    """Who this is, and what answers behind it. Callers poll it while their command runs."""
    head = senses(now)
    return {
        "ok": True,
        "version": __version__,
        "server": "fomo_ros",
        "simulated": now.simulated,
        "robot": now.robot.robot or None,
        "arm": {"ok": not now.trouble, "error": now.trouble, "source": _source(now)},
        "nicla": {"ok": head["ok"], "error": head["error"]},
        "progress": _progress(now),
    }


def state(now: Snapshot, opens_gate: bool) -> Document:
    """The arm, its limits and its head, as the page and fomo-the-arm's clients read them."""
    robot, description = now.robot, now.description
    driver, guard, listed = robot.driver, robot.guard, servos(now)
    by_id = {str(servo["id"]): servo for servo in listed}
    gate = opens_gate or bool(guard and guard.gate_open)
    voltages = [servo.voltage for servo in robot.servos if math.isfinite(servo.voltage)]
    voltage = rounded(min(voltages, default=math.nan))
    return {
        "ok": not now.trouble,
        "error": now.trouble,
        "source": _source(now),
        "port": driver and driver.port,
        "t": driver and now.wall_time,
        "age_s": driver and rounded(now.age),
        "joints": {key: servo["deg"] for key, servo in by_id.items()},
        "names": {key: servo["name"] for key, servo in by_id.items()},
        "torque": {key: servo["torque"] for key, servo in by_id.items()},
        "home": {key: servo["home"] for key, servo in by_id.items() if servo["window"]},
        "windows": {key: servo["window"] for key, servo in by_id.items() if servo["window"]},
        "voltage": voltage,
        "folded": _folded(now),
        "busy": robot.busy or None,
        "calibrated": description.calibrated,
        "gate": gate,
        "nicla": senses(now),
        "urdf": _urdf(description),
        "arm": {
            "ok": not now.trouble,
            "pose": _posture(now),
            "joints": [servo for servo in listed if servo["deg"] is not None],
            "voltage": voltage,
            "torque": bool(driver and driver.powered),
            "folded": _folded(now),
        },
        "guard": {
            "busy": bool(robot.busy),
            "gate": gate,
            "look": _look(description),
            "instance": guard and str(guard.instance),  # too long for a JS number
        },
        "rl": None,
        "simulated": now.simulated,
        "robot": robot.robot or description.robot or None,
        "nodes": {"driver": bool(driver), "guard": bool(guard), "bridge": robot.bridge},
        "servos": listed,
        "tip": [round(metres, 4) for metres in robot.tip],
        "contact": _contact(now),
        "weak_supply": bool(driver and driver.weak_supply),
        "locked": bool(driver and driver.locked),
        "epoch": driver and str(driver.epoch),
        "command": driver and str(driver.command.id),
        "progress": _progress(now),
        "detail": guard and guard.detail,
        "warnings": [] if now.trouble else _warnings(now),
        "limits": _LIMITS,
        "revisions": description.revisions if robot.bridge else {},
    }


def servos(now: Snapshot) -> list[Document]:
    """Each servo's readings, with its home and window if the arm is calibrated."""
    joints = {joint.name: joint for joint in now.description.joints}
    return [_servo(servo, joints.get(servo.name)) for servo in now.robot.servos]


def senses(now: Snapshot) -> Document:
    """What the head feels."""
    felt = now.robot.senses
    if not (felt and felt.ok):
        return {"ok": False, "error": "The head's senses do not answer."}
    return {
        "ok": True,
        "error": None,
        "mounted": felt.mounted,
        "tof_mm": rounded(felt.tof_mm),
        "imu": {"roll": rounded(felt.roll_deg), "pitch": rounded(felt.pitch_deg)},
        "rssi": rounded(felt.rssi),
        "age_s": rounded(felt.age_s),
        "uptime_s": rounded(felt.uptime_s),
    }


def telemetry(now: Snapshot) -> Document:
    """A flat digest of `state`, for a device panel."""
    robot, head, calibrated = now.robot, senses(now), now.description.calibrated
    imu = head.get("imu")
    return {
        "version": __version__,
        "source": _source(now),
        "folded": _folded(now),
        "busy": robot.busy or None,
        "calibrated": calibrated,
        "pose": _posture(now),
        "torque": bool(robot.driver and robot.driver.powered),
        **{key: head.get(key) for key in ("tof_mm", "rssi")},
        "bus": not now.trouble,
        "joints": {str(servo.id): servo.name for servo in robot.servos},
        "joints_deg": {name: rounded(degrees) for name, degrees in robot.position.items()},
        "head": head | (imu if isinstance(imu, dict) else {}),
        "calib": "calibrated" if calibrated else "uncalibrated",
        "camera": "nicla" if head["ok"] else "none",
        "look": _look(now.description),
    }


def model(description: Description) -> Document:
    """What the twin is drawn from."""
    return {
        "urdf": description.urdf,
        "tip": description.tip_link,
        "table": description.table,
        "boxes": [asdict(box) for box in description.boxes],
    }


def _servo(servo: ServoState, joint: JointDescription | None) -> Document:
    home = window = None
    if joint and math.isfinite(joint.home_deg):
        low, high = joint.low_deg, joint.high_deg
        if servo.min_limit_deg < servo.max_limit_deg:
            low, high = max(low, servo.min_limit_deg), min(high, servo.max_limit_deg)
        home, window = rounded(joint.home_deg), [rounded(low), rounded(high)]
    notes = [servo.unfit, *servo.faults, "grasping" if servo.grasping else ""]
    return {
        "id": servo.id,
        "name": servo.name,
        "deg": rounded(servo.position_deg),
        "goal": rounded(servo.commanded_deg) if servo.torque else None,
        "home": home,
        "window": window,
        "open_end": ("high" if joint.sign > 0 else "low") if joint and joint.grips else None,
        "torque": servo.torque,
        "grasping": servo.grasping,
        "voltage": rounded(servo.voltage),
        "temperature_c": rounded(servo.temperature),
        "load_permille": rounded(1000 * servo.load),
        "moving": abs(servo.speed_dps) > 0,
        "eeprom_window": [rounded(servo.min_limit_deg), rounded(servo.max_limit_deg)],
        "note": ", ".join(filter(None, notes)) if servo.fresh else "does not answer",
    }


def _contact(now: Snapshot) -> Document | None:
    """What the arm feels, as the force on its tip that would explain it."""
    driver = now.robot.driver
    if now.trouble or not (driver and driver.touching):
        return None
    return {"force": [*map(rounded, driver.force)], "newtons": rounded(driver.force_n)}


def _source(now: Snapshot) -> str:
    return "none" if now.trouble else "sim" if now.simulated else "bus"


def _folded(now: Snapshot) -> bool | None:
    """Without a home, that is unknown."""
    return now.robot.folded if now.description.calibrated and not now.trouble else None


def _posture(now: Snapshot) -> str:
    return now.robot.busy or {None: "unknown", True: "folded", False: "up"}[_folded(now)]


def _progress(now: Snapshot) -> Document | None:
    guard = now.robot.guard
    if not (guard and guard.busy):
        return None
    return {
        "busy": guard.busy,
        "done_s": guard.done_s,
        "total_s": guard.total_s,
        "hint": guard.hint,
    }


def _urdf(description: Description) -> Document | None:
    if not (joints := description.joints):
        return None
    return {
        "zero_deg": CENTRE,
        "zero": {str(joint.id): rounded(joint.zero_deg) for joint in joints},
        "sign": {str(joint.id): joint.sign for joint in joints},
        "joint": {str(joint.id): joint.name for joint in joints},
    }


def _look(description: Description) -> Document | None:
    """The head's window, as offsets from home."""
    if not (description.head and description.calibrated):
        return None
    head = (description.joints[index] for index in description.head)
    return {
        name: [round(end - joint.home_deg, 1) for end in (joint.low_deg, joint.high_deg)]
        for name, joint in zip(("pan", "tilt"), head, strict=True)
    }


def _warnings(now: Snapshot) -> list[str]:
    robot = now.robot
    warnings = [robot.driver.problem, *robot.driver.notes] if robot.driver else []
    if not (robot.bridge and robot.guard):  # the guard is heard through the bridge
        silent = "guard" if robot.bridge else "bridge"
        warnings.append(f"No answer from the {silent}. STOP still works.")
    if now.camera_lost:
        warnings.append("The camera node has stopped answering.")
    if robot.driver and robot.driver.weak_supply:
        warnings.append("The supply is too weak, so the arm may fold but not lift.")
    return list(filter(None, [*warnings, *now.description.problems]))
