"""Every test runs on loopback, in a ROS domain and a state folder of its own."""

import gc
import os
import signal
import sys
from contextlib import nullcontext
from itertools import groupby

import pytest
from hypothesis import settings

from fomo_ros.hosts.bringup.network import loopback_environment, private_domain
from fomo_ros.sim.nicla import http as nicla
from fomo_ros.system import LINUX
from support.forks import forking

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_FRAME_PERIOD = 0.15  # seconds. Each frame is drawn, sent and decoded, and few tests look at them

_lost_to_a_deadlock = []


def pytest_collection_modifyitems(items):
    """A host that a module's tests share costs CPU while it runs, so those that need it go last."""

    def need(item):
        fixtures = (item._fixtureinfo.name2fixturedefs.get(name, ()) for name in item.fixturenames)
        shares = any(each and each[-1].scope in ("module", "class") for each in fixtures)
        host = item.callspec.params.get("host") if hasattr(item, "callspec") else None
        return shares, {"local": 1, "ros": 2}.get(host, 0)

    by_module = [list(tests) for _, tests in groupby(items, lambda item: item.path)]
    items[:] = [item for tests in by_module for item in sorted(tests, key=need)]


@pytest.hookimpl(optionalhook=True)
def pytest_handlecrashitem(crashitem, report, sched):
    """A worker ends itself if Fast DDS deadlocks as a node is destroyed (eProsima/Fast-DDS#6502).

    The test that it was in gets one more run. A test that fails is never run again.
    """
    if crashitem not in _lost_to_a_deadlock:
        _lost_to_a_deadlock.append(crashitem)
        sched.mark_test_pending(crashitem)
        report.outcome = "rerun"


@pytest.fixture(scope="session", autouse=True)
def sealed_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, private_domain() as domain:
        for name in [name for name in os.environ if name.startswith(("FOMO_", "HF_LEROBOT"))]:
            if name not in ("FOMO_ROS_WHEELS", "FOMO_INSTALL"):
                patch.delenv(name)
        for name, value in loopback_environment().items():
            patch.setenv(name, value)
        patch.setenv("ROS_DOMAIN_ID", str(domain))
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros-log")))
        patch.setenv("FOMO_HOME", str(tmp_path_factory.mktemp("fomo-home")))
        patch.setenv("ROS_PYTHON_CHECK_FIELDS", "1")  # as Humble always does
        # Neither an adapter nor a cockpit on this host may be found by default.
        patch.setenv("FOMO_PORT", "off")
        patch.setenv("FOMO_DASH", "off")
        # Simulated servos share this process, and two cores, with the tests. Real ones never wait.
        patch.setenv("FOMO_SILENT_AFTER", "2")
        patch.setattr(nicla, "FRAME_PERIOD", _FRAME_PERIOD)
        sys.setswitchinterval(0.001)
        gc.freeze()
        gc.set_threshold(10_000)
        # A background job ignores Ctrl-C and a hang-up; the programs under test would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if LINUX:
            signal.signal(signal.SIGHUP, signal.SIG_DFL)
        with forking() if LINUX else nullcontext():
            yield
