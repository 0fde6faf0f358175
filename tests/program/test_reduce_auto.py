"""reduce --auto and --condense."""

import numpy as np
import pandas as pd
import pytest
from conftest import assert_same_archives, refusal, run, run_json


def losses(search, errors=0):
    return np.maximum(*(search[f"unreduced_{score}"] - np.array(search[score])
                        + errors * np.array(search[f"{score}_error"])
                        for score in ("accuracy", "macro_f")))


def write(path, **columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def test_the_test_file_changes_nothing_in_the_reduction(synth, tmp_path):
    odd = pd.read_csv(synth(500, 3))
    odd[odd.select_dtypes("number").columns] *= -1000
    odd[odd.select_dtypes("object").columns] += "-unseen"
    odd.to_csv(tmp_path / "odd.csv", index=False)
    tests = [[], ["--test", synth(500, 2)], ["--test", tmp_path / "odd.csv"]]
    for number, test in enumerate(tests):
        run("reduce", synth(1500), "--auto", *test, "-o", tmp_path / f"{number}.h5",
            "--export", tmp_path / f"{number}.csv")
        assert_same_archives(tmp_path / "0.h5", tmp_path / f"{number}.h5",
                             ["@job", "test_data", "evaluation", "baseline", "random_sample"])
        assert (tmp_path / f"{number}.csv").read_text() == (tmp_path / "0.csv").read_text()


def test_the_search_is_the_same_at_any_rank_count(synth, tmp_path):
    for ranks in 1, 2, 3, 7:
        run("reduce", synth(1000), "--auto", "--holdout", "30%", "-o", tmp_path / f"{ranks}.h5",
            ranks=ranks)
        assert_same_archives(tmp_path / "1.h5", tmp_path / f"{ranks}.h5")


def test_it_chooses_the_smallest_within_the_loss_and_keeps_all_the_weight(synth, tmp_path):
    results = run_json("reduce", synth(), "--auto", "--max-loss", 0.1, "--min-per-class", 4,
                       "--export", tmp_path / "small.csv")
    search, reduction = results["search"], results["reduction"]
    assert search["rows"] == sorted(search["rows"])
    safe = np.flatnonzero(losses(search, errors=1) <= 0.1)
    assert search["chosen"] in safe
    assert search["rows"][search["chosen"]] <= 1.1 * search["rows"][safe[0]]
    assert reduction["rows"] < 300
    assert (reduction["rows_after"] >= np.minimum(4, reduction["distinct_before"])).all()
    weights = pd.read_csv(tmp_path / "small.csv").groupby("class")["sample_weight"].sum()
    assert list(weights[reduction["classes"]]) == results["data"]["class_counts"]


@pytest.mark.parametrize("classifier", ["knn", "naive-bayes"])
@pytest.mark.parametrize("limit", [5, 60])
def test_max_rows_is_never_passed(synth, classifier, limit):
    results = run_json("reduce", synth(1500), "--auto", "--max-rows", limit,
                       "--classifier", classifier)
    assert results["reduction"]["rows"] <= limit
    assert min(results["reduction"]["rows_after"]) >= 1
    assert any(results["search"]["condensed"]) == (classifier == "knn")


def test_it_brings_back_the_feature_that_a_rare_class_needs(tmp_path):
    random = np.random.default_rng(1)
    label = np.where(np.arange(4000) < 25, 4, random.integers(0, 4, 4000))
    common = {f"x{i}": np.round(random.normal(8 * (label % 4 >> i % 2 & 1)), 1) for i in range(4)}
    path = write(tmp_path / "in.csv", **common, tell=1.0 * (label == 4),
                 label=np.array(["normal", "a", "b", "c", "rare"])[label])
    assert "tell" not in run_json("reduce", path)["reduction"]["features"]
    assert "tell" in run_json("reduce", path, "--auto")["reduction"]["features"]


def test_it_says_when_nothing_qualifies(tmp_path):
    x = np.arange(1000)
    path = write(tmp_path / "stripes.csv", x=x / 2, label=np.array(["a", "b"])[x // 25 % 2])
    result = run("reduce", path, "--auto", "-k", 2, "-o", tmp_path / "r.h5")
    assert "No reduction qualifies" in result.stdout
    search = run_json("report", tmp_path / "r.h5")["search"]
    assert set(search["k"]) == {2}
    assert search["chosen"] == losses(search).argmin()
    assert run_json("reduce", path, "--auto", "--max-loss", 0.1)["search"]["within_loss"]


def test_a_row_is_never_validated_against_its_own_copy(tmp_path):
    random = np.random.default_rng(1)
    path = write(tmp_path / "noise.csv", x=np.tile(random.random(600), 5),
                 label=np.tile(random.choice(["a", "b"], 600), 5))
    assert run_json("reduce", path, "--auto")["search"]["unreduced_accuracy"] < 0.6


def test_too_few_rows_to_validate_on(tmp_path):
    path = write(tmp_path / "few.csv", x=[1, 2, 3], label=list("aab"))
    assert "too few" in refusal("reduce", path, "--auto", ranks=2)


def test_kdd99_shrinks_a_thousandfold_and_beats_chance(data):
    results = run_json("reduce", data / "kdd99/kddcup.data_10_percent.gz", "--classes", "binary",
                       "--test", data / "kdd99/corrected.gz", "--auto")
    ours, unreduced, chance = (results[group]["knn"]["accuracy"]
                               for group in ("evaluation", "baseline", "random_sample"))
    assert results["reduction"]["rows"] <= 247
    assert ours >= unreduced - 0.001
    assert ours > chance
