"""pandas_reduce.py KDD_FILE OUT.csv: bins every numeric column and drops duplicates. No ranking."""

import sys
import warnings

import pandas as pd
from sklearn.preprocessing import KBinsDiscretizer


def main(source: str, destination: str) -> None:
    warnings.simplefilter("ignore")  # Constant columns, and columns with fewer values than bins.
    frame = pd.read_csv(source, header=None)
    frame[41] = frame[41] != "normal."
    numeric = frame.select_dtypes("number").columns
    binner = KBinsDiscretizer(n_bins=25, encode="ordinal", strategy="kmeans", random_state=1)
    frame[numeric] = binner.fit_transform(frame[numeric]).astype("int8")
    frame.drop_duplicates().to_csv(destination, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
