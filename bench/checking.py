"""python -m bench.checking DATASET [TIMES]: `fomo check` on a data set, and on TIMES of it."""

import json
import multiprocessing
import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from arro3.core import Array, RecordBatch, Table
from arro3.io import read_parquet, write_parquet


def repeated(source: Path, folder: Path, times: int) -> Path:
    """The same episodes again and again, under new numbers, in one file."""
    (folder / "data").mkdir()
    (folder / "meta").symlink_to(source.absolute() / "meta")
    files = sorted((source / "data").rglob("*.parquet"))
    batches: list[RecordBatch] = [batch for file in files for batch in read_parquet(file)]
    count, copies = 1 + int(batches[-1]["episode_index"].to_numpy().max()), []
    for turn, batch in product(range(times), batches):
        indexes = Array.from_numpy(np.asarray(batch["episode_index"]) + turn * count)
        place = batch.schema.names.index("episode_index")
        copies.append(batch.set_column(place, batch.schema.field(place), indexes))
    write_parquet(Table.from_batches(copies), folder / "data" / "all.parquet")
    return folder


def measure(folder: Path) -> str:
    """A row of the table. One process does it all, so that the figures are a core's."""
    program = [sys.executable, "-m", "fomo_ros.cli.main", "check", str(folder), "--json"]
    with subprocess.Popen([*program, "--jobs", "1"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    speed = sum(each["seconds"] for each in report["episodes"]) / (usage.ru_utime + usage.ru_stime)
    altered = 100 * report["altered_frames"] / report["frames"]
    megabytes = usage.ru_maxrss / 1024
    return f"| {report['frames']:,} | {altered:.1f} % | {speed:.0f} × | {megabytes:.0f} MB |"


def main(dataset: Path, times: int = 10) -> None:
    """Print the table."""
    print("| Frames | Altered | Against real time, on a core | Peak memory |\n|---|---|---|---|")
    print(measure(dataset), flush=True)
    if times > 1:
        with TemporaryDirectory() as folder:
            # In a process of its own, since a child's peak memory begins at its parent's.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                larger = pool.apply(repeated, (dataset, Path(folder), times))
            print(measure(larger))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
