"""polars_read.py DATA: the seconds that Polars takes to read JSON lines, or CSV without a header.

Polars takes the fields of JSON lines from the first 100, and so does less than leanset.
"""

import sys
import timeit

import polars

path = sys.argv[1]
timer = timeit.Timer(lambda: polars.read_ndjson(path) if path.endswith(".json")
                     else polars.read_csv(path, has_header=False))
print(min(timer.repeat(repeat=3, number=1)))
