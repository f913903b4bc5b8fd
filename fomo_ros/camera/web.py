"""HTTP for cameras: straight to the host, with no proxy and no redirect, and bounded."""

import json
import select
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from time import monotonic
from urllib.parse import unquote, urlsplit

from fomo_ros.camera.jpeg import failed
from fomo_ros.camera.mjpeg import Splitter
from fomo_ros.camera.source import SILENCE, Frame, Frames
from fomo_ros.vocabulary.errors import Refusal

_CHUNK = 65536
_MAX_BEHIND = 0.5  # seconds of reading without once catching up
_MAX_DAMAGED = 10  # frames in a row
_CONNECTIONS = {"http": HTTPConnection, "https": HTTPSConnection}


def with_scheme(address: str) -> str:
    """A base URL, from what people type for one."""
    return (address if "://" in address else f"http://{address}").rstrip("/")


def shown(url: str) -> str:
    """A URL without its password or query, for messages."""
    scheme, separator, rest = url.partition("://")
    return (scheme + separator + rest.rpartition("@")[2]).partition("?")[0][:200]


@contextmanager
def get(url: str, headers: Mapping[str, str] | None = None) -> Iterator[HTTPResponse]:
    """A reply of 200, open for reading. Any failure, then or later, names the URL."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in _CONNECTIONS or not parts.hostname:
            raise ValueError("it is not an http:// address")
        sent = dict(headers or {})
        if parts.username:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            sent["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        host = parts.netloc.rpartition("@")[2]
        with closing(_CONNECTIONS[parts.scheme](host, timeout=SILENCE)) as connection:
            target = parts._replace(scheme="", netloc="").geturl() or "/"
            connection.request("GET", target, headers=sent)
            with connection.getresponse() as reply:
                if reply.status != HTTPStatus.OK:
                    raise failed(f"{shown(url)} answered {reply.status} ({_complaint(reply)})")
                yield reply
    except TimeoutError as error:
        raise failed(f"{shown(url)} sent nothing for {SILENCE:g} s") from error
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:100]
        raise failed(f"cannot read {shown(url)} ({cause or type(error).__name__})") from error


def read_body(reply: HTTPResponse, limit: int) -> bytes:
    """A whole reply of at most `limit` bytes."""
    body, deadline = bytearray(), monotonic() + SILENCE
    while len(body) + (reply.length or 0) <= limit:
        if not (data := reply.read1(_CHUNK)):
            return bytes(body)
        if monotonic() > deadline:
            raise failed(f"the reply was not complete after {SILENCE:g} s")
        body += data
    raise failed(f"the reply is larger than the limit of {limit:,} bytes")


def mjpeg_frames(url: str, nicla: bool) -> Frames:
    """The frames of one MJPEG connection. They end if we fall behind: a new one has no backlog."""
    # A frame that queued up while we were busy may be old. One that began to arrive after the
    # socket was seen empty was at least sent after that.
    last_frame = caught_up = drained = begun = monotonic()
    splitter = Splitter()
    damaged: list[Refusal] = []
    with get(url) as reply:
        while not reply.isclosed():
            if empty := not select.select((reply,), (), (), 0)[0]:
                drained = monotonic()
            if not splitter.in_frame:
                begun = drained
            if not (data := reply.read1(_CHUNK)):
                break
            if empty:
                caught_up = monotonic()
            for part in splitter.feed(data):
                try:
                    frame = Frame(part, begun, nicla)
                except Refusal as refusal:
                    damaged.append(refusal)
                    if len(damaged) == _MAX_DAMAGED:
                        raise
                    continue
                damaged.clear()
                yield frame
                begun, last_frame = drained, monotonic()
                if last_frame - caught_up > _MAX_BEHIND:
                    return
            if monotonic() - last_frame > SILENCE:
                raise failed(f"{shown(url)} sent no whole frame for {SILENCE:g} s")
    ending = "in the middle of a frame" if splitter.in_frame else "without a new frame"
    raise damaged[-1] if damaged else failed(f"{shown(url)} ended {ending}")


def _complaint(reply: HTTPResponse) -> str:
    """What a cockpit says is wrong, or else the status's name."""
    complaint = reply.reason
    with suppress(OSError, HTTPException, ValueError, LookupError, TypeError, RecursionError):
        complaint = json.loads(reply.read1(_CHUNK))["error"]
    return " ".join(str(complaint).split())[:200]
