"""The cockpit's socket, and the links that lead to it."""

import ipaddress
import socket
from urllib.parse import quote

import psutil

from fomo_ros.system import WINDOWS
from fomo_ros.vocabulary.errors import Code, Refusal


def bound_socket(host: str, port: int) -> socket.socket:
    """A socket that does not listen yet, so that callers are not kept waiting while nodes start."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"--host {host[:100]!r} is not an address. Give 127.0.0.1, or 0.0.0.0 for the network.",
        ) from None
    family, kind, protocol, _, address = min(found)  # IPv4 first
    listener = socket.socket(family, kind, protocol)
    try:
        # On Windows this would share a port that is in use.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, not WINDOWS)
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise Refusal(
            Code.UNREACHABLE,
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --port or --host.",
        ) from None
    return listener


def links(address: str, port: int, token: str, page: str = "") -> list[str]:
    """What to open in a browser: for 0.0.0.0, a link for each network that the machine is on."""
    if ipaddress.ip_address(address).is_unspecified:
        hosts = _interface_addresses() or ["localhost"]
    else:
        hosts = [f"[{address}]" if ":" in address else address]
    query = f"?token={quote(token, safe='')}" if token else ""
    return [f"http://{host}:{port}/{page}{query}" for host in hosts]


def _interface_addresses() -> list[str]:
    found = (each for interface in psutil.net_if_addrs().values() for each in interface)
    return [each.address for each in found if each.family == socket.AF_INET]
