"""Joins an archive's tidy tables into those that answer a command's question."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from .results import Result

# What a reduction's classifiers were trained on, by the group that holds their scores.
TRAINING_SETS = {"evaluation": "reduced", "baseline": "all rows", "random_sample": "random sample",
                 "capped_classes": "capped classes"}
SCORES = ["accuracy", "macro_f", "detection_recall", "false_positive_rate", "recall_at_fpr"]
AVERAGES = 3


def indexed(result: Result, name: str, axis: str, index_name: str) -> pd.DataFrame:
    return result.tables[name].set_index(axis).rename_axis(index_name)


def forecast_lines(result: Result, averages: bool) -> pd.DataFrame:
    lines = pd.DataFrame(result._handle.forecast_table()).set_index("class")
    is_average = lines.pop("is_average")
    # A file of points may have no classes.
    return lines if is_average.all() else lines[is_average == averages]


def label_budget(result: Result, averages: bool) -> pd.DataFrame:
    series = result.tables["budget-by-series"]
    targets = result.tables["budget-targets-by-target"].drop(columns=["target", "series_name"])
    series = series.iloc[-AVERAGES:] if averages else series.iloc[:-AVERAGES]
    lines = series.join(targets.set_index("series_index").rename(columns={"score": "target"}))
    return lines.set_index("series").rename_axis("class")


def classifiers(result: Result, group: str) -> list[str]:
    return [path.split("/", 2)[2] for path in result.attributes if path.startswith(f"/{group}/")]


def class_scores(result: Result, group: str, classifier: str) -> pd.DataFrame:
    arrays = {name: values for name, (_, values) in
              result._tree.arrays(f"/{group}/{classifier}").items()}
    table = pd.DataFrame({"classifier": classifier, "training_rows": arrays["training_counts"],
                          "test_rows": arrays["confusion"].sum(axis=1)},
                         pd.Index(arrays["classes"], name="class"))
    for name in "precision", "recall", "f_measure":
        table[name] = arrays[name][:-AVERAGES]
    if "class_recall_at_fpr" in arrays:
        table["recall_at_fpr"] = arrays["class_recall_at_fpr"]
    return table


def evaluation(result: Result) -> pd.DataFrame:
    return pd.concat([class_scores(result, "evaluation", classifier)
                      for classifier in classifiers(result, "evaluation")])


def reduction(result: Result) -> pd.DataFrame:
    table = indexed(result, "reduction-by-classes", "classes", "class")
    for group, column in ("baseline", "f_measure_before"), ("evaluation", "f_measure_after"):
        for classifier in classifiers(result, group)[:1]:
            table[column] = class_scores(result, group, classifier)["f_measure"]
    return table


def comparison(result: Result) -> pd.DataFrame:
    return result.tables["comparison-by-configurations"].merge(
        result.tables["comparison-by-configurations-classifiers"], on="configurations")


def features(result: Result, group: str) -> pd.DataFrame:
    table = indexed(result, f"{group}-by-features", "features", "feature")
    flags = table.filter(regex="^(selected|gives_)").columns
    return table.astype(dict.fromkeys(flags, bool))


def batch(result: Result) -> pd.DataFrame:
    names = {"source_rows": "source_row", "guesses": "guess", "reasons": "reason",
             "other_classes": "other_class"}
    return result.tables["batch-by-row"][list(names)].rename(columns=names)


def findings(result: Result) -> pd.DataFrame:
    if "findings-by-row" not in result.tables:
        raise AttributeError("only `audit` gives findings")
    table = result.tables["findings-by-row"].drop(columns="row")
    return table.assign(other_row=table["other_row"].astype("Int64").mask(table["other_row"] < 0))


# The first of these groups that an archive has tells which command made it.
MAIN_TABLES: dict[str, Callable[[Result], pd.DataFrame]] = {
    "/forecast": lambda result: forecast_lines(result, averages=False),
    "/budget": lambda result: label_budget(result, averages=False),
    "/curve": lambda result: indexed(result, "curve-by-classes", "classes", "class"),
    "/audit": lambda result: indexed(result, "audit-by-classes", "classes", "class"),
    "/comparison": comparison,
    "/reduction": reduction,
    "/evaluation": evaluation,
    "/ranking": lambda result: features(result, "ranking"),
    "/batch": batch,
    "/prediction": lambda result: indexed(result, "prediction-by-classes", "classes", "class"),
    "/inspection": lambda result: features(result, "inspection"),
}


def answering_group(result: Result) -> str:
    groups = result.attributes
    return next((path for path in MAIN_TABLES if path in groups), "/")


def main_table(result: Result) -> pd.DataFrame:
    if (group := answering_group(result)) == "/":
        raise AttributeError("these results have no answer; `tables` has what they hold")
    return MAIN_TABLES[group](result)


def main_group(result: Result) -> str:
    group = answering_group(result)
    if group == "/evaluation":
        return f"{group}/{classifiers(result, 'evaluation')[0]}"
    return "/curve" if "/curve" in result.attributes else group


def overall_scores(result: Result) -> pd.DataFrame:
    group, attributes = answering_group(result), result.attributes
    if group in ("/forecast", "/budget"):
        lines = forecast_lines if group == "/forecast" else label_budget
        return lines(result, averages=True).rename_axis("average")
    if group == "/comparison":
        return comparison(result)
    sets = TRAINING_SETS if group == "/reduction" else {"evaluation": "all rows"}
    rows = [{"classifier": classifier, "trained_on": trained_on,
             **{name: value for name, value in attributes[f"/{path}/{classifier}"].items()
                if name in SCORES}}
            for path, trained_on in sets.items() for classifier in classifiers(result, path)]
    if not rows:
        raise AttributeError("these results have no scores, as nothing was tested on test rows")
    return pd.DataFrame(rows)


def binned_rows(result: Result) -> pd.DataFrame:
    arrays = {name: values for name, (_, values) in result._tree.arrays("/reduction").items()}
    if "codes" not in arrays:
        raise AttributeError("only a `reduce` that makes bins has binned rows")
    columns = {}
    categories = iter(arrays["values"])
    for name, codes, scale, count in zip(result._handle.binned_names(), arrays["codes"].T,
                                         arrays["scales"], arrays["value_counts"]):
        if scale == "nominal":
            columns[name] = pd.Categorical.from_codes(codes, [next(categories)
                                                              for _ in range(count)])
        else:
            columns[name] = np.where(codes < 0, np.nan, codes) if codes.min() < 0 else codes
    label = result.attributes["/data"]["label"]
    added = {"sample_weight": arrays["weights"], label: arrays["classes"][arrays["labels"]]}
    return pd.concat([pd.DataFrame(columns), pd.DataFrame(added)], axis="columns")
