"""Starting our programs from a process that has imported them already.

Imports are a second of every start, and the tests start hundreds of programs. While `forking` is
entered, `subprocess` has a fork server make the child instead. It is a real child of this process,
with its own arguments, environment and streams. A program still starts cold if a test changes how
Python loads it (by its folder, PYTHONPATH or the like), and so does whatever a program starts.
"""

import ctypes
import gc
import inspect
import os
import pickle
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from fomo_ros import cli
from fomo_ros.hosts.bringup import start
from fomo_ros.hosts.bringup.executables import MODULES

COLD = {"PYTHONSTARTUP": ""}  # variables with which a program loads everything itself

_FRONT_ENDS = (
    "fomo_ros.cli.main",
    *(each.name for each in pkgutil.iter_modules(cli.__path__, "fomo_ros.cli.")),
    "fomo_ros.client.cockpit",
    "fomo_ros.client.keeper",
    "fomo_ros.client.ros_graph",
    "fomo_ros.cockpit.server",
    "fomo_ros.tools.mcp_server",
    "fomo_ros.tools.strands_tools",
    "rosidl_generator_py",
)
_NODES = (*MODULES.values(), "rosidl_generator_py")
_WITHOUT_ROS = ("fomo_ros.hosts.local.main", "fomo_ros.sim.scene.picture")
_FAMILIES = (_NODES, _WITHOUT_ROS, _FRONT_ENDS)  # a server each
_LAZY = ("cattr", "jsonschema", "urllib3", "fomo_ros.vocabulary.records")  # which all come to load
_READ_AT_START = ("PYTHON", "LD_PRELOAD", "RMW_", "LANG", "LC_", "TZ")
_HARMLESS = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
_WITH_DEFAULT_SIGNALS = ["env", "--default-signal"]
_SET_CHILD_SUBREAPER = 36
_LONGEST_REQUEST = 200_000
_TESTS = Path(__file__).parents[1]

_server_pids = set()


def is_fork_server(process):
    return process.pid in _server_pids


class _Server:
    def __init__(self, family, environment):
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [sys.executable, "-m", __name__, *family]
            self._process = subprocess.Popen(command, env=environment, stdin=theirs, cwd=_TESTS)
        _server_pids.add(self._process.pid)

    def fork(self, request, streams):
        """The pid of a new child. It is born an orphan, and this process adopts it."""
        libc = ctypes.CDLL(None)
        libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        try:
            socket.send_fds(self._line, [pickle.dumps(request)], streams)
            return int(self._line.recv(16))
        finally:
            libc.prctl(_SET_CHILD_SUBREAPER, 0, 0, 0, 0)

    def close(self):
        self._line.close()
        self._process.wait()


@contextmanager
def forking():
    """The servers start when they are first needed, with the environment as it is now."""
    cold, servers, turn = subprocess.Popen._execute_child, {}, threading.Lock()
    usual = os.environ | {"OPENBLAS_NUM_THREADS": "1"}

    def execute(popen, *arguments):
        given = inspect.signature(cold).bind(popen, *arguments).arguments
        environment = dict(given["env"] or os.environ)
        words = _python_words(given["args"])
        family = words and _family(words)
        if not family or given["cwd"] not in (None, "/") or not _loads_alike(environment, usual):
            return cold(popen, *arguments)
        pipes = [given[end] for end in ("p2cread", "c2pwrite", "errwrite")]
        streams = [own if pipe == -1 else pipe for own, pipe in enumerate(pipes)]
        folder = given["cwd"] or Path.cwd()
        with turn:
            if family not in servers:
                servers[family] = _Server(family, usual)
            request = words, environment, folder, given["start_new_session"]
            popen.pid, popen._child_created = servers[family].fork(request, streams), True
        ends = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
        return popen._close_pipe_fds(*(given[end] for end in ends))

    try:
        with patch.object(subprocess.Popen, "_execute_child", execute):
            yield
    finally:
        for server in servers.values():
            server.close()


def _python_words(command):
    """["-m", MODULE, ...] or ["-c", CODE, ...], if that is what this Python is to run."""
    words = list(map(str, command)) if isinstance(command, list | tuple) else []
    match words[2:] if words[:2] == _WITH_DEFAULT_SIGNALS else words:
        case [sys.executable, "-m" | start.__file__, *rest]:
            return ["-m", *rest]
        case [sys.executable, "-c", *rest]:
            return ["-c", *rest]
    return None


def _family(words):
    if words[0] == "-c":  # a user's program, unless it asks what has been imported
        return None if "sys.modules" in words[1] else _FRONT_ENDS
    return next((family for family in _FAMILIES if words[1] in family), None)


def _loads_alike(environment, usual):
    return all(
        value in (usual.get(name), _HARMLESS.get(name))
        for name, value in environment.items()
        if name.startswith(_READ_AT_START)
    )


def _serve(family):
    """Returns only in a child, with the words that it is to run."""
    for module in (*family, *_LAZY):
        import_module(module)
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends with its line
    line = socket.socket(fileno=os.dup(0))
    while True:
        request, streams, _, _ = socket.recv_fds(line, _LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        words, environment, folder, own_session = pickle.loads(request)
        reading, writing = os.pipe()
        if not (middle := os.fork()):
            middle = os.getpid()
            if os.fork():
                os._exit(0)
            while os.getppid() == middle:
                os.sched_yield()
            line.close()
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            _become(environment, folder, own_session, streams)
            os.write(writing, str(os.getpid()).encode())
            for end in (reading, writing):
                os.close(end)
            return words
        os.waitpid(middle, 0)
        line.send(os.read(reading, 16))
        for end in (reading, writing, *streams):
            os.close(end)


def _become(environment, folder, own_session, streams):
    if own_session:
        os.setsid()
    os.chdir(folder)
    # Past the libraries that were loaded before the fork: LTTng's would end threads that are gone.
    libc = ctypes.CDLL(None)
    libc.on_exit(libc._exit, None)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        os.close(streams[number])
        by_line = number == 2 or os.isatty(number) or "PYTHONUNBUFFERED" in environment
        stream = open(number, "w" if number else "r", 1 if by_line else -1, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


if __name__ == "__main__":
    del sys.path[0]  # the tests' folders have the names of libraries
    flag, program, *rest = _serve(sys.argv[1:])
    sys.argv = [flag, *rest]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if flag == "-c":
        exec(program, {"__name__": "__main__"})
    else:
        del sys.modules[program]
        runpy.run_module(program, run_name="__main__", alter_sys=True)
