"""reduce: its speed, and the quality figures of docs/validation.md."""

import json
from statistics import mean
from typing import Any

import data_sets as sets
import numpy as np
from harness import Argument, Bench, case, table_row
from judging import chosen_seeds, chosen_sets

GROUPS = "evaluation", "baseline", "random_sample", "capped_classes"
SEARCH = "--auto", "--classifier", "knn"
OTHER_SETS = {"web attacks": "cic-ids2017/web-attacks-sample.csv",
              "Modbus": "ton-iot/Train_Test_IoT_Modbus.csv.gz"}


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
    bench.versus("reduce, KDD'99", ours.seconds, {"pandas, with no ranking": pandas.seconds})
    bench.figure("its memory", bench.peak_megabytes("reduce", *kdd(bench)), "MB")


@case
def reduce_auto_kdd(bench: Bench) -> None:
    """The time of one search for bins, and the worst figures of ten seeds."""
    job = [*kdd(bench), "--test", bench.data / sets.KDD_TEST, *SEARCH]
    bench.figure("reduce --auto for knn, KDD'99", bench.leanset("reduce", *job).seconds, "s")
    runs = [reduce(bench, *job, "--seed", seed) for seed in chosen_seeds(10)]
    scores = [run["evaluation"]["knn"] for run in runs]
    bench.figure("its most rows", max(run["reduction"]["rows"] for run in runs))
    bench.figure("its highest error rate", 100 * max(1 - one["accuracy"] for one in scores), "%")
    bench.figure("its highest FPR", 100 * max(one["false_positive_rate"] for one in scores), "%")


def contradicts_promise(losses: Any) -> bool:
    signs = np.where(np.array(losses["criterion"]) == "false_positive_rate", -1, 1)
    amounts = signs * np.subtract(losses["all_rows"], losses["reduced"])
    return bool(np.any(amounts - losses["allowed"] > 2 * np.array(losses["error"])))


def search_cells(runs: list[Any]) -> list[str]:
    """The sizes; mean macro-F1 in the answer's four rows; mean FPR in two; the contradictions."""
    def means(score: str) -> list[float]:
        return [mean(run[group]["knn"][score] or 0 for run in runs) for group in GROUPS]

    rows = [run["reduction"]["rows"] for run in runs]
    ratio = sum(runs[0]["reduction"]["rows_before"]) / mean(rows)
    has_normal_class = runs[0]["evaluation"]["knn"]["has_normal_class"]
    return [f"{min(rows):,} to {max(rows):,}",
            f"{ratio:.1f}x" if ratio < 10 else f"{ratio:.0f}x",
            *(f"{score:.3f}" for score in means("macro_f")),
            *(f"{rate:.2%}" if has_normal_class else "-"
              for rate in means("false_positive_rate")[:2]),
            str(sum(contradicts_promise(run["losses"]) for run in runs))]


@case
def reduce_auto_quality(bench: Bench) -> None:
    """The search for bins, with ten seeds on each data set."""
    inputs = held_out(bench)
    for name, path in OTHER_SETS.items():
        inputs[name] = [bench.data / path, "--holdout", "30%"]
    for name in chosen_sets(inputs):
        runs = [reduce(bench, *inputs[name], *SEARCH, "--seed", seed) for seed in chosen_seeds(10)]
        print(table_row([name, *search_cells(runs)]), flush=True)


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
