"""Prints the seconds that Polars takes to read a CSV file and, with `rank`, to code its columns."""

import sys
import time

import polars


def seconds(path: str, rank: bool) -> float:
    start = time.perf_counter()
    frame = polars.read_csv(path, has_header=rank)
    if rank:
        frame.select(polars.all().rank("dense"))
    return time.perf_counter() - start


print(min(seconds(sys.argv[1], "rank" in sys.argv[2:]) for _ in range(3)))
