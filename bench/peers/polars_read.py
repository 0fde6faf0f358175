"""polars_read.py DATA: the seconds that Polars takes to read a CSV file without a header."""

import sys
import timeit

import polars

timer = timeit.Timer(lambda: polars.read_csv(sys.argv[1], has_header=False))
print(min(timer.repeat(repeat=3, number=1)))
