from contextlib import ExitStack

import pytest

from support.g1_graph import running_g1
from support.g1_tools import WorldTools
from support.g1_world import World


@pytest.fixture
def make_world():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(World(*arguments, **options))


@pytest.fixture
def world(make_world):
    return make_world()


@pytest.fixture
def tool(world):
    return WorldTools(world)


@pytest.fixture(scope="module")
def shared_g1(tmp_path_factory):
    with running_g1(tmp_path_factory.mktemp("g1"), publish_tf=True) as graph:
        yield graph


@pytest.fixture
def g1(shared_g1):
    shared_g1.reset()
    yield shared_g1
    assert shared_g1.falls == 0
