"""reduce: its speed, and the quality figures of docs/reduction.md."""

import json
from statistics import mean
from typing import Any

import data_sets as sets
from harness import Argument, Bench, case, table_row

GROUPS = "evaluation", "baseline", "random_sample"


def kdd(bench: Bench) -> list[Argument]:
    return [bench.data / sets.KDD_TRAINING, "--classes", "binary"]


def held_out(bench: Bench) -> dict[str, list[Argument]]:
    files = {"NSL-KDD": sets.NSL_TRAINING, "CIC-IDS2017": sets.CIC, "UNSW-NB15": sets.UNSW}
    return {name: [*sorted(bench.data.glob(pattern)), "--holdout", "30%"]
            for name, pattern in files.items()}


def reduce(bench: Bench, *arguments: Argument) -> Any:
    return json.loads(bench.leanset("reduce", *arguments, "--json", runs=1).output)


@case
def reduce_kdd(bench: Bench) -> None:
    ours = bench.leanset("reduce", *kdd(bench), "--export", bench.scratch / "ours.csv")
    pandas = bench.peer("pandas_reduce.py", kdd(bench)[0], bench.scratch / "theirs.csv", runs=2)
    bench.versus("reduce, KDD'99", ours.seconds, {"pandas, with no ranking": pandas.seconds}, 2)
    bench.figure("its memory", bench.peak_megabytes("reduce", *kdd(bench)), "MB", at_most=400)


@case
def reduce_auto_kdd(bench: Bench) -> None:
    timed = bench.leanset("reduce", *kdd(bench), "--test", bench.data / sets.KDD_TEST,
                          "--auto", "--json", runs=1)
    results = json.loads(timed.output)
    ours, unreduced, _ = (100 * results[group]["knn"]["accuracy"] for group in GROUPS)
    bench.figure("reduce --auto, KDD'99", timed.seconds, "s", at_most=15)
    bench.figure("its rows", results["reduction"]["rows"], "", at_most=247)
    bench.figure("its accuracy less the unreduced", ours - unreduced, "points", at_least=-0.1)


@case
def reduce_auto_quality(bench: Bench) -> None:
    """Rows, then the macro-F1 of the reduced rows, all rows and a random sample; five seeds."""
    for classifier in "knn", "forest":
        for name, data in held_out(bench).items():
            runs = [reduce(bench, *data, "--auto", "--classifier", classifier, "--seed", seed)
                    for seed in range(1, 6)]
            rows = mean(run["reduction"]["rows"] for run in runs)
            scores = [mean(run[group][classifier]["macro_f"] for run in runs) for group in GROUPS]
            print(table_row([f"{name}, {classifier}", f"{rows:,.0f}",
                             *(f"{score:.3f}" for score in scores)]), flush=True)


@case
def condense_quality(bench: Bench) -> None:
    """Each classifier's macro-F1 after HDR, and after condensing too."""
    classifiers = ["knn", "naive-bayes", "gaussian-nb", "svm", "forest"]
    for name, data in held_out(bench).items():
        for options in map(str.split, ["", "--condense"]):
            run = reduce(bench, *data, "-k", 10, *options, "--classifier", ",".join(classifiers))
            scores = [f"{run['evaluation'][one]['macro_f']:.3f}" for one in classifiers]
            print(table_row([" ".join([name, *options]), f"{run['reduction']['rows']:,}", *scores]))


@case
def compare_kdd(bench: Bench) -> None:
    ours = bench.leanset("compare", *kdd(bench), "--test", bench.data / sets.KDD_TEST,
                         "--scale", "linear", "--json", runs=1)
    table = json.loads(ours.output)["comparison"]
    bench.figure("compare, KDD'99", ours.seconds, "s")
    for name in ("HDR k=25", "OneR + AP"):
        seconds = table["reduction_seconds"][table["configurations"].index(name)]
        bench.figure(f"compare, KDD'99: {name}", seconds, "s")
