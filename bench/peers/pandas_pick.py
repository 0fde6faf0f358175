"""Top-margin sampling with pandas and scikit-learn's forest: LABELLED POOL COUNT BATCH.

Like `pick`, it passes over copies, and writes the rows with their positions and guesses. The label
is `class`.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier


def pick(labelled: pd.DataFrame, pool: pd.DataFrame, count: int) -> pd.DataFrame:
    features = labelled.columns.drop("class")
    both = pd.concat([labelled[features], pool[features]], ignore_index=True)
    for name in both.select_dtypes(exclude="number"):
        both[name] = pd.factorize(both[name])[0]
    is_new = ~pd.util.hash_pandas_object(both, index=False).duplicated().to_numpy()
    new_rows = np.flatnonzero(is_new[len(labelled):])
    x = both.to_numpy(np.float32)

    forest = RandomForestClassifier(n_jobs=-1, random_state=1)
    scores = forest.fit(x[:len(labelled)], labelled["class"]).predict_proba(
        x[len(labelled) + new_rows])
    ranked = np.sort(scores, axis=1)
    closest = np.sort(np.argsort(ranked[:, -1] - ranked[:, -2])[:count])
    batch = pool.iloc[new_rows[closest]].assign(
        source_row=new_rows[closest], guess=forest.classes_[scores[closest].argmax(axis=1)])
    return batch.assign(**{"class": ""})


if __name__ == "__main__":
    pick(pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2]), int(sys.argv[3])).to_csv(
        sys.argv[4], index=False)
