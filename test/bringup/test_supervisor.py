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
if sys.argv[1] in ("works", "hangs"):
    from threading import Thread
    from fomo_ros.pulse import beat, start_pulse

    def loop(turns):
        for _ in range(turns):
            beat()
            time.sleep(0.05)
        time.sleep(300)

    Thread(target=loop, args=(30 if sys.argv[1] == "hangs" else 6000,), daemon=True).start()
    start_pulse()
    loop(6000)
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


def test_a_process_is_restarted_if_any_one_of_its_loops_hangs(supervise, monkeypatch):
    monkeypatch.setattr("fomo_ros.hosts.bringup.supervisor._HUNG_AFTER", 3.0)
    with supervise("hangs", "works") as supervisor:
        pids = supervisor.pid("hangs"), supervisor.pid("works")
        wait_for(lambda: supervisor.pid("hangs") not in (None, pids[0]))
        assert supervisor.pid("works") == pids[1]
    assert "[hangs] has hung" in supervisor.last_lines
    assert [line for line in supervisor.last_lines if "[works]" in line] == ["[works] up"]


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
