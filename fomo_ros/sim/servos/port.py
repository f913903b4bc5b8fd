"""A simulated servo bus, served in real time behind a serial port."""

import threading
from pathlib import Path
from time import perf_counter

from fomo_ros.bus.packets import BYTE_TIME
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.socket_port import ANY_SOCKET, SocketPort
from fomo_ros.sim.terminal import Terminal
from fomo_ros.system import LINUX

_MOVING_TICK = 0.01  # seconds between updates when the host is quiet
_IDLE_TICK = 0.05


class ServoPort:
    """While entered, serves `sim_bus` at `path` on a thread. Its times are `time.perf_counter`'s.

    `link` leads to a pseudo-terminal, on Linux. Elsewhere, or if it is a URL, there is a socket.
    With `wire_timing`, requests and replies take as long as they do at 1 Mbaud.
    """

    def __init__(self, sim_bus: SimBus, link: Path | str, wire_timing: bool = False) -> None:
        self.sim_bus = sim_bus
        sim_bus.byte_time = BYTE_TIME if wire_timing else 0.0
        url = str(link) if str(link).startswith("socket://") else "" if LINUX else ANY_SOCKET
        self._terminal = SocketPort(url) if url else Terminal(Path(link))
        self._stopping = threading.Event()
        self._cable = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="servo port", daemon=True)

    @property
    def path(self) -> str:
        """What a client opens."""
        return self._terminal.path

    def __enter__(self) -> "ServoPort":
        self._follow_cable()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def unplug(self) -> None:
        """Pull the USB cable. The servos keep their power and their goals."""
        self._set_cable(plugged=False)

    def replug(self) -> None:
        """Put the cable back: a new terminal behind the same path."""
        self._set_cable(plugged=True)

    def _set_cable(self, plugged: bool) -> None:
        with self._cable:
            self.sim_bus.unplugged = not plugged
            if not self._cable.wait_for(lambda: self._terminal.plugged == plugged, timeout=10):
                raise RuntimeError(f"{self.path} is not being served")

    def _follow_cable(self) -> None:
        with self._cable:
            if self.sim_bus.unplugged:
                self._terminal.unplug()
            else:
                self._terminal.plug()
            self._cable.notify_all()

    def _serve(self) -> None:
        bus, terminal = self.sim_bus, self._terminal
        try:
            while not self._stopping.is_set():
                if terminal.plugged == bus.unplugged:
                    self._follow_cable()
                due = bus.next_due
                if due is not None:
                    wait = min(max(due - perf_counter(), 0.0), _MOVING_TICK)
                else:
                    wait = _MOVING_TICK if any(s.moving for s in bus.servos) else _IDLE_TICK
                if request := terminal.read(wait):
                    bus.receive(request, perf_counter())
                elif wait >= _MOVING_TICK:
                    bus.advance(perf_counter())
                terminal.write(bus.transmit(perf_counter()))
        finally:
            terminal.unplug()
