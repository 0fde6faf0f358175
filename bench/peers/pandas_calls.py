"""pandas_calls.py FOLDER RUNS [SKIPPED...]: the jobs of python_calls.py, by pandas and its kin.

Prints the peer and the seconds of each job that has one, but for those that are skipped. FOLDER
also has reduction.h5, an archive of `reduce`.
"""

import json
import sys
import warnings
from collections.abc import Callable
from typing import Any

import h5py
import in_process
import numpy as np
import pandas as pd
from cleanlab_labels import doubted_rows
from pandas_pick import pick
from predict import numbered, predict
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import classification_report
from sklearn.model_selection import learning_curve
from sklearn.preprocessing import KBinsDiscretizer
from skrebate import ReliefF

BINS = 25


def calls(training: pd.DataFrame, test: pd.DataFrame, tenth: pd.DataFrame,
          kept_names: list[str]) -> dict[str, tuple[str, Callable[[], Any]]]:
    X, y = training.drop(columns="class"), training["class"]

    def curve() -> Any:
        both = pd.concat([training, test])
        known, rest = np.split(np.arange(len(both)), [len(training)])
        splits = [(np.random.default_rng(repeat).permutation(known), rest)
                  for repeat in range(in_process.REPEATS)]
        return learning_curve(RandomForestClassifier(n_jobs=-1), numbered(both, X).to_numpy(),
                              pd.factorize(both["class"])[0], train_sizes=in_process.SHARES,
                              cv=splits, scoring="f1_macro")

    def evaluate() -> Any:
        forest = RandomForestClassifier(n_jobs=-1).fit(numbered(X, X), y)
        return classification_report(test["class"], forest.predict(numbered(test, X)))

    def rank() -> np.ndarray:
        relieff = ReliefF(n_neighbors=10, n_jobs=-1)
        return relieff.fit(numbered(X, X).to_numpy(float), pd.factorize(y)[0]).feature_importances_

    def fit_bins(kept: pd.DataFrame) -> dict[str, np.ndarray]:
        numbers = kept.select_dtypes("number")
        binner = KBinsDiscretizer(BINS, encode="ordinal", strategy="kmeans", random_state=1)
        return dict(zip(numbers, binner.fit(numbers).bin_edges_))

    def select() -> pd.DataFrame:
        scores = rank()
        return X.loc[:, scores > scores.mean()]

    def binned(kept: pd.DataFrame, edges: dict[str, np.ndarray]) -> pd.DataFrame:
        return kept.assign(**{name: np.searchsorted(cuts[1:-1], kept[name].to_numpy())
                              for name, cuts in edges.items()})

    def reduce() -> Any:
        kept = select()
        return binned(kept, fit_bins(kept)).assign(label=y).value_counts()

    # The jobs that apply bins get the columns that leanset kept, so that both do as much.
    kept = X[kept_names]
    edges = fit_bins(kept[:len(tenth)])
    return {
        "inspect": ("pandas", lambda: (training.isna().sum(), training.nunique(), y.value_counts(),
                                       training.min(numeric_only=True),
                                       training.max(numeric_only=True))),
        "audit": ("cleanlab", lambda: doubted_rows(numbered(X, X).to_numpy(), pd.factorize(y)[0])),
        "curve": ("scikit-learn", curve),
        "evaluate": ("scikit-learn", evaluate),
        "pick": ("scikit-learn", lambda: pick(tenth, X, in_process.PICKED)),
        "predict": ("scikit-learn", lambda: predict(tenth, X, in_process.FPR)),
        "rank": ("skrebate", rank),
        "reduce": ("skrebate", reduce),
        "apply": ("NumPy", lambda: binned(kept, edges).assign(label=y)),
        "HDR.fit": ("skrebate", lambda: fit_bins(select())),
        "HDR.transform": ("NumPy", lambda: numbered(binned(kept, edges), kept).to_numpy())}


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # Rare classes, and columns with fewer values than bins.
    folder, runs, *skipped = sys.argv[1:]
    with h5py.File(f"{folder}/reduction.h5") as archive:
        names = list(archive["reduction/features"].asstr())
    training, test, tenth = (frame.rename(columns=str.strip) for frame in in_process.read(folder))
    jobs = {name: job for name, job in calls(training, test, tenth, names).items()
            if name not in skipped}
    seconds = in_process.time_calls({name: call for name, (_, call) in jobs.items()}, int(runs))
    print(json.dumps({name: (peer, seconds[name]) for name, (peer, _) in jobs.items()}))
