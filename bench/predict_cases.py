"""predict: its speed, and the false positive rates of docs/validation.md."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import data_sets as sets
import numpy as np
import polars as pl
from harness import Argument, Bench, case, table_row
from judging import DATA_SETS, Trial, chosen_seeds, chosen_sets

NEW_ROWS = 1_000_000
# What `predict` is given to train on, by name.
Ways = dict[str, list[Argument]]


@case
def predict_speed(bench: Bench) -> None:
    """Whole processes. The new rows are NSL-KDD's over again, and then synthetic flows."""
    nsl = sets.kdd_families(bench.data / sets.NSL_TRAINING).sample(fraction=1, shuffle=True, seed=1)
    flows = bench.scratch / "flows.csv"
    bench.leanset("synth", "--rows", NEW_ROWS + 5000, "--export", flows, runs=1)
    synthetic = pl.read_csv(flows, infer_schema_length=None)
    nsl_again = pl.concat([nsl] * (NEW_ROWS // len(nsl) + 1))[:NEW_ROWS]
    for name, training, new in (("5,000 rows of NSL-KDD", nsl[:5000], nsl_again),
                                ("all of NSL-KDD", nsl, nsl_again),
                                ("5,000 synthetic flows", synthetic[:5000], synthetic[5000:])):
        files = bench.saved("training", training), bench.saved("new", new.drop("class"))
        arguments = ("predict", files[0], "--on", files[1], "--fpr", "0.1%",
                     "--export", bench.scratch / "ours.csv")
        peer = bench.peer("predict.py", *files, bench.scratch / "theirs.csv", "0.001")
        bench.versus(f"predict a million rows from {name}", bench.leanset(*arguments).seconds,
                     {"pandas and scikit-learn": peer.seconds})
        bench.figure("its memory", bench.peak_megabytes(*arguments), "MB")


def one_rate(bench: Bench, training: list[Argument], new: Path, is_normal: np.ndarray,
             fpr: float, seed: int) -> list[float] | None:
    """Normal rows for the threshold, new normal rows, their rate, and the recall; or a refusal."""
    output = bench.scratch / "scored.csv"
    try:
        results = bench.leanset("predict", *training, "--on", new, "--fpr", str(fpr),
                                "--seed", seed, "--export", output, "--json", runs=1).output
    except ChildProcessError as error:
        if "distinct normal rows" not in str(error):
            raise
        return None
    alerts = pl.read_csv(output, columns=["alert"])["alert"].to_numpy()
    return [json.loads(results)["prediction"]["threshold"]["normal_rows"], is_normal.sum(),
            alerts[is_normal].mean(), alerts[~is_normal].mean()]


def report_rates(title: str, fpr: float, runs: list[list[float] | None]) -> None:
    """The worst run is in binomial deviations: of the new rows, and with the threshold's rows."""
    done = [run for run in runs if run]
    cells = [f"refused {len(runs) - len(done)} of {len(runs)}"] if len(done) < len(runs) else []
    if done:
        held, new, rates, recalls = np.array(done).T
        errors = abs(rates - fpr) / np.sqrt(fpr * (1 - fpr))
        cells = [f"{held.mean():,.0f} set it, {new.mean():,.0f} new", f"{rates.mean():.3%}",
                 f"{rates.min():.3%} to {rates.max():.3%}",
                 f"worst {max(errors / np.sqrt(1 / new)):.1f}, "
                 f"{max(errors / np.sqrt(1 / new + 1 / held)):.1f}",
                 f"recall {recalls.mean():.4f}", *cells]
    print(table_row([title, f"{fpr:.1%}", *cells]), flush=True)


def measure_rates(bench: Bench, prepare: Callable[[Path, pl.Series, int], Ways]) -> None:
    """`prepare(training rows, their classes, seed)` makes the files that `predict` is given."""
    for name in chosen_sets():
        read, normal = DATA_SETS[name]
        frame = read(bench.data)
        runs = defaultdict(list)
        for seed in chosen_seeds():
            trial = Trial(frame, normal, seed)
            new = bench.saved("new", frame[trial.test].drop("class"))
            is_normal = trial.y[trial.test] == trial.normal
            training = frame[trial.pool]
            ways = prepare(bench.saved("all", training), training["class"], seed)
            for way, files in ways.items():
                for fpr in 0.01, 0.001:
                    runs[way, fpr].append(one_rate(bench, files, new, is_normal, fpr, seed))
        for (way, fpr), outcomes in runs.items():
            report_rates(f"{name}, {way}", fpr, outcomes)


@case
def predict_rates(bench: Bench) -> None:
    measure_rates(bench, lambda training, classes, seed: {"all rows": [training]})


@case
def predict_rates_lean(bench: Bench) -> None:
    def prepare(training: Path, classes: pl.Series, seed: int) -> Ways:
        lean = bench.scratch / "lean.csv"
        bench.leanset("reduce", training, "--auto", "--seed", seed, "--export", lean, runs=1)
        return {"lean set": [lean], "lean set, calibrated": [lean, "--calibrate", training]}

    measure_rates(bench, prepare)


@case
def predict_rates_picked(bench: Bench) -> None:
    """2,000 labels in five batches, from none."""
    def label(pool: Path, classes: pl.Series, seed: int, share: str) -> list[Argument]:
        files: list[Argument] = []
        for count in 200, 200, 400, 600, 600:
            path = bench.scratch / f"batch-{share}-{len(files)}.csv"
            bench.leanset("pick", *files, "--from", pool, "-n", count, "--random", share,
                          "--seed", seed, "--export", path, runs=1)
            batch = pl.read_csv(path, infer_schema=False)
            batch.with_columns(classes.gather(batch["source_row"].cast(pl.Int64))).write_csv(path)
            files.append(path)
        return files

    def prepare(training: Path, classes: pl.Series, seed: int) -> Ways:
        batches = label(training, classes, seed, "0.1")
        return {"picked": batches, "picked, calibrated": [*batches, "--calibrate", training],
                "half picked, half random": label(training, classes, seed, "0.5")}

    measure_rates(bench, prepare)
