"""The Python package. Each side is timed inside its process, from a frame that is in memory.

The package must have been built for the Python that runs this, beside the program.
"""

import json
import sys
from typing import Any

import data_sets as sets
import numpy as np
from harness import Bench, case


def measure(bench: Bench, script: str, *arguments: Any) -> dict[str, Any]:
    return json.loads(bench.peer(script, *arguments, bench.program.parent / "python").output)


def curves(bench: Bench, estimator: str, *sides: str) -> list[dict[str, Any]]:
    """Twelve trials, of 500 to 8,000 rows, each tested on 10,000."""
    data = bench.saved("table", sets.kdd_families(bench.data / sets.NSL_TRAINING)[:50_000])
    return [measure(bench, "python_curve.py", side, estimator, data) for side in sides]


def own_estimator(bench: Bench, estimator: str) -> None:
    ours, theirs, alone = curves(bench, estimator, "leanset", "learning_curve", "share")
    job = f"Python curve, {estimator}, NSL-KDD"
    bench.versus(job, ours["seconds"], {"learning_curve": theirs["seconds"]}, 1)
    bench.figure("leanset's share of it, on one core",
                 100 * (1 - alone["estimator"] / alone["seconds"]), "%", at_most=10)
    one, other = np.array(ours["scores"]), np.array(theirs["scores"])
    error = np.sqrt((one.var(1, ddof=1) + other.var(1, ddof=1)) / one.shape[1])
    bench.figure("its largest difference in macro-F1",
                 float(np.max(abs(one.mean(1) - other.mean(1)) / error)), "standard errors")


@case
def python_boosting(bench: Bench) -> None:
    own_estimator(bench, "xgboost")
    own_estimator(bench, "lightgbm")


@case
def python_gil(bench: Bench) -> None:
    own_estimator(bench, "mlp")
    own_estimator(bench, "python")


@case
def python_forest(bench: Bench) -> None:
    own_estimator(bench, "forest")
    (ours,), (theirs,) = curves(bench, "built-in", "leanset"), curves(bench, "forest",
                                                                      "learning_curve")
    bench.versus("Python curve, built-in forest, NSL-KDD", ours["seconds"],
                 {"learning_curve": theirs["seconds"]}, 6)


@case
def python_frame(bench: Bench) -> None:
    rows = 1_000_000
    cic = sets.cic_ids2017(bench.data).sample(rows, with_replacement=True, seed=1)
    for name, frame in {"CIC-IDS2017's rows, drawn again": cic,
                        "synthetic numbers that never repeat": sets.floats(rows, 80)}.items():
        pickled = bench.scratch / "frame.pickle"
        frame.to_pandas().to_pickle(pickled)
        ours = measure(bench, "python_frame.py", pickled)
        text = measure(bench, "python_frame.py", bench.saved("frame", frame))
        bench.versus(f"inspect a frame of 1M x {frame.width - 1}, {name}", ours["seconds"],
                     {"leanset on its CSV file": text["seconds"]}, 1)
        bench.figure("the memory that it adds", ours["added"] / ours["frame"], "x the frame's",
                     at_most=1.5)


@case
def python_import(bench: Bench) -> None:
    code = f"import sys; sys.path.insert(0, '{bench.program.parent / 'python'}'); import leanset"
    seconds = bench.time(sys.executable, "-c", code).seconds
    bench.figure("Python's start and `import leanset`", seconds, "s", at_most=0.3)
