"""The documents of /api/health, /api/state and their kin. They keep fomo-the-arm's keys."""

import math
import time
from typing import Any

from fomo_ros import __version__
from fomo_ros.arm.calibration import CENTRE, Calibration, Units
from fomo_ros.arm.rules import HOT, MIN_LIFT_VOLTAGE, WARM
from fomo_ros.cockpit.lookout import Folder, Sight
from fomo_ros.errors import Refusal
from fomo_ros.tools.arm.results import rounded
from fomo_ros.tools.target import Target

Document = dict[str, Any]


def health(sight: Sight, target: Target) -> Document:
    """Who this is, and what answers behind it. Callers poll it while their command runs."""
    label, trouble, head = sight.label, arm_trouble(sight, target), senses(sight)
    return {
        "ok": True,
        "version": __version__,
        "server": "fomo_ros",
        "simulated": label and label.simulated,
        "robot": label and label.robot,
        "namespace": target.namespace,
        "arm": {"ok": not trouble, "error": trouble, "source": _source(sight)},
        "nicla": {"ok": head["ok"], "error": head["error"]},
        "progress": _progress(sight),
    }


def arm_trouble(sight: Sight, target: Target) -> str | None:
    """Why nothing is known of the servos."""
    if not sight.label:
        return f"No arm answers in {target.place}. Start it with `fomo up`."
    if not sight.arm:
        return "The arm's driver does not answer, so STOP cannot reach the servos."
    if not sight.arm.connected:
        return f"The arm is not connected. {sight.arm.problem}".strip()
    return None


def state(sight: Sight, target: Target, opens_gate: bool) -> Document:
    """The arm, its limits and its head, as the page and fomo-the-arm's clients read them."""
    label, trouble, progress = sight.label, arm_trouble(sight, target), _progress(sight)
    calibration = sight.calibration
    listed = servos(sight)
    by_id = {str(servo["id"]): servo for servo in listed}
    status = sight.guard or sight.bridge
    busy, gate = progress and progress["busy"], opens_gate or bool(status and status.gate_open)
    folded = sight.arm.folded if calibration and not trouble else None  # without a home, unknown
    voltage = min((s["voltage"] for s in listed if s["voltage"] is not None), default=None)
    return {
        "ok": not trouble,
        "error": trouble,
        "source": _source(sight),
        "port": sight.arm and sight.arm.port,
        "t": None if sight.age is None else time.time() - sight.age,
        "age_s": None if sight.age is None else rounded(sight.age),
        "joints": {key: servo["deg"] for key, servo in by_id.items()},
        "names": {key: servo["name"] for key, servo in by_id.items()},
        "torque": {key: servo["torque"] for key, servo in by_id.items()},
        "home": {key: servo["home"] for key, servo in by_id.items() if servo["window"]},
        "windows": {key: servo["window"] for key, servo in by_id.items() if servo["window"]},
        "voltage": voltage,
        "folded": folded,
        "busy": busy,
        "calibrated": bool(status.calibrated if status else calibration),
        "gate": gate,
        "nicla": senses(sight),
        "urdf": sight.folder and _urdf(sight.folder, calibration),
        "arm": {
            "ok": not trouble,
            "pose": busy or {None: "unknown", True: "folded", False: "up"}[folded],
            "joints": [servo for servo in listed if servo["deg"] is not None],
            "voltage": voltage,
            "torque": any(servo["torque"] for servo in listed),
            "folded": folded,
        },
        "guard": {
            "busy": bool(busy),
            "gate": gate,
            "look": calibration and _look(calibration),
            "instance": sight.guard and str(sight.guard.instance),  # too long for a JS number
        },
        "rl": None,
        "simulated": label and label.simulated,
        "robot": label and label.robot,
        "namespace": target.namespace,
        "nodes": {
            "driver": bool(sight.arm),
            "guard": bool(sight.guard),
            "bridge": bool(sight.bridge),
        },
        "servos": listed,
        "progress": progress,
        "warnings": [] if trouble else _warnings(sight, voltage),
        "limits": {"warm": WARM, "hot": HOT, "lift_voltage": MIN_LIFT_VOLTAGE},
        "revisions": _revisions(sight.folder) if sight.folder else {},
    }


def servos(sight: Sight) -> list[Document]:
    """Each servo's readings, with its home and window if the arm is calibrated."""
    calibration = sight.calibration
    listed = []
    for servo in sight.arm.servos if sight.arm else ():
        home = window = None
        if calibration and servo.name in calibration.profile.names:
            index = calibration.profile.index(servo.name)
            low, high = calibration.low[index], calibration.high[index]
            if servo.min_limit_deg < servo.max_limit_deg:
                low, high = max(low, servo.min_limit_deg), min(high, servo.max_limit_deg)
            home, window = rounded(calibration.home[index]), [rounded(low), rounded(high)]
        notes = [servo.unfit, *servo.faults, "grasping" if servo.grasping else ""]
        listed.append(
            {
                "id": servo.id,
                "name": servo.name,
                "deg": rounded(servo.position_deg),
                "home": home,
                "window": window,
                "torque": servo.torque,
                "grasping": servo.grasping,
                "voltage": rounded(servo.voltage),
                "temperature_c": rounded(servo.temperature),
                "load_permille": rounded(1000 * servo.load),
                "moving": abs(servo.speed_dps) > 0,
                "eeprom_window": [rounded(servo.min_limit_deg), rounded(servo.max_limit_deg)],
                "note": ", ".join(filter(None, notes)) if servo.fresh else "does not answer",
            }
        )
    return listed


def senses(sight: Sight) -> Document:
    """What the head feels."""
    felt = sight.senses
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


def telemetry(whole: Document) -> Document:
    """A flat digest of `state`, for a device panel."""
    head = whole["nicla"]
    return {
        "version": __version__,
        **{key: whole[key] for key in ("source", "folded", "busy", "calibrated")},
        **{key: whole["arm"][key] for key in ("pose", "torque")},
        **{key: head.get(key) for key in ("tof_mm", "rssi")},
        "bus": whole["ok"],
        "joints": whole["names"],
        "joints_deg": {servo["name"]: servo["deg"] for servo in whole["servos"]},
        "head": head | head.get("imu", {}),
        "calib": "calibrated" if whole["calibrated"] else "uncalibrated",
        "camera": "nicla" if head["ok"] else "none",
        "look": whole["guard"]["look"],
    }


def _source(sight: Sight) -> str:
    if not (sight.arm and sight.arm.connected):
        return "none"
    return "sim" if sight.arm.simulated else "bus"


def _progress(sight: Sight) -> Document | None:
    for status in (sight.bridge, sight.guard):
        if status and status.busy:
            return {key: getattr(status, key) for key in ("busy", "done_s", "total_s", "hint")}
    return None


def _urdf(folder: Folder, calibration: Calibration | None) -> Document:
    joints, zeros = folder.profile.joints, Units.of(folder.profile, calibration).zero
    return {
        "zero_deg": CENTRE,
        "zero": {str(joint.id): rounded(zero) for joint, zero in zip(joints, zeros, strict=True)},
        "sign": {str(joint.id): joint.sign for joint in joints},
        "joint": {str(joint.id): joint.name for joint in joints},
    }


def _look(calibration: Calibration) -> Document | None:
    """The head's window, as offsets from home."""
    if not (head := calibration.profile.head):
        return None
    ends = (calibration.low - calibration.home, calibration.high - calibration.home)
    named = zip(("pan", "tilt"), head, strict=True)
    return {name: [round(float(end[index]), 1) for end in ends] for name, index in named}


def _warnings(sight: Sight, voltage: float | None) -> list[str]:
    warnings = [sight.trouble, sight.arm.problem, *sight.arm.notes]
    if silent := [name for name in ("guard", "bridge") if not getattr(sight, name)]:
        warnings.append(f"No answer from the {' and the '.join(silent)}. STOP still works.")
    if (voltage or math.inf) < MIN_LIFT_VOLTAGE:
        warnings.append(
            f"The rail is below {MIN_LIFT_VOLTAGE} V, so the arm may fold but not lift."
        )
    for load in (sight.folder.calibration.load, sight.folder.zones) if sight.folder else ():
        try:
            load()
        except Refusal as refusal:
            warnings.append(refusal.text)
    return list(filter(None, warnings))


def _revisions(folder: Folder) -> dict[str, str]:
    return {
        "log": folder.revision("fomo.log"),
        "photos": folder.revision("photos"),
        "poses": folder.revision("poses.json", "calib.json"),
        "motions": folder.revision("motions.json", "calib.json"),
    }
