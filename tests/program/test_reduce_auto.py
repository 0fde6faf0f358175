"""reduce --auto, where it searches for bins. test_reduce_rows.py has the search for rows."""

import signal

import numpy as np
import pandas as pd
import pytest
from conftest import assert_same_archives, refusal, run, run_json
from jobs import Running, checkpoints
from testbed import wait_until

AUTO = ["--auto", "--classifier", "knn"]


def errors_past_limits(losses):
    signs = np.where(np.array(losses["criterion"]) == "false_positive_rate", -1, 1)
    amounts = signs * np.subtract(losses["all_rows"], losses["reduced"])
    return (amounts - losses["allowed"]) / losses["error"]


def first_paragraph(result):
    return " ".join(result.stdout.split("\n\n")[0].split())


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
        run("reduce", synth(1500), *AUTO, *test, "-o", tmp_path / f"{number}.h5",
            "--export", tmp_path / f"{number}.csv")
        assert_same_archives(tmp_path / "0.h5", tmp_path / f"{number}.h5",
                             ["@job", "test_data", "evaluation", "baseline", "random_sample",
                              "capped_classes", "losses", "unseen_labels"])
        assert (tmp_path / f"{number}.csv").read_text() == (tmp_path / "0.csv").read_text()


def test_the_search_is_the_same_at_any_rank_count(synth, tmp_path):
    for ranks in 1, 2, 3, 7:
        run("reduce", synth(1000), *AUTO, "--holdout", "30%", "-o", tmp_path / f"{ranks}.h5",
            ranks=ranks)
        assert_same_archives(tmp_path / "1.h5", tmp_path / f"{ranks}.h5")


def test_it_stops_at_the_first_step_that_fails_and_keeps_all_the_weight(synth, tmp_path):
    results = run_json("reduce", synth(), *AUTO, "--max-loss", 0.1, "--min-per-class", 4,
                       "--export", tmp_path / "small.csv")
    search, reduction = results["search"], results["reduction"]
    assert search["rows"] == sorted(search["rows"])
    candidates = pd.DataFrame({name: search[name] for name in (
        "condensed", "outvoted_dropped", "margin", "tolerance", "keeps_promise")})
    editing = candidates["outvoted_dropped"][search["chosen"]]
    steps = candidates.query(f"condensed == 1 and outvoted_dropped == {editing}").sort_values(
        ["margin", "tolerance"], ascending=[False, True])
    assert search["chosen"] == steps.index[steps["keeps_promise"].cummin() == 1][-1]
    assert errors_past_limits(search["losses"]).max() <= 2
    assert reduction["rows"] < 300
    assert (reduction["rows_after"] >= np.minimum(4, reduction["distinct_before"])).all()
    weights = pd.read_csv(tmp_path / "small.csv").groupby("class")["sample_weight"].sum()
    assert list(weights[reduction["classes"]]) == results["data"]["class_counts"]


@pytest.mark.parametrize("classifier", ["knn", "naive-bayes"])
@pytest.mark.parametrize("limit", [5, 60])
def test_max_rows_is_never_passed(synth, classifier, limit):
    results = run_json("reduce", synth(1500), "--auto", "--max-rows", limit,
                       "--scale", "auto", "--classifier", classifier)
    assert results["reduction"]["rows"] <= limit
    assert min(results["reduction"]["rows_after"]) >= 1
    assert any(results["search"]["condensed"]) == (classifier == "knn")


def test_it_brings_back_the_feature_that_a_rare_class_needs(tmp_path):
    random = np.random.default_rng(1)
    label = np.where(np.arange(4000) < 25, 4, random.integers(0, 4, 4000))
    common = {f"x{i}": np.round(random.normal(8 * (label % 4 >> i % 2 & 1)), 1) for i in range(4)}
    path = write(tmp_path / "in.csv", **common, tell=np.where(label == 4, 254, 62),
                 label=np.array(["normal", "a", "b", "c", "rare"])[label])
    assert "tell" not in run_json("reduce", path)["reduction"]["features"]
    assert "tell" in run_json("reduce", path, *AUTO)["reduction"]["features"]


def stripes(path, width):
    x = np.arange(2000)
    return write(path, x=x / 2, label=np.array(["a", "b"])[x // width % 2])


def test_it_says_when_nothing_keeps_the_promise(tmp_path):
    path = stripes(tmp_path / "stripes.csv", 25)
    result = run("reduce", path, *AUTO, "-k", 2, "-o", tmp_path / "r.h5")
    assert "No reduction kept the promise" in first_paragraph(result)
    search = run_json("report", tmp_path / "r.h5")["search"]
    assert set(search["k"]) == {2}
    assert not any(search["keeps_promise"] + search["condensed"] + search["sampled_rows"])


def test_it_does_without_bins_if_none_are_fine_enough(tmp_path):
    path = stripes(tmp_path / "stripes.csv", 7)
    results = run_json("reduce", path, *AUTO, "--test", path, "-o", tmp_path / "r.h5",
                       "--export", tmp_path / "small.csv")
    assert results["search"]["within_loss"]
    assert results["reduction"]["k"] == 0
    assert set(pd.read_csv(tmp_path / "small.csv")["x"]) <= set(pd.read_csv(path)["x"])
    run("apply", tmp_path / "r.h5", path, "--export", tmp_path / "applied.csv")
    again = run_json("evaluate", tmp_path / "small.csv", "--test", tmp_path / "applied.csv",
                     "--classifier", "knn")
    assert again["evaluation"]["knn"]["confusion"] == results["evaluation"]["knn"]["confusion"]


def test_a_rare_class_is_kept_whole(tmp_path):
    label = np.repeat([0, 1, 2], [2000, 2000, 20])
    x = np.round(np.random.default_rng(1).normal(10 * label), 3)
    path = write(tmp_path / "in.csv", x=x, label=np.array(["normal", "dos", "rare"])[label])
    results = run_json("reduce", path, *AUTO, "-k", 100)
    assert results["search"]["kept_whole"] == ["rare"]
    merged = run_json("reduce", path, "-k", 100)["reduction"]["rows_after"]
    kept = results["reduction"]["rows_after"]
    assert kept[2] == merged[2] > 5
    assert kept[0] < merged[0] / 2


def test_false_alarms_alone_can_break_the_promise(tmp_path):
    """Two bins put 3% of the few normal rows with the attacks, which accuracy hardly shows."""
    x = np.r_[np.linspace(0, 10, 970), np.linspace(88, 89, 30), np.linspace(90, 100, 20_000)]
    path = write(tmp_path / "in.csv", x=x, label=["normal"] * 1000 + ["attack"] * 20_000)
    search = run_json("reduce", path, *AUTO, "-k", 2, "--max-loss", 0.02)["search"]
    failed = np.array(search["losses"]["criterion"])[errors_past_limits(search["losses"]) > 0]
    assert not search["within_loss"]
    assert "false_positive_rate" in failed
    assert set(failed) <= {"false_positive_rate", "recall_at_fpr"}


def test_the_first_line_says_when_test_rows_contradict_the_promise(tmp_path):
    """The border of two bins is at 125.25, and 1-NN's at 150. 68 normal test rows lie between."""
    labels = ["normal"] * 500 + ["attack"] * 500
    attacks = np.linspace(200, 201, 500)
    training = write(tmp_path / "in.csv", x=np.r_[np.linspace(0, 100, 500), attacks], label=labels)
    later = write(tmp_path / "later.csv", x=np.r_[np.linspace(0, 145, 500), attacks], label=labels)
    job = ["reduce", training, *AUTO, "-k", 2, "--scale", "linear", "--test"]
    opening = first_paragraph(run(*job, later, "-o", tmp_path / "r.h5"))
    assert opening.startswith("The test rows contradict the promise")
    assert "the FPR rose from 0.00% to 13.60%" in opening
    assert first_paragraph(run("report", tmp_path / "r.h5")) == opening
    assert "every loss is within its limit" in first_paragraph(run(*job, training))


@pytest.mark.parametrize("classifier", ["forest", "xgboost"])
def test_an_option_of_hdr_asks_for_bins_for_trees(synth, classifier):
    results = run_json("reduce", synth(1000), "--auto", "-k", 10, "--max-loss", 0.1, "--fpr", "5%",
                       "--classifier", classifier, "--trees", 3)
    search = results["search"]
    assert (search["classifier"], search["fpr"], set(search["k"])) == (classifier, 0.05, {10})
    assert search["losses"]["criterion"][-1] == "recall_at_fpr"
    assert results["reduction"]["sampled_rows"] == results["reduction"]["rows"]


def test_a_stopped_search_resumes_at_another_rank_count(synth, tmp_path, tmp_path_factory):
    job, archive = ["reduce", synth(20000), *AUTO], tmp_path / "r.h5"
    with Running(*job, "-o", archive, "--threads", 1, "--checkpoint-every", 0) as running:
        wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
        running.send_signal(signal.SIGUSR1)
        status, errors = running.finish()
    assert (status, archive.exists()) == (75, False)
    assert "the same command resumes" in errors
    assert "resuming" not in run(*job, "-o", archive, "-k", 2).stderr
    assert "resuming" in run(*job, "-o", archive, "--overwrite", ranks=2).stderr
    assert list(tmp_path.iterdir()) == [archive]
    unbroken = tmp_path_factory.mktemp("unbroken") / "r.h5"
    run(*job, "-o", unbroken)
    assert_same_archives(archive, unbroken)


def test_a_row_is_never_validated_against_its_own_copy(tmp_path):
    random = np.random.default_rng(1)
    path = write(tmp_path / "noise.csv", x=np.tile(random.random(600), 5),
                 label=np.tile(random.choice(["a", "b"], 600), 5))
    assert run_json("reduce", path, *AUTO)["search"]["unreduced_accuracy"] < 0.6


def test_too_few_rows_to_validate_on(tmp_path):
    path = write(tmp_path / "few.csv", x=[1, 2, 3], label=list("aab"))
    assert "too few" in refusal("reduce", path, *AUTO, ranks=2)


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
    at_random = run_json("reduce", path, "--drop", "host", "--holdout", "30%", *AUTO)
    assert at_random["search"]["unreduced_accuracy"] > 0.95
    alone = run_json("reduce", *job, *AUTO, "-o", tmp_path / "alone.h5")
    assert alone["search"]["unreduced_accuracy"] < 0.6

    pd.read_csv(path, dtype=str).sample(frac=1, random_state=1).to_csv(path, index=False)
    run("reduce", *job, *AUTO, "-o", tmp_path / "shared.h5", ranks=3)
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
                *AUTO, "--holdout", "30%", "--group-by", "host"]

    # Every host has the same rows, and each copy counts on its own host's side.
    search = run_json(*job(4))["search"]
    assert (search["folds"], search["validation_rows"]) == (3, 20)
    assert (search["unreduced_rows"], search["unreduced_accuracy"]) == (20, 1)
    for words in job(2), ["compare", *(word for word in job(2)[1:] if word != "--auto")]:
        assert "too few groups to validate on, so it uses random" in run(*words, ranks=2).stderr


def test_it_names_a_class_that_it_cannot_validate(tmp_path):
    path = write(tmp_path / "in.csv", x=np.arange(21) / 2, label=["lone"] + list("ab") * 10)
    assert "class 'lone'" in run("reduce", path, *AUTO).stderr


def test_kdd99_shrinks_a_thousandfold_and_beats_chance(data):
    results = run_json("reduce", data / "kdd99/kddcup.data_10_percent.gz", "--classes", "binary",
                       "--test", data / "kdd99/corrected.gz", *AUTO)
    ours, unreduced, chance = (results[group]["knn"]["accuracy"]
                               for group in ("evaluation", "baseline", "random_sample"))
    assert results["reduction"]["rows"] <= 247
    assert ours >= unreduced - 0.001
    assert ours > chance
    assert results["evaluation"]["knn"]["false_positive_rate"] < 0.009


@pytest.mark.parametrize("files", ["by-class", "web-attacks-sample.csv"])
def test_cic_ids2017_loses_no_class_and_gains_no_false_alarms(data, files):
    results = run_json("reduce", data / "cic-ids2017" / files, "--holdout", "30%", *AUTO,
                       "--seed", 4)
    assert sum(results["reduction"]["rows_before"]) > 10 * results["reduction"]["rows"]
    assert errors_past_limits(results["losses"]).max() < 2
