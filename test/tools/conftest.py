import pytest

from fomo_ros.client.connection import close_shared_connections
from support.cockpit import rest
from support.graph import running_graph


@pytest.fixture(scope="module")
def shared_graph(tmp_path_factory):
    nodes = ["driver", "guard", "camera", "bridge"]
    with running_graph(tmp_path_factory.mktemp("graph"), nodes, simulated=False) as graph:
        yield graph
        close_shared_connections()


@pytest.fixture
def aim_at(monkeypatch):
    """Sets the variables that this process's tools go by."""

    def aim(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return aim


@pytest.fixture
def graph(shared_graph, aim_at):
    """The module's graph, labelled as real: gate closed, arm folded and limp, and no writes."""
    rest(shared_graph)
    aim_at(shared_graph.variables)
    return shared_graph
