"""Unitree's return codes, in words."""

from fomo_ros.vocabulary.errors import Code, Refusal

NONE = -1  # in place of a code or an id that there is none of
OK = 0
NOT_SENT = 3102
TIMED_OUT = 3104
FOREIGN_REPLY = 3105
BAD_REPLY = 3106
NO_SUCH_API = 3203
BAD_PARAMETER = 3204
ARM_IN_USE = 7400
ARM_HOLDING = 7401
NO_SUCH_ACTION = 7402
WRONG_FSM = 7404

_MEANINGS = {
    OK: "accepted",
    NOT_SENT: "nobody listens on the request topic",
    3103: "the api is not registered",
    TIMED_OUT: "no reply in time",
    FOREIGN_REPLY: "the reply was for another api",
    BAD_REPLY: "the reply could not be read",
    3107: "the lease is not valid",
    3201: "the robot could not send its reply",
    3202: "a fault inside the robot's service",
    NO_SUCH_API: "the robot has no such api",
    BAD_PARAMETER: "the robot rejected the parameter",
    3205: "the lease was refused",
    3206: "no such lease",
    3207: "the lease is held by another client",
    7301: "the locomotion controller is not running",
    7302: "the FSM id is not valid",
    7303: "the task id is not valid",
    ARM_IN_USE: "the arm is in use",
    ARM_HOLDING: "the arm is still holding a gesture",
    NO_SUCH_ACTION: "this robot has no such action",
    WRONG_FSM: "not allowed in this FSM",
}
_ADVICE = {
    NOT_SENT: "Run `fomo g1 doctor`.",
    TIMED_OUT: "It may have run, and was not sent again.",
    FOREIGN_REPLY: "It may have run, and was not sent again.",
    ARM_IN_USE: "There is another writer on rt/armsdk, or an action is playing: end that first.",
    ARM_HOLDING: "Call g1_release_arm first.",
}
_CODES = {
    NOT_SENT: Code.UNREACHABLE,
    TIMED_OUT: Code.TIMEOUT,
    FOREIGN_REPLY: Code.UNCONFIRMED,
    BAD_REPLY: Code.UNCONFIRMED,
    ARM_IN_USE: Code.BUSY,
    WRONG_FSM: Code.WRONG_FSM,
}
_NEVER_RAN = (NOT_SENT, NO_SUCH_API, ARM_IN_USE, ARM_HOLDING, NO_SUCH_ACTION, WRONG_FSM)


class Declined(Refusal):
    """A refusal that has a return code."""

    def __init__(self, code: Code, text: str, rc: int) -> None:
        super().__init__(code, text)
        self.rc = rc


def meaning(rc: int) -> str:
    """What a code means."""
    return _MEANINGS.get(rc, "a code that Unitree does not document")


def decoded(rc: int) -> str:
    """A code and its meaning."""
    return f"rc {rc}, {meaning(rc)}"


def may_have_run(rc: int) -> bool:
    """Whether the robot may have acted on a request that ended in this code."""
    return rc not in _NEVER_RAN


def failed(what: str, rc: int) -> Declined:
    """The refusal for a request that the robot did not confirm."""
    text = f"{what} failed ({decoded(rc)}). {_ADVICE.get(rc, '')}".rstrip()
    return Declined(_CODES.get(rc, Code.ROBOT_REFUSED), text, rc)
