from contextlib import ExitStack

import pytest

from support.g1_world import World


@pytest.fixture
def make_world():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(World(*arguments, **options))


@pytest.fixture
def world(make_world):
    return make_world()
