"""polars_inspect.py DATA: the columns' missing cells, distinct values and ranges; the classes."""

import sys

import polars as pl

frame = pl.read_csv(sys.argv[1])
print(frame.null_count(), frame.select(pl.all().n_unique()), frame.min(), frame.max(),
      frame["class"].value_counts())
