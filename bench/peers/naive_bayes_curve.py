"""naive_bayes_curve.py DATA CORES PERCENT...: the seconds that trials of CategoricalNB take.

The columns are binned beforehand, which is not timed.
"""

import sys
import time
from multiprocessing import get_context

import frames
import numpy as np
from sklearn.naive_bayes import CategoricalNB


def trial(percent: int) -> np.ndarray:
    training, test = np.split(np.random.default_rng(percent).permutation(rows),
                              [rows * percent // 100])
    model = CategoricalNB(min_categories=values).fit(x[training], y[training])
    return np.bincount(y[test] * (y.max() + 1) + model.predict(x[test]))


features, y, rows = frames.read(sys.argv[1])
x = frames.deciles(features, rows)
values = x.max(axis=0) + 1
cores = int(sys.argv[2])
with get_context("fork").Pool(cores) as pool:
    pool.map(trial, [1] * cores)
    start = time.perf_counter()
    pool.map(trial, [int(percent) for percent in sys.argv[3:]], chunksize=1)
    print(time.perf_counter() - start)
