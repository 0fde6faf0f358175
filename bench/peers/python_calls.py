"""python_calls.py FOLDER RUNS PACKAGE: leanset's calls on frames. Prints the seconds of each.

FOLDER has the files that in_process.py reads. A call's time includes fetching its answer as a frame
or an array. Under mpirun, the first rank prints.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

import in_process


def calls(training: Any, test: Any, tenth: Any) -> dict[str, Callable[[], Any]]:
    import leanset

    def run(command: str, *data: Any, **options: Any) -> Any:
        results[command] = getattr(leanset, command)(*data, quiet=True, **options)
        return results[command]

    results: dict[str, Any] = {}
    X, y = training.drop(columns="class"), training["class"]
    hdr = leanset.HDR()
    return {
        "inspect": lambda: run("inspect", training).table,
        "audit": lambda: run("audit", training).findings,
        "curve": lambda: run("curve", training, test=test, sizes=in_process.SHARES,
                             repeats=in_process.REPEATS, duplicates="keep").table,
        "forecast": lambda: run("forecast", results["curve"], target=0.9).table,
        "evaluate": lambda: run("evaluate", training, test=test, classifier="forest").table,
        "pick": lambda: X.iloc[run("pick", tenth, X, n=in_process.PICKED).rows],
        "predict": lambda: run("predict", tenth, on=X, fpr=in_process.FPR).predictions,
        "rank": lambda: run("rank", training).table,
        "reduce --auto": lambda: training.iloc[run("reduce", training, auto=True).rows],
        "reduce": lambda: run("reduce", training).binned,
        "apply": lambda: run("apply", results["reduce"], training),
        "compare": lambda: run("compare", training, test=test).table,
        "HDR.fit": lambda: hdr.fit(X, y),
        "HDR.transform": lambda: hdr.transform(X),
        "Reducer.fit_resample": lambda: leanset.Reducer().fit_resample(X, y)}


if __name__ == "__main__":
    folder, runs, package = sys.argv[1:]
    sys.path.insert(0, package)
    training, test, tenth = in_process.read(folder)
    calls(tenth, test, tenth)["inspect"]()  # It loads the libraries.
    seconds = in_process.time_calls(calls(training, test, tenth), int(runs))
    if os.environ.get("PMIX_RANK", "0") == "0":
        print(json.dumps(seconds))
