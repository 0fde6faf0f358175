"""The classifiers beside scikit-learn, its Intel extension, Faiss and XGBoost's Python package.

Both sides read the same plain CSV files, draw the rows as they stand, and test on all the others.
"""

import json
import os
from typing import Any

import data_sets as sets
import numpy as np
import polars as pl
from harness import BENCH, Argument, Bench, case
from peers import frames

BOTH_PEERS = ["scikit-learn", "sklearnex"]


def peer_report(bench: Bench, *arguments: Argument) -> tuple[float, Any]:
    """The seconds of the whole process, and its means over the trials."""
    timed = bench.peer("classify.py", *arguments)
    return timed.seconds, json.loads(timed.output)


def paired_macro_f(bench: Bench, frame: pl.DataFrame, percent: int, repeat: int) -> float:
    """That of our forest, on the same rows as one of the peer's trials."""
    drawn, rest = frames.draw(len(frame), percent, repeat)
    ours = bench.leanset("evaluate", bench.saved("drawn", frame[drawn]), "--classifier", "forest",
                         "--test", bench.saved("rest", frame[rest]), "--json", runs=1)
    return float(json.loads(ours.output)["evaluation"]["forest"]["macro_f"])


def curve(bench: Bench, classifier: str, name: str, frame: pl.DataFrame, percents: list[int],
          repeats: int, peers: list[str]) -> None:
    path = bench.saved("curve", frame)
    ours = bench.leanset("curve", path, "--classifier", classifier, "--repeats", repeats,
                         "--sizes", ",".join(f"{percent}%" for percent in percents),
                         "--duplicates", "keep")
    job = f"{classifier} curve, {name}, {len(percents) * repeats} trials"
    paired = [paired_macro_f(bench, frame, percent, repeat) for percent in percents
              for repeat in range(repeats) if classifier == "forest"]
    for peer in peers:
        seconds, report = peer_report(bench, peer, classifier, path, "--repeats", repeats,
                                      "--percents", *percents)
        bench.versus(job, ours.seconds, {peer: seconds})
        if paired:
            bench.figure(f"{job}: macro-F1 less that of {peer}, on the same rows",
                         np.mean(paired) - report["macro_f"])


def curve_sets(bench: Bench) -> dict[str, pl.DataFrame]:
    return {"NSL-KDD": sets.binary_kdd(bench.data / sets.NSL_TRAINING),
            "UNSW-NB15": sets.unsw_nb15(bench.data)}


def binary_kdd_files(bench: Bench) -> list[Argument]:
    return [bench.saved("training", sets.binary_kdd(bench.data / sets.KDD_TRAINING)),
            "--test", bench.saved("test", sets.binary_kdd(bench.data / sets.KDD_TEST))]


@case
def gaussian_nb_curve(bench: Bench) -> None:
    for name, frame in curve_sets(bench).items():
        curve(bench, "gaussian-nb", name, frame, list(range(1, 51)), 10, ["scikit-learn"])


@case
def forest_curve(bench: Bench) -> None:
    for name, frame in curve_sets(bench).items():
        curve(bench, "forest", name, frame, [2, 10, 25, 50], 2, BOTH_PEERS)


@case
def forest_curve_other_traffic(bench: Bench) -> None:
    """Data on which none of the forest's constants was chosen."""
    flow_fields = ["dur", "proto", "state", "spkts", "dpkts", "sbytes", "dbytes", "sttl", "rate"]
    modbus = pl.read_csv(bench.data / "ton-iot" / "Train_Test_IoT_Modbus.csv.gz")
    tables = {"CIC-IDS2017": sets.cic_ids2017(bench.data),
              "9 columns of UNSW-NB15": sets.unsw_nb15(bench.data).select(*flow_fields, "class"),
              "ToN-IoT Modbus": modbus.select("^FC.*$", pl.col("type").alias("class"))}
    for name, frame in tables.items():
        curve(bench, "forest", name, frame, [2, 10, 25, 50], 2, BOTH_PEERS)


@case
def xgboost_curve(bench: Bench) -> None:
    """The Python of XGBOOST_PYTHON, by default the system's, has the library that leanset links."""
    python = os.environ.get("XGBOOST_PYTHON", "/usr/bin/python3")
    sizes, repeats = [250, 1000, 4000, 16000], 2
    for name, frame in {"NSL-KDD": sets.kdd_families(bench.data / sets.NSL_TRAINING),
                        "UNSW-NB15": sets.unsw_nb15(bench.data)}.items():
        path = bench.saved("curve", frame.unique(maintain_order=True))
        ours = bench.leanset("curve", path, "--classifier", "xgboost", "--repeats", repeats,
                             "--sizes", ",".join(map(str, sizes)), "--duplicates", "keep")
        peers = {f"XGBoost, {how}": bench.time(python, BENCH / "peers" / "xgboost_curve.py", path,
                                               "--repeats", repeats, option, bench.cores,
                                               "--sizes", *sizes, runs=1)
                 for how, option in (("a trial a core", "--workers"), ("n_jobs", "--threads"))}
        job = f"xgboost curve, {name}, {len(sizes) * repeats} trials"
        bench.versus(job, ours.seconds, {peer: timed.seconds for peer, timed in peers.items()})


@case
def knn_curve(bench: Bench) -> None:
    curve(bench, "knn", "62,984 NSL-KDD rows", curve_sets(bench)["NSL-KDD"][:62984],
          [5, 15, 25, 35, 45], 2, BOTH_PEERS)


@case
def knn_kdd(bench: Bench) -> None:
    """Faiss is not charged for starting, reading or scaling."""
    ours = bench.leanset("evaluate", bench.data / sets.KDD_TRAINING, "--classes", "binary",
                         "--test", bench.data / sets.KDD_TEST, "--classifier", "knn")
    _, report = peer_report(bench, "Faiss", "knn", *binary_kdd_files(bench))
    seconds = report["training_seconds"] + report["classification_seconds"]
    bench.versus("evaluate, knn, KDD'99", ours.seconds, {"Faiss on distinct rows": seconds})


@case
def knn_many_neighbours(bench: Bench) -> None:
    frame = sets.unsw_nb15(bench.data).sample(fraction=1, shuffle=True, seed=1)
    job: list[Argument] = [bench.saved("training", frame[:57_632]), "--neighbours", 1000,
                           "--test", bench.saved("test", frame[57_632:])]
    bench.versus("evaluate, 1,000 neighbours, UNSW-NB15",
                 bench.leanset("evaluate", *job, "--classifier", "knn").seconds,
                 {"scikit-learn": peer_report(bench, "scikit-learn", "knn", *job)[0]})


@case
def svm_training(bench: Bench) -> None:
    data = binary_kdd_files(bench)
    ours = json.loads(bench.leanset("evaluate", *data, "--classifier", "svm", "--json").output)
    _, theirs = peer_report(bench, "scikit-learn", "svm", *data)
    # Merging equal rows is part of the way to train.
    seconds = ours["evaluation"]["svm"]["training_seconds"] + ours["timing"]["distinct"]
    bench.versus("svm training, KDD'99", seconds, {"LinearSVC": theirs["training_seconds"]})
