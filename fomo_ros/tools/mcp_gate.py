"""Putting a question to the person through their MCP client, where it has elicitation."""

from mcp import MCPError, types
from mcp.server.session import ServerSession

from fomo_ros.vocabulary.approvals import Decision, Question

_NO_FIELDS: types.ElicitRequestedSchema = {"type": "object", "properties": {}}


def can_elicit(session: ServerSession) -> bool:
    """Whether the client shows forms. One that names no mode does."""
    modes = session.client_capabilities.elicitation if session.client_capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


async def elicit(session: ServerSession, question: Question) -> Decision | None:
    """Ask during the call, as protocols before 2026 do. None if the client failed to."""
    try:
        answer = await session.elicit_form(_message(question), _NO_FIELDS)
    except MCPError:
        return None
    return Decision(answer.action == "accept", [question.id])


def input_required(question: Question) -> types.InputRequiredResult:
    """Ask in place of a result, as later ones do. The client then repeats the call."""
    form = types.ElicitRequestFormParams(message=_message(question), requested_schema=_NO_FIELDS)
    return types.InputRequiredResult(input_requests={question.id: types.ElicitRequest(params=form)})


def decisions(request: types.CallToolRequestParams) -> list[Decision]:
    """The answers that came with such a repeat."""
    return [
        Decision(answer.action == "accept", [question])
        for question, answer in (request.input_responses or {}).items()
        if isinstance(answer, types.ElicitResult)
    ]


def _message(question: Question) -> str:
    return f"The model wants to run {question.call}. Accept only if the robot is clear to move."
