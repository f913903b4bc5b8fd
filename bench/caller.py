"""A program that calls tools: a line of JSON in, and a line out for each call.

It is run as a script by fomo-the-arm's Python too, so it imports only the standard library and
the module of tools that it is given.
"""

import json
import sys
from importlib import import_module
from time import monotonic


def main() -> None:
    """Answer until the input ends. On Linux, all processes share the monotonic clock."""
    tools = import_module(sys.argv[1])
    for line in sys.stdin:
        name, arguments = json.loads(line)
        tool = getattr(tools, name)
        began = monotonic()
        result = tool(**arguments)
        ended = monotonic()
        ok, text = result["status"] == "success", result["content"][0]["text"]
        print(json.dumps([began, ended, ok, result.get("code", ""), text]), flush=True)


if __name__ == "__main__":
    main()
