"""Putting a question to the person through their MCP client, where it has elicitation."""

from mcp import MCPError, types
from mcp.server.session import ServerSession

from fomo_ros.vocabulary.approvals import Decision, Question

# Some clients accept a question without fields by themselves, or fill in its defaults.
_FORM: types.ElicitRequestedSchema = {
    "type": "object",
    "properties": {"allow": {"type": "boolean", "title": "The robot is clear to move: allow it"}},
    "required": ["allow"],
}


def can_elicit(session: ServerSession) -> bool:
    """Whether the client shows forms. One that names no mode does."""
    modes = session.client_capabilities.elicitation if session.client_capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


async def elicit(session: ServerSession, question: Question) -> list[Decision]:
    """Ask during the call, as protocols before 2026 do."""
    try:
        return _decided(question.id, await session.elicit_form(_message(question), _FORM))
    except MCPError:
        return []


def input_required(question: Question) -> types.InputRequiredResult:
    """Ask in place of a result, as later ones do. The client then repeats the call."""
    form = types.ElicitRequestFormParams(message=_message(question), requested_schema=_FORM)
    return types.InputRequiredResult(input_requests={question.id: types.ElicitRequest(params=form)})


def decisions(request: types.CallToolRequestParams) -> list[Decision]:
    """The answers that came with such a repeat."""
    return [
        decision
        for question, answer in (request.input_responses or {}).items()
        if isinstance(answer, types.ElicitResult)
        for decision in _decided(question, answer)
    ]


def _decided(question: str, answer: types.ElicitResult) -> list[Decision]:
    """Without a clear yes or no the question stays, for `fomo allow` and the cockpit."""
    allow = (answer.content or {}).get("allow") if answer.action == "accept" else None
    if answer.action == "decline":
        allow = False
    return [Decision(allow, [question])] if isinstance(allow, bool) else []


def _message(question: Question) -> str:
    scope = "this and all its later calls, until a stop" if question.standing else "this one call"
    asks = f"The model asks to move the robot: {question.call}."
    return " ".join(filter(None, [asks, question.forecast, f"A yes allows {scope}."]))
