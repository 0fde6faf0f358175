"""Trials of scikit-learn's CategoricalNB, on columns that are binned beforehand.

Prints the seconds that the trials take, and leaves the table as ARFF for Weka.
Arguments: nsl-kdd|unsw-nb15 DATA ARFF CORES PERCENT...
"""

import sys
import time
import tomllib
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB

KDD_LAYOUT = Path(__file__).resolve().parents[2] / "src" / "io" / "layouts" / "kdd.toml"


def read(layout: str, path: str) -> pd.DataFrame:
    """The features, then the class."""
    if layout == "unsw-nb15":
        return pd.read_csv(path).drop(columns=["id", "label"])
    families = tomllib.loads(KDD_LAYOUT.read_text())["families"]
    frame = pd.read_csv(path, header=None, nrows=62984, usecols=range(42))
    frame[41] = frame[41].map({name: family for family in families for name in families[family]})
    return frame


def write_arff(frame: pd.DataFrame, path: str) -> None:
    with open(path, "w") as file:
        print("@relation table", file=file)
        for name, column in frame.items():
            numeric = pd.api.types.is_numeric_dtype(column)
            kind = "numeric" if numeric else "{" + ",".join(column.unique()) + "}"
            print(f"@attribute a{name} {kind}", file=file)
        print("@data", file=file)
        frame.to_csv(file, header=False, index=False)


def binned(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return np.searchsorted(np.unique(column.quantile(np.linspace(0, 1, 11))), column)
    return pd.factorize(column)[0]


def trial(percent: int) -> np.ndarray:
    training, test = np.split(np.random.default_rng(percent).permutation(len(y)),
                              [len(y) * percent // 100])
    model = CategoricalNB(min_categories=values).fit(x[training], y[training])
    return np.bincount(y[test] * (y.max() + 1) + model.predict(x[test]))


table = read(sys.argv[1], sys.argv[2])
write_arff(table, sys.argv[3])
codes = np.column_stack([binned(column) for _, column in table.items()])
x, y = np.ascontiguousarray(codes[:, :-1]), codes[:, -1].copy()
values = x.max(axis=0) + 1
with get_context("fork").Pool(int(sys.argv[4])) as pool:
    pool.map(trial, [1] * int(sys.argv[4]))
    start = time.perf_counter()
    pool.map(trial, [int(percent) for percent in sys.argv[5:]], chunksize=1)
    print(time.perf_counter() - start)
