"""The parts that the routes share."""

from dataclasses import dataclass
from typing import Any

from starlette.requests import HTTPConnection

from fomo_ros.cockpit.access import Access
from fomo_ros.cockpit.calls import Calls
from fomo_ros.cockpit.lookout import Folder, Lookout
from fomo_ros.cockpit.pictures import Pictures
from fomo_ros.cockpit.state import Document, arm_trouble, state
from fomo_ros.cockpit.twin import Twin
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.definition import ToolResult


@dataclass(frozen=True)
class Cockpit:
    """One server's view of one arm."""

    access: Access
    lookout: Lookout
    calls: Calls
    pictures: Pictures
    twin: Twin

    def state(self) -> Document:
        """The arm's state, and the cockpit's own."""
        sight, policy = self.lookout.look(), self.calls.policy
        return state(sight, self.lookout.target, policy.gate_open) | {
            "camera": {"ok": self.pictures.streaming},
            "previewing": self.twin.rehearsing,
            "allow_calibration": policy.allow_calibration,
        }

    def folder(self) -> Folder:
        """The arm's state folder, or a refusal."""
        sight = self.lookout.look()
        if not sight.folder:
            trouble = sight.trouble or arm_trouble(sight, self.lookout.target)
            raise Refusal(Code.UNREACHABLE, trouble or "The bridge does not answer.")
        return sight.folder

    async def run(self, caller: HTTPConnection, tool: str, given: dict[str, Any]) -> ToolResult:
        """Run a tool. The path of a dry run is shown on the twin."""
        result = await self.calls.run(caller, tool, given)
        if "preview" in result:
            self.twin.rehearse(result["preview"])
        return result


def cockpit_of(connection: HTTPConnection) -> Cockpit:
    """The cockpit that a request or a socket has reached."""
    cockpit: Cockpit = connection.app.state.cockpit
    return cockpit
