"""The `dash` source: snapshots from a cockpit, ours or fomo-the-arm's."""

from time import monotonic, sleep

from fomo_ros.camera import jpeg, web
from fomo_ros.camera.source import Frame, Frames, Quality

_PERIOD = 0.2  # seconds between snapshots
# Our cockpit answers this only from frames that it is being sent. If it turned to the camera node
# for one, and that node is the one asking, the two would ask each other for ever.
_FROM_A_CAMERA_NODE = {"X-Fomo-Camera": "1"}


def dash_frames(url: str, token: str, quality: Quality) -> Frames:
    """Ask the cockpit at `url` for one snapshot after another."""
    headers = _FROM_A_CAMERA_NODE | ({"Authorization": f"Bearer {token}"} if token else {})
    while True:
        asked, chosen = monotonic(), quality()
        with web.get(f"{url}/api/camera/snapshot.jpg?quality={chosen}", headers) as reply:
            data = web.read_body(reply, jpeg.MAX_BYTES)
        source = reply.getheader("X-Fomo-Source", "").strip().lower()
        # A simulated arm asks no cockpit, so a simulated frame is never this robot's own.
        simulated = reply.getheader("X-Fomo-Simulated") == "1"
        yield Frame(data, asked, source in ("lan", "usb") and not simulated, chosen, simulated)
        sleep(max(asked + _PERIOD - monotonic(), 0.0))
