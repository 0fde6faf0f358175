"""gaussian-nb, forest, svm and svm-rbf beside scikit-learn, its Intel extension and LIBSVM.

Also the time of `compare`, which has no peer.

Both sides read the same plain CSV files. svm_rbf needs Debian's libsvm-tools.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Argument, Bench, case
from sklearn.datasets import dump_svmlight_file

KDD_COLUMNS = [f"feature{number}" for number in range(41)] + ["class"]


def unsw_nb15(bench: Bench) -> pd.DataFrame:
    frame = pd.read_csv(bench.data / "unsw-nb15/UNSW_NB15_training-set.zip", encoding="utf-8-sig")
    return frame.drop(columns=["id", "label"]).rename(columns={"attack_cat": "class"})


def kdd(bench: Bench, name: str) -> pd.DataFrame:
    """In two classes."""
    frame = pd.read_csv(bench.data / name, names=KDD_COLUMNS, usecols=range(len(KDD_COLUMNS)))
    frame["class"] = np.where(frame["class"].str.startswith("normal"), "normal", "attack")
    return frame


def write(bench: Bench, name: str, frame: pd.DataFrame) -> Path:
    path = bench.scratch / f"{name}.csv"
    frame.to_csv(path, index=False)
    return path


def split(bench: Bench, frame: pd.DataFrame) -> list[Argument]:
    """The arguments for training on a random 70% and testing on the rest."""
    test = frame.sample(frac=0.3, random_state=1)
    return [write(bench, "training", frame.drop(test.index)), "--test", write(bench, "test", test)]


def curve(bench: Bench, classifier: str, percents: list[int], repeats: int, target: float) -> None:
    """The Intel extension has a forest, but no Gaussian Naive Bayes."""
    peers: dict[str, list[str]] = {"scikit-learn": [], "sklearnex": ["--intel"]}
    sets = {"NSL-KDD": kdd(bench, "nsl-kdd/KDDTrain+.txt.gz"), "UNSW-NB15": unsw_nb15(bench)}
    for name, frame in sets.items():
        path = write(bench, "curve", frame)
        ours = bench.leanset("curve", path, "--classifier", classifier, "--repeats", repeats,
                             "--sizes", ",".join(f"{percent}%" for percent in percents), "--json")
        job = f"{classifier} curve, {name}, {len(percents) * repeats} trials"
        macro_f = np.array(json.loads(ours.output)["curve"]["f_measure"], float)[..., -2].mean()
        for peer in peers if classifier == "forest" else ["scikit-learn"]:
            theirs = bench.peer("classify.py", classifier, path, *peers[peer], "--repeats", repeats,
                                "--percents", *percents)
            bench.versus(job, ours.seconds, {peer: theirs.seconds}, 2 if peers[peer] else target)
            if classifier == "forest":
                bench.figure(f"{job}: macro-F less that of {peer}",
                             macro_f - json.loads(theirs.output)["macro_f"], "", at_least=-0.01)


@case
def gaussian_nb_curve(bench: Bench) -> None:
    curve(bench, "gaussian-nb", list(range(1, 51)), 10, 20)


@case
def forest_curve(bench: Bench) -> None:
    curve(bench, "forest", [2, 10, 25, 50], 2, 3)


@case
def classifiers_unsw(bench: Bench) -> None:
    data = split(bench, unsw_nb15(bench))
    for classifier in ("gaussian-nb", "forest", "svm"):
        ours = bench.leanset("evaluate", *data, "--classifier", classifier)
        peers = {"scikit-learn": bench.peer("classify.py", classifier, *data).seconds}
        if classifier == "forest":
            peers["sklearnex"] = bench.peer("classify.py", classifier, *data, "--intel").seconds
        bench.versus(f"evaluate {classifier}, UNSW-NB15", ours.seconds, peers, 2)


@case
def svm_training(bench: Bench) -> None:
    data: list[Argument] = [write(bench, "training", kdd(bench, "kdd99/kddcup.data_10_percent.gz")),
                            "--test", write(bench, "test", kdd(bench, "kdd99/corrected.gz"))]
    ours = json.loads(bench.leanset("evaluate", *data, "--classifier", "svm", "--json").output)
    theirs = json.loads(bench.peer("classify.py", "svm", *data).output)
    # Merging equal rows is part of the way to train.
    seconds = ours["evaluation"]["svm"]["training_seconds"] + ours["timing"]["distinct"]
    bench.versus("svm training, KDD'99", seconds, {"LinearSVC": theirs["training_seconds"]}, 3)


@case
def svm_rbf(bench: Bench) -> None:
    gamma = "0.2"
    frame = unsw_nb15(bench).sample(15_000, random_state=1)
    data = split(bench, frame)
    ours = bench.leanset("evaluate", *data, "--classifier", "svm-rbf", "--gamma", gamma)

    parts = pd.concat({name: pd.read_csv(bench.scratch / f"{name}.csv")
                       for name in ("training", "test")})
    labels = pd.Series(pd.factorize(parts.pop("class"))[0], parts.index)
    points = pd.get_dummies(parts).astype(float)
    low, high = points.loc["training"].min(), points.loc["training"].max()
    points = (points - low) / (high - low).replace(0, np.inf)
    for name in ("training", "test"):
        dump_svmlight_file(points.loc[name].to_numpy(), labels.loc[name], str(bench.scratch / name),
                           zero_based=False)
    model = bench.scratch / "model"
    seconds = bench.time("svm-train", "-q", "-m", 200, "-g", gamma, bench.scratch / "training",
                         model, runs=1).seconds
    seconds += bench.time("svm-predict", "-q", bench.scratch / "test", model,
                          bench.scratch / "predicted", runs=1).seconds
    bench.versus("evaluate svm-rbf, 15,000 rows of UNSW-NB15", ours.seconds, {"LIBSVM": seconds},
                 0.9)


@case
def compare_kdd(bench: Bench) -> None:
    ours = bench.leanset("compare", bench.data / "kdd99/kddcup.data_10_percent.gz", "--classes",
                         "binary", "--test", bench.data / "kdd99/corrected.gz", "--scale", "linear",
                         "--json", runs=1)
    table = json.loads(ours.output)["comparison"]
    bench.figure("compare, KDD'99", ours.seconds, "s")
    for name in ("HDR k=25", "OneR + AP"):
        seconds = table["reduction_seconds"][table["configurations"].index(name)]
        bench.figure(f"compare, KDD'99: {name}", seconds, "s")
