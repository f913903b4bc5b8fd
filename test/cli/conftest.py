import pytest

from support.hosts import running_host


@pytest.fixture(scope="module")
def shared_graph(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("host")) as graph:
        yield graph


@pytest.fixture
def graph(shared_graph):
    """The module's host, with its gate closed, its arm folded and limp, and no writes."""
    shared_graph.rest()
    return shared_graph
