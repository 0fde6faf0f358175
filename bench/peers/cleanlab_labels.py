"""Prints the rows whose labels cleanlab doubts, by five folds of XGBoost: DATA."""

import sys

import frames
import numpy as np
import polars as pl
from cleanlab.filter import find_label_issues
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from xgboost import XGBClassifier


def main() -> None:
    features, labels, _ = frames.read(sys.argv[1])
    # XGBoost fails on a fold that lacks a class.
    rows = np.flatnonzero(np.bincount(labels)[labels] > 1)
    labels = np.unique(labels[rows], return_inverse=True)[1]
    scores = cross_val_predict(XGBClassifier(), frames.numbered(features, pl.Float32)[rows], labels,
                               cv=StratifiedKFold(5, shuffle=True, random_state=1),
                               method="predict_proba")
    print(*rows[find_label_issues(labels, scores, n_jobs=1)])


main()
