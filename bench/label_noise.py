"""Tables with wrong labels planted in them, and the score of a search for those."""

import io
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import data_sets as sets
import numpy as np
import polars as pl

MOST_ROWS = 40_000
SHARE = 0.02
KINDS = ("at random", "to the class most confused with the row's", "within the most confused pair")


def iot23(data: Path) -> pl.DataFrame:
    lines = (data / "iot23/conn.log.labeled").read_text().replace("   ", "\t").splitlines()
    names = next(line for line in lines if line.startswith("#fields")).split("\t")[1:]
    rows = "\n".join(line for line in lines if not line.startswith("#"))
    frame = pl.read_csv(io.StringIO(rows), separator="\t", has_header=False, new_columns=names,
                        null_values="-", infer_schema_length=None)
    return frame.select("id.resp_p", "proto", "service", "duration", "orig_bytes", "resp_bytes",
                        "conn_state", "missed_bytes", "history", "orig_pkts", "orig_ip_bytes",
                        "resp_pkts", "resp_ip_bytes",
                        pl.coalesce("detailed-label", "label").alias("class"))


def modbus(data: Path) -> pl.DataFrame:
    frame = pl.read_csv(data / "ton-iot/Train_Test_IoT_Modbus.csv.gz")
    return frame.select(pl.selectors.starts_with("FC"), pl.col("type").alias("class"))


TABLES: dict[str, Callable[[Path], pl.DataFrame]] = {
    "NSL-KDD": lambda data: sets.kdd_families(data / sets.NSL_TRAINING),
    "UNSW-NB15": sets.unsw_nb15,
    "CIC-IDS2017": sets.cic_ids2017,
    "KDD'99": lambda data: sets.kdd_families(data / sets.KDD_TRAINING),
    "IoT-23": iot23,
    "ToN-IoT Modbus": modbus,
}


def sample(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.sample(min(MOST_ROWS, len(frame)), shuffle=True, seed=1)


def confusion(program: Path, path: Path) -> tuple[list[str], Any]:
    """The classes, and how often a forest takes either of two for the other."""
    results = json.loads(subprocess.check_output(
        [program, "evaluate", path, "--holdout", "30%", "--trees", "20", "--json", "--quiet"]))
    evaluation = results["evaluation"]["forest"]
    counts = np.array(evaluation["confusion"])
    mistakes = counts + counts.T
    np.fill_diagonal(mistakes, -1)
    return evaluation["actual"], mistakes


def flip(frame: pl.DataFrame, kind: str, classes: list[str], mistakes: Any,
         seed: int = 1) -> tuple[pl.DataFrame, set[int]]:
    """The table with SHARE of its labels changed, and the positions of those."""
    random = np.random.default_rng(seed)
    labels = frame["class"].replace_strict(classes, range(len(classes))).to_numpy(writable=True)
    pair = np.unravel_index(mistakes.argmax(), mistakes.shape)
    among = np.flatnonzero(np.isin(labels, pair)) if kind == KINDS[2] else np.arange(len(labels))
    rows = random.choice(among, min(round(SHARE * len(labels)), len(among) // 4), replace=False)
    if kind == KINDS[0]:
        labels[rows] = (labels[rows] + random.integers(1, len(classes), len(rows))) % len(classes)
    elif kind == KINDS[1]:
        labels[rows] = mistakes.argmax(axis=1)[labels[rows]]
    else:
        labels[rows] = sum(pair) - labels[rows]
    return frame.with_columns(pl.Series("class", np.array(classes)[labels])), set(rows.tolist())


def f1(flagged: set[int], flipped: set[int]) -> float:
    return 2 * len(flagged & flipped) / (len(flagged) + len(flipped))
