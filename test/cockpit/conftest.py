"""One simulated arm and one cockpit for each module. The gate is closed, and there is no token."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cockpit import running_cockpit
from support.hosts import running_host
from support.page import chromium, fresh, opened
from support.waiting import wait_for


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("cockpit")) as running:
        yield running


@pytest.fixture(scope="module")
def cockpit(host):
    with running_cockpit(host.variables) as running:
        yield running


@pytest.fixture
def arm(host):
    """The host, for a test that moves the arm. It is folded and limp again afterwards."""
    host.bus.take_writes()
    yield host
    host.rest()


@pytest.fixture
def crawl(arm):
    """Start a move of 30 s through a cockpit. Returns its future response once it moves."""

    def start(cockpit, **options):
        began = arm.bus[1].degrees
        body = {"actions": [{"joint": "base", "by": 60}], "speed": 2, "i_know": True}
        response = pool.submit(cockpit.post, "/api/tools/move", body, **options)
        wait_for(lambda: response.done() or arm.bus[1].degrees > began + 0.3, "the base to turn")
        assert not response.done(), response.result().text
        return response

    with ThreadPoolExecutor() as pool:
        yield start
        arm.client.stop()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def tab(browser, cockpit):
    with opened(browser, cockpit) as shown:
        yield shown


@pytest.fixture
def page(tab):
    """A module's tests take turns in one tab, since loading it costs more than most of them."""
    with fresh(tab):
        yield tab
