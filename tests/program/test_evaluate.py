"""`evaluate`, with Naive Bayes."""

import pytest

from conftest import assert_same_archives, refusal, run, run_json


@pytest.mark.parametrize("ranks", [None, 3])
def test_naive_bayes_gives_wekas_confusion_matrix(data, ranks):
    results = run_json("evaluate", data / "nsl-kdd/KDDTrain+_20Percent.arff.gz", "--test",
                       data / "nsl-kdd/KDDTest+.arff.gz", ranks=ranks)
    evaluation = results["evaluation"]["naive-bayes"]
    assert evaluation["confusion"] == [[9449, 262], [5495, 7338]]
    assert evaluation["detection_recall"] == pytest.approx(7338 / (5495 + 7338))
    assert evaluation["false_positive_rate"] == pytest.approx(262 / (9449 + 262))


def test_classes_found_only_in_the_test_file_are_errors_and_are_named(tmp_path):
    (tmp_path / "train.csv").write_text("x,class\n" + "1,normal\n9,scan\n" * 10)
    (tmp_path / "test.csv").write_text("x,class\n1,normal\n9,scan\n8,exploit\n2,normal\n")
    job = ["evaluate", tmp_path / "train.csv", "--test", tmp_path / "test.csv"]
    evaluation = run_json(*job)["evaluation"]["naive-bayes"]
    assert evaluation["classes"] == ["normal", "scan", "exploit"]
    assert evaluation["confusion"] == [[2, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert evaluation["novel_confusion"] == [[1, 0, 0], [0, 0, 0], [0, 1, 0]]
    assert (evaluation["accuracy"], evaluation["detection_accuracy"]) == (0.75, 1)
    assert "counted as errors (1 row): exploit" in run(*job).stdout


def test_the_order_of_the_rows_and_the_rank_count_change_nothing(synth, tmp_path):
    header, *rows = synth().read_text().splitlines(keepends=True)
    (tmp_path / "sorted.csv").write_text(header + "".join(sorted(rows)))
    options = ["--test", synth(1000, seed=2), "--classifier", "naive-bayes,knn,forest,svm"]
    run("evaluate", synth(), *options, "-o", tmp_path / "one.h5")
    run("evaluate", tmp_path / "sorted.csv", *options, "-o", tmp_path / "other.h5", ranks=7)
    assert_same_archives(tmp_path / "one.h5", tmp_path / "other.h5", ignore=["@job", "data/input"])


def test_it_needs_test_rows(synth):
    assert "--holdout" in refusal("evaluate", synth(), status=2)
