"""use_unitree: one-to-one calls that need no gate."""

from typing import Any

from pydantic import Field

from fomo_ros.g1.api import ALLOWED, LISTING, Api, checked_parameters, find_api
from fomo_ros.tools.definition import Graph, Tool, ToolResult, success
from fomo_ros.tools.g1.common import PATIENCE, G1Arguments, Interface, known, rc_facts, result
from fomo_ros.vocabulary.errors import Refusal


class UseUnitree(G1Arguments):
    """The arguments of use_unitree."""

    service: str = Field("", description="sport, arm, motion_switcher or voice.")
    method: str = Field("", description="Its name or api id. Leave it out to list them all.")
    params: dict[str, Any] | None = Field(None, description='Such as {"volume": 60}.')
    network_interface: Interface = ""


def _use_unitree(arguments: UseUnitree, graph: Graph) -> ToolResult:
    if not arguments.method:
        return _allow_list()
    api = find_api(arguments.service, arguments.method)
    names = {"service": api.service, "method": api.name}
    request = names | checked_parameters(api, arguments.params or {})
    response = graph.call("g1/use_unitree", "fomo_msgs/srv/G1UseUnitree", request, PATIENCE)
    data = _data(api, response) if response.outcome.ok else None
    return result(response.outcome, **rc_facts(response.rc), **names, data=data)


def _allow_list() -> ToolResult:
    allowed = [
        {"service": api.service, "method": api.name, "api_id": api.number, "params": list(names)}
        for api, names in ALLOWED.items()
    ]
    answer = success(f"Allowed: {LISTING}.", allowed=allowed)
    answer["content"].append({"json": {"allowed": allowed}})
    return answer


def _data(api: Api, response: Any) -> Any:
    if api is Api.CheckMode:
        return {"name": response.name, "form": response.form}
    if api is Api.GetActionList:
        return [{"id": known(a.id), "name": a.name, "allowed": a.allowed} for a in response.actions]
    return known(response.value)


def _only_reads(arguments: UseUnitree) -> bool:
    try:
        return not arguments.method or not ALLOWED[find_api(arguments.service, arguments.method)]
    except Refusal:
        return False


USE_UNITREE = Tool(
    name="use_unitree",
    description=(
        f"Make one call to the G1 that does not move it, and decode its return code: {LISTING}. "
        "speaker_id is 0 for Chinese (the default) or 1 for English, volume 0 to 100, a colour "
        "0 to 255."
    ),
    robot="g1",
    arguments=UseUnitree,
    run=_use_unitree,
    only_reads=_only_reads,
)
