"""Calling tools through a cockpit, over HTTP. This needs no ROS."""

import json
import queue
import threading
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import Any

import httpx
from pydantic_core import to_jsonable_python

from fomo_ros.errors import Code, Refusal
from fomo_ros.settings import variable
from fomo_ros.tools.definition import ToolResult
from fomo_ros.tools.results import from_json
from fomo_ros.tools.target import DEFAULT_COCKPIT, SILENCE, Progress, Target, Watch, lost

_TICK = 0.25  # seconds between looks at the cockpit's health during a call
_LONGEST_CALL = 900.0


class CockpitClient:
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

    def health(self) -> dict[str, Any] | None:
        """What /api/health says; None if no cockpit of ours answers."""
        with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError):
            health = self._http.get(f"{self._target.cockpit}/api/health").json()
            if isinstance(health, dict) and health.get("server") == "fomo_ros":
                return health
        return None

    def serves(self, health: Mapping[str, Any]) -> bool:
        """Whether its robot is the one that was meant. A URL that was named settles that."""
        if not self._target.namespace and self._target.cockpit != DEFAULT_COCKPIT:
            return True
        return str(health.get("namespace") or "").strip("/") == self._target.namespace.strip("/")

    def run(self, tool: str, arguments: Mapping[str, Any], watch: Watch) -> ToolResult:
        """Send a call once, and wait for as long as the cockpit shows signs of life."""
        body = json.dumps(to_jsonable_python(arguments, fallback=lambda array: array.tolist()))
        answers: queue.Queue[ToolResult | Refusal] = queue.Queue()
        watch(None)
        threading.Thread(target=lambda: answers.put(self._post(tool, body)), daemon=True).start()
        alive = monotonic()
        while True:
            with suppress(queue.Empty):
                answer = answers.get(timeout=_TICK)
                if isinstance(answer, Refusal):
                    raise answer
                return answer
            if health := self.health():
                alive = monotonic()
            elif monotonic() - alive > SILENCE and answers.empty():
                raise lost(f"The cockpit {self._target.cockpit} fell silent")
            watch(Progress(**((health or {}).get("progress") or Progress("", 0, 0, "")._asdict())))

    def _post(self, tool: str, body: str) -> ToolResult | Refusal:
        headers = {"Content-Type": "application/json"}
        if token := variable("FOMO_TOKEN"):
            headers["Authorization"] = f"Bearer {token}"
        if self._target.sim:
            headers["X-Fomo-Simulated"] = "1"
        try:
            response = self._http.post(
                f"{self._target.cockpit}/api/tools/{tool}",
                content=body,
                headers=headers,
                timeout=httpx.Timeout(SILENCE, read=_LONGEST_CALL),
            )
        except (UnicodeError, httpx.LocalProtocolError):
            return Refusal(Code.BAD_ARGUMENT, "FOMO_TOKEN holds characters that HTTP cannot carry.")
        except (httpx.ConnectError, httpx.ConnectTimeout):
            return Refusal(Code.UNREACHABLE, f"Cannot reach {self._where}, so nothing was sent.")
        except httpx.HTTPError:
            return lost(f"The connection to {self._where} broke")
        with suppress(ValueError, LookupError, TypeError):
            if (result := from_json(response.json()))["status"] in ("success", "error"):
                return result
        return Refusal(
            Code.UNCONFIRMED,
            f"The answer of {self._where} (HTTP {response.status_code}) is not a tool's result. "
            "The command may have run, and was not sent again.",
        )
