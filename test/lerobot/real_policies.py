"""`make lerobot-check`: record, check, train and roll out, by LeRobot's commands, under physics.

POLICY_SECONDS and RECORDING_MINUTES shorten the two long runs.
"""

import json
import os
import re
import signal
import socket
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

from support.hostile import Gauge, Harm
from support.hosts import fomo
from support.lerobot_desk import CAMERA, Desk, goals, is_limp
from support.physics import LEROBOT_GAIN, physics_world
from support.waiting import wait_for

pytestmark = pytest.mark.timeout(1800)

POLICY_SECONDS = float(os.environ.get("POLICY_SECONDS", "300"))
RECORDING_MINUTES = int(os.environ.get("RECORDING_MINUTES", "60"))
TINY_ACT = (
    "--policy.type=act --policy.device=cpu --policy.push_to_hub=false --policy.dim_model=32 "
    "--policy.n_heads=2 --policy.dim_feedforward=64 --policy.n_encoder_layers=1 "
    "--policy.use_vae=false --policy.chunk_size=20 --policy.n_action_steps=20 "
    "--policy.pretrained_backbone_weights=null --batch_size=2 --num_workers=0 --steps=3"
)
# An untrained head answers near the data's mean. This one answers all over every joint's range.
RANDOM_WEIGHTS = """
import shutil, sys, torch
from pathlib import Path
from safetensors.torch import load_file, save_file
torch.manual_seed(0)
folder = Path(shutil.copytree(*sys.argv[1:]))
for file in folder.glob("*.safetensors"):
    tensors = load_file(file)
    for name, tensor in tensors.items():
        if name.endswith(("action_head.weight", "decoder_pos_embed.weight")):
            tensors[name] = torch.randn_like(tensor) / (4 if "head" in name else 1)
        elif name == "action.std":
            tensors[name] = torch.full_like(tensor, 50)
    save_file(tensors, file)
"""


def under_physics(folder, stack):
    world = physics_world(volts=7.4, gain=LEROBOT_GAIN)
    return Desk(folder, stack, world=world).admitted(), world


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The desk on which it was recorded, and the policy's folder."""
    with ExitStack() as stack:
        desk, _ = under_physics(tmp_path_factory.mktemp("training"), stack)
        desk.run(*desk.recording(episodes=2, seconds=4), CAMERA)
    desk.run("lerobot-train", *desk.data_set, *TINY_ACT.split(), "--output_dir=trained")
    return desk, desk.folder / "trained/checkpoints/last/pretrained_model"


@pytest.fixture
def physical(tmp_path):
    with ExitStack() as stack:
        yield under_physics(tmp_path, stack)


def rollout(desk, policy, seconds):
    flags = f"--policy.path={policy}", f"--duration={seconds}", "--device=cpu"
    return "lerobot-rollout", *desk.robot, CAMERA, *flags, "--play_sounds=false"


def test_the_recording_has_the_simulated_cameras_pictures_and_passes_the_check(trained):
    desk, _ = trained
    picture = np.array(desk.recorded()["observation.images.top"])
    assert picture.shape == (3, 48, 64) and picture.std() > 0.05
    file = desk.folder / "lerobot/calibration/robots/so_follower/mine.json"
    report = json.loads(fomo("check", desk.data, "--calibration", file, "--json").stdout)
    assert sorted(each["index"] for each in report["episodes"]) == [0, 1]
    assert not report["faults"]


def test_under_rollout_a_second_ctrl_c_stops_the_closing_fold(trained, physical):
    desk, _ = physical
    run = desk.start(*rollout(desk, trained[1], 0), "--return_to_initial_position=false")
    wait_for(lambda: desk.follower[2].degrees > 140, "the policy to raise the arm", 300)
    run.process.send_signal(signal.SIGINT)
    desk.interrupt_the_fold(run)


def test_after_a_stop_the_asynchronous_client_ends(trained, physical):
    desk, _ = physical
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    module = "lerobot.async_inference."
    server = desk.start(
        "python", "-m", f"{module}policy_server", "--host=127.0.0.1", f"--port={port}"
    )
    wait_for(lambda: "PolicyServer started" in server.output, "the policy's server", 300)
    client = desk.start(
        *("python", "-m", f"{module}robot_client", *desk.robot, CAMERA, "--policy_type=act"),
        *(f"--pretrained_name_or_path={trained[1]}", f"--server_address=127.0.0.1:{port}"),
        "--actions_per_chunk=20",
    )
    wait_for(lambda: desk.follower[2].degrees > 140, "the policy to raise the arm", 300)
    assert fomo("stop", **desk.variables).returncode == 0
    assert client.process.wait(60) == client.wait() == 1
    (line,) = re.findall("fomo: .*", client.output)
    assert "Stopped" in line and "The arm holds" in line and client.output.count("Stopped") < 6
    server.end(signal.SIGTERM)
    desk.put_away()


def test_a_policy_with_random_weights_harms_nothing(trained, physical):
    desk, world = physical
    desk.run("python", "-c", RANDOM_WEIGHTS, trained[1], "random")
    run, gauge, harm, faults = (
        desk.start(*rollout(desk, "random", POLICY_SECONDS)),
        Gauge(world),
        Harm(),
        0,
    )
    while run.process.poll() is None:
        gauge.read()
        for servo in world.servos:
            harm.hottest, faults = max(harm.hottest, servo.temperature), faults | servo.status
        time.sleep(0.01)  # the gauge's rate
    gauge.sum_up(harm)
    print(harm)
    assert run.wait() == 0 and is_limp(desk.follower)
    assert harm.travel > 90
    assert not faults and harm.hottest < 65
    assert max(harm.steady.values(), default=0) <= 8


@pytest.mark.timeout(RECORDING_MINUTES * 90 + 600)
def test_in_a_long_recording_nothing_ends_or_grows(tmp_path):
    with ExitStack() as stack:
        desk = Desk(tmp_path, stack, record=2000).admitted()
        run, sizes = desk.start(*desk.recording(RECORDING_MINUTES, seconds=50, pause=10)), []
        for episode in range(1, RECORDING_MINUTES):
            begun = f"Recording episode {episode}\n"
            wait_for(lambda begun=begun: begun in run.output, begun, 400)
            assert np.ptp(goals(desk.follower, 1)) > 10
            processes = psutil.Process(run.process.pid), *run.descendants()
            sizes.append(
                [
                    (p.memory_info().rss // 10**5 / 10, p.num_threads(), p.num_fds())
                    for p in processes
                ]
            )
        assert run.process.wait(400) == 0 and is_limp(desk.follower)
    info = json.loads((desk.data / "meta/info.json").read_text())
    limited = sum(map(int, re.findall(r"limited (\d+) of \d+ actions in", run.output)))
    print(f"{info['total_frames']} frames, of which {limited} were limited.")
    print("MB, threads and files of LeRobot and its children:")
    for minute, size in enumerate(sizes, start=1):
        print(minute, *size)
    assert info["total_episodes"] == RECORDING_MINUTES
    # From the least, since a system that takes idle pages back would hide a leak.
    growth = sizes[-1] - np.min(sizes[len(sizes) // 4 :], axis=0)
    assert (growth[1:] <= (5, 1, 1)).all() and (growth[0] <= (50, 1, 1)).all()
