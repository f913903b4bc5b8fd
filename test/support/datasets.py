"""Small LeRobot data sets, as a real arm would have recorded them."""

import json

import numpy as np
from arro3.core import Array, Table, fixed_size_list_array
from arro3.io import write_parquet

MOTORS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
RANGES = np.array([(760, 3330), (880, 3210), (930, 3160), (1000, 3100), (0, 4095), (2030, 3500)])
WORKING = np.array([0.0, -20, 10, 40, -50, 30])  # degrees from mid-range, and the gripper's share
TICK = 360 / 4095


def waving(seconds=2.0, fps=30, seed=0, about=WORKING, reach=12.0):
    """Actions in free air, and the states of an arm that trails them, in degrees."""
    random = np.random.default_rng(seed)
    times = np.arange(round(seconds * fps))[:, None] / fps
    rates, signs = random.uniform(1.5, 3, 6), random.choice([-1, 1], 6)

    def at(times):
        return about + signs * reach * (1 - np.cos(rates * times.clip(0))) / 2

    return at(times), at(times - 0.11)


def in_ticks(values, units="degrees"):
    """Rounded as the encoders do, in "degrees" or in "range"."""
    spans = np.tile(np.diff(RANGES).ravel(), values.shape[1] // 6)
    gripper = np.arange(values.shape[1]) % 6 == 5
    ticks = np.round(np.where(gripper, values * spans / 100, values / TICK))
    step = 200 / spans if units == "range" else TICK
    return ticks * np.where(gripper, 100 / spans, step)


def write_dataset(folder, episodes, version="v3.0", fps=30, names=None, group=50, **info):
    """`episodes` is a list of (actions, states). v3.0 has them in one file, v2.1 in one each."""
    width = episodes[0][0].shape[1]
    sides = ("left_", "right_") if width == 12 else ("",)
    names = [f"{s}{motor}.pos" for s in sides for motor in MOTORS] if names is None else names
    feature = {"dtype": "float32", "shape": [width], "names": names or None}
    document = {
        "codebase_version": version,
        "robot_type": "so101_follower",
        "fps": fps,
        "total_episodes": len(episodes),
        "total_frames": sum(len(actions) for actions, _ in episodes),
        "features": {"action": feature, "observation.state": feature},
    }
    (folder / "meta").mkdir(parents=True)
    (folder / "meta/info.json").write_text(json.dumps(document | info))
    (data := folder / "data/chunk-000").mkdir(parents=True)
    numbered = list(enumerate(episodes))
    files = {"file-000": numbered}
    if version != "v3.0":
        files = {f"episode_{index:06}": [(index, each)] for index, each in numbered}
    for name, held in files.items():
        write_parquet(_table(held, fps), data / f"{name}.parquet", max_row_group_size=group)
    return folder


def write_calibration(path, ranges=RANGES):
    entries = [
        {"id": n, "drive_mode": 0, "homing_offset": 0, "range_min": low, "range_max": high}
        for n, (low, high) in enumerate(np.asarray(ranges).tolist(), start=1)
    ]
    path.write_text(json.dumps(dict(zip(MOTORS, entries, strict=True))))
    return path


def _table(episodes, fps):
    def lists(which):
        rows = np.vstack([pair[which] for _, pair in episodes]).astype(np.float32)
        return fixed_size_list_array(Array.from_numpy(rows.ravel()), rows.shape[1])

    frames = np.concatenate([np.arange(len(pair[0])) for _, pair in episodes])
    indexes = np.concatenate([np.full(len(pair[0]), index) for index, pair in episodes])
    return Table.from_pydict(
        {
            "action": lists(0),
            "observation.state": lists(1),
            "timestamp": Array.from_numpy((frames / fps).astype(np.float32)),
            "frame_index": Array.from_numpy(frames),
            "episode_index": Array.from_numpy(indexes),
        }
    )
