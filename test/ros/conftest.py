import pytest

from support.graph import running_graph
from support.motion import home


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running_graph(tmp_path_factory.mktemp("arm"), ["driver", "guard"], i_know=True) as graph:
        yield graph


@pytest.fixture
def graph(shared):
    """The module's nodes, with the arm folded and no writes."""
    home(shared)
    shared.bus.take_writes()
    return shared
