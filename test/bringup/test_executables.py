"""The scripts that colcon installs for `ros2 run`."""

import sys

from support.commands import running

SCRIPT = "from fomo_ros.hosts.bringup.executables import main; main()"


def test_a_script_runs_the_program_of_its_name(tmp_path):
    (script := tmp_path / "sim_arm").write_text(SCRIPT)
    with running([sys.executable, script, "--help"], {}) as program:
        assert program.wait() == 0
    assert "The simulated arm" in program.output


def test_ctrl_c_during_the_imports_gives_no_traceback(tmp_path):
    (script := tmp_path / "driver").write_text(SCRIPT)
    with running([sys.executable, "-X", "importtime", script], {}) as program:
        program.wait_for_output("numpy")
        program.end()
    assert "KeyboardInterrupt" not in program.output
