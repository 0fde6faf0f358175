"""`curve` on more rows than `--pool-rows`: a sample is measured, and it stands for all the rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB

from conftest import assert_same_archives, refusal, run, run_json

BAYES = ["--classifier", "gaussian-nb"]
KEEP = ["--duplicates", "keep"]
POOL = ["--pool-rows", 1200]
FEATURES = ["a", "b"]
# A quarter of the pool, shared among three classes.
LEAST_OF_A_CLASS = 100


def traffic(seed=1):
    """Overlapping classes of very different sizes. Some rows repeat, and some have two labels."""
    random = np.random.default_rng(seed)
    label = np.repeat(["normal", "dos", "u2r"], [9000, 900, 40])
    centre = np.select([label == "dos", label == "u2r"], [2.5, -3.5])
    frame = pd.DataFrame(random.normal(centre, size=(2, len(label))).T.round(5), columns=FEATURES)
    frame = frame.assign(label=label)
    frame = pd.concat([frame, frame.sample(3000, replace=True, random_state=seed),
                       frame[:20].assign(label="dos")])
    return frame.sample(frac=1, random_state=seed)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def counts(frame, curve):
    return frame.label.value_counts().reindex(curve["classes"], fill_value=0).to_numpy()


def rows_tested(curve):
    return np.sum(curve["confusion"], axis=3)


def words(result):
    return " ".join(result.stdout.split())


@pytest.fixture(scope="module")
def flows(tmp_path_factory):
    return saved(traffic(), tmp_path_factory.mktemp("sampled") / "flows.csv")


@pytest.mark.parametrize("options", [[], KEEP])
def test_samples_and_tests_have_the_mix_of_all_rows(tmp_path, options):
    frame = traffic().drop_duplicates(FEATURES) if not options else traffic()
    path = saved(pd.concat([frame, frame[:500]]) if not options else frame, tmp_path / "a.csv")
    results = run_json("curve", path, *BAYES, *POOL, *options, "--sizes", 600, "--repeats", 400)
    curve, whole = results["curve"], counts(frame, results["curve"])
    assert curve["available"] == list(whole) and results["points"]["total"] == len(frame)
    shares = np.maximum(whole * 1200 / len(frame), np.minimum(whole, LEAST_OF_A_CLASS))
    assert np.abs(curve["sampled"] - shares).max() < 1
    drawn = np.array(curve["training_counts"])[0]
    assert (drawn + rows_tested(curve)[0] == whole).all()
    law = hypergeom(len(frame), whole, 600)
    assert (np.abs(drawn.mean(axis=0) - law.mean()) < 4 * law.std() / 20).all()
    assert drawn.std(axis=0)[-1] == pytest.approx(law.std()[-1], rel=0.2)
    # The doubt of a score rests on the rows that were really tested.
    assert (np.array(results["forecast"]["test_rows"][:3]) <= curve["sampled"]).all()


def test_rows_with_several_labels_stay_as_hard_as_in_all_the_rows(tmp_path):
    """Every row of the rare class has the features of a normal row, and no other row is near."""
    random = np.random.default_rng(3)
    centre = np.repeat([0, 20], [12_000, 300])
    frame = pd.DataFrame(random.normal(centre, size=(2, 12_300)).T.round(6), columns=FEATURES)
    frame = pd.concat([frame.assign(label="normal"), frame[12_000:].assign(label="u2r")])
    curve = run_json("curve", saved(frame, tmp_path / "a.csv"), "--classifier", "knn",
                     "--pool-rows", 2000, "--sizes", 1600)["curve"]
    # Whatever the model says of such a pair, it is right once and wrong once.
    confusion = np.sum(curve["confusion"], axis=(0, 1))
    errors = (confusion[0, 1] + confusion[1, 0]) / confusion.sum()
    assert errors == pytest.approx(300 / 12_600, rel=0.1)


def test_a_stratified_sample_has_the_mix_of_all_rows(flows):
    curve = run_json("curve", flows, *BAYES, *POOL, "--sampling", "stratified", "--sizes",
                     "10%")["curve"]
    whole = counts(traffic().drop_duplicates(), curve)
    assert curve["sizes"] == [round(whole.sum() / 10)]
    assert np.abs(np.array(curve["training_counts"]) - whole / 10).max() < 1.5


def test_scores_are_those_of_all_the_test_rows(tmp_path):
    """Unweighted, the sample's surplus of the rare class would raise its F1 by 0.2 or more."""
    random = np.random.default_rng(2)

    def rows(normal, attacks):
        label = np.repeat(["normal", "attack"], [normal, attacks])
        values = random.normal(2.0 * (label == "attack"), size=(2, len(label))).T.round(6)
        return pd.DataFrame(values, columns=FEATURES).assign(label=label)

    training, test = rows(1000, 1000), rows(60_000, 600)
    curve = run_json("curve", saved(training, tmp_path / "a.csv"), *BAYES, "--sizes", "100%",
                     "--test", saved(test, tmp_path / "b.csv"), "--pool-rows", 6000,
                     "--repeats", 1)["curve"]
    assert "sampled" not in curve and curve["sampled_test"] == [5941, 600]
    predicted = GaussianNB().fit(training[FEATURES], training.label).predict(test[FEATURES])
    expected = f1_score(test.label, predicted, labels=curve["classes"], average=None)
    np.testing.assert_allclose(curve["f_measure"][0][0][:2], expected, atol=0.02)


def test_no_test_row_has_the_features_of_any_training_row(flows, tmp_path):
    """The copies have another label, so any that was tested would show as a class of its own."""
    new = traffic(2)
    copies = traffic()[:4000].assign(label="copy")
    test = saved(pd.concat([new, copies]), tmp_path / "test.csv")
    results = run_json("curve", flows, *BAYES, *POOL, "--test", test, "--sizes", 1200, ranks=3)
    curve, protocol = results["curve"], results["protocol"]
    assert (rows_tested(curve) == counts(new.drop_duplicates(), curve)).all()
    assert curve["sampled_test"][curve["classes"].index("copy")] == 0
    assert curve["fixed_test_rows"] == len(new.drop_duplicates())
    assert protocol["test_rows_left_out"] == len(copies.drop_duplicates())
    assert protocol["test_rows_as_read"] == list(counts(pd.concat([new, copies]), curve))


def test_copies_that_are_kept_flatter_as_much_as_in_all_the_rows(tmp_path):
    frame = traffic()[:3000]
    path = saved(frame.loc[frame.index.repeat(4)], tmp_path / "a.csv")

    def share_with_a_copy(*options):
        curve = run_json("curve", path, *BAYES, *KEEP, "--sizes", 900, *options)["curve"]
        return 1 - np.sum(curve["novel_confusion"]) / np.sum(curve["confusion"])

    assert abs(share_with_a_copy("--pool-rows", 3000) - share_with_a_copy()) < 0.04


def test_weights_count_in_full(tmp_path):
    frame = traffic()
    frame.insert(2, "sample_weight", np.arange(len(frame)) % 5 + 1)
    path = saved(frame.rename(columns={"label": "class"}), tmp_path / "a.csv")
    curve = run_json("curve", path, "--test", path, *BAYES, *KEEP, *POOL, "--sizes", 600)["curve"]
    assert curve["available"] == list(counts(frame, curve))
    weights = frame.groupby("label").sample_weight.sum()[curve["classes"]]
    assert (rows_tested(curve) == weights.to_numpy()).all()


@pytest.mark.parametrize("options", [
    [], KEEP, ["--holdout", "40%"], ["--order-by", "timestamp"],
    ["--sampling", "picked", "--sizes", "120", "--repeats", 1]])
def test_the_sample_is_the_same_on_any_ranks(tmp_path, options):
    frame = traffic()
    frame = frame.drop_duplicates()
    frame["timestamp"] = pd.date_range("2020-01-01", periods=len(frame), freq="s")
    job = ["curve", saved(frame, tmp_path / "a.csv"), *BAYES, *POOL, *options]
    results = run_json(*job, "--threads", 1, "-o", tmp_path / "1.h5")
    run(*job, "-o", tmp_path / "3.h5", ranks=3)
    assert_same_archives(tmp_path / "1.h5", tmp_path / "3.h5", ignore=["@job"])
    assert results["curve"]["pool_rows"] == 1200
    if not options:
        later = results["later"]
        assert later["sizes"] == [960] and sum(later["sampled_test"]) < later["fixed_test_rows"]
    if "picked" in options:
        assert sum(results["curve"]["sampled"]) == results["replay"]["random"]["sizes"][-1] == 1200
        assert "The pool is a random sample" in words(run("report", tmp_path / "1.h5"))


def test_a_limit_that_the_distinct_rows_meet_changes_nothing(flows, tmp_path):
    distinct = len(traffic().drop_duplicates())
    run("curve", flows, *BAYES, "-o", tmp_path / "a.h5")
    run("curve", flows, *BAYES, "--pool-rows", distinct, "-o", tmp_path / "b.h5")
    assert_same_archives(tmp_path / "a.h5", tmp_path / "b.h5", ignore=["@job"])


def test_the_archive_tells_of_the_sample_and_extends_it(flows, tmp_path):
    old, new, whole = (tmp_path / name for name in ["old.h5", "new.h5", "whole.h5"])
    job = ["curve", flows, *BAYES, "--repeats", 2]
    answer = words(run(*job, *POOL, "--sizes", "100,200,400", "-o", old))
    assert f"now ({len(traffic().drop_duplicates()):,} distinct rows in all)" in answer
    assert "a random sample of 1,200 rows, so 'now' is a forecast" in answer
    assert answer == words(run("report", old)) == words(run("forecast", old))

    assert "keeping the 6 trials" in run(*job, "--sizes", 800, "--extend", old, "-o", new).stderr
    run(*job, *POOL, "--sizes", "100,200,400,800", "-o", whole)
    assert_same_archives(new, whole, ignore=["@job"])
    assert "other options" in refusal(*job, "--pool-rows", 1201, "--extend", old)
    assert "raise --pool-rows" in refusal(*job, "--sizes", 1200, "--extend", old, status=2)


@pytest.mark.parametrize("options, message", [
    (["--pool-rows", 0], "--pool-rows"),
    ([*POOL, "--sizes", "50%"], "the pool is a sample of 1,200"),
    ([*POOL, "--grow", "u2r"], "all the rows of the other classes")])
def test_a_pool_that_is_too_small_is_refused(flows, options, message):
    assert message in refusal("curve", flows, *BAYES, *options, status=2, ranks=2)


def test_a_pool_that_is_too_small_for_the_default_sizes_is_named(tmp_path):
    frame = traffic().assign(label=lambda rows: np.arange(len(rows)) % 150).astype({"label": str})
    data = saved(frame.assign(label="c" + frame.label), tmp_path / "many.csv")
    assert "--pool-rows 200: the default sizes need" in refusal("curve", data, *BAYES,
                                                                "--pool-rows", 200, status=2)


@pytest.mark.parametrize("metric, of_all_rows", [("f", 6 / 7), ("precision", 3 / 4)])
def test_intervals_allow_for_the_false_alarms_that_a_sample_misses(tmp_path, metric, of_all_rows):
    """The 300 attacks lie far from normal traffic, but so do 100 normal rows."""
    random = np.random.default_rng(1)
    for name, normal in ("training", 5000), ("test", 100_000):
        is_far = np.arange(normal + 400) >= normal
        frame = pd.DataFrame(random.normal(12 * is_far, size=(2, len(is_far))).T, columns=FEATURES)
        frame["label"] = np.repeat(["normal", "u2r"], [normal + 100, 300])
        saved(frame.sample(frac=1, random_state=1), tmp_path / f"{name}.csv")
    job = ["curve", tmp_path / "training.csv", "--test", tmp_path / "test.csv", *BAYES,
           "--pool-rows", 5400, "--metric", metric, "--sizes", "25%,50%,100%", "--repeats", 1]
    forecasts = [run_json(*job, "--seed", seed)["forecast"] for seed in range(20)]
    assert sum(one["current_lower"][1] <= of_all_rows <= one["current_upper"][1]
               for one in forecasts) >= 16
    assert np.mean([one["current_upper"][1] - one["current_lower"][1] for one in forecasts]) < 0.3
    assert "a random sample of the test rows" in words(run(*job))


def test_checks_count_the_rows_that_were_really_tested(tmp_path):
    """The rows are shuffled, so later traffic is no worse."""
    random = np.random.default_rng(1)
    label = random.choice(["normal", "dos"], 100_000, p=[0.75, 0.25])
    frame = pd.DataFrame(random.normal(label == "dos", size=(2, len(label))).T, columns=FEATURES)
    data = saved(frame.assign(timestamp=pd.date_range("2020", periods=len(label), freq="s"),
                              label=label), tmp_path / "shuffled.csv")
    job = ["curve", data, *BAYES, "--pool-rows", 1000]
    assert "Too few normal test rows" in words(run(*job, "--metric", "recall-at-fpr",
                                                   "--fpr", "0.1%"))
    for seed in range(10):
        forecast = run_json(*job, "--seed", seed)["forecast"]
        assert not any(forecast["worse_later"]) and not any(forecast["falls_from"])
