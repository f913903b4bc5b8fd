"""`make windows-check`: the installed wheel, under Windows' Python. `make test` passes it over."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from fomo_ros.client import Code, Refusal
from fomo_ros.settings import state_folder
from fomo_ros.store.files import read_bytes, write_bytes
from support.cockpit import running_cockpit
from support.commands import assert_stopped_short, from_home, plugged_in, wait_until_turning
from support.hosts import FOMO, fomo, running_host, unique_namespace
from support.mcp_session import session
from support.waiting import wait_for

EXE = Path(sysconfig.get_path("scripts"), "fomo.exe")
SLOW_TURN = ["move", "--look", "150", "0", "--speed", "5", "--i-know"]
# It has a console of its own, as a person's terminal is, and presses Ctrl-C there when it is told.
TERMINAL = """
import os, signal, subprocess, sys
command = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
signal.signal(signal.SIGINT, lambda *_: None)
input()
os.kill(0, signal.CTRL_C_EVENT)
sys.exit(command.wait())
"""
# Wine never says that a console was closed. So this does what Windows does then: it calls the
# program's handlers on a new thread, and ends it as soon as they return.
CLOSING_CONSOLE = """
import ctypes, os, runpy, sys, threading, time
def close(cue):
    while not os.path.exists(cue):
        time.sleep(0.01)
    ctypes.windll.kernelbase.CtrlRoutine(ctypes.c_void_p(2))
    os._exit(1)
threading.Thread(target=close, args=[sys.argv.pop(1)], daemon=True).start()
runpy.run_module("fomo_ros.cli.main", run_name="__main__")
"""


def processes():
    """All that run: Wine's prefix is this check's alone."""
    return set(psutil.pids())


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("家 of Zoë")) as host:
        yield host


@pytest.fixture
def host(shared):
    shared.rest()
    return shared


def test_the_demo_plays_in_a_home_with_spaces_and_other_letters_and_leaves_nothing(tmp_path):
    (home := tmp_path / "张 伟").mkdir()
    place = dict.fromkeys(("USERPROFILE", "TEMP", "TMP"), str(home))
    before = processes()
    for words in (["--help"], ["demo"]):
        ended = subprocess.run([EXE, *words], env=os.environ | place, capture_output=True)
        assert ended.returncode == 0, ended.stdout + ended.stderr
    assert list(home.glob("fomo-demo-*/photos/*.jpg"))
    wait_for(lambda: processes() <= before, "the end of its processes")


def test_a_stream_follows_until_a_second_process_stops_it(host):
    with host.client.stream(i_know=True) as stream:
        target = {"pan": stream.state.position["pan"] + 10}
        wait_for(lambda: abs(stream.send(target).position["pan"] - target["pan"]) < 1, "the pan")
        assert "Stopped" in host.fomo("stop").stdout
        with pytest.raises(Refusal) as ending:
            wait_for(lambda: not stream.send(target), "the stream's end")
    assert ending.value.code is Code.STOPPED


def test_ctrl_c_stops_the_arm(host):
    with subprocess.Popen(
        [sys.executable, "-c", TERMINAL, *FOMO, *SLOW_TURN],
        env=host.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=subprocess.CREATE_NO_WINDOW,
    ) as terminal:
        wait_until_turning(host.bus)
        said, _ = terminal.communicate(b"\n")
    assert b"Stopped" in said
    assert_stopped_short(host)


def test_a_closed_console_stops_the_arm(host, tmp_path):
    words = [sys.executable, "-c", CLOSING_CONSOLE, tmp_path / "cue", *SLOW_TURN]
    with subprocess.Popen(words, env=host.environment(), stdout=subprocess.PIPE) as command:
        wait_until_turning(host.bus)
        (tmp_path / "cue").touch()
        said, _ = command.communicate()
    assert b"Stopped" in said
    assert_stopped_short(host)


def test_a_text_survives_a_console_that_is_not_utf_8(host):
    text = "挥手"
    assert host.fomo("pose", "save", "here", "--description", text).returncode == 0
    shown = host.fomo("pose", "show", "here", PYTHONIOENCODING="cp1252")
    assert shown.returncode == 0 and text.encode("unicode_escape").decode() in shown.stdout
    assert text in json.dumps(json.loads(host.fomo("pose", "--json").stdout), ensure_ascii=False)


def test_a_second_host_is_refused(host):
    assert "already running" in host.fomo("up").stderr


def test_the_cockpit_moves_it(host):
    with running_cockpit(host.variables, "--i-know") as cockpit:
        assert cockpit.tool("move", actions=[{"look": {"pan": 5}}])["status"] == "success"
        script = cockpit.get("/page/arm.js")
        assert "javascript" in script.headers["content-type"], script.text


def test_mcp_moves_it_and_carries_any_text(host):
    with session(host.variables) as mcp:
        assert not mcp.call("pose", action="save", name="there", description="点头").is_error
        assert "点头" in mcp.call("pose", action="show", name="there").content[0].text
        assert not mcp.call("move", actions=[{"look": {"pan": 10}}], i_know=True).is_error
    assert from_home(host.bus, "pan") == pytest.approx(10, abs=1)


def test_a_real_arm_s_host_stays_while_it_is_powered_and_no_longer(tmp_path):
    with plugged_in(tmp_path) as devices:
        before = processes()  # with the simulated camera's painter
        lift = json.dumps([{"joint": "elbow", "by": -9}])
        assert "its host stays" in fomo("move", lift, "--i-know", **devices.variables).stderr
        assert processes() - before and devices.bus[3].torque
        assert fomo("move", "--home", "--i-know", **devices.variables).returncode == 0
        wait_for(lambda: processes() <= before, "the host's end")
        assert not devices.bus[3].torque


def test_a_port_that_is_absent_is_named(tmp_path):
    place = {"FOMO_NAMESPACE": unique_namespace(), "FOMO_PORT": "COM77"}
    assert "COM77 does not exist" in fomo("move", "--read", **place).stdout


def test_namespaces_that_windows_would_fold_or_forbid_have_folders_of_their_own(tmp_path):
    def folder(namespace):
        return state_folder(str(tmp_path), simulated=False, namespace=namespace, robot="fomo")

    names = ["/left", "/Left", "/LEFT", "/con", "/nul/aux", "/COM1"]
    for name in names:
        folder(name).mkdir(parents=True)
        (folder(name) / "whose").write_text(name)
    assert [(folder(name) / "whose").read_text() for name in names] == names


def test_a_file_is_replaced_whole_while_it_is_being_read(tmp_path):
    path, contents = tmp_path / "poses.json", [bytes([letter]) * 50_000 for letter in b"ab"]
    write_bytes(path, contents[0])
    with ThreadPoolExecutor() as threads:
        writing = threads.submit(lambda: [write_bytes(path, each) for each in contents * 30])
        while not writing.done():
            assert read_bytes(path) in contents
            time.sleep(0.001)
        writing.result()
