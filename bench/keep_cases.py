"""reduce --auto, when it keeps rows of the input: what outside models lose, and what it costs."""

import json
from pathlib import Path
from typing import Any

import data_sets as sets
import h5py
import numpy as np
import polars as pl
from harness import Argument, Bench, case, table_row
from judging import DATA_SETS, Trial, cached, chosen_seeds, chosen_sets

JUDGES = ["XGBoost", "forest"]
LEAST_TEST_ROWS = 30
# The files as they are published.
FILES = {"NSL-KDD": sets.NSL_TRAINING, "CIC-IDS2017": str(Path(sets.CIC).parent),
         "UNSW-NB15": sets.UNSW, "web attacks": "cic-ids2017/web-attacks-sample.csv",
         "KDD'99": sets.KDD_TRAINING}

Scores = list[dict[str, Any]]


def kept_by_leanset(bench: Bench, frame: pl.DataFrame, trial: Trial) -> Any:
    """The judges are given these rows by position, so the export must hold just the same."""
    archive, export = bench.scratch / "kept.h5", bench.scratch / "kept.csv"
    bench.leanset("reduce", bench.saved("training", frame[trial.pool]), "--auto",
                  "--seed", trial.seed, "-o", archive, "--export", export, runs=1)
    with h5py.File(archive) as file:
        rows = trial.pool[file["reduction/source_rows"][:]]
    if not pl.read_csv(export, schema=frame.schema).equals(frame[rows]):
        raise ValueError("the export is not the rows that the archive names")
    return rows


def capped_classes(trial: Trial, size: int) -> Any:
    """Each class's first rows, up to one count for all."""
    places = pl.DataFrame({"y": trial.y[trial.pool]}).select(pl.int_range(pl.len()).over("y"))
    return trial.pool[np.argsort(places.to_series().to_numpy(), kind="stable")[:size]]


def mean(scores: Scores, key: str) -> Any:
    return np.nanmean([one[key] for one in scores], axis=0)


def report(bench: Bench, title: str, trial: Trial, ways: dict[str, Scores]) -> None:
    print(table_row([title, *(f"{way} {mean(scores, 'macro_f1'):.3f}, {mean(scores, 'fpr'):.2%}, "
                              f"{mean(scores, 'recall'):.3f}" for way, scores in ways.items())]))
    kept, whole = ways["kept"], ways["all rows"]
    bench.figure(f"{title}: macro-F1 lost", mean(whole, "macro_f1") - mean(kept, "macro_f1"))
    bench.figure(f"{title}: FPR gained", 100 * (mean(kept, "fpr") - mean(whole, "fpr")), "points")
    bench.figure(f"{title}: recall at 1% FPR lost", mean(whole, "recall") - mean(kept, "recall"))
    is_judged = np.bincount(trial.y[trial.test], minlength=len(trial.classes)) >= LEAST_TEST_ROWS
    losses = np.where(is_judged, mean(whole, "f1") - mean(kept, "f1"), -np.inf)
    bench.figure(f"{title}: F1 lost by {trial.classes[losses.argmax()]}, the worst class",
                 losses.max())


@case
def keep_quality(bench: Bench) -> None:
    """The rows of the table have macro-F1, the FPR, and the recall at 1% FPR."""
    for name in chosen_sets():
        read, normal = DATA_SETS[name]
        frame = read(bench.data)
        ways: dict[str, dict[str, Scores]] = {judge: {} for judge in JUDGES}
        sizes = []
        for seed in chosen_seeds():
            trial = Trial(frame, normal, seed)
            rows = kept_by_leanset(bench, frame, trial)
            sizes.append((len(trial.pool), len(rows)))
            for judge in JUDGES:
                for way, scores in {
                    "kept": trial.judge(judge, rows),
                    "all rows": cached(f"{name}-{seed}-{judge}", trial.judge, judge, trial.pool),
                    "random": trial.judge(judge, trial.pool[:len(rows)]),
                    "capped": trial.judge(judge, capped_classes(trial, len(rows))),
                }.items():
                    ways[judge].setdefault(way, []).append(scores)
        before, after = np.mean(sizes, axis=0)
        bench.figure(f"{name}: {after:,.0f} of {before:,.0f} rows kept", before / after,
                     "times fewer")
        for judge in JUDGES:
            report(bench, f"{name}, {judge}", trial, ways[judge])


@case
def keep_promise(bench: Bench) -> None:
    """A run breaks the promise if a held-out loss passes its limit by two standard errors."""
    broken = []
    for name in chosen_sets(FILES):
        sizes = []
        for seed in chosen_seeds(10):
            results = json.loads(bench.leanset(
                "reduce", bench.data / FILES[name], "--auto", "--holdout", "30%", "--seed", seed,
                "--json", runs=1).output)
            sizes.append(len(results["reduction"]["source_rows"]))
            losses = pl.DataFrame(results["losses"])
            lost = pl.col("all_rows") - pl.col("reduced")
            lost = pl.when(criterion="false_positive_rate").then(-lost).otherwise(lost)
            broken.append(losses.select((lost > pl.col("allowed") + 2 * pl.col("error")).any())
                          .item())
        bench.figure(f"{name}: {min(sizes):,} to {max(sizes):,} rows kept, and the promise broken "
                     f"{sum(broken[-len(sizes):])} times", max(sizes) / min(sizes), "times apart")
    bench.figure(f"the promise is broken in {sum(broken)} of {len(broken)} runs",
                 float(np.mean(broken)))


@case
def keep_speed(bench: Bench) -> None:
    def command(path: Path) -> list[Argument]:
        return ["reduce", path, "--auto", "--export", bench.scratch / "kept.csv"]

    for name in DATA_SETS:
        timed = bench.leanset(*command(bench.data / FILES[name]), "--holdout", "30%")
        bench.figure(f"reduce --auto, {name}", timed.seconds, "s")
    costs = []
    for rows in 100_000, 1_000_000:
        path = bench.scratch / "flows.csv"
        bench.leanset("synth", "--rows", rows, "--export", path, runs=1)
        timed = bench.leanset(*command(path), "--json", runs=1)
        costs.append((timed.seconds, max(json.loads(timed.output)["timing"]["peak_memory"]) / 1e6))
    for small, large, unit in zip(*costs, ["s", "MB"]):
        bench.figure(f"reduce --auto, 100,000 and 1,000,000 synthetic rows: {small:.3g} and "
                     f"{large:.4g} {unit}", large / small, "times as much")
