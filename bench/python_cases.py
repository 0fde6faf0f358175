"""The Python package. Each side is timed inside its process, from a frame that is in memory.

The package must have been built for the Python that runs this, beside the program.
"""

import json
import sys
from typing import Any

import data_sets as sets
import numpy as np
from breadth_inputs import INPUTS
from harness import Argument, Bench, case, peer_command
from peers import in_process

# The calls whose peers would take minutes on an input, and so are not run.
SLOW_PEERS: dict[str, list[str]] = {
    "small": [],
    "cic": ["audit", "rank", "reduce", "HDR.fit"],
    "kdd": ["audit", "rank", "reduce", "HDR.fit", "curve", "evaluate"]}


def measure(bench: Bench, script: str, *arguments: Any) -> dict[str, Any]:
    return json.loads(bench.peer(script, *arguments, bench.program.parent / "python").output)


def curves(bench: Bench, estimator: str, *sides: str) -> list[dict[str, Any]]:
    """Twelve trials, of 500 to 8,000 rows, each tested on 10,000."""
    data = bench.saved("table", sets.kdd_families(bench.data / sets.NSL_TRAINING)[:50_000])
    return [measure(bench, "python_curve.py", side, estimator, data) for side in sides]


def own_estimator(bench: Bench, estimator: str) -> None:
    ours, theirs, alone = curves(bench, estimator, "leanset", "learning_curve", "share")
    job = f"Python curve, {estimator}, NSL-KDD"
    bench.versus(job, ours["seconds"], {"learning_curve": theirs["seconds"]})
    bench.figure("leanset's share of it, on one core",
                 100 * (1 - alone["estimator"] / alone["seconds"]), "%")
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
                 {"learning_curve": theirs["seconds"]})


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
                     {"leanset on its CSV file": text["seconds"]})
        bench.figure("the memory that it adds", ours["added"] / ours["frame"], "x the frame's")


def program_calls(bench: Bench) -> dict[str, list[Argument]]:
    """The jobs of peers/python_calls.py, on the same rows as CSV."""
    training, test, tenth, features = (bench.scratch / f"{name}.csv"
                                       for name in ("training", "test", "tenth", "features"))
    curve, reduction = bench.scratch / "curve.h5", bench.scratch / "reduction.h5"
    export: list[Argument] = ["--export", bench.scratch / "export.csv"]
    return {
        "inspect": ["inspect", training],
        "audit": ["audit", training],
        "curve": ["curve", training, "--test", test, "--repeats", in_process.REPEATS, "-o", curve,
                  "--sizes", ",".join(f"{share:.0%}" for share in in_process.SHARES),
                  "--duplicates", "keep"],
        "forecast": ["forecast", curve, "--target", "0.9"],
        "evaluate": ["evaluate", training, "--test", test, "--classifier", "forest"],
        "pick": ["pick", tenth, "--from", features, "-n", in_process.PICKED, *export],
        "predict": ["predict", tenth, "--on", features, "--fpr", str(in_process.FPR), *export],
        "rank": ["rank", training],
        "reduce --auto": ["reduce", training, "--auto"],
        "reduce": ["reduce", training, "-o", reduction],
        "apply": ["apply", reduction, training, *export],
        "compare": ["compare", training, "--test", test]}


@case
def python_calls(bench: Bench) -> None:
    """Every call in a warm process. For the ranks, `mpirun` must be that of the program's MPI."""
    for name, slow_peers in SLOW_PEERS.items():
        training, test = INPUTS[name].make(bench.data)
        for part, frame in {"training": training, "test": test, "features": training.drop("class"),
                            "tenth": training[:len(training) // 10]}.items():
            bench.saved(part, frame)
        runs = bench.runs if INPUTS[name].small else 1
        script = peer_command("python_calls.py", bench.scratch, runs,
                              bench.program.parent / "python")
        ours = json.loads(bench.time(*script, runs=1).output)
        ranks = json.loads(bench.time(*bench.launcher(bench.cores), *script, runs=1).output)
        program = {call: bench.leanset(*arguments, runs=runs).seconds
                   for call, arguments in program_calls(bench).items()}
        peer = peer_command("pandas_calls.py", bench.scratch, runs, *slow_peers)
        peers = json.loads(bench.time(*peer, runs=1).output)
        for call, seconds in ours.items():
            job = f"Python {call}, {name} (on {bench.cores} ranks {ranks[call]:.3g} s"
            job += f", the program {program[call]:.3g} s)" if call in program else ")"
            if call in peers:
                bench.versus(job, seconds, dict([peers[call]]))
            else:
                bench.figure(job, seconds, "s")


@case
def python_import(bench: Bench) -> None:
    code = f"import sys; sys.path.insert(0, '{bench.program.parent / 'python'}'); import leanset"
    seconds = bench.time(sys.executable, "-c", code).seconds
    bench.figure("Python's start and `import leanset`", seconds, "s")
