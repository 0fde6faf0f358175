"""How well the default forecast predicts curves that were then measured, and how long it takes.

The correction has been learnt from these data sets. learn_forecast.py holds each of them out."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import polars as pl
from sklearn.isotonic import isotonic_regression

import data_sets
import forecast_curves
from forecast_curves import Floats
from harness import Argument, Bench, case

TARGETS = "0.5,0.7,0.8,0.9,0.95,0.99"
# A class with fewer rows than this in a pilot is rare.
RARE_ROWS = 20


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


@case
def forecast_traffic(bench: Bench) -> None:
    ratios, against_last, outcomes = [], [], []
    for name, curve in forecast_curves.traffic_curves(bench, True, forecast_curves.JUDGED_SEED):
        mean = Outcome._make(np.mean([outcome for cutoff in forecast_curves.CUTOFFS
                                      for outcome in backtest(bench, curve, f"{cutoff:.0%}")], 0))
        outcomes.append(mean)
        ratios.append(mean.forecast / min(mean.power, mean.shifted_power))
        against_last.append(mean.forecast / mean.last_value)
        bench.figure(f"{name}: error {mean.forecast:.4f}", ratios[-1], "of the paper's")
    overall = Outcome._make(np.mean(outcomes, axis=0))
    bench.figure("error over the paper's better model, geometric mean",
                 np.exp(np.log(ratios).mean()))
    bench.figure("error over the last value's, geometric mean",
                 np.exp(np.log(against_last).mean()))
    bench.figure("means in the 90% interval", 100 * overall.held, "%")
    bench.figure("mean width of the interval", overall.width)


def forecast_of(bench: Bench, *arguments: Argument) -> dict[str, Any]:
    return dict(json.loads(bench.leanset("forecast", *arguments, "--json", runs=1).output))


@case
def forecast_lcdb(bench: Bench) -> None:
    """One file holds all the curves. Each has a model of its own, so none informs another."""
    curves = [curve for curve in forecast_curves.lcdb_curves(bench.data)
              if curve.sizes[-1] >= forecast_curves.LARGE_CURVE]
    sizes = np.unique(np.concatenate([curve.sizes for curve in curves])).astype(int)
    pow4 = np.mean([np.abs(curve.pow4() - curve.scores)[curve.tenth():].mean() for curve in curves])
    for form, (has_model, has_errors) in forecast_curves.FORMS.items():
        points = pl.concat(pl.DataFrame({
            "model": f"{curve.learner if has_model else 'curve'} {place}", "size": curve.sizes,
            "score": curve.scores, "standard_error": curve.errors if has_errors else None,
        })[:curve.tenth()] for place, curve in enumerate(curves))
        forecast = forecast_of(bench, bench.saved("points", points),
                               "--at", ",".join(map(str, sizes)))["forecast"]
        sides = np.array([forecast[side] for side in ("estimate", "lower", "upper")])
        errors, held = [], []
        for place, curve in enumerate(curves):
            estimate, lower, upper = sides[:, np.searchsorted(sizes, curve.sizes), place]
            errors.append(np.abs(estimate - curve.scores)[curve.tenth():].mean())
            held.append(lower[-1] <= curve.scores[-1] <= upper[-1])
        bench.figure(f"{len(curves)} LCDB curves, {form}: error", np.mean(errors) / pow4,
                     "of POW4's")
        bench.figure("last means in the 90% interval", 100 * np.mean(held), "%")


def true_curves(whole: Path) -> dict[str, tuple[Floats, Floats]]:
    """Each class's log sizes and mean scores."""
    with h5py.File(whole) as archive:
        times, means = np.log(archive["points/sizes"][:]), archive["points/mean"][:].T
        return {name: (times[~np.isnan(own)], own[~np.isnan(own)])
                for name, own in zip(archive["curve/classes"].asstr(), means)}


def judge_ranges(targets: dict[str, Any], truths: dict[str, tuple[Floats, Floats]],
                 tally: dict[str, list[float]]) -> None:
    """The truth is where the whole curve, made monotonic, crosses the target."""
    for name, score, lower, upper in zip(targets["series"], targets["score"],
                                         targets["rows_lower"], targets["rows_upper"]):
        if lower is None:
            continue
        times, means = truths[name]
        rising = isotonic_regression(means)
        if rising[-1] < score:
            tally["ranges that allow for a target that all the rows do not reach"].append(
                upper is None or np.log(upper) > times[-1])
            continue
        needed = float(np.exp(np.interp(score, rising, times)))
        holds = lower <= needed <= (upper or np.inf)
        tally["ranges that start above the rows needed"].append(needed < lower)
        tally["ranges that hold the rows needed"].append(holds)
        if upper is not None:
            tally["ranges with an upper end that hold them"].append(holds)


@case
def forecast_pilots(bench: Bench) -> None:
    """Forecasts from small samples, against the curve of all the rows."""
    later = 10 * forecast_curves.PILOT_ROWS
    for data, whole, pilots in forecast_curves.pilot_curves(bench):
        truths = true_curves(whole)
        tally: dict[str, list[float]] = defaultdict(list)
        for pilot in pilots:
            results = forecast_of(bench, pilot, "--target", TARGETS, "--at", later)
            forecast = results["forecast"]
            judge_ranges(forecast["targets"], truths, tally)
            for name, rows, lower, upper in zip(forecast["series"], results["points"]["available"],
                                                forecast["lower"][0], forecast["upper"][0]):
                if name in truths and lower is not None:
                    kind = "rare" if rows < RARE_ROWS else "other"
                    tally[f"10x intervals of {kind} classes that hold"].append(
                        lower <= np.interp(np.log(later), *truths[name]) <= upper)
                    tally[f"10x intervals of {kind} classes, width"].append(upper - lower)
        for name, outcomes in sorted(tally.items()):
            bench.figure(f"{data}: {name} ({len(outcomes)})", 100 * float(np.mean(outcomes)), "%")


@case
def forecast_sampled(bench: Bench) -> None:
    """Each class's score "now" from a 25th of the rows, against that from all of them."""
    def now(*arguments: Argument) -> Floats:
        results = json.loads(bench.leanset("curve", *arguments, "--json", runs=1).output)
        return np.array([results["forecast"][name][:len(results["curve"]["classes"])]
                         for name in ("current", "current_lower", "current_upper")], float)

    inputs = {"NSL-KDD": (data_sets.NSL_TRAINING, 125_973), "UNSW-NB15": (data_sets.UNSW, 82_332),
              "CIC-IDS2017": ("cic-ids2017/by-class", 43_419)}
    for name, (path, rows) in inputs.items():
        truth = now(bench.data / path)[0]
        runs = [now(bench.data / path, "--pool-rows", rows // 25, "--seed", seed)
                for seed in range(1, 11)]
        estimate, lower, upper = np.stack(runs, axis=1)
        is_forecast = ~np.isnan(lower)
        job = f"{name}: {is_forecast.sum()} forecasts of {is_forecast.size}"
        bench.figure(f"{job}, median error", float(np.median(abs(estimate - truth)[is_forecast])))
        bench.figure(f"{job}, mean error", abs(estimate - truth)[is_forecast].mean())
        bench.figure(f"{job}, in the 90% interval",
                     100 * ((lower <= truth) & (truth <= upper))[is_forecast].mean(), "%")
        bench.figure(f"{job}, its mean width", (upper - lower)[is_forecast].mean())


@case
def forecast_time(bench: Bench) -> None:
    curve = bench.scratch / "curve.h5"
    bench.leanset("curve", bench.data / "cic-ids2017/by-class", "-o", curve, runs=1)
    timed = bench.leanset("forecast", curve, "--target", "0.99")
    bench.figure("forecast on a 16-class archive", timed.seconds, "s")
