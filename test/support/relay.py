"""A network between a browser and a cockpit, on loopback, that can drop without a word."""

import socket
import threading
from contextlib import contextmanager, suppress


class Relay:
    """While `up` is false it swallows all bytes. A connection that lost some never mends."""

    def __init__(self, listener, port):
        self.up, self.sockets = True, [listener]
        self.url = self.link = f"http://127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=self._accept, args=(listener, port), daemon=True).start()

    def _accept(self, listener, port):
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                self.sockets += ends
                dead = threading.Event()
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=(*way, dead), daemon=True).start()

    def _carry(self, source, sink, dead):
        with suppress(OSError):
            while data := source.recv(65536):
                if not self.up:
                    dead.set()
                if not dead.is_set():
                    sink.sendall(data)
            if self.up and not dead.is_set():
                sink.shutdown(socket.SHUT_WR)


@contextmanager
def relay_to(cockpit):
    relay = Relay(socket.create_server(("127.0.0.1", 0)), cockpit.port)
    try:
        yield relay
    finally:
        for each in relay.sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
