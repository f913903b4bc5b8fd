"""A real `fomo dash` for a test, on a free port of loopback.

with running_cockpit(host.variables, "--i-know", FOMO_TOKEN="secret") as cockpit:
    assert cockpit.tool("move", actions=[{"home": True}])["status"] == "success"
"""

import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

from fomo_ros.system import WINDOWS
from support.hosts import FOMO
from support.waiting import PATIENCE, wait_for

_LINK = re.compile(r"The cockpit is at ((http://\S+?)/\S*)")


class Cockpit:
    """`link` is what it printed, and `url` the base of its routes. Requests carry no token."""

    def __init__(self, process):
        self.process, self.lines = process, []
        self._http = httpx.Client(trust_env=False, timeout=PATIENCE)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def wait_until_listening(self):
        def announced():
            assert self._reader.is_alive(), self.output
            return _LINK.search(self.output)

        self.link, self.url = wait_for(announced, "the cockpit's link").groups()
        self.port = httpx.URL(self.url).port

    @property
    def output(self):
        return "".join(self.lines)

    @property
    def state(self):
        return self.get("/api/state").json()

    def request(self, method, path, **options):
        return self._http.request(method, self.url + path, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, json=body, **options)

    def tool(self, tool, /, **arguments):
        return self.post(f"/api/tools/{tool}", arguments).json()

    def socket(self, path, **options):
        address = self.url.replace("http", "ws", 1) + path
        return connect(address, proxy=None, open_timeout=PATIENCE, max_size=None, **options)

    def end(self, number=signal.SIGTERM if WINDOWS else signal.SIGINT):
        """Returns its exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def close(self):
        self.end()
        self._reader.join(PATIENCE)
        self._http.close()

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self.lines.append(line)
                print(f"[dash] {line}", end="")


@contextmanager
def running_cockpit(place, *options, port=0, **variables):
    """`place` holds the variables that lead to a host. If none runs there, it starts one."""
    process = subprocess.Popen(
        [*FOMO, "dash", "--port", str(port), *options],
        env={**os.environ, "FOMO_WEBCAM": "off", "FOMO_NICLA_PORT": "off", **place, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    cockpit = Cockpit(process)
    try:
        cockpit.wait_until_listening()
        if not {"--g1", "--pair"} & set(options):
            wait_for(lambda: all(cockpit.state["nodes"].values()), "the cockpit to find the host")
        yield cockpit
    finally:
        cockpit.close()
    assert "Traceback" not in cockpit.output


def goals(host):
    """The goals that the servos were sent since the last look."""
    return [write for write in host.bus.take_writes() if write.goal is not None]
