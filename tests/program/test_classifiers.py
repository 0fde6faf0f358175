"""gaussian-nb, forest, svm and svm-rbf against their counterparts in scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from conftest import assert_same_archives, run, run_json
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.svm import SVC, LinearSVC

NUMBERS = [f"x{j}" for j in range(11)]
SERVICES = ["dns", "ftp", "http", "smtp", "ssh"]
LEARNERS = "gaussian-nb,forest,svm,svm-rbf"


def flows(rows, seed, classes):
    """Overlapping classes, with coarse and fine features of very different scales."""
    random = np.random.default_rng(seed)
    label = random.integers(classes, size=rows)
    centres = np.random.default_rng(0).normal(size=(classes, len(NUMBERS)))
    values = random.normal(0.6 * centres[label], 1 + 0.2 * (label[:, None] % 3))
    values[:, :4] = values[:, :4].round()
    frame = pd.DataFrame(values * 10.0 ** (np.arange(len(NUMBERS)) % 5), columns=NUMBERS)
    frame["service"] = np.take(SERVICES, label + random.integers(3, size=rows), mode="wrap")
    frame["sample_weight"] = random.integers(1, 4, size=rows)
    frame["class"] = [f"c{number}" for number in label]
    return frame


def sets(classes):
    return flows(1200, 1, classes), flows(3000, 2, classes).drop(columns="sample_weight")


def copies(training):
    return training.loc[training.index.repeat(training["sample_weight"])]


def write(folder, training, test):
    training.to_csv(folder / "training.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    return folder / "training.csv", "--test", folder / "test.csv"


def confusion(folder, training, test, name, *options):
    results = run_json("evaluate", *write(folder, training, test), "--classifier", name, *options)
    return np.array(results["evaluation"][name]["confusion"])


def service_numbers(frame):
    return frame["service"].map(SERVICES.index).to_numpy()


def svm_space(frame, training):
    low, high = training[NUMBERS].min(), training[NUMBERS].max()
    scaled = (frame[NUMBERS].fillna(training[NUMBERS].mean()) - low) / (high - low)
    return np.column_stack([scaled, *(frame["service"] == name for name in
                                      training["service"].unique())])


@pytest.mark.parametrize("classes", [2, 5, 10])
def test_gaussian_nb_is_gaussian_times_categorical(tmp_path, classes):
    training, test = sets(classes)
    rows = copies(training)
    numeric = GaussianNB().fit(rows[NUMBERS], rows["class"])
    nominal = CategoricalNB(fit_prior=False).fit(service_numbers(rows)[:, None], rows["class"])
    joint = (numeric.predict_log_proba(test[NUMBERS])
             + nominal.predict_log_proba(service_numbers(test)[:, None]))
    expected = confusion_matrix(test["class"], numeric.classes_[joint.argmax(axis=1)])
    np.testing.assert_array_equal(confusion(tmp_path, training, test, "gaussian-nb"), expected)


def test_gaussian_nb_skips_missing_cells(tmp_path):
    training, test = (frame.drop(columns="service") for frame in sets(3))
    test[["x0", "x7"]] = np.nan
    training.loc[::3, "x5"] = test.loc[::2, "x6"] = np.nan
    rows = copies(training)
    by_class = rows.groupby("class")[NUMBERS]
    variances = by_class.var(ddof=0) + 1e-9 * rows[NUMBERS].var(ddof=0).max()
    costs = pd.DataFrame({
        name: ((test[NUMBERS] - by_class.mean().loc[name]) ** 2 / variances.loc[name]
               + np.log(variances.loc[name])).sum(axis=1) / 2 - np.log(count)
        for name, count in by_class.size().items()})
    expected = confusion_matrix(test["class"], costs.idxmin(axis=1))
    np.testing.assert_array_equal(confusion(tmp_path, training, test, "gaussian-nb"), expected)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("name, options, peer", [
    ("svm", [], LinearSVC(dual=False, tol=1e-8)),
    ("svm", ["--cost", 0.01], LinearSVC(dual=False, tol=1e-8, C=0.01)),
    ("svm-rbf", [], SVC()),
    ("svm-rbf", ["--cost", 3, "--gamma", 2], SVC(C=3, gamma=2)),
])
def test_svms_predict_as_scikit_learn_does(tmp_path, classes, name, options, peer):
    training, test = sets(classes)
    training.loc[::5, "x6"] = test.loc[::4, "x6"] = np.nan
    rows = copies(training)
    predicted = peer.fit(svm_space(rows, rows), rows["class"]).predict(svm_space(test, rows))
    ours = confusion(tmp_path, training, test, name, *options)
    # Both stop near the optimum, so a row on the boundary may fall either way.
    assert np.abs(ours - confusion_matrix(test["class"], predicted)).sum() <= 4


@pytest.mark.parametrize("depth", [None, 3])
def test_forest_is_as_accurate_as_scikit_learns(tmp_path, depth):
    training, test = (frame.drop(columns="service") for frame in sets(5))
    rows = copies(training)
    expected = np.mean([RandomForestClassifier(max_depth=depth, random_state=seed)
                        .fit(rows[NUMBERS], rows["class"]).score(test[NUMBERS], test["class"])
                        for seed in range(3)])
    limit = ["--max-depth", depth] if depth else []
    ours = np.mean([confusion(tmp_path, training, test, "forest", "--seed", seed, *limit).trace()
                    for seed in range(3)]) / len(test)
    assert ours == pytest.approx(expected, abs=0.01)


def test_results_depend_on_neither_ranks_nor_row_order(tmp_path):
    training, test = sets(5)
    for ranks in (1, 3):
        data = write(tmp_path, training.sample(frac=1, random_state=ranks), test)
        run("evaluate", *data, "--classifier", LEARNERS, "-o", tmp_path / f"{ranks}.h5",
            ranks=ranks)
    assert_same_archives(tmp_path / "1.h5", tmp_path / "3.h5", ignore=["data/input"])
