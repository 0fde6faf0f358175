"""`curve --sampling picked`: the loop of `pick`, replayed beside random labelling."""

import os
import re
import signal

import numpy as np
import pandas as pd
import pytest
from sklearn.isotonic import isotonic_regression
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import GaussianNB

from conftest import assert_same_archives, refusal, run, run_json
from jobs import Running, checkpoints
from testbed import wait_until

PICKED = ["--sampling", "picked"]
TREES = ["--trees", 10]
CLASSES = ["normal", "flood", "scan", "worm"]


def flows(rows, seed):
    """Synthetic. Three classes overlap, and the rare worm lies apart, with a service of its own."""
    random = np.random.default_rng(seed)
    kind = random.choice(4, rows, p=[0.8, 0.14, 0.058, 0.002])
    kind[:3] = 3
    centres = np.array([[0, 0], [4, 0], [0, 4], [12, 12]])
    frame = pd.DataFrame(random.normal(centres[kind]).round(3), columns=["a", "b"])
    service = np.where(kind == 3, "ftp", random.choice(["dns", "http", "ssh"], rows))
    return frame.assign(service=service, label=np.array(CLASSES)[kind])


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def words(result):
    return " ".join(result.stdout.split())


@pytest.fixture(scope="module")
def pool():
    """With copies, some of which have another label."""
    frame = flows(2500, 1).drop_duplicates(["a", "b"])
    return pd.concat([frame, frame[100:400], frame[400:500].assign(label="scan")]).sample(
        frac=1, random_state=1, ignore_index=True)


@pytest.fixture(scope="module")
def files(tmp_path_factory, pool):
    folder = tmp_path_factory.mktemp("picked")
    return [saved(pool, folder / "pool.csv"), "--test", saved(flows(2000, 2), folder / "test.csv")]


@pytest.fixture(scope="module")
def job(files):
    return ["curve", *files, *PICKED, *TREES, "--sizes", "100,150,220,320", "--repeats", 3]


@pytest.fixture(scope="module")
def archive(tmp_path_factory, job):
    path = tmp_path_factory.mktemp("picked") / "picked.h5"
    run(*job, "-o", path)
    return path


@pytest.fixture(scope="module")
def results(archive):
    return run_json("report", archive)


@pytest.mark.parametrize("classifier", ["forest", "naive-bayes"])
def test_the_batches_are_those_of_pick(files, pool, tmp_path, classifier):
    learner = ["--classifier", classifier, *TREES]
    replay = run_json("curve", *files, *PICKED, *learner, "--sizes", 180, "--repeats", 2,
                      "--seed", 7, ranks=3)["replay"]
    # A replay counts copies once when it judges how rare a class is.
    distinct = pool.drop(columns="label").drop_duplicates()
    unlabelled = saved(distinct, tmp_path / "unlabelled.csv")
    for repeat, order in enumerate(replay["source_rows"]):
        for before, after in [(100, 120), (120, 150), (150, 180)]:
            run("pick", saved(pool.iloc[order[:before]], tmp_path / "labelled.csv"), "--from",
                unlabelled, "-n", after - before, "--random", 0, "--seed", 7 + repeat, *learner,
                "--export", tmp_path / "batch.csv", "--overwrite")
            batch = distinct.index[pd.read_csv(tmp_path / "batch.csv").source_row]
            assert list(batch) == sorted(order[before:after])


def test_hidden_labels_and_test_rows_change_no_pick(files, pool, results, tmp_path):
    order = results["replay"]["source_rows"][0]
    labels = np.random.default_rng(1).choice(["normal", "flood", "other"], len(pool))
    labels[order[:260]] = pool.label[order[:260]]
    other = run_json("curve", saved(pool.assign(label=labels), tmp_path / "a.csv"), "--test",
                     saved(flows(300, 3), tmp_path / "b.csv"), *PICKED, *TREES, "--sizes", 320,
                     "--repeats", 1)
    assert other["replay"]["source_rows"][0] == order


def test_a_trial_trains_on_the_first_picks(pool, tmp_path):
    numbers, test = pool.drop(columns="service"), flows(500, 2).drop(columns="service")
    results = run_json("curve", saved(numbers, tmp_path / "a.csv"), "--test",
                       saved(test, tmp_path / "b.csv"), *PICKED, "--classifier", "gaussian-nb",
                       "--sizes", "60,200", "--repeats", 2)
    curve = results["curve"]
    for repeat, order in enumerate(results["replay"]["source_rows"]):
        for place, size in enumerate(curve["sizes"]):
            rows = numbers.iloc[order[:size]]
            guesses = GaussianNB().fit(rows[["a", "b"]], rows.label).predict(test[["a", "b"]])
            expected = confusion_matrix(test.label, guesses, labels=curve["classes"])
            assert curve["confusion"][place][repeat] == expected.tolist()


def test_random_labelling_is_the_plain_curve_up_to_the_whole_pool(files, pool, results):
    random = results["replay"]["random"]
    assert random["sizes"][:4] == results["curve"]["sizes"]
    assert random["sizes"][-1] == len(pool.drop_duplicates())
    plain = run_json("curve", *files, *TREES, "--repeats", 3,
                     "--sizes", ",".join(map(str, random["sizes"])))
    assert plain["curve"]["confusion"] == random["confusion"]
    assert results["budget"]["whole_pool"] == pytest.approx(plain["points"]["mean"][-1])


def test_the_default_holds_rows_out_and_may_pick_all_the_others(tmp_path):
    frame = flows(500, 1)
    frame = pd.concat([frame, frame[:50].assign(label="flood")], ignore_index=True)
    results = run_json("curve", saved(frame, tmp_path / "a.csv"), *PICKED, *TREES)
    curve, orders = results["curve"], results["replay"]["source_rows"]
    assert curve["fixed_test_rows"] == pytest.approx(0.3 * len(frame.drop_duplicates()), abs=5)
    assert curve["sizes"] == [100, 150, 220, 320, len(orders[0])]
    assert len(orders) == 5 and len({tuple(order[:100]) for order in orders}) == 5
    assert len({frozenset(order) for order in orders}) == 1
    picked = frame.iloc[orders[0]]
    assert not picked.duplicated(["a", "b"]).any()
    others = frame.drop_duplicates().merge(picked[["a", "b"]], how="left", indicator=True)
    assert (others._merge == "left_only").sum() == curve["fixed_test_rows"]


def test_the_labels_until_every_class_is_found(pool, results):
    replay, budget = results["replay"], results["budget"]
    found = [[list(pool.label[order]).index(name) + 1 for name in replay["classes"]]
             for order in replay["source_rows"]]
    assert replay["found_at"] == found
    assert budget["picked_to_find_all"] == pytest.approx(np.max(found, axis=1).mean())
    labels = pd.factorize(pool.drop_duplicates().label)[0]
    random = np.random.default_rng(1)
    drawn = [np.unique(random.permutation(labels), return_index=True)[1].max() + 1
             for _ in range(4000)]
    assert budget["random_to_find_all"] == pytest.approx(np.mean(drawn), rel=0.05)
    assert budget["picked_to_find_all"] < budget["random_to_find_all"] / 2


def test_the_labels_needed_are_where_the_rising_means_cross_the_target(archive, results):
    crossings = 0
    for way, curve in [("picked", results["curve"]), ("random", results["replay"]["random"])]:
        macro = np.nanmean(np.array(curve["f_measure"], float)[:, :, -2], axis=1)
        rising = isotonic_regression(macro)
        for place in np.flatnonzero(np.diff(rising) > 1e-6):
            target = rising[place:place + 2].mean()
            again = run_json("forecast", archive, "--target", f"macro={target}")
            needs = again["budget"]["targets"]
            expected = np.sqrt(np.prod(curve["sizes"][place:place + 2]))
            assert needs[way] == [pytest.approx(expected, abs=1)]
            assert needs[f"{way}_lower"][0] <= needs[way][0] <= (needs[f"{way}_upper"][0] or np.inf)
            crossings += 1
    assert crossings >= 3


def test_nothing_is_promised_beyond_the_pool(files, archive, results, tmp_path):
    rows = sum(results["curve"]["available"])
    budget = run_json("forecast", archive, "--at", "400,50%,100%")["budget"]
    assert (np.array(budget["picked"]) <= budget["whole_pool"]).all()
    assert budget["picked"][-1] == budget["whole_pool"] == budget["random"][-1]
    assert f"only {rows:,} distinct rows" in refusal("forecast", archive, "--at", "2x", status=2)
    assert "no model is fitted" in refusal("forecast", archive, "--fit-to", 200, status=2)

    answer = words(run("forecast", archive, "--target", "scan=0.999"))
    assert re.search(r"not reached not reached .* whole pool leaves scan below the target", answer)
    assert "worm cannot be judged" in words(run("forecast", archive, "--target", 0.5))

    # Ten labels are too few for the rare class, which the whole pool has.
    short = run_json("curve", *files, *PICKED, *TREES, "--sizes", 10, "--repeats", 2, "--target",
                     "worm=0.5", "-o", tmp_path / "short.h5")["budget"]
    needs = short["targets"]
    assert (needs["picked"], needs["picked_lower"], needs["picked_upper"]) == ([None], [10], [rows])


def test_the_answer_is_short_and_report_repeats_it(job, archive, tmp_path):
    answer = run(*job, "--html", tmp_path / "a.html").stdout
    assert answer.startswith("Labels needed") and len(answer.splitlines()) <= 30
    assert re.search(r"picked labels.* random ones", " ".join(answer.split()))
    assert run("report", archive, "--figures", tmp_path, "--csv", tmp_path).stdout == answer
    assert "classes found" in (tmp_path / "picked.svg").read_text()
    assert 'id="picked"' in (tmp_path / "a.html").read_text()
    assert "first row is found" in words(run("report", archive, "--details"))


def test_recall_at_a_false_positive_rate_can_be_the_target(job):
    result = run(*job, "--metric", "recall-at-fpr", "--fpr", "2%", "--target", 0.9, "--details",
                 "--rebalance", "over")
    assert "recall at 2% FPR" in words(result)
    assert "normal" not in result.stdout.split("\n\n")[1]


@pytest.mark.parametrize("ranks, threads", [(None, 1), (None, 5), (3, 1)])
def test_the_rank_count_changes_nothing(job, archive, tmp_path, ranks, threads):
    run(*job, "--threads", threads, "-o", tmp_path / "a.h5", ranks=ranks)
    assert_same_archives(tmp_path / "a.h5", archive)


def test_an_extended_replay_is_that_of_one_run(files, archive, tmp_path):
    job = ["curve", *files, *PICKED, *TREES]
    run(*job, "--sizes", "100,150", "--repeats", 2, "-o", tmp_path / "a.h5")
    more = ["--sizes", "220,320", "--repeats", 3, "--extend", tmp_path / "a.h5"]
    assert "keeping the 4 trials" in run(*job, *more, "-o", tmp_path / "b.h5", ranks=2).stderr
    assert_same_archives(tmp_path / "b.h5", archive, ignore=["@job"])
    assert "other options" in refusal("curve", *files, *TREES, *more)


def test_a_stopped_replay_resumes(files, tmp_path):
    job = ["curve", *files, *PICKED, *TREES, "--sizes", "100,680", "--repeats", 20,
           "--checkpoint-every", 0.02, "--threads", 1, "-o"]
    with Running(*job, tmp_path / "a.h5") as running:
        wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
        os.kill(running.pid, signal.SIGUSR1)
        status, errors = running.finish()
    assert status == 75
    [picks] = re.findall(r"stopped with (\d+ of 13600 picks)", errors)
    [checkpoint] = checkpoints(tmp_path)
    assert "is a checkpoint" in refusal("forecast", checkpoint)
    assert picks in run(*job, tmp_path / "a.h5", ranks=2).stderr
    run(*job, tmp_path / "b.h5")
    assert_same_archives(tmp_path / "a.h5", tmp_path / "b.h5")


@pytest.mark.parametrize("options, message", [
    (["--grow", "scan"], "--grow"), (["--duplicates", "keep"], "on a copy"),
    (["--repeats-by-size"], "each repeat is a replay"), (["--sizes", "2x"], "to draw from"),
    (["--target", "none=0.5"], "none")])
def test_options_that_make_no_sense_are_refused(files, options, message):
    assert message in refusal("curve", *files, *PICKED, *options, status=2)


def test_a_pool_that_the_first_batch_empties_is_refused(tmp_path):
    assert "starts from 100" in refusal("curve", saved(flows(120, 1), tmp_path / "a.csv"), *PICKED,
                                        ranks=2)
