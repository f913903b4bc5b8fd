"""Which processes start, and with which parameters, for `fomo up` and the launch file alike."""

import json
import os
import re
import socket
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from fomo_ros.hosts.bringup.executables import MODULES
from fomo_ros.settings import is_shipped, ros_namespace, runtime_folder, state_folder, variable
from fomo_ros.store.files import read_yaml
from fomo_ros.store.preferences import chosen_robot, load_preferences
from fomo_ros.system import LINUX
from fomo_ros.vocabulary.errors import Code, Refusal

ARM_NODES = ("driver", "guard", "camera", "bridge", "description")
REFUSED_TO_START = 3  # the exit code after which a restart would not help
RESTART_DELAY = 0.2  # seconds

_SIMULATOR_PATIENCE = 2.0  # seconds; on a busy host it answers late, as no real servo does
_SIMULATED_VOLTS = (4.0, 12.6)

Parameters = Mapping[str, str | bool | int | float]


@dataclass(frozen=True)
class Process:
    """One program of a plan."""

    name: str  # as `ros2 run fomo_ros` knows it
    module: str  # as `python -m` knows it
    parameters: Parameters | None = None  # None: it is not a ROS node
    arguments: tuple[str, ...] = ()
    simulator: bool = False  # ends last, so that the nodes can leave the robot safe


@dataclass(frozen=True)
class Plan:
    """Everything that runs for one robot."""

    processes: tuple[Process, ...]
    namespace: str = ""  # as `ros_namespace` returns it
    environment: Mapping[str, str] = field(default_factory=dict)
    params_file: str = ""


@dataclass(frozen=True)
class ArmOptions:
    """What a person asks for. Whatever is left empty comes from the environment, or setup."""

    sim: bool = False
    port: str = ""
    camera_url: str = ""
    camera_port: str = ""
    namespace: str = ""
    i_know: bool = False
    robot: str = ""
    home: str = ""
    params_file: str = ""
    physics: bool = False  # the simulated arm is MuJoCo's
    no_ros: bool = False  # the local host, in place of the nodes
    volts: str = ""  # the simulated arm's supply


def child_environment(plan: Plan) -> dict[str, str]:
    """What the processes of a plan get, on top of the environment of the one that starts them."""
    return {
        **plan.environment,
        "FOMO_PARENT_PID": str(os.getpid()),  # they end by themselves if that one is killed
        # Left to itself, glibc keeps up to 8 MB for each thread that once had a large array.
        "MALLOC_MMAP_THRESHOLD_": str(2**21),
        "MALLOC_TRIM_THRESHOLD_": str(2**20),
        "OPENBLAS_NUM_THREADS": "1",  # the matrices are tiny, and idle BLAS threads spin
        "PYTHONUNBUFFERED": "1",
    }


def arm_plan(arm: ArmOptions) -> Plan:
    """The arm's host and, if it is simulated, the far end of their wires."""
    namespace, home = ros_namespace(arm.namespace), arm.home or variable("FOMO_HOME")
    robot = chosen_robot(arm.robot, home, namespace)
    if arm.sim or arm.physics or not is_shipped(robot):
        from fomo_ros.store.profiles import load_profile  # numpy would delay every other start

        profile = load_profile(robot)
    if not (arm.sim or arm.physics or arm.port or variable("FOMO_PORT") or arm.params_file):
        arm = replace(arm, port=load_preferences(home, namespace).port)
    wires: Parameters = {
        "port": arm.port,
        "camera_url": arm.camera_url,
        "camera_port": arm.camera_port,
    }
    simulators = []
    if arm.sim or arm.physics:
        arm = replace(arm, sim=True)
        if any(wires.values()):
            raise Refusal(
                Code.BAD_ARGUMENT,
                "A simulated arm brings its own port and camera. Ask for one or the other.",
            )
        link, http_port = runtime_folder() / f"sim-{os.urandom(4).hex()}", _free_port()
        port, camera_port = f"{link}-servos", f"{link}-camera"
        if not LINUX:  # the camera's REPL runs what it is sent, so it never stands behind a socket
            port, camera_port = f"socket://127.0.0.1:{_free_port()}", "off"
        url = f"http://127.0.0.1:{http_port}"
        wires = simulated_wires(bool(profile.head), port, url, camera_port)
        folder = state_folder(home, simulated=True, namespace=namespace, robot=profile.name)
        arguments = (
            *("--robot", robot, "--home", str(folder), "--port", port),
            *("--camera-port", camera_port, "--http-port", str(http_port)),
            *([] if home else ["--seed-calibration"]),
            *(["--physics"] if arm.physics else []),
            *_supply(arm.volts or variable("FOMO_SIM_VOLTS")),
        )
        simulators = [Process("sim_arm", "fomo_ros.sim.arm", arguments=arguments, simulator=True)]
    elif arm.volts:
        raise Refusal(Code.BAD_ARGUMENT, "volts is for a simulated arm. A real one reads its own.")
    own: dict[str, Parameters] = {
        "driver": {"port": wires["port"], "silent_after": _SIMULATOR_PATIENCE if arm.sim else 0},
        "guard": {"i_know": arm.i_know},
        "camera": wires,
    }
    common: Parameters = {"robot": robot, "home": home, "simulated": arm.sim}
    if arm.no_ros:
        return Plan(
            (*simulators, _local_host(arm, namespace, {"common": common, **own})), namespace
        )
    nodes = [
        Process(name, MODULES[name], _given({**common, **own.get(name, {})})) for name in ARM_NODES
    ]
    params_file = _checked_params_file(arm) if arm.params_file else ""
    return Plan((*simulators, *nodes), namespace, params_file=params_file)


def _supply(volts: str) -> tuple[str, ...]:
    """The simulator's arguments for a supply, if one was chosen."""
    low, high = _SIMULATED_VOLTS
    if volts and not (re.fullmatch(r"\d+\.?\d*", volts) and low <= float(volts) <= high):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"The simulated supply is {volts[:40]!r}. Give {low:g} to {high:g} volts, such as 5, "
            "7.4 or 12.",
        )
    return ("--volts", volts) if volts else ()


def _local_host(arm: ArmOptions, namespace: str, parts: Mapping[str, Parameters]) -> Process:
    if arm.params_file:
        raise Refusal(Code.BAD_ARGUMENT, "A parameter file is for ROS's nodes. Use the variables.")
    given = json.dumps({part: _given(parameters) for part, parameters in parts.items()})
    return Process("host", "fomo_ros.hosts.local.main", arguments=(namespace, given))


def simulated_wires(has_head: bool, port: str, url: str, camera_port: str) -> Parameters:
    """Every parameter that could lead to hardware. As parameters they outrank the environment."""
    return {
        "port": port,
        "camera_url": url,
        "camera_port": camera_port,
        "webcam": "off" if has_head else f"{url}/stream",
        "wrist_camera": f"{url}/wrist",
        "dash_url": "off",
        "stream": "auto",
        "mounted": True,
    }


def _given(parameters: Parameters) -> Parameters:
    """Leave out what is empty, so that a node falls back on its file or its variable."""
    return {name: value for name, value in parameters.items() if value}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def _checked_params_file(arm: ArmOptions) -> str:
    """ROS lets a file that names a node outrank the plan, and so lead a simulation to hardware."""
    path = Path(arm.params_file).expanduser().absolute()
    document = read_yaml(path, {"type": "object"})
    if document is None:
        raise Refusal(Code.NOT_FOUND, f"There is no parameter file {path}.")
    reserved = {"robot", "simulated"}
    if arm.sim:
        reserved |= {"home", *simulated_wires(True, "", "", "")}
    if clashes := sorted(reserved.intersection(_keys(document))):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"{path} sets {', '.join(clashes)}, which the robot and sim arguments decide here. "
            "Take that out of the file.",
        )
    _check_with_ros(path)
    return str(path)


def _check_with_ros(params_file: Path) -> None:
    """A file that ROS cannot parse would end every node at every restart."""
    import rclpy

    context = rclpy.Context()
    try:
        context.init(["--ros-args", "--params-file", str(params_file)], initialize_logging=False)
    except RuntimeError as error:
        reason = re.sub(r"^.*?Error: |, at /.*", "", str(error), flags=re.DOTALL)
        raise Refusal(Code.BAD_ARGUMENT, f"ROS cannot read {params_file}: {reason}") from None
    context.shutdown()


def _keys(document: Mapping[str, object], depth: int = 8) -> Iterator[str]:
    """The names of the values in nested mappings."""
    for key, value in document.items():
        if not isinstance(value, dict):
            yield key
        elif depth:
            yield from _keys(value, depth - 1)
