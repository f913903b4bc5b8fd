import pytest

from support.cockpit import rest
from support.graph import running_graph


@pytest.fixture(scope="module")
def shared_graph(tmp_path_factory):
    nodes = ["driver", "guard", "camera", "bridge"]
    with running_graph(tmp_path_factory.mktemp("graph"), nodes) as graph:
        yield graph


@pytest.fixture
def graph(shared_graph):
    """The module's graph, with its gate closed, its arm folded and limp, and no writes."""
    rest(shared_graph)
    return shared_graph
