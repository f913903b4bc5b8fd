"""A G1 as its topics show it, faults included. It shares no table with the gate that it tests."""

import json
import math
from collections import deque
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from fomo_ros.g1.rpc import Request
from fomo_ros.sim.g1.body import Body

GESTURE_SECONDS = 2.0
RELEASE_SECONDS = 0.5
HOLD_SECONDS = 20.0  # after which the arm lets go by itself
LATENESS = 13.0  # seconds; past every time-out of the gate

_BALANCING = (200, 500, 501, 801, 802)
_WALKING = (200, 500, 501, 801)
_LIMP = (0, 1, 2, 3, 4)
_HOLDING = (15, 18, 19, 20, 21, 22, 23, 24, 27)
_ACTIONS = {
    1: "hidden_from_the_app",
    11: "blow_kiss_with_both_hands",
    12: "blow_kiss_with_left_hand",
    13: "blow_kiss_with_right_hand",
    15: "both_hands_up",
    17: "clamp",
    18: "high_five",
    19: "hug",
    20: "make_heart_with_both_hands",
    21: "make_heart_with_right_hand",
    22: "refuse",
    23: "right_hand_up",
    24: "ultraman_ray",
    25: "wave_under_head",
    26: "wave_above_head",
    27: "shake_hand",
    99: "release_arm",
}


class Fault(str, Enum):
    """What can be wrong. Under the three faults of replies, the request itself is carried out."""

    NO_MOTION = "no_motion"  # a velocity is accepted, and nothing happens
    LOST_REPLY = "lost_reply"
    LATE_REPLY = "late_reply"
    FOREIGN_REPLY = "foreign_reply"  # only a reply to another client's id, and one for another api
    DEBUG_MODE = "debug_mode"  # sport and arm are off; odometry and the battery go on
    FSM_IGNORED = "fsm_ignored"  # a change is accepted, and nothing happens
    SILENT_ODOMETRY = "silent_odometry"
    OTHER_WRITER = "other_writer"  # rt/armsdk is taken
    NO_QUEUE = "no_queue"  # while an action plays, another is refused instead of waiting
    NO_FSM_MODE = "no_fsm_mode"  # firmware without that query


@dataclass(frozen=True)
class Response:
    """A reply as it goes on the wire."""

    service: str
    id: int
    api_id: int
    code: int
    data: str


class _Rejected(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


class SimG1:
    """The robot. Give it requests, and collect its replies as time advances."""

    def __init__(self, time: float, fsm: int = 501) -> None:
        self.time = time
        self.fsm = fsm
        self.mode_machine = 5  # 29 DoF, with a waist of three axes
        self.faults: set[Fault] = set()
        self.body = Body()
        self.falls: list[str] = []
        self.volume = 50
        self.spoken: deque[str] = deque(maxlen=100)
        self.led = (0, 0, 0)
        self._played = self._held = 0
        self._held_until = self._playing_until = -math.inf
        self._arm_queue: deque[Request] = deque()
        self._replies: list[tuple[float, Response]] = []

    @property
    def mode(self) -> int:
        """0 standing, 1 moving."""
        return int(self.body.moving)

    @property
    def playing(self) -> int:
        """The action that is under way, or 0."""
        return self._played if self.time < self._playing_until else 0

    @property
    def holding(self) -> int:
        """The gesture that the arm holds, or 0."""
        return self._held if self.time < self._held_until else 0

    def enter(self, fsm: int) -> None:
        """Change state, as the remote does."""
        self.fsm = fsm
        self.body.drive(0.0, 0.0, 0.0, 0.0)

    def receive(self, request: Request) -> None:
        """Take a request. Advance to the present first."""
        if Fault.DEBUG_MODE in self.faults and request.service in ("sport", "arm"):
            return
        if request.service == "arm" and self.playing and Fault.NO_QUEUE not in self.faults:
            self._arm_queue.append(request)
        else:
            self._serve(request)

    def advance(self, time: float) -> list[Response]:
        """Let time pass, and return the replies that are due."""
        self.body.advance(time - self.time)
        self.time = time
        while self._arm_queue and not self.playing:
            self._serve(self._arm_queue.popleft())
        due = [reply for when, reply in self._replies if when <= time]
        self._replies = [(when, reply) for when, reply in self._replies if when > time]
        return due

    def _serve(self, request: Request) -> None:
        code, data, due = 0, "", self.time
        try:
            answer = self._answer(request, json.loads(request.parameter or "{}"))
            data = "" if answer is None else json.dumps(answer)
            if request.service == "arm":
                due = max(due, self._playing_until)
        except _Rejected as rejection:
            code = rejection.code
        except (ValueError, TypeError, LookupError, OverflowError):
            code = 3204
        replies = [Response(request.service, request.id, request.api_id, code, data)]
        if Fault.FOREIGN_REPLY in self.faults:
            other = replace(replies[0], code=0, data='{"data": 501}')
            replies = [replace(other, id=request.id ^ 1 << 40), replace(other, api_id=1)]
        if Fault.LOST_REPLY not in self.faults:
            due += LATENESS if Fault.LATE_REPLY in self.faults else 0.0
            self._replies += [(due, reply) for reply in replies]

    def _answer(self, request: Request, given: Any) -> Any:
        match request.service, request.api_id:
            case "sport", 7001:
                return {"data": self.fsm}
            case "sport", 7002 if Fault.NO_FSM_MODE not in self.faults:
                return {"data": self.mode}
            case "sport", 7101:
                self._set_fsm(int(given["data"]))
            case "sport", 7105:
                self._set_velocity(*map(float, (*given["velocity"], given["duration"])))
            case "arm", 7106:
                self._act(int(given["data"] if "data" in given else given["action_id"]))
            case "arm", 7107:
                return [[{"id": number, "name": name} for number, name in _ACTIONS.items()], []]
            case "motion_switcher", 1001:
                return {"form": "0", "name": "" if Fault.DEBUG_MODE in self.faults else "ai"}
            case "motion_switcher", 1002:
                self.faults.discard(Fault.DEBUG_MODE)
            case "motion_switcher", 1003:
                self._let_go("a release of the motion mode", 0)
                self.faults.add(Fault.DEBUG_MODE)
            case "voice", 1001:
                self.spoken.append(given["text"])
            case "voice", 1005:
                return {"volume": self.volume}
            case "voice", 1006:
                self.volume = int(given["volume"])
            case "voice", 1010:
                self.led = given["R"], given["G"], given["B"]
            case _:
                raise _Rejected(3203)
        return None

    def _set_fsm(self, fsm: int) -> None:
        if fsm in _LIMP:
            self._let_go(f"FSM {fsm}", fsm)
        elif fsm not in (*_BALANCING, 702, 706):
            raise _Rejected(7302)
        elif Fault.FSM_IGNORED not in self.faults and self.fsm in (4, *_BALANCING):
            self.enter(fsm)

    def _let_go(self, cause: str, fsm: int) -> None:
        if self.fsm in (4, *_BALANCING) and not self.fsm == fsm == 4:
            self.falls.append(f"sent {cause} while standing in FSM {self.fsm}")
        self.enter(fsm)

    def _set_velocity(self, vx: float, vy: float, vyaw: float, seconds: float) -> None:
        if not math.isfinite(vx + vy + vyaw + seconds) or seconds < 0:
            raise _Rejected(3204)
        if self.fsm in _WALKING:  # in any other state it is accepted too
            self.body.drive(vx, vy, vyaw, 0.0 if Fault.NO_MOTION in self.faults else seconds)

    def _act(self, action: int) -> None:
        if self.fsm not in (500, 501) and (self.fsm, self.mode) != (801, 0):
            raise _Rejected(7404)
        if Fault.OTHER_WRITER in self.faults or self.playing:
            raise _Rejected(7400)
        if action not in _ACTIONS:
            raise _Rejected(7402)
        if action in (99, self.holding):
            self._played, self._held, self._playing_until = 99, 0, self.time + RELEASE_SECONDS
        elif self.holding:
            raise _Rejected(7401)
        else:
            self._played, self._playing_until = action, self.time + GESTURE_SECONDS
            self._held = action if action in _HOLDING else 0
            self._held_until = self._playing_until + HOLD_SECONDS
