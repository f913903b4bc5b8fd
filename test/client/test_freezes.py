"""What a process reads as it thaws is dated to before its freeze."""

import signal
import subprocess
import sys
import time

import psutil

from support.waiting import wait_for

FREEZES_AT_ONCE = """
import signal, time
from fomo_ros.freezes import earliest_sending
from fomo_ros.wall_clock import watch_wall_clock
watch_wall_clock()
signal.raise_signal(signal.SIGSTOP)
print(-earliest_sending() + time.perf_counter())
"""


def test_a_freeze_is_noticed_even_in_the_first_moment():
    command = [sys.executable, "-c", FREEZES_AT_ONCE]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
        wait_for(lambda: psutil.Process(program.pid).status() == psutil.STATUS_STOPPED)
        time.sleep(0.6)  # the length of the freeze
        program.send_signal(signal.SIGCONT)
        assert float(program.stdout.read()) >= 0.6
