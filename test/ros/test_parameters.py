import os
import subprocess
import sys

import pytest

from fomo_ros.hosts.bringup.executables import MODULES
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START
from support.waiting import PATIENCE


@pytest.mark.parametrize(
    ("node", "parameter", "variables", "named"),
    [
        ("driver", "rate:=5.0", {}, "rate"),
        ("driver", "rate:=.nan", {}, "rate"),
        ("driver", "rate:=fast", {}, "rate"),
        ("driver", "rate:=100.0", {"FOMO_SILENT_AFTER": "soon"}, "FOMO_SILENT_AFTER"),
        ("guard", "i_know:='false'", {}, "i_know"),
        ("guard", "robot:=fomo", {"FOMO_I_KNOW": "maybe"}, "FOMO_I_KNOW"),
    ],
)
def test_a_bad_parameter_is_named_and_the_node_does_not_start(node, parameter, variables, named):
    ended = subprocess.run(
        [sys.executable, "-m", MODULES[node], "--ros-args", "-p", parameter],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert ended.returncode == REFUSED_TO_START
    assert named in ended.stderr and "Traceback" not in ended.stderr
