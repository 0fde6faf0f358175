"""A classifier of scikit-learn's, or of its Intel extension, on CSV files whose label is `class`.

Evaluates on --test, or else measures a learning curve. Prints JSON.
"""

import argparse
import json
import time
from typing import Any

import numpy as np
import polars as pl

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("classifier", choices=["gaussian-nb", "forest", "svm", "svm-rbf"])
parser.add_argument("data")
parser.add_argument("--test")
parser.add_argument("--percents", type=int, nargs="+")
parser.add_argument("--repeats", type=int, default=1)
parser.add_argument("--intel", action="store_true")
options = parser.parse_args()


def make_model(jobs: int) -> Any:
    """Imports only what the job needs, since the whole process is timed."""
    if options.intel:
        from sklearnex import patch_sklearn
        patch_sklearn(verbose=False)
    if options.classifier == "forest":
        from sklearn.ensemble import RandomForestClassifier
        return RandomForestClassifier(n_jobs=jobs, random_state=1)
    if options.classifier == "gaussian-nb":
        from sklearn.naive_bayes import GaussianNB
        return GaussianNB()
    from sklearn.svm import SVC, LinearSVC
    return LinearSVC(dual=False) if options.classifier == "svm" else SVC()


def encode(frame: pl.DataFrame, training_rows: int) -> Any:
    """Nominal values are numbered, or one-hot for the SVMs. A missing number is the mean."""
    words = [frame[name].fill_null("").rank("dense").to_numpy() - 1
             for name, kind in frame.schema.items() if kind == pl.String]
    numbers = frame.select(pl.selectors.numeric().cast(pl.Float64).fill_null(strategy="mean"))
    if not options.classifier.startswith("svm"):
        kind = np.float32 if options.classifier == "forest" else np.float64
        return np.column_stack([numbers.to_numpy(), *words]).astype(kind, order="C")

    from scipy import sparse
    values = numbers.to_numpy(order="c")
    low, span = values[:training_rows].min(axis=0), np.ptp(values[:training_rows], axis=0)
    values = (values - low) / np.where(span > 0, span, np.inf)
    if not words:
        return values
    ones = [sparse.identity(int(codes.max()) + 1, format="csr")[codes] for codes in words]
    matrix = sparse.hstack([sparse.csr_matrix(values), *ones], format="csr")
    return matrix.toarray() if options.intel and matrix.shape[1] < 1000 else matrix


def trial(x: Any, y: Any, training: Any, test: Any, jobs: int) -> dict[str, float]:
    model = make_model(jobs)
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


def curve_trial(x: Any, y: Any, percent: int, repeat: int) -> dict[str, float]:
    order = np.random.default_rng([percent, repeat]).permutation(len(y))
    size = round(len(y) * percent / 100)
    return trial(x, y, np.sort(order[:size]), np.sort(order[size:]), 1)


def main() -> None:
    frames = [pl.read_csv(path, infer_schema_length=10_000)
              for path in (options.data, options.test) if path]
    whole = pl.concat(frames, how="vertical_relaxed")
    rows = len(frames[0])
    x = encode(whole.drop("class"), rows)
    y = whole["class"].rank("dense").to_numpy().astype(np.int64) - 1
    if options.test:
        results = [trial(x, y, slice(0, rows), slice(rows, None), -1)]
    else:
        from joblib import Parallel, delayed
        # The extension's own threads use every core.
        results = Parallel(n_jobs=1 if options.intel else -1, prefer="threads")(
            delayed(curve_trial)(x, y, percent, repeat)
            for percent in options.percents for repeat in range(options.repeats))
    print(json.dumps({key: np.mean([result[key] for result in results]) for key in results[0]}))


main()
