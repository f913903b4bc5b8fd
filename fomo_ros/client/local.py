"""The way to a host on this machine, of either kind. It needs no ROS."""

from pathlib import Path
from time import monotonic, sleep

from fomo_ros.client.target import Target, Watch, unwatched
from fomo_ros.link import sockets
from fomo_ros.link.envelope import Envelope, decode
from fomo_ros.link.sockets import SILENCE
from fomo_ros.vocabulary.base import R, Request, Role
from fomo_ros.vocabulary.errors import Code, Refusal

_RESTARTS = 3.0  # times the silence that a caller bears, for a host that died to come back


class SocketLink:
    """To the target's sockets, or else to the one at `path`."""

    def __init__(self, target: Target, path: Path | None = None) -> None:
        self._target, self._path = target, path

    def listens(self, role: Role) -> bool:
        """Whether that role takes calls now."""
        if channel := sockets.dial(self._address(role)):
            channel.close()
        return channel is not None

    def call(self, request: Request[R], watch: Watch = unwatched, silence: float = SILENCE) -> R:
        """See `Link.call`."""
        message = Envelope(request, self._target.wanted(request)).encoded()
        who = f"The {request.role} in {self._target.place}"
        deadline = monotonic() + (_RESTARTS * silence if silence >= SILENCE else 0.0)
        while not (channel := sockets.dial(self._address(request.role))):
            if monotonic() > deadline:
                raise Refusal(Code.UNREACHABLE, f"{who} does not answer, so nothing was sent.")
            sleep(0.02)
        with channel:
            watch(None)
            answer = sockets.exchange(channel, message, who, watch, silence)
        return decode(request.result_type(), answer)

    def _address(self, role: Role) -> Path:
        return self._path or sockets.address(role, self._target.domain, self._target.namespace)
