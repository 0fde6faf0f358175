"""From a file to the coded table. Both sides are timed inside their process."""

import gzip
import json

import polars as pl

import data_sets as sets
from harness import Bench, case


@case
def read_kdd(bench: Bench) -> None:
    packed, plain = bench.data / sets.KDD_TRAINING, bench.scratch / "kdd.csv"
    plain.write_bytes(gzip.decompress(packed.read_bytes()))
    for job, path in ("read KDD'99, 75 MB", plain), ("read KDD'99, gzip", packed):
        bench.versus(job, bench.phase("read", "inspect", path),
                     {"Polars": float(bench.peer("polars_read.py", path).output)})


@case
def read_parquet(bench: Bench) -> None:
    """Needs a --program that was built with Apache Arrow. pandas writes the files."""
    if not any(bench.program.parent.glob("libleanset_parquet*")):
        bench.record("read Parquet", "not in this build")
        return
    kdd = pl.read_csv(bench.data / sets.KDD_TRAINING, has_header=False, infer_schema_length=None)
    cic = pl.concat([pl.read_csv(path, infer_schema_length=None)
                     for path in sorted((bench.data / "cic-ids2017/by-class").iterdir())],
                    how="vertical_relaxed")
    kdd = kdd.rename({kdd.columns[-1]: "label"})
    # Loading Arrow's library takes a fixed time, which a small file does not win back.
    frames = {"KDD'99": kdd, "KDD'99 five times over": pl.concat([kdd] * 5), "CIC-IDS2017": cic}
    for name, frame in frames.items():
        path = bench.scratch / "flows.parquet"
        frame.to_pandas().to_parquet(path)
        from_csv = bench.phase("read", "inspect", bench.saved("flows", frame))
        bench.versus(f"read {name}, Parquet", bench.phase("read", "inspect", path),
                     {"leanset on CSV": from_csv})


@case
def read_json_lines(bench: Bench) -> None:
    """IoT-23's log, twenty times over, as Zeek would write it in JSON."""
    lines = (bench.data / "iot23/conn.log.labeled").read_text().splitlines()
    names, types = (next(line.split()[1:] for line in lines if line.startswith(mark))
                    for mark in ("#fields", "#types"))
    kinds = {"time": float, "interval": float, "count": int, "port": int}
    records = ({name: kinds.get(kind, str)(cell)
                for name, kind, cell in zip(names, types, line.split()) if cell != "-"}
               for line in lines if not line.startswith("#"))
    path = bench.scratch / "conn.json"
    path.write_text("".join(json.dumps(one, separators=(",", ":")) + "\n" for one in records) * 20)
    ours = bench.phase("read", "inspect", path)
    for peer, surveyed in ("Polars", 100), ("Polars, with every line's fields", 20 * len(lines)):
        bench.versus(f"read Zeek's JSON lines, {path.stat().st_size / 1e6:.0f} MB", ours,
                     {peer: float(bench.peer("polars_read.py", path, surveyed).output)})
