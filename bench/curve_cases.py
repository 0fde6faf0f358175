"""Default learning curves, and the paper's with Naive Bayes.

A peer's trials are timed on some sizes, and scaled to all.
"""

import data_sets as sets
import polars as pl
from harness import BENCH, Bench, case

TRIALS = 500
PAPER = "--classifier naive-bayes --duplicates keep --sizes 1%:50%:1% --repeats 10".split()


def peer_times(bench: Bench, frame: pl.DataFrame, stride: int) -> tuple[float, float]:
    """scikit-learn's and Weka's seconds for the paper's curve, from every stride-th size once.

    Both get the table ready to use, and neither is charged for starting or for reading it.
    """
    arff = bench.scratch / "table.arff"
    sets.write_arff({arff: frame})
    percents = [str(percent) for percent in range(stride // 2 + 1, 51, stride)]
    csv = bench.saved("table", frame)
    sklearn = bench.peer("naive_bayes_curve.py", csv, bench.cores, *percents)
    weka = bench.weka(BENCH / "peers" / "NaiveBayesCurve.java", arff, bench.cores, *percents)
    scale = TRIALS / len(percents)
    return float(sklearn.output) * scale, float(weka.output) * scale


@case
def curve_default(bench: Bench) -> None:
    archive = bench.scratch / "curve.h5"
    files = sorted(bench.data.glob(sets.CIC))
    cic = bench.leanset("curve", *files, "--target", "0.95", "-o", archive)
    bench.figure("default curve, CIC-IDS2017's 16 classes", cic.seconds, "s")
    bench.figure("its answer", len(cic.output.splitlines()), "lines")
    for name, path in {"UNSW-NB15": sets.UNSW, "KDD'99": sets.KDD_TRAINING}.items():
        timed = bench.leanset("curve", bench.data / path, "-o", archive)
        bench.figure(f"default curve, {name}", timed.seconds, "s")


@case
def curve_picked(bench: Bench) -> None:
    inputs = {"NSL-KDD": [bench.data / sets.NSL_TRAINING],
              "CIC-IDS2017": sorted(bench.data.glob(sets.CIC))}
    for name, files in inputs.items():
        timed = bench.leanset("curve", *files, "--sampling", "picked", runs=1)
        print(timed.output, flush=True)
        bench.figure(f"curve of picked rows, {name}", timed.seconds, "s")


@case
def curve_nsl_kdd(bench: Bench) -> None:
    data = bench.data / sets.NSL_TRAINING
    curve = ["curve", str(data), "--head", "62984", *PAPER]
    whole = bench.leanset(*curve, "-o", bench.scratch / "curve.h5")
    sklearn, weka = peer_times(bench, sets.kdd_families(data)[:62984], stride=1)
    job = "curve, naive-bayes, 62,984 NSL-KDD rows"
    bench.versus(job, whole.seconds, {"scikit-learn (50 trials x 10)": sklearn})
    bench.versus(job, whole.seconds, {"Weka (50 trials x 10)": weka})
    alone, shared = (bench.phase("trials", *curve, "--threads", threads) for threads in (1, 2))
    bench.figure("its trials, 1 thread over 2", alone / shared, "x")
    bench.figure("its memory", bench.peak_megabytes(*curve), "MB")


@case
def curve_unsw(bench: Bench) -> None:
    data = bench.data / sets.UNSW
    seconds = bench.leanset("curve", data, *PAPER, "-o", bench.scratch / "curve.h5").seconds
    sklearn, weka = peer_times(bench, sets.unsw_nb15(bench.data), stride=5)
    job = "curve, naive-bayes, UNSW-NB15"
    bench.versus(job, seconds, {"scikit-learn (10 trials x 50)": sklearn})
    bench.versus(job, seconds, {"Weka (10 trials x 50)": weka})
