"""What `curve` tests on: rows that have no copy in training, later traffic, an operating point."""

import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve
from sklearn.naive_bayes import GaussianNB

from conftest import assert_same_archives, refusal, run, run_json

KNN = ["--classifier", "knn"]
KEEP = ["--duplicates", "keep"]


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def coin_flips(label_each_copy):
    """600 rows, ten times each, whose labels no feature tells."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(600, 2)).round(4), columns=["a", "b"])
    frame = frame.loc[frame.index.repeat(10)]
    # With few flips for each row, some rows get one label and the others both.
    flips = random.random(600).repeat(10) + (random.random(6000) < 0.07) * 0.5 * label_each_copy
    return frame.assign(label=np.where(flips % 1 < 0.5, "normal", "attack"),
                        host=random.integers(20, size=6000))


def accuracy(curve):
    return np.nanmean(np.array(curve["f_measure"], float)[-1, :, -1])


@pytest.mark.parametrize("label_each_copy", [False, True])
@pytest.mark.parametrize("options", [[], ["--sampling", "stratified"], ["--holdout", "40%"]])
def test_copies_neither_help_nor_mislead(tmp_path, label_each_copy, options):
    frame = coin_flips(label_each_copy).drop(columns="host")
    job = ["curve", saved(frame, tmp_path / "a.csv"), *KNN, "--sizes", "70%", *options]
    curve = run_json(*job)["curve"]
    assert abs(accuracy(curve) - 0.5) < 0.06
    assert curve["confusion"] == curve["novel_confusion"]
    assert sum(curve["available"]) + curve["fixed_test_rows"] == len(frame.drop_duplicates())
    assert (np.sum(curve["training_counts"], axis=2) == curve["sizes"]).all()
    if not options:
        assert accuracy(run_json(*job, *KEEP)["curve"]) > 0.85
        assert "copy of a training row" in " ".join(run(*job, *KEEP).stdout.split())


def test_repeated_coin_flips_are_forecast_no_better_than_chance(tmp_path):
    path = saved(coin_flips(False).drop(columns="host"), tmp_path / "a.csv")
    asked = run_json("curve", path, "--trees", 10)["forecast"]
    assert np.max(asked["estimate"]) < 0.65 and np.max(asked["upper"]) < 0.9


@pytest.mark.parametrize("options", [[], ["--holdout", "30%"], ["--sampling", "picked"]])
def test_a_batch_is_tested_on_its_random_rows_or_not_at_all(tmp_path, options):
    def batch(random_rows):
        reason = np.where(np.arange(400) < random_rows, "random", "unlike anything labelled")
        frame = overlapping(400, 1).assign(source_row=range(400), source="pool.csv:2",
                                           guess="normal", reason=reason)
        return frame, ["curve", saved(frame, tmp_path / "a.csv"), *KNN, "--sizes", 150, *options]

    frame, job = batch(60)
    curve = run_json(*job, "-o", tmp_path / "a.h5", ranks=2)["curve"]
    tested = frame.label[:60].value_counts().reindex(curve["classes"], fill_value=0)
    assert (np.sum(curve["confusion"], axis=3) == tested.values).all()
    assert sum(curve["available"]) == 340
    assert "rows that were picked" in " ".join(run("report", tmp_path / "a.h5").stdout.split())
    assert "no fair score" in refusal(*batch(19)[1])


def test_a_weight_counts_as_copies(tmp_path):
    frame = coin_flips(True).drop(columns="host")
    header = "@relation r\n@attribute a real\n@attribute b real\n@attribute label {normal,attack}\n"
    lines = [f"{a},{b},{label},{{{weight}}}\n"
             for (a, b, label), weight in frame.value_counts().items()]
    (tmp_path / "a.arff").write_text(header + "@data\n" + "".join(lines))
    plain, weighted = (run_json("curve", path, *KNN, "--sizes", 300)["curve"]
                       for path in (saved(frame, tmp_path / "a.csv"), tmp_path / "a.arff"))
    assert plain == weighted


def test_a_holdout_is_a_share_of_the_distinct_rows(tmp_path):
    frame = coin_flips(False).drop(columns="host").drop_duplicates()
    heavy = frame.groupby("label").head(1)
    path = saved(pd.concat([frame, *[heavy] * 1000]), tmp_path / "a.csv")
    curve = run_json("curve", path, *KNN, "--holdout", "30%", "--sizes", 100)["curve"]
    assert abs(curve["fixed_test_rows"] - 180) <= 1


def test_a_fixed_test_set_loses_the_copies_of_training_rows(tmp_path):
    frame = coin_flips(True).drop(columns="host")
    training, test = frame[:4000], frame[3000:].assign(label=frame.label[:3000].values)
    path = saved(training, tmp_path / "a.csv")
    job = ["curve", path, *KNN, "--test", saved(test, tmp_path / "b.csv"), "--sizes", "100%"]
    results = run_json(*job, ranks=3)
    novel = test[1000:].drop_duplicates()
    assert results["curve"]["fixed_test_rows"] == len(novel)
    assert results["protocol"]["test_rows_left_out"] == len(test.drop_duplicates()) - len(novel)
    assert "The test leaves out" in run(*job).stdout
    assert "every test row is a copy" in refusal("curve", path, "--test", path, ranks=2)


def test_unseen_groups_lose_the_copies_of_training_rows(tmp_path):
    frame = coin_flips(False)
    frame["host"] = np.where(frame.a > 0, frame.host, frame.index % 20)
    curve = run_json("curve", saved(frame, tmp_path / "a.csv"), "--label", "label", *KNN,
                     "--group-by", "host", "--sizes", "100%")["curve"]
    assert sum(curve["available"]) + curve["fixed_test_rows"] == 600
    assert accuracy(curve) < 0.65


@pytest.mark.parametrize("options", [[], ["--holdout", "30%"], ["--sizes", 2]])
def test_a_handful_of_distinct_rows_gets_no_score(tmp_path, options):
    path = saved(pd.concat([coin_flips(False).drop(columns="host")[:40]] * 50), tmp_path / "a.csv")
    assert "too few distinct rows" in refusal("curve", path, *options, ranks=2)


@pytest.fixture(scope="module")
def drifting(tmp_path_factory):
    """Each burst of the class 'moving' has values of its own, among those of the normal rows."""
    random = np.random.default_rng(1)
    row = np.arange(3000)
    label = np.array(["normal", "moving", "steady"])[row % 3]
    burst = random.permutation(100)[row // 60 * 2 + (label == "moving")]
    frame = pd.DataFrame({
        "Timestamp": pd.Timestamp("2020-01-01") + pd.to_timedelta(row, "s"),
        "x": np.where(label == "steady", 200, burst) + random.random(3000) / 10, "label": label})
    return saved(frame.sample(frac=1, random_state=1), tmp_path_factory.mktemp("later") / "a.csv")


def test_later_traffic_is_measured_as_ordering_by_the_time_would(drifting, tmp_path):
    job = ["curve", drifting, *KNN, "--repeats", 2]
    results = run_json(*job, "-o", tmp_path / "a.h5")
    ordered = run_json(*job, "--order-by", "Timestamp", "--sizes", "100%")
    assert "later" not in ordered
    assert results["later"]["confusion"] == ordered["curve"]["confusion"]
    points = results["points"]
    assert points["time_column"] == "Timestamp"
    later, now = (dict(zip(points["series"], row)) for row in (points["later"], points["mean"][-1]))
    assert later["moving"] < 0.8 < 0.98 < now["moving"] and later["steady"] == 1
    assert "later traffic" in run("report", tmp_path / "a.h5", "--details").stdout
    again = run_json("forecast", tmp_path / "a.h5", "--metric", "recall")["points"]
    assert again["later"] == ordered["curve"]["recall"][0][0]
    run(*job, "--json", "-o", tmp_path / "b.h5", ranks=3)
    assert_same_archives(tmp_path / "a.h5", tmp_path / "b.h5")


def test_later_traffic_trains_on_no_more_rows_than_the_curve(drifting):
    later = run_json("curve", drifting, *KNN, "--sizes", "100,200")["later"]
    assert (np.sum(later["training_counts"], axis=2) == 200).all()


@pytest.mark.parametrize("times, is_measured", [
    (lambda times: times.where(times.index % 50 > 0), True), (lambda times: times[0], False)])
def test_poor_times_do_not_stop_a_curve(drifting, tmp_path, times, is_measured):
    frame = pd.read_csv(drifting)
    path = saved(frame.assign(Timestamp=times(frame.Timestamp)), tmp_path / "a.csv")
    assert ("later" in run_json("curve", path, *KNN, "--sizes", 200, ranks=2)) == is_measured


def overlapping(rows, seed):
    random = np.random.default_rng(seed)
    label = random.choice(3, rows, p=[0.8, 0.15, 0.05])
    frame = pd.DataFrame(random.normal(size=(rows, 2)) + 1.5 * np.eye(3)[label, 1:],
                         columns=["a", "b"])
    return frame.assign(label=np.array(["normal", "one", "two"])[label])


def test_the_share_of_test_rows_with_an_unseen_label_is_kept(tmp_path):
    test = overlapping(300, 2)
    test.loc[test.index[test.label == "one"][:10], "label"] = "new"
    (tmp_path / "classes.csv").write_text("one,first\nnew,first\ntwo,second\nnormal,normal\n")
    run("curve", saved(overlapping(300, 1), tmp_path / "a.csv"), *KNN, "--sizes", "50%,100%",
        "--test", saved(pd.concat([test, test]), tmp_path / "b.csv"), "--classes",
        tmp_path / "classes.csv", "-o", tmp_path / "a.h5")
    points = run_json("forecast", tmp_path / "a.h5", "--metric", "recall")["points"]
    assert points["unseen_share"] == pytest.approx(
        [0, 10 / test.label.isin(["one", "new"]).sum(), 0, *[10 / 300] * 3])


def test_recall_at_a_false_positive_rate_is_scikit_learns(tmp_path):
    training, test = overlapping(1000, 1), overlapping(3000, 2)
    archive = tmp_path / "a.h5"
    measured = run_json(
        "curve", saved(training, tmp_path / "a.csv"), "--test", saved(test, tmp_path / "b.csv"),
        "--classifier", "gaussian-nb", "--sizes", "50%,100%", "--repeats", 2, "--metric",
        "recall-at-fpr", "--fpr", "3%", "-o", archive, ranks=2)
    model = GaussianNB().fit(training[["a", "b"]], training.label)
    scores = 1 - model.predict_proba(test[["a", "b"]])[:, 0]
    again = ["forecast", archive, "--metric", "recall-at-fpr"]
    for rate, results in [(0.03, measured), (0.01, run_json(*again)),
                          (0.001, run_json(*again, "--fpr", "0.1%"))]:
        recalls = []
        for attacks in (["one"], ["two"], ["one", "two"]):
            rows = test.label.isin(["normal", *attacks])
            fpr, tpr, _ = roc_curve(test.label[rows] != "normal", scores[rows],
                                    drop_intermediate=False)
            recalls.append(tpr[fpr <= rate].max())
        one, two, both = recalls
        assert results["points"]["series"] == ["one", "two", "weighted", "macro", "micro"]
        assert results["points"]["mean"][-1] == pytest.approx([one, two, both, (one + two) / 2,
                                                               both])
    assert "--metric recall-at-fpr --fpr 4%" in refusal(*again, "--fpr", "4%", status=2)
    few = "normal test rows at the largest size"
    assert few in " ".join(run(*again, "--fpr", "0.1%").stdout.split())
    assert few not in " ".join(run(*again).stdout.split())


def test_counting_alerts_changes_no_trial_and_a_default_curve_has_them(synth, tmp_path):
    job = ["curve", synth(1000), "--trees", 10]
    default = run_json(*job, "-o", tmp_path / "default.h5")["curve"]
    plain = run_json(*job, "--sizes", "80%", "--repeats", 3, "-o", tmp_path / "plain.h5")["curve"]
    assert plain["confusion"][0] == default["confusion"][-1][:3]
    run("forecast", tmp_path / "default.h5", "--metric", "recall-at-fpr")
    assert "run `curve` again" in refusal("forecast", tmp_path / "plain.h5", "--metric",
                                          "recall-at-fpr", status=2)
    with h5py.File(tmp_path / "default.h5") as archive:
        normal = archive["curve/confusion"][:, :, 0].sum(axis=2)
        assert (archive["curve/alerts"][..., 0] <= normal[..., None] * archive["curve/fpr"]).all()


def test_a_false_positive_rate_needs_a_normal_class(tmp_path):
    path = saved(overlapping(300, 1).replace("normal", "three"), tmp_path / "a.csv")
    assert "--normal" in refusal("curve", path, "--metric", "recall-at-fpr", status=2)
