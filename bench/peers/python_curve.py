"""One learning curve of a frame, from Python. Prints its seconds and its macro-F1 at each size.

`learning_curve` is scikit-learn's. It gets the rows encoded already. Both test on the same fifth of
the rows. `share` is leanset on one core, and also prints the estimator's own seconds.
"""

import argparse
import functools
import json
import os
import sys
import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import learning_curve, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


class Perceptron(ClassifierMixin, BaseEstimator):
    """In pure Python, so it never releases the GIL."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Perceptron":
        self.classes_ = np.unique(y)
        weights = [[0.0] * X.shape[1] for _ in self.classes_]
        for row, label in list(zip(np.arcsinh(X).tolist(), y.tolist())) * 4:
            scores = [sum(a * b for a, b in zip(own, row)) for own in weights]
            if (guess := scores.index(max(scores))) != label:
                weights[label] = [a + b for a, b in zip(weights[label], row)]
                weights[guess] = [a - b for a, b in zip(weights[guess], row)]
        self.weights_ = np.array(weights)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (np.arcsinh(X) @ self.weights_.T).argmax(axis=1)


def make_estimator(name: str) -> Any:
    if name == "xgboost":
        from xgboost import XGBClassifier
        return XGBClassifier(tree_method="hist", n_jobs=1)
    if name == "lightgbm":
        from lightgbm import LGBMClassifier
        # Without the penalty it diverges on rare classes, and its scores are noise.
        return LGBMClassifier(reg_lambda=1, n_jobs=1, verbose=-1)
    return {"mlp": make_pipeline(StandardScaler(), MLPClassifier(max_iter=50)),
            "forest": RandomForestClassifier(), "python": Perceptron(), "built-in": "forest"}[name]


def count_seconds(kind: type, method: str, spent: list[float]) -> None:
    original = getattr(kind, method)

    @functools.wraps(original)
    def timed(*arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        answer = original(*arguments, **keywords)
        spent.append(time.perf_counter() - start)
        return answer

    setattr(kind, method, timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("side", choices=["leanset", "share", "learning_curve"])
    for name in "estimator", "data", "package":
        parser.add_argument(name)
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 2000, 8000])
    parser.add_argument("--repeats", type=int, default=4)
    options = parser.parse_args()
    frame = pd.read_csv(options.data)
    estimator = make_estimator(options.estimator)
    known, test = train_test_split(np.arange(len(frame)), test_size=0.2, stratify=frame["class"],
                                   random_state=1)
    spent: list[float] = []

    if options.side == "learning_curve":
        # The rarest class is last, as XGBoost refuses a sample whose classes have a gap.
        labels = frame.pop("class")
        y = labels.value_counts().index.get_indexer(labels)
        splits = [(np.random.default_rng(repeat).permutation(known), test)
                  for repeat in range(options.repeats)]
        X = pd.get_dummies(frame).to_numpy(float)
        start = time.perf_counter()
        scores = learning_curve(estimator, X, y, train_sizes=options.sizes, scoring="f1_macro",
                                cv=splits, n_jobs=len(os.sched_getaffinity(0)))[2]
        seconds = time.perf_counter() - start
    else:
        sys.path.insert(0, options.package)
        import leanset
        if options.side == "share":
            for method in "fit", "predict":
                count_seconds(type(estimator), method, spent)
        known_rows, test_rows = frame.iloc[known], frame.iloc[test]
        start = time.perf_counter()
        result = leanset.curve(known_rows, test=test_rows, classifier=estimator, quiet=True,
                               sizes=options.sizes, repeats=options.repeats, duplicates="keep",
                               threads=1 if options.side == "share" else None)
        seconds = time.perf_counter() - start
        counts = result.to_xarray("curve")["confusion"].to_numpy()
        scores = (2 * np.einsum("srcc->src", counts) / (counts.sum(2) + counts.sum(3))).mean(2)
    print(json.dumps({"seconds": seconds, "estimator": sum(spent), "scores": scores.tolist()}))


if __name__ == "__main__":
    main()
