"""reduce --auto, when it keeps rows of the input. scikit-learn judges the exports."""

import os
import signal

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import assert_same_archives, refusal, run, run_json
from jobs import Running, checkpoints
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from testbed import wait_until

QUICK = ["--auto", "--trees", 20]


def traffic(rows, seed):
    """Synthetic: wide classes with thin borders, one small class, and one that is rare."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((rows, 3)).round(5), columns=["rate", "size", "gap"])
    frame["protocol"] = random.choice(["tcp", "udp"], rows)
    frame["class"] = np.select(
        [frame["gap"] > 0.996, frame["size"] > 0.96, frame["rate"] > 0.7],
        ["worm", "scan", "flood"], "normal")
    return frame


@pytest.fixture(scope="module")
def flows(tmp_path_factory):
    path = tmp_path_factory.mktemp("keeping") / "flows.csv"
    frame = traffic(12000, 1)
    frame.insert(0, "Src IP", [f"10.0.{row % 7}.{row % 200}" for row in range(len(frame))])
    frame.to_csv(path, index=False, float_format="%.5f")
    return path


def kept(*arguments, **options):
    return run_json("reduce", *arguments, **options)["reduction"]["source_rows"]


def test_the_export_is_the_file_with_fewer_lines(tmp_path, flows):
    export, archive = tmp_path / "kept.csv", tmp_path / "kept.h5"
    run("reduce", flows, *QUICK, "--export", export, "-o", archive)
    with h5py.File(archive) as file:
        rows = file["reduction/source_rows"][:]
    header, *lines = flows.read_text().splitlines()
    assert export.read_text().splitlines() == [header, *(lines[row] for row in rows)]
    assert list(rows) == sorted(set(rows))
    assert len(rows) < len(lines) / 10


@pytest.mark.parametrize("classifier", [["--trees", 20], ["--classifier", "xgboost"]])
def test_an_outside_forest_loses_nothing_and_beats_a_random_sample(flows, classifier):
    frame, test = pd.read_csv(flows), traffic(40000, 2)
    rows = kept(flows, "--auto", *classifier)

    def errors(training):
        features = ["rate", "size", "gap"]
        forest = RandomForestClassifier(30, random_state=1).fit(training[features],
                                                                training["class"])
        return 1 - f1_score(test["class"], forest.predict(test[features]), average="macro")

    assert errors(frame.iloc[rows]) < errors(frame) + 0.01
    assert errors(frame.iloc[rows]) < errors(frame.sample(len(rows), random_state=1)) / 2


def test_a_rare_class_is_kept_whole(flows):
    results = run_json("reduce", flows, *QUICK)
    frame = pd.read_csv(flows)
    assert results["row_search"]["kept_whole"] == ["worm"]
    assert set(frame.index[frame["class"] == "worm"]) < set(results["reduction"]["source_rows"])


def test_no_copy_is_kept_and_positions_count_unlabelled_rows(tmp_path):
    frame = traffic(2000, 3)
    blank = frame[:50].assign(**{"class": "", "rate": 2})
    whole = pd.concat([blank, frame, frame], ignore_index=True)
    whole.to_csv(tmp_path / "twice.csv", index=False)
    rows = kept(tmp_path / "twice.csv", *QUICK)
    assert 50 <= min(rows) and max(rows) < 2050


def test_test_rows_cannot_change_what_is_kept(tmp_path, flows):
    test = traffic(500, 4)
    test.to_csv(tmp_path / "test.csv", index=False)
    assert kept(flows, *QUICK, "--test", tmp_path / "test.csv") == kept(flows, *QUICK)


def test_later_rows_are_not_kept_and_only_the_latest_validate(tmp_path):
    frame = traffic(6000, 5)
    frame["time"] = np.random.default_rng(1).permutation(len(frame))
    frame.to_csv(tmp_path / "timed.csv", index=False)
    results = run_json("reduce", tmp_path / "timed.csv", *QUICK, "--order-by", "time",
                       "--holdout", "25%")
    places = frame.groupby("class")["time"].rank(pct=True)
    assert places[results["reduction"]["source_rows"]].max() < 0.78
    assert results["row_search"]["validation_rows"] == pytest.approx(4500 / 3, rel=0.02)


def test_validation_by_group_gives_no_credit_for_knowing_a_group(tmp_path):
    """Each host has a class of its own, which can be learnt only by heart."""
    random = np.random.default_rng(1)
    hosts = random.integers(60, size=3000)
    pd.DataFrame({"host": [f"h{host}" for host in hosts],
                  "size": (hosts + random.random(3000) / 2).round(4),
                  "class": random.choice(["normal", "attack"], 60)[hosts]}).to_csv(
        tmp_path / "hosts.csv", index=False)

    def validation_accuracy(*options):
        search = run_json("reduce", tmp_path / "hosts.csv", *QUICK, *options)["row_search"]
        return search["all_rows"][search["criterion"].index("accuracy")]

    assert validation_accuracy() > 0.98
    assert validation_accuracy("--group-by", "host") < 0.75


def answer(*arguments):
    return " ".join(run("reduce", *arguments).stdout.split())


@pytest.mark.parametrize("option", ["--group-by", "--order-by"])
def test_a_class_that_cannot_be_validated_is_kept_whole(tmp_path, option):
    """All the scans come from one host, or at one time."""
    frame = traffic(6000, 7)
    is_scan = frame["class"] == "scan"
    frame["unit"] = np.where(is_scan, 99, np.arange(len(frame)) % 30)
    frame.to_csv(tmp_path / "units.csv", index=False)
    job = [tmp_path / "units.csv", *QUICK, option, "unit"]
    results = run_json("reduce", *job, "--threads", 1)
    rows = results["reduction"]["source_rows"]
    assert is_scan[rows].sum() == is_scan.sum() > 200
    assert len(rows) < 2000
    assert "scan" not in results["row_search"]["class_name"]
    assert kept(*job, "--threads", 3) == rows
    assert "to set any aside for validation: scan." in answer(*job)


@pytest.mark.parametrize("classifier", [["--trees", 5], ["--classifier", "knn"]])
@pytest.mark.parametrize("option", ["--group-by", "--order-by"])
def test_test_rows_need_no_group_or_time(tmp_path, classifier, option):
    traffic(2000, 8).assign(unit=np.arange(2000) % 40).to_csv(tmp_path / "units.csv", index=False)
    traffic(300, 9).to_csv(tmp_path / "test.csv", index=False)
    job = ["reduce", tmp_path / "units.csv", "--auto", *classifier, option, "unit"]
    tested = run_json(*job, "--test", tmp_path / "test.csv")
    assert "losses" in tested
    assert tested["reduction"] == run_json(*job)["reduction"]


def test_the_search_trains_with_the_weights_that_the_export_keeps(tmp_path):
    """Each point has a heavy row of its true class, and a light row of the other."""
    heavy = traffic(1500, 10)[["rate", "size"]]
    labels = np.where(heavy["rate"] > 0.5, "attack", "normal")
    others = np.where(heavy["rate"] > 0.5, "normal", "attack")
    pd.concat([heavy.assign(sample_weight=1000, **{"class": labels}),
               heavy.assign(sample_weight=1, **{"class": others})]).to_csv(
        tmp_path / "weighted.csv", index=False)
    job = [tmp_path / "weighted.csv", *QUICK, "--max-rows", 3000]
    results = run_json("reduce", *job, "--threads", 1)
    search = results["row_search"]
    assert search["reduced"][-1][search["criterion"].index("accuracy")] > 0.98
    assert results["reduction"]["rows_before"] == [1500, 1500]
    assert run_json("reduce", *job, "--threads", 3)["row_search"] == search


def test_controls_have_as_many_rows_when_every_copy_is_kept(tmp_path):
    pd.concat([traffic(80, 6)] * 10).to_csv(tmp_path / "copies.csv", index=False)
    job = [tmp_path / "copies.csv", *QUICK, "--holdout", "30%"]
    results = run_json("reduce", *job)
    rows = len(results["reduction"]["source_rows"])
    for control in ("random_sample", "capped_classes"):
        assert sum(results[control]["forest"]["training_counts"]) == rows
    assert answer(*job).startswith(f"All {rows} training rows are kept. There are too few")


def test_harm_is_named_where_nothing_was_promised(flows):
    assert "This harms forest" in answer(flows, *QUICK, "--max-rows", 8, "--holdout", "30%")


def test_boosted_folds_train_on_any_ranks(flows):
    job = [flows, "--auto", "--classifier", "xgboost", "--trees", 10, "--max-rows", 150]
    one, many = run_json("reduce", *job, "--threads", 1), run_json("reduce", *job, ranks=2)
    assert (one["row_search"], one["reduction"]) == (many["row_search"], many["reduction"])


def test_max_rows_is_met_exactly_with_every_class(flows):
    classes = pd.read_csv(flows)["class"]
    rows = kept(flows, *QUICK, "--max-rows", 40)
    assert len(rows) == 40
    assert set(classes[rows]) == set(classes)
    assert "every class" in refusal("reduce", flows, *QUICK, "--max-rows", 3, status=2)


def test_a_tighter_promise_keeps_more(synth):
    sizes = [len(kept(synth(10000), *QUICK, "--max-loss", loss)) for loss in (0.1, 0.002)]
    assert sizes[0] < sizes[1]


def test_a_file_too_small_to_judge_loses_no_row(tmp_path):
    traffic(80, 6).to_csv(tmp_path / "small.csv", index=False)
    assert kept(tmp_path / "small.csv", "--auto") == list(range(80))


@pytest.mark.parametrize("ranks, threads", [(None, ["--threads", 5]), (3, [])])
def test_ranks_keep_the_same_rows(tmp_path, flows, ranks, threads):
    job = ["reduce", flows, *QUICK, "--holdout", "30%"]
    run(*job, "--threads", 1, "-o", tmp_path / "one.h5")
    run(*job, *threads, "-o", tmp_path / "many.h5", ranks=ranks)
    assert_same_archives(tmp_path / "one.h5", tmp_path / "many.h5", ignore=["@job"])


@pytest.mark.parametrize("options", [[], ["-k", 5]])
def test_it_says_why_a_failed_search_ends_the_run(flows, options):
    message = refusal("reduce", flows, "--auto", "--classifier", "svm,forest", "--cost", 1e308,
                      *options, ranks=2)
    assert "first classifier, svm" in message and "--cost is too large" in message


def test_a_stopped_search_resumes_on_other_ranks(tmp_path, synth):
    job = ["reduce", synth(10000), *QUICK, "--max-loss", 0.02, "--checkpoint-every", 0.01]
    archive = tmp_path / "kept.h5"
    with Running(*job, "--threads", 1, "-o", archive) as running:
        wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
        os.kill(running.pid, signal.SIGUSR1)
        assert "the same command resumes" in running.finish()[1]
    assert "resuming" in run(*job, "-o", archive, ranks=2).stderr
    run(*job, "-o", tmp_path / "unbroken.h5")
    assert_same_archives(archive, tmp_path / "unbroken.h5", ignore=["@job"])
    assert not checkpoints(tmp_path)


def test_real_traffic_shrinks_and_raises_no_more_alarms(data):
    results = run_json("reduce", data / "cic-ids2017/by-class", "--holdout", "30%", "--auto",
                       "--seed", 4)
    assert len(results["reduction"]["source_rows"]) < 3000
    fpr = pd.DataFrame(results["losses"]).set_index("criterion").loc["false_positive_rate"]
    assert fpr["reduced"] < fpr["all_rows"] + 0.005
