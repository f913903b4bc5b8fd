"""The camera's stream, for watching. None of its pictures is saved."""

from time import monotonic

from fomo_ros.client import Client, Refusal
from fomo_ros.cockpit.threads import SharedRead
from fomo_ros.vocabulary.reads import Picture

_PATIENCE = 2.0  # seconds
_SILENCE = 3.0


class Pictures:
    """Asks only while somebody watches, since that is what turns a webcam on."""

    def __init__(self, client: Client) -> None:
        self.next = SharedRead(self._read)  # the next frame for all who wait; None if none comes
        self._client = client
        self._came = -_SILENCE

    @property
    def streaming(self) -> bool:
        """Whether frames have come lately."""
        return monotonic() - self._came < _SILENCE

    def _read(self) -> Picture | None:
        try:
            picture = self._client.frame(_PATIENCE)
        except Refusal:
            return None
        self._came = monotonic()
        return picture
