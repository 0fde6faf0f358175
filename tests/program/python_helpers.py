"""What the tests of the Python package share. A helper process can import it too."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pandas as pd
import threadpoolctl
from conftest import assert_same_archives, run
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

OF_THE_INPUT = ("@job", "data/input", "test_data/input", "batch/pool_names", "batch/pool_checksums")


def flows(rows=600, seed=1):
    """Synthetic: three classes that overlap, told apart by two numbers and a category."""
    random = np.random.default_rng(seed)
    kind = random.choice(3, rows, p=[0.6, 0.3, 0.1])
    return pd.DataFrame({
        "duration": (random.normal(size=rows) + 1.5 * (kind == 1)).round(3),
        " bytes": random.poisson(20 + 8 * (kind == 2)),
        "proto": np.where(random.random(rows) < 0.2 + 0.3 * kind, "udp", "tcp"),
        "Label": np.array(["normal", "dos", "scan"])[kind]})


def assert_same_results(one, other, folder, ignore=OF_THE_INPUT):
    """Each is a result, or the path of an archive."""
    paths = [one, other]
    for place, result in enumerate(paths):
        if not isinstance(result, Path):
            paths[place] = folder / f"compared-{place}.h5"
            result.save(paths[place], overwrite=True)
    assert_same_archives(*paths, ignore=ignore)


def archive_of_program(folder, *arguments):
    run(*arguments, "-o", folder / "program.h5", "--overwrite")
    return folder / "program.h5"


def start_script(folder, code, *arguments, ranks=None):
    (folder / "script.py").write_text(textwrap.dedent(code))
    launcher = ["mpirun", "--mca", "orte_execute_quiet", "1", "-n", str(ranks)] if ranks else []
    paths = os.pathsep.join([str(Path(__file__).parent), os.environ["PYTHONPATH"]])
    return subprocess.Popen([*launcher, sys.executable, "script.py", *map(str, arguments)],
                            cwd=folder, env=os.environ | {"PYTHONPATH": paths}, text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE)


def finish_script(process, status=0):
    """Its standard output and standard error."""
    with process:
        try:
            out, err = process.communicate(timeout=180)
        finally:
            process.terminate()
    assert process.returncode == status, err
    return out, err


class Spy(ClassifierMixin, BaseEstimator):
    """A tree that keeps what each clone was given, in `calls`."""

    calls = []

    def __init__(self, random_state=None, n_jobs=None, class_weight=None):
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.class_weight = class_weight

    def fit(self, X, y):
        return self.fit_tree(X, y, None)

    def fit_tree(self, X, y, weights):
        threads = max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())
        self.calls.append({"X": X, "y": y, "weights": weights, "threads": threads, **vars(self)})
        self.tree_ = DecisionTreeClassifier(random_state=0).fit(X, y, sample_weight=weights)
        return self

    def predict(self, X):
        return self.tree_.predict(X)


class WeightedSpy(Spy):
    def fit(self, X, y, sample_weight=None):
        return self.fit_tree(X, y, sample_weight)


class Centroids:
    """It has no base class, parameters or scores, and draws from NumPy's global generator.

    Each fit leaves a file that is named after its process in `folder`. The first in the process
    `patient` waits for one in another process, which fails if `fails_elsewhere`.
    """

    def __init__(self, folder=None, patient=None, fails_elsewhere=False):
        self.folder = folder
        self.patient = patient
        self.fails_elsewhere = fails_elsewhere

    def fit(self, X, y):
        if self.folder:
            (self.folder / f"process-{os.getpid()}").touch()
            if self.fails_elsewhere and os.getpid() != self.patient:
                raise KeyError("not here")
            deadline = time.monotonic() + 60
            while self.patient and len(list(self.folder.glob("process-*"))) < 2:
                assert time.monotonic() < deadline
                time.sleep(0.02)
        self.centres = np.array([X[y == label].mean(axis=0) for label in range(y.max() + 1)])
        self.centres += np.random.normal(scale=0.3, size=self.centres.shape)

    def predict(self, X):
        return ((X[:, None] - self.centres) ** 2).sum(axis=2).argmin(axis=1)
