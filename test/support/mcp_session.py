"""The MCP SDK's client, on a `fomo mcp` that is started from its own printed settings."""

import json
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from support.hosts import typed
from support.waiting import PATIENCE


def settings(variables, *options):
    printed = typed("mcp", "--print-config", *options, **variables).stdout
    return json.loads(printed)["mcpServers"]["fomo"]


class Session:
    """The SDK's client, for a test that is not async."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
        self.progress = []

    def start(self, tool, /, **arguments):
        async def note(done, total, _message):
            self.progress.append((done, total))

        return self._portal.start_task_soon(self._client.call_tool, tool, arguments, None, note)

    def call(self, tool, /, **arguments):
        return self.start(tool, **arguments).result(PATIENCE)


@contextmanager
def session(variables, *options, client=None, **added):
    printed = settings(variables, *options)
    printed["env"] |= added
    server = StdioServerParameters(**printed, cwd="/")
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **client or {})) as opened,
    ):
        yield Session(portal, opened)
