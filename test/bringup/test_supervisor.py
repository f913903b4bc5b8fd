"""The supervisor, with small programs in the place of nodes."""

import pytest

from fomo_ros.hosts.bringup.plan import REFUSED_TO_START, Plan, Process
from fomo_ros.hosts.bringup.supervisor import Supervisor
from support.waiting import wait_for

PROGRAM = f"""
import signal, sys, time

def end(*_):
    time.sleep(0.1 if sys.argv[1] == "slow" else 0)
    with open(sys.argv[2], "a") as endings:
        print(sys.argv[1], file=endings)
    sys.exit()

if sys.argv[1] == "crashes":
    sys.exit(1)
if sys.argv[1] == "refuses":
    print("The port is taken.")
    sys.exit({REFUSED_TO_START})
signal.signal(signal.SIGTERM, signal.SIG_IGN if sys.argv[1] == "deaf" else end)
print("up")
time.sleep(300)
"""


@pytest.fixture
def supervise(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def supervisor(*names):
        processes = tuple(
            Process(name, "program", None, (name, str(tmp_path / "endings")), name == "simulator")
            for name in names
        )
        return Supervisor(Plan(processes), environment={"PYTHONPATH": str(tmp_path)})

    return supervisor


def wait_until_up(supervisor, *names):
    wait_for(lambda: {f"[{name}] up" for name in names} <= set(supervisor.last_lines.copy()))


def test_a_process_that_keeps_dying_is_restarted_and_the_others_are_left_alone(supervise):
    with supervise("crashes", "steady") as supervisor:
        steady = supervisor.pid("steady")
        again = "[crashes] ended with code 1; starting it again"
        wait_for(lambda: supervisor.last_lines.count(again) >= 3)
        assert supervisor.pid("steady") == steady


def test_a_refusal_to_start_ends_them_all_and_gives_its_reason(supervise):
    with supervise("steady", "refuses") as supervisor:
        wait_for(lambda: supervisor.ending.is_set() and not supervisor.pid("steady"))
    assert supervisor.refusal.text == "The port is taken."


def test_simulators_outlive_the_nodes(supervise, tmp_path):
    with supervise("simulator", "slow") as supervisor:
        wait_until_up(supervisor, "simulator", "slow")
    assert (tmp_path / "endings").read_text().split() == ["slow", "simulator"]


def test_a_process_that_will_not_end_is_killed(supervise):
    with supervise("deaf") as supervisor:
        wait_until_up(supervisor, "deaf")
    assert supervisor.pid("deaf") is None
