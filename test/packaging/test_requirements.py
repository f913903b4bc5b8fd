"""What each kind of install asks pip for."""

import importlib.metadata
import runpy
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree as ET

import pytest
from packaging.requirements import Requirement

import fomo_ros

ROOT = Path(__file__).parents[2]
requirements = SimpleNamespace(**runpy.run_path(str(ROOT / "build_support/requirements.py")))


@pytest.fixture(autouse=True)
def linux_without_ros(monkeypatch, tmp_path):
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    for variable in ("FOMO_INSTALL", "FOMO_ROS_WHEELS", "ROS_DISTRO", "AMENT_PREFIX_PATH"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")


def asked_for():
    """Version specifiers by name, with every extra."""
    lines = requirements.runtime_requirements() + requirements.extras()["dev"]
    return {each.name: str(each.specifier) for each in map(Requirement, reversed(lines))}


def parts_of_ros(names):
    return [name for name in names if name.startswith("ros-") or name == "cv-bridge"]


@pytest.mark.parametrize("named", ["", "local"])
def test_without_ros_nothing_of_it_is_installed_or_compiled(monkeypatch, named):
    monkeypatch.setenv("FOMO_INSTALL", named)
    assert parts_of_ros(asked_for()) == []
    assert requirements.interface_requirements() == []


def test_the_wheels_can_be_asked_for_and_are_kilted(monkeypatch):
    monkeypatch.setenv("FOMO_INSTALL", "wheels")
    assert asked_for()["ros-rclpy"] == "==9.1.*"
    assert "cv-bridge" in asked_for()


def test_an_environment_that_has_the_wheels_keeps_them(tmp_path):
    (tmp_path / "ros_rclpy-9.1.2.dist-info").mkdir()
    assert "ros-rclpy" in asked_for()


def test_jazzy_can_be_chosen(monkeypatch):
    monkeypatch.setenv("FOMO_ROS_WHEELS", "Jazzy")
    assert asked_for()["ros-rclpy"] == "==7.1.*"


def test_a_sourced_ros_keeps_its_packages_its_opencv_and_its_numpy(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("AMENT_PREFIX_PATH", "/opt/ros/humble")
    asked = asked_for()
    assert parts_of_ros(asked) == []
    assert "opencv-python-headless" not in asked
    assert asked["numpy"] == f"=={importlib.metadata.version('numpy')}"
    assert requirements.interface_requirements() == []


@pytest.mark.parametrize(("system", "machine"), [("darwin", "arm64"), ("linux", "aarch64")])
def test_elsewhere_there_are_no_wheels_to_ask_for(monkeypatch, system, machine):
    monkeypatch.setattr("sys.platform", system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    assert parts_of_ros(asked_for()) == []
    assert "strands-agents" in asked_for()
    monkeypatch.setenv("FOMO_INSTALL", "wheels")
    with pytest.raises(SystemExit, match="Linux on x86-64 alone"):
        asked_for()


@pytest.mark.parametrize(
    ("variable", "choices"),
    [("FOMO_INSTALL", "ros, wheels, local"), ("FOMO_ROS_WHEELS", "kilted, jazzy")],
)
def test_an_unknown_choice_is_refused_with_the_known_ones(monkeypatch, variable, choices):
    monkeypatch.setenv(variable, "foxy")
    with pytest.raises(SystemExit, match=f"{variable} is 'foxy'; it can be {choices}"):
        asked_for()


@pytest.mark.parametrize("manifest", ["package.xml", "msg/fomo_msgs/package.xml"])
def test_manifests_carry_the_packages_version(manifest):
    assert ET.parse(ROOT / manifest).findtext("version") == fomo_ros.__version__
