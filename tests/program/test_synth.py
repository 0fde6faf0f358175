"""`synth`, and through it the files that every export writes."""

import gzip
import os
import shutil
import subprocess

import pandas as pd
import pytest
from conftest import refusal, run, run_json
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

CLASSES = ["Normal", "DoS", "Probe", "R2L", "U2R"]
WEKA = "/usr/share/java/weka.jar"


@pytest.mark.parametrize("ending", ["csv", "arff.gz"])
def test_same_bytes_at_any_rank_count(tmp_path, synth, ending):
    for ranks in 2, 7:
        path = tmp_path / f"{ranks}.{ending}"
        run("synth", "--rows", 70000, "--export", path, ranks=ranks,
            env={"LEANSET_MESSAGE_BYTES": "50000"})
        assert path.read_bytes() == synth(70000, ending=ending).read_bytes()


def test_all_forms_hold_the_same_rows(synth):
    text = synth().read_text()
    piped = run("synth", "--rows", 3000, "--export", "-")
    assert piped.stdout == text
    assert "3,000 synthetic rows" in piped.stderr
    assert gzip.decompress(synth(ending="csv.gz").read_bytes()).decode() == text
    assert synth(ending="arff").read_text().split("@data\n")[1] == text.split("\n", 1)[1]
    assert synth(70000).read_text().startswith(text)


@pytest.mark.parametrize("ending", ["csv", "arff.gz"])
def test_reads_with_no_options(synth, ending):
    data = run_json("inspect", synth(70000, ending=ending))["data"]
    frame = pd.read_csv(synth(70000))
    assert data["features"] == list(frame.columns[:41])
    assert data["classes"] == CLASSES
    assert data["class_counts"] == list(frame["class"].value_counts()[CLASSES])


@pytest.mark.skipif(not (shutil.which("java") and os.path.exists(WEKA)), reason="needs Weka")
def test_weka_loads_arff(synth):
    summary = subprocess.run(["java", "-cp", WEKA, "weka.core.Instances", synth(ending="arff")],
                             capture_output=True, text=True).stdout
    assert "synthetic flows" in summary
    assert "Num Instances:  3000" in summary


def test_classes_overlap_and_more_rows_help(synth):
    rows = pd.read_csv(synth(70000))
    labels, features = rows.pop("class"), pd.get_dummies(rows)

    def score(size):
        tree = DecisionTreeClassifier(random_state=0).fit(features[:size], labels[:size])
        return f1_score(labels[50000:], tree.predict(features[50000:]), average="macro")

    assert 0.5 < score(500) < score(5000) < score(50000) < 0.99


def test_refusals_leave_files_alone(tmp_path):
    assert ".csv" in refusal("synth", "--rows", 5, "--export", tmp_path / "a.txt", status=2)
    assert "--rows" in refusal("synth", "--rows", 0, "--export", tmp_path / "a.csv", status=2)
    kept = tmp_path / "kept.csv"
    kept.write_text("mine")
    assert "--overwrite" in refusal("synth", "--rows", 5, "--export", kept, ranks=2)
    assert list(tmp_path.iterdir()) == [kept]
    assert kept.read_text() == "mine"
