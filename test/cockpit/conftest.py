"""One simulated arm and one cockpit for each module. The gate is closed, and there is no token."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cockpit import rest, running_cockpit
from support.graph import running_graph
from support.waiting import wait_for

NODES = ["driver", "guard", "bridge", "camera"]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with running_graph(tmp_path_factory.mktemp("cockpit"), NODES) as running:
        yield running


@pytest.fixture(scope="module")
def cockpit(graph):
    with running_cockpit(graph.variables) as running:
        yield running


@pytest.fixture
def arm(graph):
    """The graph, for a test that moves the arm. It is folded and limp again afterwards."""
    graph.bus.take_writes()
    yield graph
    rest(graph)


@pytest.fixture
def crawl(arm):
    """Start a move of a minute through a cockpit. Returns its future response once it moves."""

    def start(cockpit, **options):
        began = arm.bus[1].degrees
        body = {"actions": [{"joint": "base", "by": 60}], "speed": 1, "i_know": True}
        response = pool.submit(cockpit.post, "/api/tools/move", body, **options)
        wait_for(lambda: response.done() or arm.bus[1].degrees > began + 0.3, "the base to turn")
        assert not response.done(), response.result().text
        return response

    with ThreadPoolExecutor() as pool:
        yield start
        arm.call("fomo/stop", "std_srvs/srv/Trigger")
