"""From a file to the coded table. Both sides are timed inside their process."""

import gzip

import data_sets as sets
from harness import Bench, case


@case
def read_kdd(bench: Bench) -> None:
    packed, plain = bench.data / sets.KDD_TRAINING, bench.scratch / "kdd.csv"
    plain.write_bytes(gzip.decompress(packed.read_bytes()))
    for job, path in ("read KDD'99, 75 MB", plain), ("read KDD'99, gzip", packed):
        bench.versus(job, bench.phase("read", "inspect", path),
                     {"Polars": float(bench.peer("polars_read.py", path).output)}, 2)
