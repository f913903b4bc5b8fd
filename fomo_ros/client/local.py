"""The way to a host on this machine, of either kind. It needs no ROS."""

from pathlib import Path
from time import monotonic, sleep

from fomo_ros.client.target import Target, Watch, unwatched
from fomo_ros.link.addresses import address_file
from fomo_ros.link.channel import SILENCE, dial
from fomo_ros.vocabulary.base import R, Request, Role
from fomo_ros.vocabulary.codec import decode
from fomo_ros.vocabulary.errors import Code, Refusal

_RESTARTS = 3.0  # times the silence that a caller bears, for a host that died to come back


class SocketLink:
    """To whichever role a request is for, or else to one role, or one address file."""

    def __init__(self, target: Target, only: Role | Path | None = None) -> None:
        self._target, self._only = target, only

    def listens(self, role: Role = "driver") -> bool:
        """Whether that role takes calls now."""
        return dial(self._address_file(role)) is not None

    def call(
        self,
        request: Request[R],
        watch: Watch = unwatched,
        silence: float = SILENCE,
        epoch: int = 0,
    ) -> R:
        """See `Link.call`."""
        message = self._target.envelope(request, epoch).encoded()
        who = f"The {'G1 gate' if self._only == 'g1' else request.role} in {self._target.place}"
        deadline = monotonic() + (_RESTARTS * silence if silence >= SILENCE else 0.0)
        while not (channel := dial(self._address_file(request.role))):
            if monotonic() > deadline:
                raise Refusal(Code.UNREACHABLE, f"{who} does not answer, so nothing was sent.")
            sleep(0.02)
        watch(None)
        return decode(request.result_type(), channel.exchange(message, who, watch, silence))

    def _address_file(self, role: Role) -> Path:
        if isinstance(self._only, Path):
            return self._only
        return address_file(self._only or role, self._target.domain, self._target.namespace)
