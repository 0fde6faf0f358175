"""polars_read.py DATA [LINES]: Polars' seconds to read JSON lines, or CSV without a header.

Polars takes the fields of JSON lines from the first LINES, by default 100. leanset looks at all.
"""

import sys
import timeit

import polars

path = sys.argv[1]
lines = int(sys.argv[2]) if sys.argv[2:] else 100
timer = timeit.Timer(lambda: polars.read_ndjson(path, infer_schema_length=lines)
                     if path.endswith(".json") else polars.read_csv(path, has_header=False))
print(min(timer.repeat(repeat=3, number=1)))
