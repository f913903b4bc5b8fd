import threading
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic

import pytest

from fomo_ros.camera.cameras import Cameras, Setup
from fomo_ros.sim.nicla.board import SimNicla
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.cameras import CamerasFile
from fomo_ros.store.profiles import load_profile


@pytest.fixture
def nicla(tmp_path):
    profile = load_profile("fomo")
    with SimNicla(profile, folded_servos(profile), tmp_path / "nicla") as board:
        yield board


class Rig(Cameras):
    """Cameras that keep what they stream. Whatever is not named is switched off."""

    def __init__(self, folder, **setup):
        self.shots = []
        super().__init__(Setup(**setup), self.shots.append, CamerasFile(folder))

    def photo(self, source="auto", quality=0):
        return self.capture(source, quality, monotonic())


@pytest.fixture
def rig(tmp_path):
    with ExitStack() as stack:
        yield lambda **setup: stack.enter_context(closing(Rig(tmp_path, **setup)))


@pytest.fixture
def serve():
    """Start a server that answers with the bytes of `reply(request)`, and return its URL."""

    def start(reply):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(OSError):
                    for data in reply(self):
                        self.wfile.write(data)

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    with ExitStack() as stack:
        yield start
