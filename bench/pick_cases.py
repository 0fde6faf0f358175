"""pick: its speed and memory."""

from pathlib import Path

import data_sets as sets
import polars as pl
from harness import Argument, Bench, case

POOL_ROWS = 1_000_000


def synthetic_files(bench: Bench, pool_rows: int) -> tuple[Path, Path]:
    """1,000 labelled flows, and a pool."""
    labelled, pool = bench.scratch / "labelled.csv", bench.scratch / "pool.csv"
    bench.leanset("synth", "--rows", 1000, "--seed", 2, "--export", labelled, runs=1)
    bench.leanset("synth", "--rows", pool_rows, "--export", pool, runs=1)
    return labelled, pool


def real_files(bench: Bench) -> tuple[Path, Path]:
    """No public set here has a million rows, so the pool is NSL-KDD's over again."""
    rows = sets.kdd_families(bench.data / sets.NSL_TRAINING)
    rows = rows.sample(fraction=1, shuffle=True, seed=1)
    pool = pl.concat([rows] * (POOL_ROWS // len(rows) + 1))[:POOL_ROWS]
    return bench.saved("real-labelled", rows[:1000]), bench.saved("real-pool", pool.drop("class"))


def picking(bench: Bench, labelled: Path, pool: Path) -> list[Argument]:
    return ["pick", labelled, "--from", pool, "-n", 200, "--export", bench.scratch / "batch.csv"]


@case
def pick_speed(bench: Bench) -> None:
    for name, files in (("synthetic rows", synthetic_files(bench, POOL_ROWS)),
                        ("rows of NSL-KDD, repeated", real_files(bench))):
        peer = bench.peer("pandas_pick.py", *files, 200, bench.scratch / "theirs.csv", runs=2)
        bench.versus(f"pick from a million {name}", bench.leanset(*picking(bench, *files)).seconds,
                     {"pandas and scikit-learn": peer.seconds})


@case
def pick_memory(bench: Bench) -> None:
    """It needs 2.4 GB of scratch space. The ranks are threads, so the peak is that of them all."""
    peak = bench.peak_megabytes(*picking(bench, *synthetic_files(bench, 20_000_000))) * 1e6 / 2**30
    bench.figure("pick, 20,000,000 synthetic rows: peak memory", peak, "GiB")
