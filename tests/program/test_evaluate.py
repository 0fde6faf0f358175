"""`evaluate`: its scores, its operating point and its short answer."""

import numpy as np
import pytest
from conftest import assert_same_archives, refusal, run, run_json
from sklearn.metrics import f1_score, roc_curve
from sklearn.naive_bayes import GaussianNB
from test_classifiers import NUMBERS, copies, flows, write

GAUSSIAN = ["--classifier", "gaussian-nb", "--normal", "c0"]


def said(*job):
    return " ".join(run(*job).stdout.split())


def gaussian_case(folder, classes):
    """A job whose test rows repeat, those rows, and scikit-learn's model."""
    training, test = (copies(flows(rows, seed, classes)).drop(columns=["service", "sample_weight"])
                      for rows, seed in ((40 * classes, 1), (2000, 2)))
    model = GaussianNB().fit(training[NUMBERS], training["class"])
    return ["evaluate", *write(folder, training, test), *GAUSSIAN], test, model


@pytest.mark.parametrize("ranks", [None, 3])
def test_naive_bayes_gives_wekas_confusion_matrix(data, ranks):
    results = run_json("evaluate", data / "nsl-kdd/KDDTrain+_20Percent.arff.gz", "--test",
                       data / "nsl-kdd/KDDTest+.arff.gz", "--classifier", "naive-bayes",
                       ranks=ranks)
    evaluation = results["evaluation"]["naive-bayes"]
    assert evaluation["confusion"] == [[9449, 262], [5495, 7338]]
    assert evaluation["detection_recall"] == pytest.approx(7338 / (5495 + 7338))
    assert evaluation["false_positive_rate"] == pytest.approx(262 / (9449 + 262))


def test_classes_found_only_in_the_test_file_are_errors_and_are_named(tmp_path):
    (tmp_path / "train.csv").write_text("x,class\n" + "1,normal\n9,scan\n" * 10)
    (tmp_path / "test.csv").write_text("x,class\n1,normal\n9,scan\n8,exploit\n2,normal\n")
    job = ["evaluate", tmp_path / "train.csv", "--test", tmp_path / "test.csv",
           "--classifier", "naive-bayes"]
    evaluation = run_json(*job)["evaluation"]["naive-bayes"]
    assert evaluation["classes"] == ["normal", "scan", "exploit"]
    assert evaluation["confusion"] == [[2, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert evaluation["novel_confusion"] == [[1, 0, 0], [0, 0, 0], [0, 1, 0]]
    assert (evaluation["accuracy"], evaluation["detection_accuracy"]) == (0.75, 1)
    assert "exploit 1 0.000 0.000 (not in training)" in said(*job)
    assert "counted as errors (1 row): exploit" in said(*job, "--details")


def test_the_order_of_the_rows_and_the_rank_count_change_nothing(synth, tmp_path):
    header, *rows = synth().read_text().splitlines(keepends=True)
    (tmp_path / "sorted.csv").write_text(header + "".join(sorted(rows)))
    options = ["--test", synth(1000, seed=2), "--classifier", "naive-bayes,knn,forest,svm",
               "--fpr", "1%"]
    run("evaluate", synth(), *options, "-o", tmp_path / "one.h5")
    run("evaluate", tmp_path / "sorted.csv", *options, "-o", tmp_path / "other.h5", ranks=7)
    assert_same_archives(tmp_path / "one.h5", tmp_path / "other.h5", ignore=["@job", "data/input"])


def test_it_needs_test_rows(synth):
    assert "--holdout" in refusal("evaluate", synth(), status=2)


@pytest.mark.parametrize("rate, ranks", [(0.07, None), (0.01, 3), (0.0001, None)])
def test_the_operating_point_lies_on_scikit_learns_roc_curve(tmp_path, rate, ranks):
    job, test, model = gaussian_case(tmp_path, 3)
    attack_scores = 1 - model.predict_proba(test[NUMBERS])[:, 0]
    fprs, recalls, thresholds = roc_curve(test["class"] != "c0", attack_scores,
                                          drop_intermediate=False)
    last = np.flatnonzero(fprs <= rate)[-1]
    by_class = test.assign(alert=attack_scores >= thresholds[last]).groupby("class")["alert"].mean()
    ours = run_json(*job, "--fpr", rate, ranks=ranks)["evaluation"]["gaussian-nb"]
    assert ours["fpr"] == rate
    assert ours["achieved_fpr"] == pytest.approx(fprs[last])
    assert ours["recall_at_fpr"] == pytest.approx(recalls[last])
    assert ours["class_recall_at_fpr"][0] is None
    assert ours["class_recall_at_fpr"][1:] == pytest.approx(list(by_class[1:]))
    assert ours["confusion"] == run_json(*job)["evaluation"]["gaussian-nb"]["confusion"]


def test_it_says_when_the_normal_rows_are_too_few_for_the_rate(tmp_path):
    job, test, _ = gaussian_case(tmp_path, 3)
    normal = (test["class"] == "c0").sum()
    assert f"needs 10,000, and there are {normal:,}" in said(*job, "--fpr", "0.01%")
    assert "at 0.1% FPR is rough; 10,000 would" in said(*job, "--fpr", "0.1%")
    assert "normal test rows" not in said(*job, "--fpr", "5%")
    assert "With knn, too many normal rows have the highest attack score" in said(
        *job[:4], "--classifier", "knn", "--normal", "c0", "--fpr", "1%")


def test_an_operating_point_needs_a_rate_and_normal_rows(tmp_path):
    training, test = flows(200, 1, 3), flows(200, 2, 3)
    job = ["evaluate", *write(tmp_path, training, test[test["class"] != "c0"])]
    message = refusal(*job, "--fpr", "1%", status=2, ranks=2)
    assert "--normal" in message and "'c0'" in message
    assert "normal test rows" in refusal(*job, *GAUSSIAN, "--fpr", "1%")
    assert "--fpr" in refusal(*job, *GAUSSIAN, "--fpr", "100%", status=2)


def test_the_short_answer_has_the_false_alarms_and_the_worst_class(tmp_path):
    job, test, model = gaussian_case(tmp_path, 60)
    predicted = model.predict(test[NUMBERS])
    f1 = f1_score(test["class"], predicted, average=None)
    false_alarms = (predicted[test["class"] == "c0"] != "c0").sum()
    shown = run(*job, "--fpr", "5%", "-o", tmp_path / "evaluation.h5").stdout
    lines = shown.splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 100
    assert f"macro-F1 {f1.mean():.3f}" in shown
    assert f"with {false_alarms} false alarms" in " ".join(shown.split())
    worst = lines[lines.index("") + 2].split()
    assert f1[list(model.classes_).index(worst[0])] == f1.min()
    assert worst[2] == f"{f1.min():.3f}"
    assert run("report", tmp_path / "evaluation.h5").stdout == shown
    assert set(model.classes_) <= set(said(*job, "--details").split())


def test_several_classifiers_get_a_row_each(synth):
    job = ["evaluate", synth(), "--holdout", "30%", "--classifier", "naive-bayes,forest"]
    shown = said(*job)
    for name, scores in run_json(*job)["evaluation"].items():
        assert (f"{name} {scores['macro_f']:.3f} {scores['accuracy']:.2%} "
                f"{scores['detection_recall']:.2%} {scores['false_positive_rate']:.2%}") in shown
