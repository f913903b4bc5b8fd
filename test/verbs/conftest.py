"""A test's `arm` is on the virtual clock, unless it is marked with the `hosts` to run on."""

import gc
from contextlib import ExitStack

import pytest

from support.bench import aimed_at, running_bench


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("hosts"):
        metafunc.parametrize("host", marker.args)


@pytest.fixture
def host():
    return "virtual"


@pytest.fixture(scope="module")
def real_benches(tmp_path_factory):
    """Gives a module's bench on a real host, which runs until another is asked for."""
    benches = {}

    def bench(host):
        if host not in benches:
            stack.close()
            benches.clear()
            benches[host] = stack.enter_context(running_bench(tmp_path_factory.mktemp(host), host))
            gc.freeze()  # the servos live in this process, and fall silent during a full collection
        return benches[host]

    with ExitStack() as stack:
        yield bench


@pytest.fixture
def arm(host, real_benches, tmp_path):
    if host == "virtual":
        with running_bench(tmp_path) as bench:
            yield bench
    else:
        with aimed_at((bench := real_benches(host)).graph):
            bench.tidy()
            yield bench
