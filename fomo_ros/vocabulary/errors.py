"""The one exception that crosses layers, and the stable codes that callers see."""

from enum import Enum


class Code(str, Enum):
    """Why a request did not succeed. The values are public and never change."""

    # The request
    BAD_ARGUMENT = "bad_argument"
    NOT_FOUND = "not_found"
    NOT_ALLOWED = "not_allowed"
    # Files
    DAMAGED_FILE = "damaged_file"
    STORAGE = "storage"
    # The arm's rules
    GATE_CLOSED = "gate_closed"
    NOT_CALIBRATED = "not_calibrated"
    BAD_CALIBRATION = "bad_calibration"
    OUT_OF_WINDOW = "out_of_window"
    OUT_OF_REACH = "out_of_reach"
    TOO_FAST = "too_fast"
    UPRIGHT = "upright"
    POWER = "power"
    SERVO_SILENT = "servo_silent"
    SERVO_FAULT = "servo_fault"
    OVERHEATED = "overheated"
    KEEP_OUT = "keep_out"
    SELF_COLLISION = "self_collision"
    LOCKED = "locked"
    BUSY = "busy"
    # A command that began and did not finish
    STOPPED = "stopped"
    STALLED = "stalled"
    CANCELLED = "cancelled"
    PREEMPTED = "preempted"
    INTERRUPTED = "interrupted"
    OFF_PATH = "off_path"
    NOTHING_HELD = "nothing_held"
    UNCONFIRMED = "unconfirmed"
    # The G1
    WRONG_FSM = "wrong_fsm"
    ROBOT_REFUSED = "robot_refused"
    NOT_MOVED = "not_moved"
    # What is on the other end
    NO_ARM = "no_arm"
    NO_CAMERA = "no_camera"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    NOT_SIMULATED = "not_simulated"
    INTERNAL = "internal"


class Refusal(Exception):
    """A request that cannot be met. The text names the cause and what to do about it."""

    def __init__(self, code: Code, text: str) -> None:
        super().__init__(text)
        self.code = code
        self.text = text

    def __str__(self) -> str:
        return self.text
