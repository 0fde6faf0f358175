"""A classifier of scikit-learn, its Intel extension or Faiss. Prints JSON.

Trains on all of DATA, or on each of --percents. Tests on --test, or else on the rows not drawn.
"""

import argparse
import json
import time
from typing import Any

import frames
import numpy as np
import polars as pl

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("library", choices=["scikit-learn", "sklearnex", "Faiss"])
parser.add_argument("classifier", choices=["naive-bayes", "gaussian-nb", "forest", "svm", "knn"])
parser.add_argument("data")
parser.add_argument("--test")
parser.add_argument("--percents", type=int, nargs="+")
parser.add_argument("--repeats", type=int, default=1)
parser.add_argument("--trees", type=int, default=100)
parser.add_argument("--neighbours", type=int, default=1, help="but for Faiss")
options = parser.parse_args()


def distinct(x: Any) -> Any:
    """The first of each set of equal rows, and each row's set. Traffic repeats itself."""
    hashes = pl.Series(x @ np.random.default_rng(1).normal(size=x.shape[1]))
    return np.unique(hashes.to_numpy(), return_index=True, return_inverse=True)[1:]


class FaissNeighbour:
    """1-NN by brute force, on distinct rows."""

    def __init__(self) -> None:
        import faiss
        self.search = faiss.knn

    def fit(self, x: Any, y: Any) -> None:
        kept, _ = distinct(x)
        self.points, self.classes = (x, y) if len(kept) == len(x) else (x[kept], y[kept])

    def predict(self, x: Any) -> Any:
        asked, sets = distinct(x)
        return self.classes[self.search(x[asked], self.points, 1)[1][sets, 0]]


def make_model(x: Any, jobs: int) -> Any:
    if options.library == "Faiss":
        return FaissNeighbour()
    if options.library == "sklearnex":
        from sklearnex import ensemble, neighbors
        return (neighbors.KNeighborsClassifier(options.neighbours) if options.classifier == "knn"
                else ensemble.RandomForestClassifier(options.trees, random_state=1))
    if options.classifier == "forest":
        from sklearn.ensemble import RandomForestClassifier
        return RandomForestClassifier(options.trees, n_jobs=jobs, random_state=1)
    if options.classifier == "knn":
        from sklearn.neighbors import KNeighborsClassifier
        return KNeighborsClassifier(options.neighbours, n_jobs=jobs)
    if options.classifier == "svm":
        from sklearn.svm import LinearSVC
        return LinearSVC()
    from sklearn.naive_bayes import CategoricalNB, GaussianNB
    return (GaussianNB() if options.classifier == "gaussian-nb" else
            CategoricalNB(min_categories=x.max(axis=0) + 1))


def encode(frame: pl.DataFrame, training_rows: int) -> Any:
    """The form that the classifier runs fastest on."""
    if options.classifier == "naive-bayes":
        return frames.deciles(frame, training_rows)
    if options.classifier in ("forest", "gaussian-nb"):
        return frames.numbered(frame, pl.Float32 if options.classifier == "forest" else pl.Float64)
    ones = frames.one_hot_width(frame)
    if options.classifier == "svm":
        return (frames.sparse_points if ones else frames.dense_points)(frame, training_rows)
    if ones > 1000 and options.library == "scikit-learn":
        return frames.sparse_points(frame, training_rows, frames.HALF_ROOT)
    return frames.dense_points(frame, training_rows, frames.HALF_ROOT, pl.Float32)


def trial(x: Any, y: Any, training: Any, test: Any, jobs: int) -> dict[str, float]:
    model = make_model(x, jobs)
    start = time.perf_counter()
    model.fit(x[training], y[training])
    trained = time.perf_counter()
    classes = int(y.max()) + 1
    confusion = np.bincount(y[test] * classes + model.predict(x[test]), minlength=classes ** 2)
    confusion = confusion.reshape(classes, classes)
    tested = confusion.sum(axis=1) > 0
    f = 2 * confusion.diagonal()[tested] / (confusion.sum(axis=0) + confusion.sum(axis=1))[tested]
    return {"training_seconds": trained - start, "macro_f": f.mean(),
            "classification_seconds": time.perf_counter() - trained}


def curve_trial(x: Any, y: Any, rows: int, percent: int, repeat: int) -> dict[str, float]:
    drawn, rest = frames.draw(rows, percent, repeat)
    return trial(x, y, drawn, slice(rows, None) if options.test else rest, 1)


def main() -> None:
    features, y, rows = frames.read(options.data, options.test)
    x = encode(features, rows)
    if options.percents:
        from concurrent.futures import ThreadPoolExecutor
        from os import sched_getaffinity
        # Elsewhere the library's own threads use every core.
        threaded = options.library != "scikit-learn" or options.classifier == "knn"
        make_model(x, 1)  # Imports its modules before the threads race to.
        with ThreadPoolExecutor(1 if threaded else len(sched_getaffinity(0))) as pool:
            trials = [pool.submit(curve_trial, x, y, rows, percent, repeat)
                      for percent in reversed(options.percents)
                      for repeat in range(options.repeats)]
        results = [done.result() for done in trials]
    else:
        results = [trial(x, y, slice(0, rows), slice(rows, None), -1)]
    print(json.dumps({key: np.mean([result[key] for result in results]) for key in results[0]}))


main()
