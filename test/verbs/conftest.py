import pytest

from support.bench import running_bench


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Fomo without its camera. A module that needs another graph defines its own."""
    with running_bench(tmp_path_factory.mktemp("bench")) as bench:
        yield bench


@pytest.fixture
def arm(bench):
    bench.tidy()
    return bench
