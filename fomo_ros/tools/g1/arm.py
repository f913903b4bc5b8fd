"""g1_arm_action and g1_release_arm."""

from pydantic import Field

from fomo_ros.g1.gestures import LISTING
from fomo_ros.tools.definition import Graph, Tool, ToolResult
from fomo_ros.tools.g1.common import (
    DryRun,
    G1Arguments,
    Interface,
    NoArguments,
    ask,
    known,
    plan_facts,
    rc_facts,
    result,
)


class ArmAction(G1Arguments):
    """The arguments of g1_arm_action."""

    action: str = Field("", max_length=64, pattern=r"^[^\x00]*$", description=f"One of: {LISTING}.")
    action_id: int | None = Field(None, ge=0, le=9999, description="The id, in place of the name.")
    hold_seconds: float = Field(3.0, description="How long to hold before the release; 0 to 15.")
    auto_release: bool = Field(True, description="False leaves the arm for g1_release_arm.")
    auto_transition: bool = Field(True, description="Switch to FSM 500 and back, if need be.")
    dry_run: DryRun = False
    network_interface: Interface = ""


def _arm_action(arguments: ArmAction, graph: Graph) -> ToolResult:
    response = ask(graph, "arm_action", "G1ArmAction", arguments)
    return result(
        response.outcome,
        **rc_facts(response.rc),
        action=response.action or None,
        action_id=known(response.action_id),
        fsm_before=known(response.fsm_before),
        fsm_after=known(response.fsm_after),
        execute_rc=known(response.execute_rc),
        release_rc=known(response.release_rc),
        **plan_facts(response, arguments.dry_run),
    )


def _release_arm(arguments: NoArguments, graph: Graph) -> ToolResult:
    response = ask(graph, "release_arm", "G1Command", arguments)
    return result(response.outcome, **rc_facts(response.rc))


ARM_ACTION = Tool(
    name="g1_arm_action",
    description=(
        "Play one of the G1's arm gestures, hold it, and release the arm. The robot must be "
        "standing and balancing (FSM 500, 501, 801 or 802). One gesture or walk runs at a time."
    ),
    robot="g1",
    arguments=ArmAction,
    run=_arm_action,
    only_reads=lambda arguments: arguments.dry_run,
)
RELEASE_ARM = Tool(
    name="g1_release_arm",
    description="Bring the G1's arms back to neutral (action 99), also while a gesture is held.",
    robot="g1",
    arguments=NoArguments,
    run=_release_arm,
)
