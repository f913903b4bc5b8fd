"""Reading a request's JSON, and answering with a tool's result in either of the two shapes."""

import json
from http import HTTPStatus

from pydantic_core import to_json as json_bytes
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response

from fomo_ros.tools.definition import ToolResult, error
from fomo_ros.tools.results import text_of, to_json
from fomo_ros.vocabulary.errors import Code, Refusal

MAX_BODY_BYTES = 256_000
TOOLS_PATH = "/api/tools/"
_ANSWERED_AS_TOOLS = (
    *(TOOLS_PATH, "/api/resume", "/api/release"),
    *("/api/decision", "/api/zones", "/api/incidents"),
)
JSON = "application/json"

Document = dict[str, object]

_STATUSES = {
    # A command that began and did not finish is an answer, as it is in fomo-the-arm.
    HTTPStatus.OK: (
        *(Code.STOPPED, Code.STALLED, Code.CANCELLED),
        *(Code.PREEMPTED, Code.INTERRUPTED, Code.OFF_PATH),
    ),
    HTTPStatus.CONFLICT: (Code.BUSY,),
    HTTPStatus.INTERNAL_SERVER_ERROR: (Code.INTERNAL,),
    HTTPStatus.SERVICE_UNAVAILABLE: (
        *(Code.NO_ARM, Code.NO_CAMERA, Code.UNREACHABLE),
        *(Code.TIMEOUT, Code.UNCONFIRMED, Code.STORAGE),
    ),
}
_STATUS_OF = {code.value: status for status, codes in _STATUSES.items() for code in codes}


class Rejection(Refusal):
    """A refusal by the cockpit itself, with its HTTP status."""

    def __init__(self, status: HTTPStatus, code: Code, text: str) -> None:
        super().__init__(code, text)
        self.status = status


async def read_body(request: Request) -> bytes:
    """A request's body, unless it is too long."""
    body = bytearray()
    _check_size(int(request.headers.get("content-length", 0)))
    try:
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
    except ClientDisconnect:
        raise Refusal(Code.BAD_ARGUMENT, "The caller left before the body's end.") from None
    return bytes(body)


async def read_object(request: Request) -> Document:
    """The JSON object in a request's body. An empty body is an empty object."""
    body = await read_body(request)
    try:
        document = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError) as failure:
        raise Refusal(Code.BAD_ARGUMENT, f"The body is not JSON: {failure}") from None
    if not isinstance(document, dict):
        raise Refusal(Code.BAD_ARGUMENT, "The body must be a JSON object, with a key per argument.")
    return document


def encoded(document: object) -> bytes:
    """JSON, in which NaN is null."""
    return json_bytes(document, inf_nan_mode="null")


def reply(document: object, status: int = HTTPStatus.OK) -> Response:
    """A JSON response."""
    return Response(encoded(document), status, None, JSON)


def as_result(result: ToolResult, status: int | None = None) -> Response:
    """A tool's result as it is."""
    return reply(to_json(_encodable(result)), status or _status(result))


def as_original(result: ToolResult, status: int | None = None) -> Response:
    """A tool's result as fomo-the-arm's dashboard gives it: the extras alone, or an error."""
    status, text = status or _status(result), text_of(_encodable(result))
    extras = {key: value for key, value in result.items() if key not in ("status", "content")}
    if result["status"] == "success":
        return reply({"ok": True, **extras, "text": text})
    return reply({**extras, "ok": False, "error": text, "detail": {"error": text}}, status)


def route_of(connection: HTTPConnection) -> str:
    """A request's path, without the side of a pair that it is for."""
    path: str = connection.scope["path"]
    return path.removeprefix(connection.scope.get("root_path", ""))


def refused(connection: HTTPConnection, refusal: Refusal) -> Response:
    """A refusal, in the shape of the route that was asked."""
    posted = connection.scope.get("method") == "POST"
    as_tool = posted and route_of(connection).startswith(_ANSWERED_AS_TOOLS)
    shape = as_result if as_tool else as_original
    response = shape(error(refusal), refusal.status if isinstance(refusal, Rejection) else None)
    if response.status_code == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _status(result: ToolResult) -> int:
    if result["status"] == "success":
        return HTTPStatus.OK
    return _STATUS_OF.get(result["code"], HTTPStatus.UNPROCESSABLE_ENTITY)


def _encodable(result: ToolResult) -> ToolResult:
    """A refusal quotes its input, and JSON can carry half a character, which UTF-8 cannot."""
    first, *others = result["content"]
    return {
        **result,
        "content": [{"text": first["text"].encode(errors="replace").decode()}, *others],
    }


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise Rejection(
            HTTPStatus(413), Code.BAD_ARGUMENT, f"The body is over {MAX_BODY_BYTES:,} bytes."
        )
