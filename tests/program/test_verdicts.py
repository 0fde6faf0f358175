"""What the summaries of curves and forecasts claim, and what they admit."""

import re

import numpy as np
import pytest

from conftest import run, run_json

QUICK = ["--sizes", "10%:90%:20%", "--repeats", 2]
DOUBLING = [100, 200, 400, 800, 1600, 3200]


def words(*arguments):
    return " ".join(run(*arguments).stdout.split())


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


@pytest.fixture
def answer(tmp_path):
    def ask(scores, target):
        points = write(tmp_path / "p.csv", "size,score", zip(DOUBLING, scores))
        return words("forecast", points, "--target", target)
    return ask


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """Every scan comes from one host, and the classes are easy to tell apart."""
    random = np.random.default_rng(1)
    rows = [("attacker" if at % 3 == 2 else f"h{at % 20}", at, random.normal(8 * (at % 3)),
             ["normal", "dos", "scan"][at % 3]) for at in range(900)]
    return write(tmp_path_factory.mktemp("hosts") / "h.csv", "host,t,a,label", rows)


def test_a_rising_curve_does_not_level_off(answer):
    text = answer([size / 8000 for size in DOUBLING], 0.95)
    assert "uncertain. It needs at least 30,900 rows, and may never be reached" in text


def test_a_level_never_rounds_to_its_target(answer):
    assert "levels off below the target, near 0.800." in answer([0.8] * 6, 0.95)
    assert "levels off" not in answer([0.9897] * 6, 0.99)


def test_a_falling_curve_comes_with_a_warning(answer):
    text = answer([0.95, 0.92, 0.89, 0.86, 0.83, 0.8], 0.79)
    assert re.search(r"already reached, from 100 rows. Warning: .* at about 4,\d\d0 rows", text)


def test_one_noisy_mean_is_too_close_to_call(answer):
    assert "too close to call" in answer([0.8135, 0.8074, 0.8011, 0.8095, 0.804, 0.8123], 0.812)


def test_a_class_that_is_never_tested_is_named(hosts):
    split = [hosts, "--drop", "t", "--group-by", "host", "--holdout", "30%"]
    text = words("curve", *split, *QUICK, "--target", "macro=0.9,scan=0.9")
    left_out = "The averages leave out scan (never tested)."
    assert left_out in text[:text.index("Fits")] and text.endswith(left_out)
    assert re.search(r"macro, [^:]*: met by the tested classes alone, from \d+ rows. "
                     + re.escape(left_out), text)
    assert "scan, 0.9 for F1 with naive-bayes: never tested" in text
    assert "already reached" not in text and "collect more" not in text
    assert "never tested: scan" in words("curve", *split, *QUICK)
    assert "Never tested, and so left out of the averages: scan." in words("evaluate", *split)


def test_rows_that_are_held_out_are_counted(synth):
    results = run_json("curve", synth(), "--grow", "Probe", *QUICK, "--target", "Probe=0.99")
    targets, data = results["forecast"]["targets"], results["data"]
    assert targets["held_out"][0] > 0
    assert (targets["have"][0] + targets["held_out"][0]
            == data["class_counts"][data["classes"].index("Probe")])


def test_counts_are_rounded_and_called_training_rows(tmp_path):
    rows = [(size, "a", 1 - 2 * size ** -0.4, size // 4, 29) for size in DOUBLING]
    points = write(tmp_path / "p.csv", "size,series,score,train_count,test_count", rows)
    text = words("forecast", points, "--target", 1 - 2 * 12_345 ** -0.4)
    assert "needs about 12,400 rows" in text
    assert ("a training rows: have 800, need 3,090, still to collect 2,290; "
            "29 more are held out for testing") in text


@pytest.mark.parametrize("options, said", [
    ([], "tested on all the rows that it did not draw"),
    (["--test", "h.csv"], "the same 900 rows, from h.csv"),
    (["--holdout", "20%"], "the same 180 rows, which are held out (20% asked for): a random"),
    (["--order-by", "t"], "later rows by 't'"),
    (["--group-by", "host"], "unseen groups of 'host'"),
    (["--sampling", "stratified"], "Samples are stratified"),
    (["--rebalance", "under"], "rebalanced by undersampling"),
    (["--discretize", "whole"], "They saw the test rows"),
])
def test_the_archive_says_how_it_was_tested(hosts, tmp_path, monkeypatch, options, said):
    monkeypatch.chdir(hosts.parent)
    assert said in words("curve", hosts, *QUICK, *options, "-o", tmp_path / "c.h5")
    assert said in words("forecast", tmp_path / "c.h5", "-o", tmp_path / "f.h5")
    assert said in words("report", tmp_path / "f.h5")


def test_a_comparison_names_a_class_that_has_no_test_rows(synth, tmp_path):
    lines = synth(1000, 2).read_text().splitlines(keepends=True)
    (tmp_path / "test.csv").write_text("".join(line for line in lines if "U2R" not in line))
    text = words("compare", synth(), "--test", tmp_path / "test.csv", "-k", 2)
    assert "Never tested, and so left out of the averages: U2R." in text


def test_an_interval_that_says_nothing_is_marked(tmp_path):
    rows = [(size, name, 0.5 + sign * spread, size // 2) for size in DOUBLING for sign in (-1, 1)
            for name, spread in (("noisy", 0.45), ("steady", 0.001))]
    text = words("forecast", write(tmp_path / "p.csv", "size,series,score,train_count", rows),
                 "--html", tmp_path / "page.html")
    assert "noisy ?" in text and "steady ?" not in text
    page = (tmp_path / "page.html").read_text()
    assert ">noisy ?</text>" in page and ">steady</text>" in page
    assert "measure more repeats to tell for noisy" in text


@pytest.mark.parametrize("classes, total", [(["rare"], 3200), (["rare", "common"], 4000)])
def test_a_total_comes_only_from_all_the_classes(tmp_path, classes, total):
    percent = {"rare": 10, "common": 90}
    rows = [(size, name, 0.5, size * percent[name] // 100, (4000 - size) * percent[name] // 100)
            for size in DOUBLING for name in classes]
    points = write(tmp_path / "p.csv", "size,series,score,train_count,test_count", rows)
    assert run_json("forecast", points)["forecast"]["sizes"] == [2 * total, 10 * total]
    said = "measured from the largest size, 3,200 rows" in words("forecast", points)
    assert said == (total == 3200)
