"""Every tool there is."""

from fomo_ros.tools.definition import AnyTool
from fomo_ros.tools.stop_tool import STOP
from fomo_ros.vocabulary.errors import Code, Refusal


def arm_tools() -> tuple[AnyTool, ...]:
    """The five verbs, and stop."""
    from fomo_ros.tools.arm import TOOLS

    return (*TOOLS, STOP)


def g1_tools() -> tuple[AnyTool, ...]:
    """The G1's tools."""
    from fomo_ros.tools.g1 import TOOLS

    return TOOLS


def all_tools() -> tuple[AnyTool, ...]:
    """The arm's tools, and then the G1's."""
    return (*arm_tools(), *g1_tools())


def chosen_tools(g1: bool, g1_only: bool) -> tuple[AnyTool, ...]:
    """The arm's tools, with the G1's or not; or the G1's alone, and stop."""
    if g1_only:
        return (*g1_tools(), STOP)
    return all_tools() if g1 else arm_tools()


def find_tool(name: str) -> AnyTool:
    """The tool of that name. One of the arm's is found without loading the G1's."""
    for tools in (arm_tools, g1_tools):
        for tool in tools():
            if tool.name == name:
                return tool
    known = ", ".join(tool.name for tool in all_tools())
    raise Refusal(Code.NOT_FOUND, f"No tool is called {str(name)[:60]!r}. There are {known}.")
