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
    scores = cross_val_predict(XGBClassifier(), frames.numbered(features, pl.Float32), labels,
                               cv=StratifiedKFold(5, shuffle=True, random_state=1),
                               method="predict_proba")
    print(*np.flatnonzero(find_label_issues(labels, scores, n_jobs=1)))


main()
