"""The G1's tools in front of a `World`: the gate's own messages, on the virtual clock."""

from fomo_ros.hosts.ros.g1.gate import as_response
from fomo_ros.hosts.ros.messages import build, interface, plain
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.definition import error
from fomo_ros.vocabulary.errors import Refusal


class WorldTools:
    def __init__(self, world):
        self.world = world

    def __call__(self, name, **arguments):
        tool = find_tool(name)
        try:
            return tool.run(tool.parse(arguments), self)
        except Refusal as refusal:
            return error(refusal)

    def call(self, service, kind, request, timeout):
        kind = interface(kind)
        report = self.world.call(service.removeprefix("g1/"), **plain(build(kind.Request, request)))
        return as_response(kind.Response, report, simulated=True)
