"""`make install-check`: installs the last commit in each supported way, outside the checkout.

It downloads and compiles for many minutes, so its name keeps it out of `make test`.
"""

import json
import os
import runpy
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

pytestmark = pytest.mark.timeout(3600)

ROOT = Path(__file__).parents[2]
NODES = {"driver", "guard", "camera", "bridge", "description", "g1_gate", "sim_arm", "sim_g1"}
INHERITED = ("FOMO_", "ROS_", "_ROS_", "RMW_", "AMENT_", "COLCON_", "PYTHON", "LD_LIBRARY_PATH")
LOAD_INTERFACES = """
import cv_bridge, rclpy
from control_msgs.action import FollowJointTrajectory
from fomo_msgs.action import Play
from rclpy.type_support import check_for_type_support
from tf2_msgs.msg import TFMessage
for interface in FollowJointTrajectory, Play, TFMessage:
    check_for_type_support(interface)
"""


class Shell:
    """A new virtual environment, and a shell in which it is active."""

    def __init__(self, folder, **variables):
        self.folder = folder
        self.prefix = folder / "venv"
        self.sourced = [self.prefix / "bin/activate"]
        self.variables = {
            **{name: value for name, value in os.environ.items() if not name.startswith(INHERITED)},
            "FOMO_ROS_WHEELS": os.environ.get("FOMO_ROS_WHEELS", ""),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_DOMAIN_ID": "11",
            "FOMO_DASH": "off",
            **variables,
        }
        subprocess.run([sys.executable, "-m", "venv", self.prefix], check=True)

    def start(self, *command, **variables):
        lines = [f". {shlex.quote(str(script))}" for script in self.sourced]
        return subprocess.Popen(
            ["sh", "-ec", "\n".join([*lines, 'exec "$@"']), "sh", *map(str, command)],
            cwd=self.folder,
            env=self.variables | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *command, fails=False, **variables):
        """The command's output, once it has ended in the expected way."""
        process = self.start(*command, **variables)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    def install(self, *requirements):
        self.run("pip", "install", *requirements)

    def fomo(self, *arguments, fails=False, **variables):
        output = self.run("fomo", *arguments, fails=fails, HOME=str(self.folder), **variables)
        assert "Traceback" not in output
        return output

    def installed(self):
        self.run("sh", "-c", "pip list --format json >installed.json")
        listing = json.loads((self.folder / "installed.json").read_text())
        return {package["name"]: package["version"] for package in listing}

    def package_folder(self):
        code = "import fomo, fomo_ros; print(*fomo_ros.__path__)"
        return Path(self.run("python", "-c", code).strip())


def files_under(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in files}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone") / "fomo_ros"
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, clone):
    shell = Shell(tmp_path_factory.mktemp("build"), FOMO_INSTALL="wheels")
    shell.run("pip", "wheel", "--no-deps", clone)
    (built,) = shell.folder.glob("fomo_ros-*.whl")
    return built


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory, wheel):
    shell = Shell(tmp_path_factory.mktemp("wheel"))
    shell.install(wheel)
    return shell


@pytest.fixture(scope="module")
def from_git(tmp_path_factory, clone):
    shell = Shell(tmp_path_factory.mktemp("git"), FOMO_INSTALL="wheels")
    shell.install(f"git+{clone.as_uri()}")
    return shell


@pytest.fixture(scope="module")
def from_colcon(tmp_path_factory, clone):
    """A workspace on top of a prefix that holds what rosdep would install."""
    shell = Shell(tmp_path_factory.mktemp("colcon"))
    wanted = runpy.run_path(str(clone / "build_support/requirements.py"))
    shell.install(
        *wanted["interface_requirements"](),
        *wanted["CV_BRIDGE"],
        wanted["OPENCV"],
        *("colcon-core", "colcon-library-path", "colcon-recursive-crawl", "colcon-ros"),
        'setuptools==59.6.0; python_version < "3.12"',  # as on Ubuntu 22.04
    )
    underlay = f"""
from build_support.interfaces import *
wanted = [folder for folder in packages() if folder.name in ("control_msgs", "tf2_msgs")]
update_environment(Path({str(shell.prefix)!r}), wanted)
"""
    shell.run("python", "-c", underlay, PYTHONPATH=str(clone))
    shell.variables |= dict.fromkeys(["AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"], str(shell.prefix))
    shell.variables["ROS_DISTRO"] = shell.variables["FOMO_ROS_WHEELS"] or "kilted"

    shell.run("git", "clone", clone, "src/fomo_ros")
    paths = ["--base-paths", "src", "src/fomo_ros/msg/fomo_msgs"]
    shell.run("colcon", "build", *paths, "--cmake-args", "-DBUILD_TESTING=OFF")
    before = shell.installed()
    shell.install("src/fomo_ros/")
    assert shell.installed()["numpy"] == before["numpy"]
    shell.sourced.append(shell.folder / "install/setup.sh")
    shell.prefix = shell.folder / "install/fomo_ros"
    return shell


@pytest.fixture(scope="module")
def plain_wheel(tmp_path_factory, clone):
    """Built with no setting, and with no compiler to be had."""
    shell = Shell(tmp_path_factory.mktemp("plain"), FOMO_ROS_WHEELS="", CC="false", CXX="false")
    shell.run("pip", "wheel", "--no-deps", clone)
    (built,) = shell.folder.glob("fomo_ros-*-py3-none-any.whl")
    return built


@pytest.fixture(scope="module")
def without_ros(tmp_path_factory, plain_wheel):
    shell = Shell(tmp_path_factory.mktemp("local"))
    shell.install(plain_wheel)
    return shell


@pytest.fixture(params=["from_wheel", "from_git", "from_colcon"])
def with_nodes(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_files_interfaces_load(with_nodes):
    with_nodes.run("python", "-c", LOAD_INTERFACES)


def test_files_config_and_launch_arrive(with_nodes, clone):
    package, share = with_nodes.package_folder(), with_nodes.prefix / "share/fomo_ros"
    assert package.is_relative_to(with_nodes.prefix)
    assert (package / "py.typed").exists()
    assert files_under(package / "config") == files_under(clone / "config")
    assert files_under(share / "config") == files_under(clone / "config")
    assert files_under(share / "launch") == files_under(clone / "launch")


def test_files_pip_puts_no_node_on_the_path(from_wheel):
    commands = {path.name for path in (from_wheel.prefix / "bin").iterdir()}
    assert commands & {"fomo", *NODES} == {"fomo"}


def test_files_colcon_puts_the_nodes_where_ros2_run_looks(from_colcon):
    executables = {path.name for path in (from_colcon.prefix / "lib/fomo_ros").iterdir()}
    assert executables == {"fomo", *NODES}
    assert from_colcon.run("sh", "-c", "command -v fomo") == f"{from_colcon.prefix}/bin/fomo\n"


def test_files_a_plain_install_has_no_ros_and_no_scipy(without_ros, clone):
    names = without_ros.installed()
    assert [name for name in names if name.startswith(("ros-", "ros_", "scipy"))] == []
    assert files_under(without_ros.package_folder() / "config") == files_under(clone / "config")


@pytest.mark.parametrize("python", ["3.10", "3.13"])
@pytest.mark.parametrize(
    "platforms", [["macosx_14_0_arm64"], ["manylinux_2_28_aarch64", "manylinux2014_aarch64"]]
)
def test_the_dependencies_have_wheels_for_arm(without_ros, plain_wheel, platforms, python):
    options = [f"--platform={platform}" for platform in platforms]
    options += [f"--python-version={python}", "--only-binary=:all:", "--dest=downloads"]
    without_ros.run("pip", "download", *options, f"{plain_wheel}[agent,cockpit,mcp]")


def test_demo_runs(with_nodes):
    assert ".jpg" in with_nodes.fomo("demo")


def test_demo_runs_without_ros(without_ros):
    output = without_ros.fomo("demo")
    assert ".jpg" in output and "no ROS" in output


def test_a_plain_install_gives_strands_its_tools(without_ros):
    without_ros.run("python", "-c", "from fomo.tools import move; assert move.tool_spec")
    assert "motion" in without_ros.fomo("tools")


def test_a_cockpit_that_does_not_answer_is_named(without_ros, unused_port):
    cockpit = f"http://127.0.0.1:{unused_port}"
    assert cockpit in without_ros.fomo(
        "move", "--read", fails=True, FOMO_DASH=cockpit, FOMO_PORT="off"
    )


@pytest.mark.parametrize(
    ("extra", "command"),
    [("agent", "agent --provider ollama --model any hello"), ("cockpit", "dash")],
)
def test_a_missing_extra_is_named(without_ros, extra, command):
    output = without_ros.fomo(*command.split(), fails=True, FOMO_SIM="1")
    assert "pip install" in output
    assert f"[{extra}]" in output


def test_agent_extra_starts(tmp_path, plain_wheel):
    shell = Shell(tmp_path)
    shell.install(f"{plain_wheel}[agent]")
    shell.run("python", "-c", "from strands.models import anthropic, ollama, openai")
    assert "--model" in shell.fomo("agent", "--help")


def test_physics_extra_starts(tmp_path, plain_wheel):
    shell = Shell(tmp_path)
    shell.install(f"{plain_wheel}[physics]")
    assert "simulated" in shell.fomo("move", "--read", FOMO_PHYSICS="1", FOMO_ROBOT="so101")


def test_mcp_extra_starts(tmp_path, plain_wheel):
    shell = Shell(tmp_path)
    shell.install(f"{plain_wheel}[mcp]")
    assert str(shell.prefix) in shell.fomo("mcp", "--print-config")
    shell.fomo("mcp", FOMO_SIM="1")  # serves until its input ends, which is at once


def test_cockpit_extra_serves(tmp_path, plain_wheel, unused_port):
    shell = Shell(tmp_path)
    shell.install(f"{plain_wheel}[cockpit]")
    dash = shell.start("fomo", "dash", "--port", unused_port, FOMO_SIM="1", HOME=str(tmp_path))
    try:
        assert health(dash, unused_port).status_code == 200
    finally:
        dash.send_signal(signal.SIGINT)
        dash.communicate(timeout=30)


def health(dash, port):
    deadline = time.monotonic() + 180
    while dash.poll() is None and time.monotonic() < deadline:
        try:
            return httpx.get(f"http://127.0.0.1:{port}/api/health", timeout=30, trust_env=False)
        except httpx.ConnectError:
            time.sleep(0.2)
    dash.terminate()
    pytest.fail(f"The cockpit did not come up:\n{dash.stdout.read()}")
