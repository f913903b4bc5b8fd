"""A simulated Nicla Vision: one board behind both HTTP and a pseudo-terminal."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from fomo_ros.arm.profile import Profile
from fomo_ros.sim.nicla_http import STREAM_QUALITY, Faults, LanServer
from fomo_ros.sim.nicla_repl import UsbRepl
from fomo_ros.sim.scene_painter import Painter
from fomo_ros.sim.scene_view import View
from fomo_ros.sim.servo import SimServo


class SimNicla:
    """While entered, serves what `servos` point the camera at: at `url`, and at the port `path`.

    An `http_port` of 0 takes a free one. Any thread may switch `faults`.
    """

    def __init__(
        self, profile: Profile, servos: Sequence[SimServo], link: Path, http_port: int = 0
    ) -> None:
        self.faults = Faults()
        self._painter = Painter()
        self.view = View(profile, servos, self._painter.paint)
        self.lan = LanServer(self.view, self.faults, http_port)
        self.usb = UsbRepl(self.view, self.faults, self.lan, link)
        self.path = str(link)
        self._running = ExitStack()

    @property
    def url(self) -> str:
        """The LAN server's address."""
        return f"http://127.0.0.1:{self.lan.port}"

    def __enter__(self) -> "SimNicla":
        with ExitStack() as starting:
            starting.enter_context(self._painter)
            self.view.jpeg(STREAM_QUALITY)  # so that no client waits for the painter to start
            self.lan.start()
            starting.callback(self.lan.stop)
            starting.enter_context(self.usb)
            self._running = starting.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
