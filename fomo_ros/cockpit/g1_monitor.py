"""What the cockpit knows of a G1 in its namespace, from the G1's own tools."""

from fomo_ros.client.connection import Connection
from fomo_ros.cockpit.replies import Document
from fomo_ros.cockpit.threads import Polled
from fomo_ros.g1.gestures import GESTURES, RELEASE
from fomo_ros.link.envelope import Identity
from fomo_ros.tools.calls import call_tool
from fomo_ros.tools.results import text_of

_PERIOD = 0.4  # seconds
_GESTURES = [name for number, name in GESTURES.items() if number != RELEASE]
_NOT_FACTS = ("status", "content")


class G1Monitor(Polled[Document | None]):
    """The facts of g1_state and g1_battery; None unless a G1 has answered here."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(self._state, None, _PERIOD)
        self._connection = connection

    @property
    def simulated(self) -> bool | None:
        """Whether it is, if that is known."""
        label = self.latest.get("simulated") if self.latest else None
        return label if isinstance(label, bool) else None

    def _state(self) -> Document | None:
        connection = self._connection
        # Beside the local host, ROS is loaded only for a gate that runs on this machine.
        if not (connection.runs_here("g1") or (connection.uses_ros and connection.host("g1"))):
            return self.latest and {"ok": False, "error": connection.nobody("g1")}
        state = self._facts("g1_state")
        if state["ok"]:
            connection.met["g1"] = Identity("g1", state.get("simulated") is True)
        battery = None if state.get("soc_pct") is None else self._facts("g1_battery")
        epoch = str(connection.epoch("g1") or "")
        return state | {"battery": battery, "gestures": _GESTURES, "epoch": epoch}

    def _facts(self, tool: str) -> Document:
        result = call_tool(tool, {}, connection=self._connection)
        ok = result["status"] == "success"
        facts = {key: value for key, value in result.items() if key not in _NOT_FACTS}
        return facts | {"ok": ok, "error": None if ok else text_of(result)}
