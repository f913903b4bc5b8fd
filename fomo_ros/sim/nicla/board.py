"""A simulated Nicla Vision: one board behind HTTP and, on Linux, a pseudo-terminal."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from fomo_ros.model.profile import Profile
from fomo_ros.sim.nicla.http import STREAM_QUALITY, Faults, LanServer
from fomo_ros.sim.nicla.repl import UsbRepl
from fomo_ros.sim.scene.painter import Painter
from fomo_ros.sim.scene.room import Shot
from fomo_ros.sim.scene.view import View
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.system import LINUX

ViewMaker = Callable[[Callable[[Shot], bytes]], View]


class SimNicla:
    """While entered, serves what `servos` point the camera at: at `url`, and at the port `path`.

    An `http_port` of 0 takes a free one. Any thread may switch `faults`. `view` shows another
    scene than the plain room. Unless it is `warm`, the first picture is slow to come.
    """

    def __init__(
        self,
        profile: Profile,
        servos: Sequence[SimServo],
        link: Path,
        http_port: int = 0,
        *,
        view: ViewMaker | None = None,
        warm: bool = True,
    ) -> None:
        self.faults = Faults()
        self._painter = Painter()
        paint = self._painter.paint
        self.view = view(paint) if view else View(profile, servos, paint)
        self._warm = warm
        self.lan = LanServer(self.view, self.faults, http_port)
        self.usb = UsbRepl(self.view, self.faults, self.lan, link)
        self.path = str(link) if LINUX else "off"
        self._running = ExitStack()

    @property
    def url(self) -> str:
        """The LAN server's address."""
        return f"http://127.0.0.1:{self.lan.port}"

    def warm_up(self) -> None:
        """Draw a first picture, so that no client waits for the painter to start."""
        with suppress(OSError):  # closed meanwhile
            self.view.jpeg(STREAM_QUALITY)

    def __enter__(self) -> "SimNicla":
        with ExitStack() as starting:
            starting.enter_context(self._painter)
            if self._warm:
                self.warm_up()
            self.lan.start()
            starting.callback(self.lan.stop)
            if LINUX:
                starting.enter_context(self.usb)
            self._running = starting.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
