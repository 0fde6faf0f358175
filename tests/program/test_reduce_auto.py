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


def hosts_with_habits(path, hosts):
    """A host's rows lie together, in x and in time, and say nothing of another host's class."""
    random = np.random.default_rng(1)
    host = np.repeat(np.arange(hosts), 20)
    return write(path, x=host + np.round(random.random(len(host)) / 10, 2), host=host,
                 label=np.array(["a", "b"])[host % 2])


@pytest.mark.parametrize("split", ["--group-by", "--order-by"])
def test_it_validates_as_the_test_rows_are_held_out(tmp_path, split):
    path = hosts_with_habits(tmp_path / "hosts.csv", 60)
    job = [path, "--holdout", "30%", split, "host"]
    at_random = run_json("reduce", path, "--drop", "host", "--holdout", "30%", "--auto")
    assert at_random["search"]["unreduced_accuracy"] > 0.95
    alone = run_json("reduce", *job, "--auto", "-o", tmp_path / "alone.h5")
    assert alone["search"]["unreduced_accuracy"] < 0.6

    pd.read_csv(path, dtype=str).sample(frac=1, random_state=1).to_csv(path, index=False)
    run("reduce", *job, "--auto", "-o", tmp_path / "shared.h5", ranks=3)
    assert_same_archives(tmp_path / "alone.h5", tmp_path / "shared.h5", ["data/input"])
    table = run_json("compare", *job, "--classifier", "knn", "-k", 2)["comparison"]
    place = table["methods"].index("auto")
    assert table["rows"][place] == alone["reduction"]["rows"]
    assert table["confusion"][place][0] == alone["evaluation"]["knn"]["confusion"]


def test_few_groups_give_fewer_folds_and_then_random_ones(tmp_path):
    def job(hosts):
        x = np.arange(40 * hosts)
        return ["reduce", write(tmp_path / "in.csv", x=x % 20 / 2, host=x // 40,
                                label=np.array(["a", "b"])[x % 20 // 10]),
                "--auto", "--holdout", "30%", "--group-by", "host"]

    # Every host has the same rows, and each copy counts on its own host's side.
    search = run_json(*job(4))["search"]
    assert (search["folds"], search["validation_rows"]) == (3, 20)
    assert (search["unreduced_rows"], search["unreduced_accuracy"]) == (20, 1)
    for command in "reduce", "compare":
        words = [command, *(word for word in job(2)[1:] if command == "reduce" or word != "--auto")]
        assert "too few groups to validate on, so it uses random" in run(*words, ranks=2).stderr


def test_it_names_a_class_that_it_cannot_validate(tmp_path):
    path = write(tmp_path / "in.csv", x=np.arange(21) / 2, label=["lone"] + list("ab") * 10)
    assert "class 'lone'" in run("reduce", path, "--auto").stderr


def test_kdd99_shrinks_a_thousandfold_and_beats_chance(data):
    results = run_json("reduce", data / "kdd99/kddcup.data_10_percent.gz", "--classes", "binary",
                       "--test", data / "kdd99/corrected.gz", "--auto")
    ours, unreduced, chance = (results[group]["knn"]["accuracy"]
                               for group in ("evaluation", "baseline", "random_sample"))
    assert results["reduction"]["rows"] <= 247
    assert ours >= unreduced - 0.001
    assert ours > chance
