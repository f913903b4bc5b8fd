"""The G1's gate and simulator as processes, with a record of the requests on their DDS topics."""

import dataclasses
import json
import os
import signal
from contextlib import contextmanager

from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.g1.api import SERVICES
from fomo_ros.g1.topics import BATTERY, ODOMETRY, SLOW_LOW_STATE, SLOW_ODOMETRY, Topics
from fomo_ros.hosts.bringup.g1 import G1, g1_plan
from fomo_ros.hosts.bringup.supervisor import Supervisor
from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.tools.calls import call_tool
from support.graph import Client, unique_namespace
from support.waiting import wait_for

REQUEST = "unitree_api/msg/Request"
_MARKERS = {"sport": 7002, "arm": 7107}  # a read of each service that moves


class G1Graph(Client):
    def __init__(self, supervisor, topics, home):
        super().__init__(supervisor.plan.namespace)
        self.supervisor, self.topics, self.home = supervisor, topics, home
        self.variables = {"FOMO_NAMESPACE": self.namespace, "FOMO_HOME": str(home)}
        self.connection = Connection(
            Target(self.namespace, domain=int(os.environ["ROS_DOMAIN_ID"]))
        )
        self.requests = {s: self.subscribe(topics.request(s), REQUEST, 100) for s in SERVICES}

    def __exit__(self, *_):
        self.connection.close()
        super().__exit__()

    def tool(self, name, **arguments):
        return call_tool(name, arguments, connection=self.connection)

    def sent(self, service, api_id):
        """The parameters of the requests of one kind."""
        requests = list(self.requests[service])
        return [json.loads(r.parameter) for r in requests if r.header.identity.api_id == api_id]

    @property
    def asked(self):
        """The kinds of request since `reset`, without its own: one that it repeated may be late."""
        ids = {r.header.identity.api_id for each in self.requests.values() for r in list(each)}
        return ids - set(_MARKERS.values())

    @property
    def slices(self):
        return [sent for sent in self.sent("sport", 7105) if any(sent["velocity"])]

    @property
    def halted(self):
        return [sent["velocity"] for sent in self.sent("sport", 7105)][-1:] == [[0, 0, 0]]

    @property
    def actions(self):
        return [sent["data"] for sent in self.sent("arm", 7106)]

    @property
    def status(self):
        return self.latest("g1/status", "fomo_msgs/msg/Status")

    @property
    def falls(self):
        return self.latest("g1_sim/falls", "std_msgs/msg/UInt32", LATCHED).data

    @property
    def moving(self):
        state = self.latest(self.topics.name(ODOMETRY), "unitree_go/msg/SportModeState")
        return any(state.velocity)

    def remote(self, fsm=501, faults="", mode_machine=5):
        parameters = [
            {"name": "fsm", "value": {"type": 2, "integer_value": fsm}},
            {"name": "faults", "value": {"type": 4, "string_value": faults}},
            {"name": "mode_machine", "value": {"type": 2, "integer_value": mode_machine}},
        ]
        kind = "rcl_interfaces/srv/SetParameters"
        return self.call("sim_g1/set_parameters", kind, {"parameters": parameters}).results

    def reset(self):
        """A robot at rest in 501, a gate that knows it, and an empty record."""
        self.remote()
        wait_for(self._is_idle, "an idle gate")
        # The record has caught up once it holds a later request of each service that moves.
        for service, api_id in _MARKERS.items():
            self.requests[service].clear()
            wait_for(lambda s=service, a=api_id: self._echoes(s, a), "the record")
        for requests in self.requests.values():
            requests.clear()

    def end_gate(self, number=signal.SIGTERM):
        os.kill(self.supervisor.pid("g1_gate"), number)
        wait_for(lambda: not self.supervisor.pid("g1_gate"), "the end of the gate")

    def start_gate(self):
        self.supervisor.start(self.supervisor.plan.processes[-1])

    def command(self, name):
        """The outcome of a service that no tool calls."""
        return self.call(f"g1/{name}", "fomo_msgs/srv/G1Command").outcome

    def _is_idle(self):
        assert not self.supervisor.refusal, self.supervisor.refusal
        state = self.tool("g1_state")
        return state.get("at_rest") and state["can_walk"] and not state["busy"]

    def _echoes(self, service, api_id):
        self.tool("use_unitree", service=service, method=str(api_id))
        return self.sent(service, api_id)


@contextmanager
def running_g1(home, *, real=False, sport_service="sport", environment=None, **parameters):
    """`real` moves the simulator to a robot's own topics, and starts the gate as for a robot.

    `parameters` are the gate's.
    """
    asked = G1(sim=True, sport_service=sport_service, namespace=unique_namespace(), home=str(home))
    plan, topics = g1_plan(asked), Topics(not real, sport_service)
    robot, gate = plan.processes
    if real:
        (gate,) = g1_plan(dataclasses.replace(asked, sim=False, interface="lo")).processes
        names = [*map(topics.request, SERVICES), *map(topics.response, SERVICES)]
        names += map(topics.name, (ODOMETRY, SLOW_ODOMETRY, BATTERY))
        remaps = [word for name in names for word in ("-r", f"g1_sim{name}:={name}")]
        # A robot has this at two rates. Here it is the other one that comes.
        remaps += ["-r", f"g1_sim/{SLOW_LOW_STATE}:=/lowstate"]
        parameters["discovery_time"] = 0.0
        robot = dataclasses.replace(robot, arguments=("--ros-args", *remaps, "--"))
    gate = dataclasses.replace(gate, parameters=gate.parameters | parameters)
    plan = dataclasses.replace(plan, processes=(robot, gate))
    supervisor = Supervisor(plan, output=print, restart=False, environment=environment)
    with supervisor, G1Graph(supervisor, topics, home) as graph:
        graph.reset()
        yield graph
