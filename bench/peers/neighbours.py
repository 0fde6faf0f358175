"""Nearest-neighbour jobs in Faiss, scikit-learn, skrebate and imbalanced-learn.

Reads CSV files whose label is `class`, scales them as leanset does, and prints the seconds that
the job itself took, without starting, reading or scaling.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("job", choices=["faiss", "curve", "relieff", "condense"])
parser.add_argument("data")
parser.add_argument("--test")
parser.add_argument("--percents", type=int, nargs="+")
parser.add_argument("--intel", action="store_true")
options = parser.parse_args()


def points(frame: pl.DataFrame, training_rows: int, one_hot: bool) -> Any:
    """A missing number is the mean. Two different nominal values are at distance 1."""
    numbers = frame.select(pl.selectors.numeric().cast(pl.Float64).fill_null(strategy="mean"))
    values = numbers.to_numpy(order="c")
    low, span = values[:training_rows].min(axis=0), np.ptp(values[:training_rows], axis=0)
    parts = [((values - low) / np.where(span > 0, span, np.inf)).astype(np.float32)]
    for words in frame.select(pl.selectors.string().fill_null("")):
        codes = words.rank("dense").to_numpy() - 1
        parts.append(np.eye(codes.max() + 1, dtype=np.float32)[codes] * np.float32(0.5 ** 0.5)
                     if one_hot else codes[:, None].astype(np.float32))
    return np.hstack(parts)


def faiss_job(x: Any, y: Any, rows: int) -> Callable[[], Any]:
    import faiss

    def job() -> Any:
        index = faiss.IndexFlatL2(x.shape[1])
        index.add(x[:rows])
        return y[index.search(x[rows:], 1)[1]]
    return job


def curve_job(x: Any, y: Any, rows: int) -> Callable[[], Any]:
    if options.intel:
        from sklearnex.neighbors import KNeighborsClassifier
    else:
        from sklearn.neighbors import KNeighborsClassifier

    def trial(percent: int) -> Any:
        drawn, rest = np.split(np.random.default_rng(percent).permutation(rows),
                               [rows * percent // 100])
        return KNeighborsClassifier(1).fit(x[drawn], y[drawn]).predict(x[rest])
    return lambda: [trial(percent) for percent in options.percents]


def relieff_job(x: Any, y: Any, _: int) -> Callable[[], Any]:
    from skrebate import ReliefF
    return lambda: ReliefF(n_neighbors=10, n_jobs=-1).fit(x.astype(np.float64), y)


def condense_job(x: Any, y: Any, _: int) -> Callable[[], Any]:
    from imblearn.under_sampling import CondensedNearestNeighbour
    return lambda: CondensedNearestNeighbour(random_state=1).fit_resample(x, y)


def main() -> None:
    frames = [pl.read_csv(path)
              for path in (options.data, options.test) if path]
    if options.job == "faiss":
        frames = [frame.unique() for frame in frames]
    whole = pl.concat(frames, how="vertical_relaxed")
    x = points(whole.drop("class", "sample_weight", strict=False), len(frames[0]),
               options.job != "relieff")
    y = whole["class"].rank("dense").to_numpy().astype(np.int64)
    job = globals()[f"{options.job}_job"](x, y, len(frames[0]))
    start = time.perf_counter()
    job()
    print(time.perf_counter() - start)


main()
