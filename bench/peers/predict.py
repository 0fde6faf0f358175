"""predict.py TRAINING NEW OUTPUT FPR: pandas and scikit-learn's forest, on two cores.

The label is `class`. The threshold comes from a fifth of the normal rows, so it trains one forest.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier


def numbered(frame: pd.DataFrame, training: pd.DataFrame) -> pd.DataFrame:
    """The training rows' features, with their categories as numbers."""
    codes = {name: pd.Index(training[name].unique()).get_indexer(frame[name])
             for name in training.select_dtypes(exclude="number")}
    return frame[training.columns].assign(**codes).astype("float32")


def predict(training: pd.DataFrame, new: pd.DataFrame, fpr: float) -> pd.DataFrame:
    features, labels = training.drop(columns="class"), training["class"]
    x = numbered(features, features)
    normal = next(name for name in labels.unique() if name.lower() in ("normal", "benign"))
    held = (labels == normal) & (np.random.default_rng(1).random(len(labels)) < 0.2)
    forest = RandomForestClassifier(n_jobs=2, random_state=1).fit(x[~held], labels[~held])
    column = list(forest.classes_).index(normal)
    threshold = np.quantile(1 - forest.predict_proba(x[held])[:, column], 1 - fpr, method="higher")
    scores = forest.predict_proba(numbered(new, features))
    attack_score = 1 - scores[:, column]
    return new.assign(predicted=forest.classes_[scores.argmax(axis=1)], attack_score=attack_score,
                      alert=(attack_score > threshold).astype(int))


if __name__ == "__main__":
    predict(pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2]), float(sys.argv[4])).to_csv(
        sys.argv[3], index=False)
