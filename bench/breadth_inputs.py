"""The inputs of breadth.py, each written once in the forms that leanset and its peers read."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import data_sets as sets
import polars as pl
from peers.frames import sparse_points
from sklearn.datasets import dump_svmlight_file

Parts = tuple[pl.DataFrame, pl.DataFrame]

# Training a kernel SVM is at least quadratic in the rows, so it gets a part of each input.
KERNEL_ROWS = 5000


@dataclass(frozen=True)
class Input:
    make: Callable[[Path], Parts]
    trees: int = 100
    small: bool = False
    is_traffic: bool = True


def small(data: Path) -> Parts:
    training, test = sets.split(sets.kdd(data / sets.NSL_TEST))
    return training[:1000], test[:1000]


def nominal(data: Path) -> Parts:
    training, test = sets.split(sets.with_names(sets.kdd(data / sets.KDD_TEST), 50_000))
    return training, test[:20_000]


INPUTS = {
    "small": Input(small, small=True),
    "unsw": Input(lambda data: sets.split(sets.unsw_nb15(data))),
    "cic": Input(lambda data: sets.split(sets.cic_ids2017(data))),
    "kdd": Input(lambda data: sets.split(sets.kdd(data / sets.KDD_TRAINING))),
    "floats": Input(lambda _: (sets.floats(1_000_000, 80), sets.floats(10_000, 80, seed=2)),
                    trees=10, is_traffic=False),
    "wide": Input(lambda _: (sets.floats(5000, 2000), sets.floats(2000, 2000, seed=2)),
                  is_traffic=False),
    "missing": Input(lambda data: sets.split(sets.with_holes(sets.unsw_nb15(data), 0.2))),
    "nominal": Input(nominal),
}


def write_kernel_files(folder: Path, training: pl.DataFrame, test: pl.DataFrame) -> None:
    """LIBSVM gets its rows scaled and one-hot, and is not charged for that."""
    whole = pl.concat([training, test])
    points, labels = sparse_points(whole.drop("class"), len(training)), whole["class"].rank("dense")
    for name, rows in ("training", slice(len(training))), ("test", slice(len(training), None)):
        whole[rows].write_csv(folder / f"kernel-{name}.csv")
        dump_svmlight_file(points[rows], labels[rows].to_numpy(),
                           str(folder / f"kernel-{name}.svm"), zero_based=False)


def prepare(source: Input, data: Path, folder: Path) -> None:
    """Leaves a folder that was finished before as it is."""
    if (folder / "tenth.csv").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    training, test = source.make(data)
    training.write_csv(folder / "training.csv")
    test.write_csv(folder / "test.csv")
    sets.write_arff({folder / "training.arff": training, folder / "test.arff": test})
    write_kernel_files(folder, training[:KERNEL_ROWS], test[:KERNEL_ROWS])
    training[:len(training) // 10].write_csv(folder / "tenth.csv")
