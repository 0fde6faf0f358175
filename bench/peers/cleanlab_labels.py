"""Prints the rows whose labels cleanlab doubts, by five folds of XGBoost: DATA."""

import sys

import frames
import numpy as np
import polars as pl
from cleanlab.filter import find_label_issues
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from xgboost import XGBClassifier


def doubted_rows(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    # XGBoost fails on a fold that lacks a class.
    rows = np.flatnonzero(np.bincount(labels)[labels] > 1)
    labels = np.unique(labels[rows], return_inverse=True)[1]
    scores = cross_val_predict(XGBClassifier(), x[rows], labels,
                               cv=StratifiedKFold(5, shuffle=True, random_state=1),
                               method="predict_proba")
    return rows[find_label_issues(labels, scores, n_jobs=1)]


if __name__ == "__main__":
    features, classes, _ = frames.read(sys.argv[1])
    print(*doubted_rows(frames.numbered(features, pl.Float32), classes))
