"""A request or a result as bytes. A socket, a ROS service and HTTP all carry the same."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from fomo_ros.vocabulary import approvals, reads, stop, stream, verbs
from fomo_ros.vocabulary.base import Request, Result, Role
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.plain import for_json, structured
from fomo_ros.vocabulary.state import Status

MAX_REQUEST_BYTES = 1_000_000

T = TypeVar("T")

_REQUESTS: dict[str, type[Request[Result]]] = {
    name: kind
    for module in (approvals, reads, stop, stream, verbs)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and Request in kind.__bases__
}


@dataclass(frozen=True)
class Identity:
    """Which robot a host has, or which one a caller insists on."""

    robot: str = ""  # empty: any
    simulated: bool = False  # false: either

    def check(self, found: "Identity", where: str) -> None:
        """Refuse another robot than this one."""
        if self.simulated and not found.simulated:
            raise Refusal(
                Code.NOT_SIMULATED,
                f"Simulation was asked for, but the robot at {where} is not known to be simulated, "
                "so nothing was sent. Give the simulation a FOMO_NAMESPACE of its own.",
            )
        # One with more options will do: "so101+wrist_camera" is an "so101".
        if self.robot and found.robot and set(self.robot.split("+")) - set(found.robot.split("+")):
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"The robot {self.robot} was asked for, but the one at {where} is {found.robot}. "
                "Give each robot a FOMO_NAMESPACE of its own.",
            )


class Envelope(NamedTuple):
    """A request, and the robot that it is meant for."""

    request: Request[Result]
    wanted: Identity = Identity()

    def encoded(self) -> bytes:
        """As it travels."""
        return encode({"kind": type(self.request).__name__, **self._asdict()})

    @classmethod
    def decoded(cls, message: bytes) -> "Envelope":
        """As it was sent, checked again; or a refusal."""
        try:
            document = json.loads(message)
            request = structured(_REQUESTS[document["kind"]], document["request"])
            return cls(request, structured(Identity, document["wanted"]))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"The host cannot read this request ({error!r:.200}). Are both of one release?",
            ) from None


def encode(value: object) -> bytes:
    """Any of the vocabulary's values."""
    return json.dumps(value, default=for_json).encode()


def decode(kind: type[T], message: bytes) -> T:
    """Undo `encode`."""
    return structured(kind, json.loads(message))


@dataclass(frozen=True)
class Endpoint:
    """One role of a host. `handle` blocks until it has the result, on any number of threads."""

    role: Role
    identity: Identity
    place: str  # for messages
    handle: Callable[[Request[Result]], Result]
    progress: Callable[[], Status | None] = lambda: None

    def answer(self, message: bytes) -> bytes:
        """The result of an encoded request, whatever happens."""
        try:
            request, wanted = Envelope.decoded(message)
            if request.role != self.role:
                raise Refusal(Code.BAD_ARGUMENT, f"That request is for the {request.role}.")
            wanted.check(self.identity, self.place)
            result = self.handle(request)
        except Refusal as refusal:
            result = Result.refused(refusal)
        except Exception as failure:
            logging.getLogger(__name__).exception("A request failed")
            result = Result.refused(Refusal(Code.INTERNAL, f"The {self.role} failed: {failure!r}"))
        return encode(result.labelled(self.identity.simulated))
