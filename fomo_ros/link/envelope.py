"""A request as bytes. A socket, a ROS service and HTTP all carry the same."""

import json
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.codec import encode, structured
from fomo_ros.vocabulary.errors import Code, Refusal

MAX_REQUEST_BYTES = 1_000_000
_LONGEST_CALLER = 60


@cache
def requests() -> dict[str, type[Request[Result]]]:
    """Every kind, by name. They take long to load, and who sends a stop needs none of the rest."""
    from fomo_ros.vocabulary import approvals, commands, reads, records, stop, stream, verbs

    return {
        name: kind
        for module in (approvals, commands, reads, records, stop, stream, verbs)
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
    """A request, the robot that it is meant for, and its origin."""

    request: Request[Result]
    wanted: Identity = Identity()
    caller: str = ""
    epoch: int = 0

    def encoded(self) -> bytes:
        """As it travels."""
        message = encode({"kind": type(self.request).__name__, **self._asdict()})
        if len(message) > MAX_REQUEST_BYTES:
            raise Refusal(Code.BAD_ARGUMENT, f"A request has {MAX_REQUEST_BYTES} bytes at most.")
        return message

    @classmethod
    def decoded(cls, message: bytes) -> "Envelope":
        """As it was sent, checked again; or a refusal."""
        try:
            document = json.loads(message)
            request = structured(requests()[document["kind"]], document["request"])
            origin = (
                str(document.get("caller", ""))[:_LONGEST_CALLER],
                int(document.get("epoch", 0)),
            )
            return cls(request, structured(Identity, document["wanted"]), *origin)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"The host cannot read this request ({error!r:.200}). Are both of one release?",
            ) from None
