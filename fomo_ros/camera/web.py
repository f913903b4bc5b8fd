"""HTTP for cameras: straight to the host, with no proxy and no redirect, and bounded."""

import json
import select
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from time import monotonic
from typing import cast
from urllib.parse import unquote

from fomo_ros.camera.jpeg import failed
from fomo_ros.camera.mjpeg import Splitter
from fomo_ros.camera.source import SILENCE, Frame, Frames
from fomo_ros.vocabulary.errors import Refusal

_CHUNK = 65536
_MAX_BEHIND = 0.5  # seconds of reading without once catching up
_UNWANTED_PERIOD = 0.5  # seconds
_MAX_DAMAGED = 10  # frames in a row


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
    import urllib3  # slow to import, and most cameras are not on the network

    try:
        login = urllib3.util.parse_url(url).auth
        sent = {**(headers or {}), **urllib3.make_headers(basic_auth=login and unquote(login))}
        with (
            urllib3.PoolManager(headers=sent, timeout=SILENCE, retries=False) as pool,
            pool.request("GET", url, redirect=False, preload_content=False) as opened,
        ):
            # Before urllib3 2.2, only the reply inside it can give what has come without waiting.
            reply = cast(HTTPResponse, vars(opened)["_fp"])
            if reply.status != HTTPStatus.OK:
                raise failed(f"{shown(url)} answered {reply.status} ({_complaint(reply)})")
            yield reply
    except (TimeoutError, urllib3.exceptions.ReadTimeoutError) as error:
        raise failed(f"{shown(url)} sent nothing for {SILENCE:g} s") from error
    except urllib3.exceptions.LocationValueError as error:  # whose text may hold the password
        raise failed(f"cannot read {shown(url)} (it is not an http:// address)") from error
    except (OSError, HTTPException, ValueError, urllib3.exceptions.HTTPError) as error:
        first = error.__context__ or error
        cause = getattr(first, "strerror", None) or " ".join(str(first).split())[:100]
        raise failed(f"cannot read {shown(url)} ({cause or type(first).__name__})") from error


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


def mjpeg_frames(url: str, nicla: bool, wanted: Callable[[], bool] = lambda: True) -> Frames:
    """The frames of one MJPEG connection. They end if we fall behind: a new one has no backlog.

    While none is `wanted`, only so many are decoded as show that the camera works.
    """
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
                if not (wanted() or damaged or monotonic() - last_frame > _UNWANTED_PERIOD):
                    begun = drained
                    continue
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
