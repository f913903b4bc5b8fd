"""A robot's sources: which one streams, and which ones a photo tries."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from time import monotonic, sleep
from typing import NamedTuple

from fomo_ros.camera import web
from fomo_ros.camera.dash import dash_frames
from fomo_ros.camera.devices import Devices, Memory
from fomo_ros.camera.feed import Feed
from fomo_ros.camera.jpeg import failed
from fomo_ros.camera.source import DEFAULT_QUALITY, Frame, Frames, Quality, Source
from fomo_ros.camera.usb import UsbCamera
from fomo_ros.camera.webcam import webcam_frames
from fomo_ros.vocabulary.errors import Code, Refusal

SOURCES = ("lan", "usb", "dash", "local", "wrist")
RESTART_TIME = 10.0  # seconds that the Nicla may take to come back after a photo over USB
_RESTART_POLL = 0.2  # seconds
_CLOSE_TIME = 1.5  # seconds; enough to restart the Nicla
_UNSET = {
    "lan": "no camera URL is set (FOMO_NICLA_URL)",
    "usb": "it is switched off (FOMO_NICLA_PORT)",
    "dash": "it is switched off (FOMO_DASH)",
    "local": "it is switched off (FOMO_WEBCAM)",
    "wrist": "it needs FOMO_WRIST_CAMERA, and a robot that has one, as so101+wrist_camera does",
}


@dataclass(frozen=True)
class Setup:
    """Where a robot's cameras are. config/nodes/camera.yaml explains the fields."""

    has_head: bool = True
    has_wrist_camera: bool = False
    mounted: bool = True
    camera_url: str = "off"
    camera_port: str = "off"
    port: str = ""
    dash_url: str = "off"
    webcam: str = "off"
    wrist_camera: str = "off"
    stream: str = "auto"
    token: str = field(default="", repr=False)

    @property
    def nicla_url(self) -> str:
        """The base of the Nicla's routes, or empty."""
        address = _unless_off(self.camera_url)
        return address and web.with_scheme(address).removesuffix("/stream")


class Shot(NamedTuple):
    """A frame, and where it came from."""

    frame: Frame
    source: str
    on_head: bool


class Cameras:
    """Every source of one robot. `on_shot` gets the streamed one's frames, on another thread."""

    def __init__(self, setup: Setup, on_shot: Callable[[Shot], None], memory: Memory) -> None:
        self._setup, self._memory = setup, memory
        self._usb = UsbCamera(setup.camera_port.strip(), setup.port.strip())
        self._on_shot = on_shot
        self._closed = self._watched = False
        sources = self._sources()
        self.streamed = _choice("stream", setup.stream, ("auto", *SOURCES, "off"))
        if self.streamed == "auto":  # never a webcam in the head's place
            own = ("lan" if "lan" in sources else "usb") if setup.has_head else "local"
            self.streamed = own if own in sources else "off"
        elif self.streamed not in (*sources, "off"):
            raise Refusal(
                Code.BAD_ARGUMENT, f"Cannot stream {self.streamed}: {_UNSET[self.streamed]}."
            )
        self._feeds = {
            name: Feed(source, self._streamed_frame if name == self.streamed else None)
            for name, source in sources.items()
        }
        self.watched(False)

    @property
    def problem(self) -> str:
        """Why the stream last failed, unless it has worked since."""
        feed = self._feeds.get(self.streamed)
        return feed.problem if feed else ""

    def watched(self, watched: bool) -> None:
        """Say whether anybody wants the stream. Only the LAN's is held open regardless."""
        self._watched = watched
        if feed := self._feeds.get(self.streamed):
            feed.stream(watched or self.streamed == "lan")

    def capture(self, source: str, quality: int, after: float) -> Shot:
        """A frame exposed after a moment of the monotonic clock. Quality 0 is the default."""
        source = _choice("source", source, ("auto", *SOURCES))
        if not 0 <= quality <= 100:
            raise Refusal(Code.BAD_ARGUMENT, f"quality is {quality}. It must be from 1 to 100.")
        automatic = [*SOURCES[:-1]] if self._setup.has_head else ["local"]
        automatic += ["wrist"] if self._setup.has_wrist_camera else []
        reasons = []
        for name in automatic if source == "auto" else (source,):
            try:
                if source == "auto":
                    self._check_harmless(name)
                return self._shot(name, self._capture(name, quality or DEFAULT_QUALITY, after))
            except Refusal as refusal:
                reasons.append(f"{name}: {refusal.text}")
        raise Refusal(Code.NO_CAMERA, "\n- ".join(["No camera gave a picture.", *reasons]))

    def close(self) -> None:
        """Let go of every camera."""
        self._closed = True
        deadline = monotonic() + _CLOSE_TIME
        for feed in self._feeds.values():
            feed.close()
        for feed in self._feeds.values():
            feed.join(max(deadline - monotonic(), 0.0))

    def _sources(self) -> dict[str, Source]:
        setup = self._setup
        sources: dict[str, Source] = {}
        if url := setup.nicla_url:
            frames = partial(web.mjpeg_frames, f"{url}/stream", nicla=True)
            sources["lan"] = lambda _: frames(wanted=self._wants_lan_frames)
        if setup.camera_port.strip().lower() != "off":
            sources["usb"] = self._usb.frames
        if dash_url := _unless_off(setup.dash_url):
            sources["dash"] = partial(dash_frames, web.with_scheme(dash_url), setup.token)
        wrist = _unless_off(setup.wrist_camera) if setup.has_wrist_camera else ""
        # The wrist's comes first: the webcam's setting has a default, which may be the same device.
        settings = {"wrist": wrist, "local": _unless_off(setup.webcam)}
        settings = {name: setting for name, setting in settings.items() if setting}
        find = Devices(settings, self._memory).find if wrist else settings.__getitem__
        return sources | {name: partial(_found_frames, find, name) for name in settings}

    def _wants_lan_frames(self) -> bool:
        return self._watched or self._closed or self._feeds["lan"].awaited

    def _check_harmless(self, name: str) -> None:
        """The Nicla serves the LAN or USB, never both; `auto` does not switch it over."""
        if name == "lan" and self.streamed == "usb" and "lan" in self._feeds:
            raise failed("skipped, since the Nicla streams over USB")
        if name == "usb" and self.streamed != "usb" and "lan" in self._feeds:
            raise failed("skipped, since it would interrupt the Nicla's LAN server")

    def _capture(self, name: str, quality: int, after: float) -> Frame:
        if name not in self._feeds:
            raise failed(_UNSET[name])
        back_by = self._usb.interrupted_at + RESTART_TIME if name in ("lan", "usb") else 0.0
        while True:
            try:
                return self._feeds[name].capture(after, quality)
            except Refusal:
                if self._closed or monotonic() > back_by:
                    raise
            sleep(_RESTART_POLL)

    def _shot(self, name: str, frame: Frame) -> Shot:
        return Shot(frame, name, frame.nicla and self._setup.has_head and self._setup.mounted)

    def _streamed_frame(self, frame: Frame) -> None:
        self._on_shot(self._shot(self.streamed, frame))


def _found_frames(find: Callable[[str], str], source: str, quality: Quality) -> Frames:
    yield from webcam_frames(find(source), quality)


def _unless_off(value: str) -> str:
    return "" if value.strip().lower() == "off" else value.strip()


def _choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    word = value.strip().lower() or choices[0]
    if word not in choices:
        raise Refusal(
            Code.BAD_ARGUMENT, f"{name} is {value[:40]!r}. Choose from {', '.join(choices)}."
        )
    return word
