"""How well the default forecast predicts curves that were then measured, and how long it takes."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from harness import Bench, case

CIC = "cic-ids2017/by-class"
HELD_OUT = {
    "CIC-IDS2017": [CIC],
    "IoT-23": ["iot23/conn.log.labeled"],
    "KDD'99 10%": ["kdd99/kddcup.data_10_percent.gz"],
    "KDD'99 test, attack names": ["kdd99/corrected.gz", "--classes", "raw", "--head", "100000"],
}
# Data sets that the forecast's constants were chosen on.
FAMILIAR = {
    "NSL-KDD": ["nsl-kdd/KDDTrain+.txt.gz", "--head", "62984"],
    "NSL-KDD test, attack names": ["nsl-kdd/KDDTest+.txt.gz", "--classes", "raw"],
    "UNSW-NB15": ["unsw-nb15/UNSW_NB15_training-set.zip"],
    "web attacks": ["cic-ids2017/web-attacks-sample.csv"],
}
# The slower classifiers get fewer trials.
TRIALS = {
    "naive-bayes": "--sizes 1%:20%:1%,25%:90%:5% --repeats 10",
    "gaussian-nb": "--sizes 1%:20%:1%,25%:90%:5% --repeats 10",
    "knn": "--sizes 1%:10%:1%,12%:20%:2%,30%:90%:10% --repeats 5",
    "forest": "--sizes 1%,2%,3%,5%,7%,10%,14%,20%,30%,40%,50%,70%,90% --repeats 5 --trees 20",
}
SEED = 7  # The constants were chosen on the samples of other seeds.


class Outcome(NamedTuple):
    """Mean absolute errors, then the share of means in the 90% interval, and its mean width."""
    forecast: float
    power: float
    shifted_power: float
    last_value: float
    held: float
    width: float


def backtest(bench: Bench, curve: Path, cutoff: str) -> list[Outcome]:
    """For each class that is tested on both sides of the cutoff."""
    with h5py.File(curve) as archive:
        sizes, means = archive["points/sizes"][:], archive["points/mean"][:]
        classes = len(archive["curve/classes"])
    output = bench.scratch / "forecast.h5"
    bench.leanset("forecast", curve, "--fit-to", cutoff, "--at", ",".join(map(str, sizes)),
                  "-o", output, runs=1)
    outcomes = []
    with h5py.File(output) as archive:
        known = sizes <= archive["fit"].attrs["fit_to"]
        for series in range(classes):
            defined = ~np.isnan(means[:, series])
            later = defined & ~known
            if not later.any() or (defined & known).sum() < 4:
                continue
            x, y = sizes[later], means[later, series]
            estimate, lower, upper = (archive["forecast"][side][:][later, series]
                                      for side in ("estimate", "lower", "upper"))
            a, alpha = archive["fit/power/parameters"][series]
            shifted_a, b, shifted_alpha = archive["fit/shifted_power/parameters"][series]
            guesses = [estimate, a * x ** alpha, shifted_a * (x - b) ** shifted_alpha,
                       means[defined & known, series][-1]]
            errors = [np.abs(np.clip(guess, 0, 1) - y).mean() for guess in guesses]
            outcomes.append(Outcome._make([*errors, ((lower <= y) & (y <= upper)).mean(),
                                           (upper - lower).mean()]))
    return outcomes


def judge(bench: Bench, data_sets: Mapping[str, list[str]]) -> None:
    curve = bench.scratch / "curve.h5"
    ratios, against_last, outcomes = [], [], []
    for name, (path, *options) in data_sets.items():
        for classifier, trials in TRIALS.items():
            bench.leanset("curve", bench.data / path, *options, "--classifier", classifier,
                          *trials.split(), "--seed", SEED, "-o", curve, runs=1)
            mean = Outcome._make(np.mean([outcome for cutoff in ("10%", "20%", "50%")
                                          for outcome in backtest(bench, curve, cutoff)], axis=0))
            outcomes.append(mean)
            ratios.append(mean.forecast / min(mean.power, mean.shifted_power))
            against_last.append(mean.forecast / mean.last_value)
            bench.figure(f"{name}, {classifier}: error {mean.forecast:.4f}", ratios[-1],
                         "of the paper's")
    overall = Outcome._make(np.mean(outcomes, axis=0))
    bench.figure("error over the paper's better model, geometric mean",
                 np.exp(np.log(ratios).mean()), "", at_most=0.5)
    bench.figure("error over the last value's, geometric mean",
                 np.exp(np.log(against_last).mean()), "", at_most=1)
    bench.figure("means in the 90% interval", 100 * overall.held, "%", at_least=85, at_most=97)
    bench.figure("mean width of the interval", overall.width, "")


@case
def forecast_held_out(bench: Bench) -> None:
    judge(bench, HELD_OUT)


@case
def forecast_familiar(bench: Bench) -> None:
    judge(bench, FAMILIAR)


@case
def forecast_time(bench: Bench) -> None:
    curve = bench.scratch / "curve.h5"
    bench.leanset("curve", bench.data / CIC, "-o", curve, runs=1)
    timed = bench.leanset("forecast", curve, "--target", "0.99")
    bench.figure("forecast on a 16-class archive", timed.seconds, "s", at_most=1)
