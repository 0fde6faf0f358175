"""polars_apply.py BINS.json DATA OUT.csv: keeps some columns, and replaces numbers by bin centres.

BINS.json maps each column to its edges and centres, or to null if it is nominal.
"""

import json
import sys
from pathlib import Path

import polars as pl


def binned(name: str, edges: list[float], centres: list[float]) -> pl.Expr:
    places = pl.lit(pl.Series(edges, dtype=pl.Float64)).search_sorted(pl.col(name).cast(pl.Float64))
    return pl.lit(pl.Series(centres)).gather(places).alias(name)


columns = [binned(name, **bins) if bins else pl.col(name)
           for name, bins in json.loads(Path(sys.argv[1]).read_text()).items()]
pl.scan_csv(sys.argv[2]).select(*columns, "class").collect().write_csv(sys.argv[3])
