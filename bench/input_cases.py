"""From a file to the coded table. Both sides are timed inside their process."""

import gzip
from pathlib import Path

import numpy
import polars

from harness import Argument, Bench, case, phase_seconds


def read_seconds(bench: Bench, *arguments: Argument) -> float:
    archive = bench.scratch / "inspect.h5"

    def once() -> float:
        bench.leanset("inspect", *arguments, "-o", archive, runs=1)
        return phase_seconds(archive, "read")

    return min(once() for _ in range(bench.runs))


def polars_seconds(bench: Bench, *arguments: Argument) -> float:
    return float(bench.peer("polars_read.py", *arguments).output)


def write_floats(path: Path, rows: int, columns: int) -> Path:
    random = numpy.random.default_rng(1)
    frame = polars.DataFrame(random.normal(size=(rows, columns)), orient="row")
    frame.with_columns(label=random.integers(3, size=rows)).write_csv(path)
    return path


@case
def read_kdd(bench: Bench) -> None:
    packed = bench.data / "kdd99" / "kddcup.data_10_percent.gz"
    text = gzip.decompress(packed.read_bytes())
    once, tenfold = bench.scratch / "kdd.csv", bench.scratch / "tenfold.csv"
    once.write_bytes(text)
    seconds = read_seconds(bench, once)
    bench.versus("read KDD'99, 75 MB", seconds, {"Polars": polars_seconds(bench, once)}, 2)
    bench.versus("read KDD'99, gzip", read_seconds(bench, packed),
                 {"Polars": polars_seconds(bench, packed)}, 2)
    tenfold.write_bytes(text * 10)
    bench.figure("read KDD'99 ten times over, against once",
                 read_seconds(bench, tenfold) / seconds, "x", at_most=12)
    bench.figure("read the first 62,984 rows of NSL-KDD, gzip", 1000 * read_seconds(
        bench, bench.data / "nsl-kdd" / "KDDTrain+.txt.gz", "--head", 62984), "ms")


@case
def read_floats(bench: Bench) -> None:
    for rows, columns in (250_000, 80), (5_000, 2_000):
        path = write_floats(bench.scratch / "floats.csv", rows, columns)
        bench.versus(f"read {rows:,} x {columns:,} distinct synthetic floats",
                     read_seconds(bench, path),
                     {"Polars, with dense ranks": polars_seconds(bench, path, "rank")}, 1)
