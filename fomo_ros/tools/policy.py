"""What the person who started a front end lets its callers do."""

from collections.abc import Callable
from dataclasses import dataclass

from fomo_ros.settings import switch
from fomo_ros.tools.definition import AnyTool, Arguments, Given
from fomo_ros.vocabulary.errors import Code, Refusal

GATE = "i_know"


@dataclass(frozen=True)
class Policy:
    """The defaults are those of a person's own program: anything that the guard allows."""

    read_only: bool = False
    allow_calibration: bool = True
    caller_opens_gate: bool = True  # false: `i_know` is not an argument
    gate_open: bool = False  # the person has said i_know for every call
    # Called for each call that may move a robot: whether the person opens the gate. It may refuse.
    approve: Callable[[AnyTool, Given], bool] | None = None

    def admit(self, tool: AnyTool, given: Given) -> tuple[Given, Arguments]:
        """The arguments to pass on, as given and as parsed; or a refusal."""
        arguments = tool.parse(given)
        given = dict(given)
        if tool.stops(arguments) or tool.beside_stop(given) == {}:
            return given, arguments
        if self.read_only and not (tool.read_only or tool.only_reads(arguments)):
            raise Refusal(
                Code.NOT_ALLOWED,
                f"{tool.name}: this server was started with --read-only, so it only reads.",
            )
        if tool.calibrates(arguments) and not self.allow_calibration:
            raise Refusal(
                Code.NOT_ALLOWED,
                "The calibration sets the arm's limits, so only a person changes it: with "
                "`fomo calibrate`, or by starting this server with --allow-calibration.",
            )
        approved = bool(self.approve and tool.needs_person(arguments) and self.approve(tool, given))
        if GATE in tool.arguments.model_fields:
            opened = approved or self.gate_open or switch("FOMO_I_KNOW")
            if opened or not self.caller_opens_gate:
                given[GATE] = opened
                arguments = tool.parse(given)
        return given, arguments
