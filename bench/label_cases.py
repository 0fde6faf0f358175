"""pick: the labels that it saves, as an outside XGBoost judges them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from harness import Bench, case, table_row
from judging import DATA_SETS, Trial, cached, chosen_seeds, chosen_sets

# The labels in hand after each batch. A batch adds about a quarter.
TOTALS = [100, 125, 160, 200, 250, 315, 400, 500, 630, 800, 1000, 1250, 1600, 2000, 2500, 3150,
          4000]
JUDGED = [250, 500, 1000, 2000, 4000]
HEADLINE = 1000


def outcome(trial: Trial, order: Any, sizes: list[int], batches: list[int]) -> dict[str, Any]:
    """Of labelling rows in this order. A class is found when its batch is complete."""
    classes, firsts = np.unique(trial.y[order], return_index=True)
    found = math.inf
    if len(classes) == len(np.unique(trial.y[trial.distinct])):
        found = next((total for total in batches if total > firsts.max()), int(firsts.max()) + 1)
    scores = [trial.judge("XGBoost", order[:size]) for size in sizes]
    return {"sizes": sizes, "scores": [[one["macro_f1"], one["recall"]] for one in scores],
            "all_found": found}


def batch_sizes() -> Iterator[int]:
    return (after - before for before, after in zip(TOTALS, TOTALS[1:]))


def label_at_random(trial: Trial) -> dict[str, Any]:
    doubling = [JUDGED[0] * 2**step for step in range(12)]
    sizes = [size for size in doubling if 1.5 * size < len(trial.distinct)]
    return outcome(trial, trial.distinct, [*sizes, len(trial.distinct)], [])


def label_by_top_margin(trial: Trial) -> dict[str, Any]:
    """Each batch has the rows whose two highest scores, by the judge itself, are closest."""
    order, rest = np.split(trial.distinct, [TOTALS[0]])
    for count in batch_sizes():
        scores = np.sort(trial.scores("XGBoost", order, rest), axis=1)
        closest = np.argsort(scores[:, -1] - scores[:, -2], kind="stable")[:count]
        order, rest = np.append(order, rest[closest]), np.delete(rest, closest)
    return outcome(trial, order, JUDGED, TOTALS)


def label_by_pick(bench: Bench, frame: pl.DataFrame, trial: Trial) -> dict[str, Any]:
    """The pool has no labels, and each filled-in batch is one more file. Random rows cost too."""
    order = trial.distinct[:TOTALS[0]]
    pool = bench.saved("pool", frame[trial.pool].drop("class"))
    files = [bench.saved("start", frame[order])]
    for count in batch_sizes():
        files.append(bench.scratch / f"batch-{len(files)}.csv")
        bench.leanset("pick", *files[:-1], "--from", pool, "-n", count, "--seed", trial.seed,
                      "--export", files[-1], runs=1)
        batch = pl.read_csv(files[-1], infer_schema=False)
        rows = trial.pool[batch["source_row"].cast(pl.Int64).to_numpy()]
        batch.with_columns(frame["class"].gather(rows)).write_csv(files[-1])
        order = np.append(order, rows)
    return outcome(trial, order, JUDGED, TOTALS)


class Means:
    """Of one way of labelling, over the seeds."""

    def __init__(self, outcomes: list[dict[str, Any]]) -> None:
        # The last size of random labelling is the whole pool, which differs a little by seed.
        steps = min(len(one["sizes"]) for one in outcomes)
        self.sizes, scores = (np.mean([one[key][:steps] for one in outcomes], axis=0)
                              for key in ("sizes", "scores"))
        self.macro_f1, self.recall = scores.T
        self.all_found = float(np.mean([one["all_found"] for one in outcomes]))

    def labels_for(self, macro_f1: float) -> float:
        """Interpolated on a log scale. If no size reaches the score, it is the largest size."""
        best_so_far = np.maximum.accumulate(self.macro_f1)
        return math.exp(np.interp(macro_f1, best_so_far, np.log(self.sizes)))


def report(bench: Bench, name: str, picked: Means, margin: Means, random: Means) -> None:
    """A row for each size, with macro-F1 and then the recall, and then the figures."""
    for step, size in enumerate(random.sizes):
        cells = [f"{title} {way.macro_f1[step]:.3f}, {way.recall[step]:.3f}"
                 if step < len(way.sizes) else ""
                 for title, way in [("pick", picked), ("top margin", margin), ("random", random)]]
        saving = ""
        if step < len(picked.sizes):
            beyond = "over " if picked.macro_f1[step] > random.macro_f1.max() else ""
            saving = f"{beyond}{random.labels_for(picked.macro_f1[step]) / size:.1f}x fewer"
        print(table_row([f"{name}, {size:,.0f} labels", *cells, saving]), flush=True)

    steps = len(picked.sizes)
    step = JUDGED.index(HEADLINE)
    bench.figure(f"{name}: random labels for the macro-F1 of {JUDGED[step]:,} picked",
                 random.labels_for(picked.macro_f1[step]) / JUDGED[step], "times as many")
    bench.figure(f"{name}: macro-F1 less top margin's, at the worst size",
                 min(picked.macro_f1 - margin.macro_f1))
    bench.figure(f"{name}: recall at 1% FPR less random's, at the worst size",
                 min(picked.recall - random.recall[:steps]))
    bench.figure(f"{name}: labels until every class is found: pick {picked.all_found:,.0f}, "
                 f"top margin {margin.all_found:,.0f}, random {random.all_found:,.0f}",
                 random.all_found / picked.all_found, "times fewer")


@case
def pick_quality(bench: Bench) -> None:
    for name in chosen_sets():
        read, normal = DATA_SETS[name]
        frame = read(bench.data)
        picked, margin, random = [], [], []
        for seed in chosen_seeds():
            trial = Trial(frame, normal, seed)
            picked.append(label_by_pick(bench, frame, trial))
            margin.append(cached(f"{name}-{seed}-margin", label_by_top_margin, trial))
            random.append(cached(f"{name}-{seed}-random", label_at_random, trial))
        report(bench, name, Means(picked), Means(margin), Means(random))
