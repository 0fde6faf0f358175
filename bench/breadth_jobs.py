"""The jobs of breadth.py: every command and classifier, and the peers that do the same work."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
from breadth_inputs import Input
from harness import Argument, peer_command, weka_command

Command = list[Argument]
PERCENTS = [1, 5, 10, 25, 50]
REPEATS = 2
GAMMA = "0.1"
FPR = "0.05"

LIBRARIES = {
    "naive-bayes": ["scikit-learn"],
    "gaussian-nb": ["scikit-learn"],
    "forest": ["sklearnex", "scikit-learn"],
    "svm": ["scikit-learn"],
    "knn": ["Faiss", "sklearnex", "scikit-learn"],
}
# Weka starts sooner than Python does, which can win it a small job.
WEKA_CLASSIFIERS = {
    "naive-bayes": ["bayes.NaiveBayes", "-D"],
    "gaussian-nb": ["bayes.NaiveBayes"],
    "forest": ["trees.RandomForest", "-I", "100"],
    "svm": ["functions.SMO"],
    "knn": ["lazy.IBk"],
}


@dataclass
class Job:
    name: str
    arguments: Command
    peers: dict[str, Command] = field(default_factory=dict)
    before_peers: Callable[[], None] = lambda: None


def classifier_jobs(source: Input, folder: Path, training: Path) -> Iterator[Job]:
    for classifier, libraries in LIBRARIES.items():
        data: Command = [training, "--test", folder / "test.csv"]
        data += ["--trees", source.trees] if classifier == "forest" else []
        peers = {library: peer_command("classify.py", library, classifier, *data)
                 for library in libraries}

        weka_class, *weka_options = WEKA_CLASSIFIERS[classifier]
        weka = weka_command(f"weka.classifiers.{weka_class}", "-t", folder / "training.arff",
                            "-T", folder / "test.arff", "-o", "-v", *weka_options)
        with_weka = classifier == "naive-bayes" or source.small
        yield Job(f"evaluate {classifier}", ["evaluate", *data, "--classifier", classifier],
                  peers | ({"Weka": weka} if with_weka else {}))
        yield Job(f"curve {classifier}", ["curve", *data, "--classifier", classifier, *grid()],
                  {library: [*command, "--repeats", REPEATS, "--percents", *PERCENTS]
                   for library, command in peers.items()})


def grid() -> Command:
    """The peers draw the rows as they stand."""
    return ["--duplicates", "keep", "--repeats", REPEATS,
            "--sizes", ",".join(f"{percent}%" for percent in PERCENTS)]


def kernel_jobs(folder: Path, scratch: Path) -> Iterator[Job]:
    data: Command = [folder / "kernel-training.csv", "--test", folder / "kernel-test.csv",
                     "--classifier", "svm-rbf", "--gamma", GAMMA]
    libsvm = peer_command("libsvm.py", folder / "kernel-training.svm", folder / "kernel-test.svm",
                          scratch, GAMMA)
    yield Job("evaluate svm-rbf", ["evaluate", *data], {"LIBSVM": [*libsvm, 100]})
    yield Job("curve svm-rbf", ["curve", *data, *grid()],
              {"LIBSVM": [*libsvm, *PERCENTS * REPEATS]})


def write_bins(archive: Path, path: Path) -> None:
    with h5py.File(archive) as file:
        group = file["reduction"]
        bins = {name.decode(): None if scale == b"nominal" else
                {"edges": edges[~np.isnan(edges)].tolist(), "centres": centres.tolist()}
                for name, scale, edges, centres in zip(group["features"], group["scales"],
                                                       group["edges"], group["centres"])}
    path.write_text(json.dumps(bins))


def reduction_jobs(folder: Path, training: Path, scratch: Path) -> Iterator[Job]:
    relieff = weka_command("weka.attributeSelection.ReliefFAttributeEval",
                           "-i", folder / "training.arff")
    yield Job("rank", ["rank", training],
              {"Weka": relieff, "skrebate": peer_command("shrink.py", training, "rank")})
    shrink = peer_command("shrink.py", training, "rank", "merge")
    # Weka only ranks, but it needs less memory than skrebate, and starts sooner.
    yield Job("reduce", ["reduce", training], {"Weka": relieff, "skrebate": shrink})
    yield Job("reduce --condense", ["reduce", training, "--condense"],
              {"Weka": relieff, "skrebate": [*shrink, "condense"]})
    yield Job("reduce --auto", ["reduce", training, "--auto"])
    yield Job("reduce --auto knn", ["reduce", training, "--auto", "--classifier", "knn"])
    archive, bins, export = scratch / "reduce.h5", scratch / "bins.json", scratch / "applied.csv"
    yield Job("apply", ["apply", archive, training, "--export", export],
              {"Polars": peer_command("polars_apply.py", bins, training, export)},
              before_peers=lambda: write_bins(archive, bins))
    yield Job("compare", ["compare", training, "--test", folder / "test.csv"])


def detector_jobs(folder: Path, training: Path, scratch: Path) -> Iterator[Job]:
    """`pick` starts from up to 5,000 labels, and its pool is the training rows."""
    labelled, new, export = folder / "kernel-test.csv", folder / "test.csv", scratch / "rows.csv"
    yield Job("audit", ["audit", training],
              {"cleanlab": peer_command("cleanlab_labels.py", training)})
    yield Job("pick", ["pick", labelled, "--from", training, "-n", 200, "--export", export],
              {"scikit-learn": peer_command("pandas_pick.py", labelled, training, 200, export)})
    yield Job("predict", ["predict", training, "--on", new, "--fpr", FPR, "--export", export],
              {"scikit-learn": peer_command("predict.py", training, new, export, FPR)})


def jobs(source: Input, folder: Path, training: Path, scratch: Path) -> Iterator[Job]:
    """A job leaves its archive in `scratch` under its name, where later jobs find it."""
    yield Job("inspect", ["inspect", training],
              {"Polars": peer_command("polars_inspect.py", training)})
    yield from classifier_jobs(source, folder, training)
    yield from kernel_jobs(folder, scratch)
    curve = scratch / "curve naive-bayes.h5"
    yield Job("forecast", ["forecast", curve, "--target", "0.9"])
    yield Job("report", ["report", curve, "--html", scratch / "report.html"])
    if source.is_traffic:
        yield from detector_jobs(folder, training, scratch)
    yield from reduction_jobs(folder, training, scratch)
