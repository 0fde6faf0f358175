"""Ranking and condensing. Peers are not charged for starting or reading."""

import data_sets as sets
import polars as pl
from harness import BENCH, Argument, Bench, case

WEKA_QUERIES = 30


@case
def rank_kdd(bench: Bench) -> None:
    frame, arff = sets.binary_kdd(bench.data / sets.KDD_TRAINING), bench.scratch / "table.arff"
    sets.write_arff({arff: frame})
    output = bench.weka(BENCH / "peers" / "RankFeatures.java", arff, WEKA_QUERIES).output
    gain, chi_squared, relieff = map(float, output.split())
    weka = gain + chi_squared + relieff * len(frame) / WEKA_QUERIES

    command: list[Argument] = ["rank", bench.data / sets.KDD_TRAINING, "--classes", "binary"]
    bench.versus("rank, KDD'99", bench.leanset(*command).seconds,
                 {f"Weka (ReliefF extrapolated from {WEKA_QUERIES} queries)": weka})
    alone, shared = (bench.phase("ranking", *command, "--threads", threads) for threads in (1, 2))
    bench.figure("its ranking phase, 2 threads", shared, "s")
    bench.figure("its ranking phase, 1 thread over 2", alone / shared, "x")


@case
def condense_nsl_kdd(bench: Bench) -> None:
    """imbalanced-learn parts each class from the rarest alone: the same job only for two."""
    reduced = bench.scratch / "reduced.csv"
    for classes in ("binary", "family"):
        command: list[Argument] = ["reduce", bench.data / sets.NSL_TRAINING, "--head", 10000,
                                   "--classes", classes]
        bench.leanset(*command, "--export", reduced, runs=1)
        theirs = float(bench.peer("shrink.py", reduced, "condense").output)
        bench.versus(f"condensing {len(pl.read_csv(reduced)):,} NSL-KDD rows, {classes} classes",
                     bench.phase("thinning", *command, "--condense"),
                     {"imbalanced-learn": theirs})
