"""Language models that follow a script: one in Python, and one behind the providers' HTTP APIs.

A script is a list of turns, and a turn a list of (tool, arguments). After the last it says DONE.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from strands.models import Model

DONE = "That is done."
SENTENCE = [
    ("move", {"actions": [{"look": {"pan": 40}}], "i_know": True}),
    ("move", {"actions": [{"joint": "tilt", "by": 15}], "i_know": True}),
    ("photo", {"inline": True}),
    ("motion", {"action": "run", "name": "approve", "i_know": True}),
]


class ScriptedModel(Model):
    def __init__(self, *turns):
        self.turns, self.offered = list(turns), []

    def get_config(self):
        return {}

    def update_config(self, **_):
        raise NotImplementedError

    def structured_output(self, *_, **__):
        raise NotImplementedError

    async def stream(self, messages, tool_specs=None, *_, **__):
        self.offered, calls = tool_specs, self.turns.pop(0) if self.turns else []
        yield {"messageStart": {"role": "assistant"}}
        for number, (name, arguments) in enumerate(calls):
            use = {"name": name, "toolUseId": f"call-{len(messages)}-{number}"}
            yield {"contentBlockStart": {"start": {"toolUse": use}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(arguments)}}}}
            yield {"contentBlockStop": {}}
        if not calls:
            yield {"contentBlockDelta": {"delta": {"text": DONE}}}
            yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "tool_use" if calls else "end_turn"}}


def tool_results(agent):
    blocks = (block for message in agent.messages for block in message["content"])
    return [block["toolResult"] for block in blocks if "toolResult" in block]


@contextmanager
def model_server(*turns):
    """Serves Ollama's, OpenAI's and Anthropic's chat at `.url`, and keeps the `.requests`."""
    script = list(turns)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            api = {"chat": _ollama, "completions": _openai, "messages": _anthropic}
            answer = api[self.path.rpartition("/")[2]]
            body = "".join(answer(script.pop(0) if script else [], len(server.requests)))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _ollama(calls, _):
    uses = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    message = {"role": "assistant", "content": "" if calls else DONE, "tool_calls": uses}
    usage = {"prompt_eval_count": 1, "eval_count": 1, "total_duration": 1}
    yield json.dumps({"message": message, "done": True, "done_reason": "stop", **usage}) + "\n"


def _openai(calls, turn):
    uses = [
        {
            "index": number,
            "id": f"call-{turn}-{number}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for number, (name, arguments) in enumerate(calls)
    ]
    delta, reason = ({"tool_calls": uses}, "tool_calls") if calls else ({"content": DONE}, "stop")
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    yield f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n"


def _anthropic(calls, turn):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    blocks = [
        (
            {"type": "tool_use", "id": f"call-{turn}-{number}", "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for number, (name, arguments) in enumerate(calls)
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": DONE})]
    yield event("message_start", message=message | {"usage": usage})
    for index, (block, delta) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block=block)
        yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    reason = "tool_use" if calls else "end_turn"
    yield event("message_delta", delta={"stop_reason": reason}, usage=usage)
    yield event("message_stop")
