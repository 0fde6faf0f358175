"""Ranking, knn and condensing. Peers are not charged for starting, reading or scaling."""

from pathlib import Path

import h5py
import numpy as np
import polars as pl
from harness import BENCH, Argument, Bench, case, phase_seconds

KDD_TRAINING = "kdd99/kddcup.data_10_percent.gz"
NSL_TRAINING = "nsl-kdd/KDDTrain+.txt.gz"


def kdd_rows(path: Path, rows: int | None = None) -> pl.DataFrame:
    """The 41 features, and normal or attack."""
    frame = pl.read_csv(path, has_header=False, infer_schema_length=None).head(rows or 10 ** 9)
    normal = pl.col(frame.columns[41]).str.starts_with("normal")
    return frame.select(*frame.columns[:41], pl.when(normal).then(pl.lit("normal"))
                        .otherwise(pl.lit("attack")).alias("class"))


def saved(bench: Bench, name: str, frame: pl.DataFrame) -> Path:
    path = bench.scratch / f"{name}.csv"
    frame.write_csv(path)
    return path


def peer_seconds(bench: Bench, *arguments: Argument) -> float:
    return float(bench.peer("neighbours.py", *arguments).output)


def phase(bench: Bench, name: str, *arguments: Argument, ranks: int | None = None) -> float:
    archive = bench.scratch / "phase.h5"

    def once() -> float:
        bench.leanset(*arguments, "-o", archive, ranks=ranks, runs=1)
        return phase_seconds(archive, name)
    return min(once() for _ in range(bench.runs))


def weka_ranking_seconds(bench: Bench, frame: pl.DataFrame, queries: int) -> float:
    arff = bench.scratch / "table.arff"
    with open(arff, "w") as file:
        print("@relation table", file=file)
        for column in frame:
            words = column.dtype == pl.String
            kind = "{" + ",".join(column.unique()) + "}" if words else "numeric"
            print("@attribute", column.name, kind, file=file)
        print("@data", frame.write_csv(include_header=False), sep="\n", file=file)
    output = bench.weka(BENCH / "peers" / "RankFeatures.java", arff, queries).output
    gain, chi_squared, relieff = map(float, output.split())
    return gain + chi_squared + relieff * len(frame) / queries


@case
def rank_kdd(bench: Bench) -> None:
    command: list[Argument] = ["rank", bench.data / KDD_TRAINING, "--classes", "binary"]
    weka = weka_ranking_seconds(bench, kdd_rows(bench.data / KDD_TRAINING), 30)
    bench.versus("rank, KDD'99", bench.leanset(*command).seconds,
                 {"Weka (ReliefF extrapolated from 30 queries)": weka}, 2)
    alone, shared = (phase(bench, "ranking", *command, ranks=ranks) for ranks in (1, 2))
    bench.figure("its ranking phase, 2 ranks", shared, "s")
    bench.figure("its ranking phase, 1 rank over 2", alone / shared, "x", at_least=1.7)


@case
def rank_small(bench: Bench) -> None:
    data = saved(bench, "small", kdd_rows(bench.data / NSL_TRAINING, 1000))
    bench.versus("rank, 1,000 NSL-KDD rows", bench.leanset("rank", data, ranks=0).seconds,
                 {"skrebate": peer_seconds(bench, "relieff", data),
                  "Weka": weka_ranking_seconds(bench, pl.read_csv(data, infer_schema_length=None),
                                               1000)}, 2)


@case
def knn_kdd(bench: Bench) -> None:
    training, test = bench.data / KDD_TRAINING, bench.data / "kdd99/corrected.gz"
    ours = bench.leanset("evaluate", training, "--test", test, "--classes", "binary",
                         "--classifier", "knn")
    faiss = peer_seconds(bench, "faiss", saved(bench, "training", kdd_rows(training)),
                         "--test", saved(bench, "test", kdd_rows(test)))
    bench.versus("evaluate, knn, KDD'99", ours.seconds, {"Faiss on distinct rows": faiss}, 20)


@case
def knn_curve(bench: Bench) -> None:
    data = saved(bench, "nsl", kdd_rows(bench.data / NSL_TRAINING, 62984))
    percents = [5, 15, 25, 35, 45]
    ours = bench.leanset("curve", data, "--classifier", "knn", "--repeats", 10,
                         "--sizes", ",".join(f"{percent}%" for percent in percents))
    flags: dict[str, list[str]] = {"scikit-learn": [], "sklearnex": ["--intel"]}
    for name, flag in flags.items():
        seconds = 10 * peer_seconds(bench, "curve", data, *flag, "--percents", *percents)
        bench.versus("curve, knn, 62,984 NSL-KDD rows, 50 trials", ours.seconds,
                     {f"{name} (5 trials x 10)": seconds}, 10)


def unprunable(bench: Bench, rows: int, features: int, queries: int) -> None:
    """Synthetic uniform numbers, among which no tree can rule a row out."""
    random = np.random.default_rng(1)
    frame = pl.DataFrame(random.random((rows + queries, features), np.float32)).with_columns(
        pl.Series("class", random.choice(["a", "b"], rows + queries)))
    training, test = saved(bench, "training", frame[:rows]), saved(bench, "test", frame[rows:])
    archive = bench.scratch / "knn.h5"
    bench.leanset("evaluate", training, "--test", test, "--classifier", "knn", "-o", archive,
                  runs=1)
    with h5py.File(archive) as file:
        times = file["evaluation/knn"].attrs
        building, search = times["training_seconds"], times["classification_seconds"]
    job = f"knn search, {queries:,} queries in {rows:,} x {features:,} uniform numbers"
    bench.versus(job, search, {"Faiss": peer_seconds(bench, "faiss", training, "--test", test)}, 1)
    bench.figure("building its index", building, "s")


@case
def knn_floats(bench: Bench) -> None:
    unprunable(bench, 1_000_000, 80, 10_000)


@case
def knn_wide(bench: Bench) -> None:
    unprunable(bench, 5000, 2000, 5000)


@case
def condense_nsl_kdd(bench: Bench) -> None:
    """imbalanced-learn parts each class from the rarest alone: the same job only for two."""
    reduced = bench.scratch / "reduced.csv"
    for classes in ("binary", "family"):
        command: list[Argument] = ["reduce", bench.data / NSL_TRAINING, "--head", 10000,
                                   "--classes", classes]
        bench.leanset(*command, "--export", reduced, runs=1)
        bench.versus(f"condensing {len(pl.read_csv(reduced)):,} NSL-KDD rows, {classes} classes",
                     phase(bench, "thinning", *command, "--condense"),
                     {"imbalanced-learn": peer_seconds(bench, "condense", reduced)}, 100)
