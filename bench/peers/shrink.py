"""Ranking by skrebate, and a reduction by scikit-learn, Polars and imbalanced-learn.

Does the STEPS in their order, and prints the seconds that the last took.
"""

import argparse
import importlib
import time
import warnings
from typing import Any

import frames
import numpy as np
import polars as pl


def rank(features: pl.DataFrame, y: Any) -> tuple[pl.DataFrame, Any]:
    from skrebate import ReliefF
    scores = ReliefF(n_neighbors=10, n_jobs=-1).fit(frames.numbered(features), y)
    names = features.select(pl.selectors.numeric(), pl.selectors.string()).columns
    useful = scores.feature_importances_ > scores.feature_importances_.mean()
    return features.select(np.array(names)[useful].tolist()), y


def merge(features: pl.DataFrame, y: Any) -> tuple[pl.DataFrame, Any]:
    from sklearn.preprocessing import KBinsDiscretizer
    warnings.simplefilter("ignore")  # Constant columns, and columns with fewer values than bins.
    binner = KBinsDiscretizer(n_bins=25, encode="ordinal", strategy="kmeans", random_state=1)
    binned = pl.DataFrame(binner.fit_transform(frames.numbers(features)), orient="row")
    rows = binned.with_columns(*features.select(pl.selectors.string()), pl.Series("y", y)).unique()
    return rows.drop("y"), rows["y"].to_numpy()


def condense(features: pl.DataFrame, y: Any) -> tuple[pl.DataFrame, Any]:
    from imblearn.under_sampling import CondensedNearestNeighbour
    wide = frames.one_hot_width(features) > 1000
    x = (frames.sparse_points if wide else frames.dense_points)(features, len(y), frames.HALF_ROOT)
    sampler = CondensedNearestNeighbour(random_state=1)
    sampler.fit_resample(x, y)
    return features[sampler.sample_indices_], y[sampler.sample_indices_]


def main() -> None:
    steps = {"rank": (rank, "skrebate"), "merge": (merge, "sklearn.preprocessing"),
             "condense": (condense, "imblearn.under_sampling")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("steps", nargs="+", choices=steps)
    options = parser.parse_args()
    features, y, _ = frames.read(options.data)
    for step, library in map(steps.__getitem__, options.steps):
        importlib.import_module(library)  # Loading it is no part of the step's time.
        start = time.perf_counter()
        features, y = step(features, y)
    print(time.perf_counter() - start)


main()
