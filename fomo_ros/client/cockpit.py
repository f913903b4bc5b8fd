"""The way to a robot through a cockpit, over HTTP. It needs no ROS."""

import queue
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

import httpx

from fomo_ros.client.target import DEFAULT_COCKPIT, Target, Watch, not_stopped, unwatched
from fomo_ros.link.channel import SILENCE, lost
from fomo_ros.settings import variable
from fomo_ros.vocabulary.base import R, Request
from fomo_ros.vocabulary.codec import decode, encode, structured
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status
from fomo_ros.vocabulary.stop import StopRequest, StopResult

_TICK = 0.25  # seconds between looks at the cockpit's health during a call
_LONGEST_CALL = 900.0


class CockpitLink:
    """The cockpit at a target's URL."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._where = f"the cockpit {target.cockpit}"
        if not target.cockpit.startswith(("http://", "https://")):
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"FOMO_DASH is {target.cockpit[:200]!r}. Set it like {DEFAULT_COCKPIT}, or to off.",
            )
        # A proxy that the environment names must see neither commands nor the token.
        self._http = httpx.Client(trust_env=False, timeout=SILENCE)

    def close(self) -> None:
        """Drop the connections."""
        self._http.close()

    def answers(self, check_label: bool) -> bool:
        """Whether it is there, for the namespace that was meant or at a URL that was named."""
        target = self._target
        if not (health := self._health()):
            return False
        named = not target.namespace and target.cockpit != DEFAULT_COCKPIT
        if not named and str(health.get("namespace") or "").strip("/") != target.namespace.strip(
            "/"
        ):
            return False
        if check_label:  # the label is the arm's; for the G1 the cockpit does the checking
            target.check(self._where, health.get("simulated"))
        return True

    def call(
        self,
        request: Request[R],
        watch: Watch = unwatched,
        silence: float = SILENCE,
        epoch: int = 0,
    ) -> R:
        """See `Link.call`."""
        body = self._target.envelope(request, epoch).encoded()
        response = self._exchange("/api/call", body, watch)
        with suppress(ValueError, LookupError, TypeError):
            if "outcome" in response.json():
                return decode(request.result_type(), response.content)
            raise Refusal(Code(response.json()["code"]), response.json()["error"])
        raise self._strange(response)

    def run(
        self, tool: str, arguments: Mapping[str, object], watch: Watch, epoch: int = 0
    ) -> dict[str, Any]:
        """Have the cockpit run a tool, and return the JSON of its result."""
        response = self._exchange(f"/api/tools/{tool}", encode(arguments), watch, epoch)
        with suppress(ValueError, LookupError, TypeError):
            result: dict[str, Any] = response.json()
            if result["status"] in ("success", "error") and "text" in result["content"][0]:
                return result
        raise self._strange(response)

    def stop(self, request: StopRequest) -> list[StopResult]:
        """Stop every robot that it serves."""
        try:
            result = self.run("stop", {"lock": request.lock}, unwatched)
            if not result.get("robots"):
                return [
                    StopResult.refused(Refusal(Code(result["code"]), result["content"][0]["text"]))
                ]
        except Refusal as refusal:
            return [StopResult.refused(not_stopped(refusal))]
        return [structured(StopResult, each) for each in result["robots"]]

    def _health(self) -> dict[str, Any] | None:
        """What /api/health says; None if no cockpit of ours answers."""
        with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError):
            health = self._http.get(f"{self._target.cockpit}/api/health").json()
            if isinstance(health, dict) and health.get("server") == "fomo_ros":
                return health
        return None

    def _exchange(self, path: str, body: bytes, watch: Watch, epoch: int = 0) -> httpx.Response:
        """Send a call once, and wait for as long as the cockpit shows signs of life."""
        answers: queue.Queue[httpx.Response | Refusal] = queue.Queue()
        watch(None)
        post = partial(self._post, path, body, epoch)
        threading.Thread(target=lambda: answers.put(post()), daemon=True).start()
        alive = monotonic()
        while True:
            with suppress(queue.Empty):
                answer = answers.get(timeout=_TICK)
                if isinstance(answer, Refusal):
                    raise answer
                return answer
            if health := self._health():
                alive = monotonic()
            elif monotonic() - alive > SILENCE and answers.empty():
                raise lost(f"The cockpit {self._target.cockpit} fell silent")
            watch(structured(Status, (health or {}).get("progress") or {}))

    def _post(self, path: str, body: bytes, epoch: int) -> httpx.Response | Refusal:
        headers = {"Content-Type": "application/json", "X-Fomo-Stop-Count": str(epoch)}
        if token := variable("FOMO_TOKEN"):
            headers["Authorization"] = f"Bearer {token}"
        if self._target.sim:
            headers["X-Fomo-Simulated"] = "1"
        timeout = httpx.Timeout(SILENCE, read=_LONGEST_CALL)
        try:
            url = self._target.cockpit + path
            return self._http.post(url, content=body, headers=headers, timeout=timeout)
        except (UnicodeError, httpx.LocalProtocolError):
            return Refusal(Code.BAD_ARGUMENT, "FOMO_TOKEN holds characters that HTTP cannot carry.")
        except (httpx.ConnectError, httpx.ConnectTimeout):
            return Refusal(Code.UNREACHABLE, f"Cannot reach {self._where}, so nothing was sent.")
        except httpx.HTTPError:
            return lost(f"The connection to {self._where} broke")

    def _strange(self, response: httpx.Response) -> Refusal:
        return Refusal(
            Code.UNCONFIRMED,
            f"The answer of {self._where} (HTTP {response.status_code}) is not a tool's result. "
            "The command may have run, and was not sent again.",
        )
