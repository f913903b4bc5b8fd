"""The Nicla's LAN firmware: /health, /senses, and /stream for one client at a time.

A simulated wrist camera is served beside those, at /wrist.
"""

import json
import select
import threading
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from time import monotonic

from fomo_ros.sim.scene.view import View
from fomo_ros.system import WINDOWS
from fomo_ros.vocabulary.errors import Code, Refusal

FRAME_PERIOD = 1 / 30  # seconds
STREAM_QUALITY = 70
_FIRMWARE = "fomo_node 0.2 (simulated)"
_RSSI = -48  # dBm
_HANDOVER = 0.5  # seconds that a new client waits for the last one's leaving to be noticed


@dataclass
class Faults:
    """What can go wrong with the board."""

    hang: bool = False  # takes requests, on LAN and USB, and sends nothing more
    status: int = 200  # of every HTTP reply
    frame: bytes | None = None  # sent in place of the picture
    part_lengths: bool = True  # whether the stream's parts have a Content-Length
    cut_frames: bool = False  # the stream ends halfway through a frame
    senses: bytes | None = None  # sent in place of the readings
    jpeg_bytes: int | None = None  # the most that the encoder has room for, over USB


class LanServer:
    """The firmware's server, which can be killed and started again on the same port."""

    def __init__(self, view: View, faults: Faults, port: int) -> None:
        self.port = port
        self.streams = self.frames = 0  # how many have been served
        self.view = view
        self.faults = faults
        self._listener: _Listener | None = None

    @property
    def running(self) -> bool:
        """Whether it takes connections."""
        return self._listener is not None

    def start(self) -> None:
        """Listen on loopback."""
        try:
            self._listener = listener = _Listener(self)
        except (OSError, OverflowError) as error:
            raise Refusal(
                Code.BUSY, f"The simulated camera cannot listen on port {self.port}: {error}."
            ) from error
        self.port = listener.server_address[1]
        threading.Thread(target=listener.serve_forever, args=(0.1,), daemon=True).start()

    def stop(self) -> None:
        """Drop every client, and refuse new ones."""
        if listener := self._listener:
            listener.killed.set()
            listener.shutdown()
            listener.server_close()
            self._listener = None


class _Listener(ThreadingTCPServer):
    allow_reuse_address = not WINDOWS  # where it would share a port that is in use
    daemon_threads = True

    def __init__(self, lan: LanServer) -> None:
        super().__init__(("127.0.0.1", lan.port), _Handler)
        self.lan = lan
        self.booted = monotonic()
        self.killed = threading.Event()
        self.stream_slot = threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 5
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # the client left
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        lan, route = self.server.lan, self.path.partition("?")[0]
        while lan.faults.hang:
            if self._ended_within(FRAME_PERIOD):
                return
        board = {"fw": _FIRMWARE, "ip": "127.0.0.1", "uptime_s": self._uptime()}
        if lan.faults.status != HTTPStatus.OK:
            self.send_error(lan.faults.status)
        elif route == "/health":
            board |= {"device": "fomo", "model": "Nicla Vision", "wifi_rssi": _RSSI}
            self._send_json(json.dumps(board).encode())
        elif route == "/senses":
            board |= {"rssi": _RSSI, **lan.view.senses()}
            self._send_json(lan.faults.senses or json.dumps(board).encode())
        elif route == "/wrist" and lan.view.has_wrist_camera:
            self._stream(lan, on_wrist=True)
        elif route != "/stream":
            self.send_error(HTTPStatus.NOT_FOUND)
        elif self.server.stream_slot.acquire(timeout=_HANDOVER):
            try:
                self._stream(lan)
            finally:
                self.server.stream_slot.release()
        else:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, "The stream has a client")

    def _uptime(self) -> float:
        return round(monotonic() - self.server.booted, 1)

    def _send_json(self, body: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, lan: LanServer, on_wrist: bool = False) -> None:
        lan.streams += 1
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        faults = lan.faults
        while True:
            due = monotonic() + FRAME_PERIOD
            if not faults.hang:
                jpeg = faults.frame or lan.view.jpeg(STREAM_QUALITY, on_wrist)
                length = b"Content-Length: %d\r\n" % len(jpeg) if faults.part_lengths else b""
                part = b"\r\n--frame\r\nContent-Type: image/jpeg\r\n%b\r\n%b" % (length, jpeg)
                if faults.cut_frames:
                    self.wfile.write(part[: len(part) // 2])
                    return
                self.wfile.write(part)
                lan.frames += 1
            if self._ended_within(max(due - monotonic(), FRAME_PERIOD / 4)):
                return

    def _ended_within(self, seconds: float) -> bool:
        """Wait, and say whether the client has left or the server was killed."""
        readable = select.select((self.connection,), (), (), seconds)[0]
        return self.server.killed.is_set() or bool(readable and not self.connection.recv(1024))
