"""The verbs, stop, release and doctor, as a person types them."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fomo_ros import __version__
from fomo_ros.hosts.bringup.network import private_domain
from fomo_ros.tools.catalogue import all_tools
from support.commands import (
    assert_stopped_short,
    from_home,
    goals,
    new_place,
    running,
    wait_until_turning,
)
from support.hosts import FOMO, fomo, typed
from support.virtual_host import virtual_host
from support.waiting import wait_for

SLOW_TURN = [*FOMO, "move", "--look", 150, 0, "--speed", 5, "--i-know"]


def result(graph, *arguments):
    ended = graph.typed(*arguments, "--json")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return json.loads(ended.stdout)


def findings(ended):
    return {each["check"]: (each["verdict"], each["text"]) for each in json.loads(ended.stdout)}


def test_version_help_and_tools():
    assert fomo("--version").stdout == f"fomo_ros {__version__}\n"
    assert "doctor" in typed("--help").stdout
    listed = json.loads(typed("tools", "--json").stdout)
    assert [tool["name"] for tool in listed] == [tool.name for tool in all_tools()]
    assert "motion(action='list'" in typed("tools").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["move", "[{bad", "--i-know"], "[{bad"),
        (["move", "--look", "nan", 0], "pan"),
        (["calibrate", "--manual", "--reset"], "Choose one"),
        (["calibrate", "--eeprom"], "write_eeprom"),
        (["pose", "fly"], "action"),
        (["photo", "--loud"], "--loud"),
    ],
)
def test_bad_usage_exits_with_2_and_starts_nothing(tmp_path, arguments, cause):
    ended = typed(*arguments, **new_place(tmp_path, FOMO_SIM="1"))
    assert (ended.returncode, ended.stdout) == (2, "")
    assert cause in ended.stderr
    assert list(tmp_path.iterdir()) == []


def test_bad_usage_is_json_too():
    ended = typed("move", "[{bad", "--json")
    assert (ended.returncode, json.loads(ended.stdout)["code"]) == (2, "bad_argument")


def test_a_refusal_exits_with_1(graph):
    ended = graph.typed("move", "--look", 10, 0)
    assert ended.returncode == 1
    assert "gate is closed" in ended.stdout
    assert goals(graph.bus) == []


def test_flags_and_json_make_one_command(graph):
    base = '[{"joint": "base", "by": -10}]'
    moved = result(graph, "move", base, "--look", -15, 5, "--read", "--speed", 60, "--i-know")
    really = [from_home(graph.bus, joint) for joint in ("base", "pan", "tilt")]
    assert really == pytest.approx([-10, -15, 5], abs=1)
    assert moved["speed_dps"] == 60
    assert moved["joints"]["5"] == pytest.approx(graph.bus[5].degrees, abs=1)
    assert result(graph, "move", "--home", "--torque", "OFF", "--i-know")["ok"]
    assert not any(servo.torque for servo in graph.bus.servos)


@pytest.mark.parametrize(
    "command", [["move", "--look", 30, 0], ["pose", "goto", "up"], ["motion", "wave"]]
)
def test_a_rehearsal_needs_no_gate_and_sends_nothing(graph, command):
    assert result(graph, *command, "--dry-run")["duration_s"] > 0
    assert graph.bus.writes == ()


def test_a_photo_and_aiming_at_a_pixel_of_it(graph):
    photo = result(graph, "photo", "--source", "lan")
    assert Path(photo["path"]).stat().st_size == photo["bytes"]
    result(graph, "move", "--look-at-pixel", 80, photo["height"] / 2, "--i-know")
    assert from_home(graph.bus, "pan") > 5


def test_poses_and_motions_are_saved_and_played(graph):
    result(graph, "pose", "save", "here", "--description", "as it is")
    assert "as it is" in graph.typed("pose").stdout
    result(graph, "pose", "nudge", "here", "--nudge", '{"tilt": 5}', "--i-know")
    result(graph, "motion", "save", "glance", "--frames", '[{"rel": {"pan": 12}}]')
    result(graph, "motion", "glance", "--stay", "--i-know")
    really = [from_home(graph.bus, joint) for joint in ("pan", "tilt")]
    assert really == pytest.approx([12, 5], abs=1)


def test_typed_extremes_are_applied_without_manual(graph):
    typed = result(graph, "calibrate", "--extremes", '{"1": [70, 250]}', "--i-know")
    assert typed["calib"]["servos"]["1"]["min_deg"] == 70


def test_importing_a_missing_file_is_one_line(graph):
    ended = graph.typed("calibrate", "--import", "missing.json", "--i-know")
    assert ended.returncode == 1
    assert "missing.json" in ended.stdout
    assert ended.stdout.count("\n") == 1


@pytest.mark.parametrize(
    "command", [["calibrate", "--manual"], ["motion", "record", "shown", "--seconds", 50]]
)
def test_work_by_hand_shows_progress_and_ctrl_c_keeps_the_files(graph, command):
    before = {path: path.read_bytes() for path in graph.folder.glob("*.json")}
    with running([*FOMO, *command, "--i-know"], graph.variables) as by_hand:
        by_hand.wait_for_output("0 of ")
        assert graph.guard_status.hint in by_hand.output
        assert by_hand.end() == 1
    assert {path: path.read_bytes() for path in graph.folder.glob("*.json")} == before


@pytest.mark.parametrize("stop", [["stop"], ["move", "--read", "--stop"]])
def test_a_stop_ends_another_process_s_move(graph, stop):
    with running(SLOW_TURN, graph.variables) as move:
        wait_until_turning(graph.bus)
        assert graph.typed(*stop).returncode == 0
        assert move.wait() == 1
    assert_stopped_short(graph)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c_or_a_closed_terminal_stops_the_move(graph, number):
    with running(SLOW_TURN, graph.variables) as move:
        wait_until_turning(graph.bus)
        assert move.end(number) == 1
    assert "Stopped" in move.output
    assert_stopped_short(graph)


def test_a_stop_imports_nothing_slow(graph):
    command = [sys.executable, "-X", "importtime", *FOMO[1:], "stop"]
    ended = subprocess.run(command, env=graph.environment(), capture_output=True, text=True)
    assert ended.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "fomo_ros.link.channel" in imported
    assert imported & {"rclpy", "numpy", "pydantic", "typer", "cv2", "httpx", "yaml"} == set()


def test_a_stop_that_reaches_nobody_fails(tmp_path):
    with private_domain() as domain:
        ended = fomo("stop", **new_place(tmp_path, ROS_DOMAIN_ID=str(domain)))
    assert ended.returncode == 1
    assert ended.stdout.startswith("NOT STOPPED")


def test_release_asks_before_an_upright_arm_falls(graph):
    lift = '[{"joint": "elbow", "by": -20}]'
    result(graph, "move", lift, "--i-know")
    assert graph.typed("release").returncode == 1
    assert graph.bus[3].torque
    assert typed("release", stdin="y\n", **graph.variables).returncode == 0
    assert not any(servo.torque for servo in graph.bus.servos)


def test_the_doctor_passes_a_sound_arm_and_moves_nothing(graph):
    ended = graph.typed("doctor")
    assert ended.returncode == 0, ended.stdout
    checks = [line.split()[1] for line in ended.stdout.splitlines() if line[0] != " "]
    assert " ".join(checks) == "install graph port servos rail health calibration zones gate camera"
    assert "█ " in ended.stdout.partition("supply  ")[2].splitlines()[0]
    assert graph.bus.writes == ()


def test_the_doctor_names_each_fault_and_its_remedy(graph, tmp_path, monkeypatch):
    (left_over := tmp_path / "fomo_the_arm-0.1.0.dist-info").mkdir()
    (left_over / "METADATA").write_text("Name: fomo-the-arm\nVersion: 0.1.0\n")
    calibration = graph.folder / "calib.json"
    sound = calibration.read_bytes()
    calibration.write_bytes(sound[:100])
    monkeypatch.setattr(graph.bus, "voltage", 4.5)
    monkeypatch.setattr(graph.bus[2], "silent", True)
    monkeypatch.setattr(graph.bus[6], "temperature", 66)
    try:
        wait_for(lambda: not graph.state.servos[1].fresh and graph.state.servos[5].temperature > 65)
        ended = graph.fomo("doctor", "--json", PYTHONPATH=str(tmp_path))
    finally:
        calibration.write_bytes(sound)
    assert ended.returncode == 1
    failed = {check: text for check, (mark, text) in findings(ended).items() if mark == "FAIL"}
    assert set(failed) == {"install", "servos", "rail", "calibration"}
    assert "pip uninstall fomo-the-arm" in failed["install"]
    assert "shoulder_lift (2) is silent" in failed["servos"]
    assert "tilt (6) is at 66 °C" in failed["servos"]
    assert "4.5 V" in failed["rail"]
    assert str(calibration) in failed["calibration"]


def test_the_doctor_with_nothing_plugged_in(tmp_path):
    place = new_place(tmp_path, FOMO_PORT=str(tmp_path / "ttyACM9"), FOMO_NO_ROS="1")
    ended = fomo("doctor", "--json", **place)
    found = findings(ended)
    assert [found[check][0] for check in ("port", "calibration", "camera")] == ["FAIL"] * 3
    assert "ttyACM9" in found["port"][1]
    assert "fomo calibrate" in found["calibration"][1]


def test_the_doctor_passes_an_so101_without_a_camera(tmp_path):
    with virtual_host(tmp_path, "so101") as host:
        ended = host.typed("doctor", "--json")
    assert ended.returncode == 0, ended.stdout
    assert (findings(ended)["camera"][0], findings(ended)["zones"][0]) == ("note", "ok")
    assert "table" in findings(ended)["zones"][1]
