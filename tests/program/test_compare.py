"""compare: against the commands that it sets side by side, against Weka's OneR, and resumed."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, assert_same_archives, refusal, run, run_json
from jobs import Running, checkpoints
from testbed import wait_until

WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
CLASSIFIERS = ["--classifier", "knn,svm,naive-bayes"]


@pytest.fixture(scope="module")
def rows(synth):
    return [synth(3000), "--test", synth(2000, seed=2)]


@pytest.fixture(scope="module")
def job(rows):
    return ["compare", *rows, *CLASSIFIERS, "-k", "2,3", "--volumes", "10%:100%:10%"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, job):
    path = tmp_path_factory.mktemp("unbroken") / "comparison.h5"
    return path, run_json(*job, "-o", path)["comparison"]


def test_each_row_is_what_reduce_reports(rows, unbroken):
    _, table = unbroken
    assert table["methods"] == ["none", "hdr", "hdr", "random", "rival", "auto", "random"]
    for options, place in [(["-k", 3], 2), (["--auto"], 5)]:
        alone = run_json("reduce", *rows, *options, *CLASSIFIERS)
        for column, name in enumerate(table["classifiers"]):
            for group, row in dict(baseline=0, evaluation=place, random_sample=place + 1).items():
                expected = alone[group][name]
                assert table["confusion"][row][column] == expected["confusion"]
                for metric in ("accuracy", "macro_f", "detection_recall", "false_positive_rate"):
                    assert table[metric][row][column] == expected[metric]


def test_the_exemplars_and_the_control_match_the_largest_k(unbroken):
    _, table = unbroken
    assert table["rows"][0] == 3000
    assert table["rows"][3] == table["rows"][2]
    assert table["rows"][4] == pytest.approx(table["rows"][2], rel=0.1)
    assert table["features"][4] == table["features"][2]
    assert table["volumes"] == list(range(300, 3001, 300))
    assert table["timed"] == ["HDR k=2", "HDR k=3", "OneR + AP"]
    assert np.shape(table["volume_seconds"]) == (10, 3)


def test_report_prints_the_tables_again(unbroken):
    path, table = unbroken
    short = (rf"OneR \+ AP +{table['rows'][4]:,} +{table['features'][4]} "
             rf"+{table['macro_f'][4][0]:.3f} +{table['false_positive_rate'][4][0]:.2%}")
    assert re.search(short, run("report", path).stdout)
    assert re.search(rf"OneR \+ AP +{table['accuracy'][4][0]:.2%}",
                     run("report", path, "--details").stdout)


def interrupt(job, archive):
    with Running(*job, "-o", archive, ranks=3) as running:
        wait_until(lambda: checkpoints(archive.parent), "a checkpoint")
        os.kill(running.rank_pids()[-1], signal.SIGUSR1)
        assert running.finish()[0] == 75
    assert not archive.exists()


def test_a_stopped_run_resumes_at_another_rank_count(tmp_path, job, unbroken):
    archive = tmp_path / "comparison.h5"
    interrupt(job, archive)
    assert "resuming" not in run(*job, "-o", archive, "--seed", 2).stderr
    assert "resuming" in run(*job, "-o", archive, "--overwrite", ranks=2).stderr
    assert_same_archives(archive, unbroken[0])
    assert list(tmp_path.iterdir()) == [archive]


def test_a_checkpoint_follows_the_rows_and_not_the_file(tmp_path, synth):
    path, archive = tmp_path / "rows.csv", tmp_path / "comparison.h5"
    flows = pd.read_csv(synth(3000), dtype=str, keep_default_na=False).assign(unused="x")
    flows.assign(host=flows.index % 50).to_csv(path, index=False)
    job = ["compare", path, "--holdout", "30%", "--group-by", "host", "--drop", "unused",
           "--volumes", "10%:100%:10%"]
    interrupt(job, archive)
    flows.assign(host=flows.index % 50, unused="y").to_csv(path, index=False)
    assert "resuming" in run(*job, "-o", archive).stderr


def test_a_checkpoint_of_other_test_rows_is_not_used(tmp_path, synth):
    test, archive = tmp_path / "test.csv", tmp_path / "comparison.h5"
    job = ["compare", synth(3000), "--test", shutil.copy(synth(2000, seed=2), test),
           "--volumes", "10%:100%:10%"]
    interrupt(job, archive)
    shutil.copy(synth(2000, seed=3), test)
    assert "resuming" not in run(*job, "-o", archive).stderr


@pytest.mark.skipif(not WEKA.exists(), reason="Weka is not installed")
def test_one_r_scores_are_wekas(tmp_path):
    random = np.random.default_rng(1)
    label = random.integers(3, size=600)
    frame = pd.DataFrame({f"x{digits}": random.normal(label).round(digits) for digits in range(4)})
    frame["word"] = np.take(list("abcde"), label + random.integers(3, size=len(label)))
    frame = frame.mask(random.random(frame.shape) < 0.1).assign(label=np.take(list("pqr"), label))
    path = tmp_path / "rows.arff"
    path.write_text("@relation rows\n" + "".join(f"@attribute x{j} numeric\n" for j in range(4))
                    + "@attribute word {a,b,c,d,e}\n@attribute class {p,q,r}\n@data\n"
                    + frame.to_csv(header=False, index=False, na_rep="?"))
    weka = subprocess.check_output(
        ["java", "-cp", WEKA, "weka.attributeSelection.OneRAttributeEval", "-D", "-i", path],
        text=True)
    expected = sorted((int(place), float(percent) / 100)
                      for percent, place in re.findall(r"^ *([\d.]+) +(\d+) \w+$", weka, re.M))
    ours = run_json("compare", path, "--test", path, "-k", 2)["comparison"]["one_r"]
    assert ours == pytest.approx([score for _, score in expected], abs=1e-4)


def test_the_cdmc_job_runs_on_a_generated_file_of_that_shape(tmp_path):
    random = np.random.default_rng(1)
    attack = random.permutation(77959) < 6201
    frame = pd.DataFrame(random.poisson(np.where(attack, 9, 1)[:, None], (len(attack), 7)))
    frame["class"] = np.where(attack, "attack", "normal")
    (tmp_path / "cdmc2013").mkdir()
    frame.to_csv(tmp_path / "cdmc2013/cdmc2013.csv", index=False, header=False)
    table = run_json("run", ROOT / "jobs/cdmc2013-compare.toml",
                     env={"LEANSET_DATA": str(tmp_path)})["comparison"]
    assert table["features"][0] == 7
    assert table["rows"][0] == pytest.approx(40000, abs=20)
    assert np.sum(table["confusion"][0][0]) == 77959 - table["rows"][0]
    assert min(table["accuracy"][0]) > 0.99


def test_the_kdd_job_runs(data):
    results = run_json("run", ROOT / "jobs/kdd99-compare.toml", "--head", 9000, "--test",
                       data / "kdd99/kddcup.data_10_percent.gz", "--classifier", "svm")
    assert results["comparison"]["volumes"] == [2250, 4500, 6750, 9000]


@pytest.mark.parametrize("ranks", [None, 7])
def test_tiny_data_without_a_normal_class(tmp_path, ranks):
    path = tmp_path / "rows.csv"
    path.write_text("x,class\n" + "".join(f"{x / 2},{'ab'[x > 9]}\n" for x in range(20)))
    table = run_json("compare", path, "--test", path, "--volumes", "1,20",
                     ranks=ranks)["comparison"]
    assert table["accuracy"][0][0] == 1
    assert table["false_positive_rate"][0][0] is None


def test_wrong_usage(rows):
    assert "--holdout" in refusal("compare", rows[0], status=2)
    assert "-k" in refusal("compare", *rows, "-k", "5,0", status=2)
    assert "3,000 training rows" in refusal("compare", *rows, "--volumes", 3001, status=2)
