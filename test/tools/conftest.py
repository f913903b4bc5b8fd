import pytest

from fomo_ros.client.connection import close_shared_connections
from support.hosts import running_host


@pytest.fixture(scope="module")
def shared_graph(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("host"), simulated=False) as graph:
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
    """The module's host, labelled as real: gate closed, arm folded and limp, and no writes."""
    shared_graph.rest()
    aim_at(shared_graph.variables)
    return shared_graph
