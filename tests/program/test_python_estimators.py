"""A user's own classifier: what it is given, and whether its scores are the true ones."""

import functools
import os
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import archive_contents
from python_helpers import Centroids, Spy, WeightedSpy, assert_same_results, flows
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import leanset

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MODELS = {
    "xgboost": lambda: XGBClassifier(n_estimators=10, max_depth=3, n_jobs=-1),
    "lightgbm": lambda: pytest.importorskip("lightgbm").LGBMClassifier(
        n_estimators=10, learning_rate=0.3, num_leaves=4, min_child_samples=5, verbose=-1),
    "mlp": lambda: make_pipeline(StandardScaler(), MLPClassifier([8], solver="lbfgs", max_iter=20)),
    "forest": lambda: RandomForestClassifier(8, n_jobs=-1)}


@pytest.fixture
def calls():
    Spy.calls.clear()
    return Spy.calls


def contents(result, folder):
    result.save(folder / "result.h5", overwrite=True)
    return archive_contents(folder / "result.h5")


def predictions(classifier, known, new, **keywords):
    return leanset.predict(known, on=new, classifier=classifier, **keywords).predictions


@pytest.mark.parametrize("model", MODELS)
def test_a_curve_agrees_with_a_plain_loop(tmp_path, model):
    estimator, frame, sizes, repeats = MODELS[model](), flows(4000), [150, 1200], 8
    curve = leanset.curve(frame, classifier=estimator, sizes=sizes, repeats=repeats,
                          duplicates="keep")
    confusion = contents(curve, tmp_path)["curve/confusion"]
    ours = (2 * np.einsum("srcc->src", confusion) / (confusion.sum(2) + confusion.sum(3))).mean(2)
    y = pd.factorize(frame.pop("Label"))[0]
    X = pd.get_dummies(frame).to_numpy(float)
    estimator.set_params(**{name: 1 for name in estimator.get_params() if name.endswith(
        ("random_state", "n_jobs"))})
    for size, scores in zip(sizes, ours):
        plain = []
        for repeat in range(repeats):
            drawn, rest = np.split(np.random.default_rng(repeat).permutation(len(y)), [size])
            predicted = clone(estimator).fit(X[drawn], y[drawn]).predict(X[rest])
            plain.append(f1_score(y[rest], predicted, average="macro"))
        error = np.sqrt((np.var(plain, ddof=1) + np.var(scores, ddof=1)) / repeats)
        assert abs(scores.mean() - np.mean(plain)) < 4 * error
        assert 4 * error < 0.1


@pytest.mark.parametrize("estimator", [GaussianNB(), RidgeClassifier()])
def test_scores_are_the_estimators_own(estimator):
    known, new = flows(), flows(seed=2)
    X, X_new = (pd.get_dummies(frame.iloc[:, :3]).to_numpy(float) for frame in (known, new))
    plain = clone(estimator).fit(X, known["Label"])
    scores = (plain.predict_proba(X_new) if hasattr(plain, "predict_proba") else
              np.exp(plain.decision_function(X_new)))
    ours = predictions(estimator, known, new)
    assert list(ours["predicted"]) == list(plain.predict(X_new))
    np.testing.assert_allclose(ours["attack_score"], 1 - scores[:, 1] / scores.sum(1), atol=1e-4)


def test_each_trial_gets_a_seeded_clone_shuffled_rows_and_classes_without_gaps(calls, tmp_path):
    frame = flows().sort_values("Label")
    frame.iloc[:3, 2:] = [["icmp", "a rare one"]] * 3
    spy = Spy(random_state=5, n_jobs=-1, class_weight={"scan": 7})
    curve = leanset.curve(frame, classifier=spy, sizes=[100], repeats=12, threads=1)
    assert vars(spy) == {"random_state": 5, "n_jobs": -1, "class_weight": {"scan": 7}}
    assert len({call["random_state"] for call in calls}) == 12
    counts = contents(curve, tmp_path)["curve/training_counts"][0]
    assert {0, 1} <= set(counts[:, 1])
    for call, by_class in zip(calls, counts):
        assert list(np.bincount(call["y"])) == list(by_class[by_class > 0])
        assert np.count_nonzero(np.diff(call["y"])) > 30
        assert call["X"].shape == (100, 5 if by_class[1] else 4)  # Only its rows are icmp.
        assert call["class_weight"][call["y"].max()] == 7 and call["class_weight"][0] == 1


def test_threads_are_shared_out(calls):
    leanset.curve(flows(), classifier=Spy(n_jobs=-1), sizes=[50], repeats=3, threads=2)
    assert {(call["n_jobs"], call["threads"]) for call in calls} == {(1, 1)}
    leanset.evaluate(flows(), classifier=Spy(n_jobs=64), holdout=0.3, threads=2)
    assert (calls[-1]["n_jobs"], calls[-1]["threads"]) == (2, 2)


def test_weights_go_only_to_an_estimator_that_takes_them(calls):
    frame = pd.concat([flows(100).drop_duplicates()] * 3)
    for spy in Spy(), WeightedSpy(), make_pipeline(StandardScaler(), WeightedSpy()):
        leanset.evaluate(frame, test=flows(seed=2), classifier=spy)
    repeated, *weighted = calls
    assert (len(repeated["y"]), repeated["weights"]) == (len(frame), None)
    assert [list(call["weights"]) for call in weighted] == [[3] * (len(frame) // 3)] * 2


def test_an_ensemble_gets_repeated_rows_if_a_member_takes_no_weights(calls):
    frame = pd.concat([flows(100).drop_duplicates()] * 3)
    for other in Spy(), make_pipeline(WeightedSpy()):
        leanset.evaluate(frame, test=flows(seed=2),
                         classifier=VotingClassifier([("a", WeightedSpy()), ("b", other)]))
    assert [len(call["y"]) for call in calls] == [len(frame)] * 4


@pytest.mark.parametrize("model, settings", [
    ("xgboost", {"objective": "multi:softprob"}),
    ("xgboost", {"objective": "multi:softmax", "num_class": 5}),
    ("lightgbm", {"objective": "multiclass", "num_class": 5, "metric": "multi_logloss"})])
@pytest.mark.parametrize("lacking", ["scan", "none"])
def test_boosting_that_was_set_up_for_more_classes(model, settings, lacking):
    known, new = flows().query("Label != @lacking"), flows(seed=2)
    pd.testing.assert_frame_equal(predictions(MODELS[model]().set_params(**settings), known, new),
                                  predictions(MODELS[model](), known, new), atol=1e-4)


@pytest.mark.parametrize("columns", [["Flow ID", "copy", " bytes"], [0, 2, 3]])
def test_a_column_that_is_left_out_reaches_a_pipeline_as_zeros(calls, columns):
    frame = flows().drop_duplicates()[["Label", "duration", " bytes"]]
    frame.insert(1, "Flow ID", np.arange(len(frame)) + 1)
    frame.insert(3, "copy", frame["duration"])
    pipeline = make_pipeline(make_column_transformer(("passthrough", columns)), Spy())
    leanset.evaluate(frame, test=frame, classifier=pipeline)
    assert list(calls[0]["X"].sum(axis=0)) == [0, 0, frame[" bytes"].sum()]


def test_missing_numbers_are_filled_from_the_training_rows_unless_it_takes_them(calls):
    frame = flows(200)
    frame.loc[:19, "duration"] = np.nan
    test = flows(seed=2).assign(duration=1e6)
    for spy in Spy(), make_pipeline(SimpleImputer(strategy="constant", fill_value=-9), Spy()):
        leanset.evaluate(frame, test=test, classifier=spy)
    assert np.isclose(calls[0]["X"][:, 0], frame["duration"].mean()).sum() == 20
    assert (calls[1]["X"][:, 0] == -9).sum() == 20


def test_a_pipeline_that_wants_the_frame_gets_its_names_and_types():
    known, new = (flows(seed=seed).assign(
        port=lambda f: pd.Categorical(np.where(f[" bytes"] % 2, 80, 443)),
        syn=lambda f: f["duration"] > 1, Protocol=lambda f: 6 + 11 * (f[" bytes"] % 3 == 0),
        kind=lambda f: f["proto"].str[0].astype("category").where(f[" bytes"] > 15))
        for seed in (1, 2))
    new.loc[:9, "proto"] = "icmp"
    seen = []
    pipeline = make_pipeline(
        FunctionTransformer(lambda frame: seen.append(frame) or frame),
        make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore"), ["proto"]),
            (OneHotEncoder(), make_column_selector(dtype_include="category")),
            (StandardScaler(), [" bytes", "duration", "Protocol"]), ("passthrough", ["syn"])),
        LogisticRegression(tol=1e-8, max_iter=1000))
    ours = predictions(pipeline, known, new, threads=1, nominal="Protocol")
    features = known.drop(columns="Label")
    assert list(map(str, seen[0].dtypes)) == list(map(str, features.dtypes))
    assert list(seen[0].columns) == list(features.columns)
    plain = clone(pipeline).fit(features, known["Label"]).predict_proba(new.drop(columns="Label"))
    np.testing.assert_allclose(ours["attack_score"], 1 - plain[:, 1], atol=1e-3)


@pytest.mark.parametrize("estimator", [
    make_pipeline(FunctionTransformer(lambda X: np.arcsinh(X)), GaussianNB()),
    make_pipeline(FunctionTransformer(lambda X: X[:, :2]), GaussianNB()),
    make_pipeline(FunctionTransformer(lambda X: X.reshape(len(X), -1)), GaussianNB()),
    make_pipeline(FunctionTransformer(lambda X: X[["duration", " bytes"]]), GaussianNB()),
    XGBClassifier(n_estimators=5, tree_method="hist", enable_categorical=True)])
def test_other_forms(estimator):
    new = flows(seed=2)
    new.loc[:9, "proto"] = "icmp"
    right = predictions(estimator, flows(), new)["predicted"].to_numpy() == new["Label"].to_numpy()
    assert right.mean() > 0.7


def test_a_sample_of_one_class_needs_no_model(tmp_path):
    curve = leanset.curve(flows(), classifier=LogisticRegression(), sizes=[1, 50], repeats=3)
    found = contents(curve, tmp_path)
    assert (found["curve/confusion"][0].sum(1).argmax(1)
            == found["curve/training_counts"][0].argmax(1)).all()


@pytest.mark.parametrize("command, keywords", [
    ("reduce", {"auto": True}), ("pick", {"pool": flows(seed=2), "n": 20}),
    ("evaluate", {"holdout": 0.3, "fpr": 0.05}), ("curve", {"sampling": "picked", "repeats": 1})])
def test_every_workflow_gives_the_same_on_any_threads(tmp_path, command, keywords):
    one, three = (getattr(leanset, command)(flows(1000), threads=threads, **keywords,
                                            classifier=DecisionTreeClassifier(max_features=1))
                  for threads in (1, 3))
    assert "DecisionTreeClassifier" in repr(one)
    assert_same_results(one, three, tmp_path, ignore=())


def test_an_audit_finds_planted_labels_with_the_estimator(tmp_path):
    frame, later = flows(2000), flows(300, seed=2)
    frame.loc[frame["Label"] == "dos", "duration"] += 10
    wrong = frame.index[frame["Label"] == "dos"][:10]
    frame.loc[wrong, "Label"] = "normal"
    later.iloc[:5] = frame.iloc[-5:].to_numpy()
    tree = DecisionTreeClassifier(min_samples_leaf=30)
    one, three = (leanset.audit(frame, test=later, classifier=tree, threads=n) for n in (1, 3))
    assert_same_results(one, three, tmp_path, ignore=())
    assert "DecisionTreeClassifier" in one.text(details=True)
    rows_by_finding = one.findings.groupby("finding", observed=True)["source_row"].apply(set)
    assert set(wrong) <= rows_by_finding["suspect_label"]
    assert len(rows_by_finding["also_in_test"]) >= 5


def test_helper_processes_give_the_same_curve_and_then_end(tmp_path):
    curve = functools.partial(leanset.curve, flows(), sizes=[50, 200], repeats=4)
    shared = curve(classifier=Centroids(tmp_path, os.getpid()), threads=2)
    helper, = {int(path.name[8:]) for path in tmp_path.glob("process-*")} - {os.getpid()}
    assert not Path(f"/proc/{helper}").exists()
    assert_same_results(shared, curve(classifier=Centroids(), threads=1), tmp_path,
                        ignore=["curve@trials_key"])


def test_an_exception_keeps_its_type_and_traceback(tmp_path):
    class Broken(Centroids):
        def predict(self, X):
            return 1 / 0

    with pytest.raises(ZeroDivisionError) as raised:
        leanset.curve(flows(), classifier=Broken())
    assert "return 1 / 0" in "".join(traceback.format_exception(raised.value))
    with pytest.raises(KeyError, match="not here") as raised:
        leanset.curve(flows(), classifier=Centroids(tmp_path, os.getpid(), True), threads=2)
    assert 'raise KeyError("not here")' in "".join(traceback.format_exception(raised.value))
    with pytest.raises(leanset.Error, match="`classifier`: predict must give"):
        leanset.evaluate(flows(), holdout=0.3, classifier=LinearRegression())


def test_only_the_same_estimator_extends_a_curve():
    def scaled(function, depth=3, **settings):
        return make_pipeline(FunctionTransformer(function), RandomForestClassifier(
            2, max_depth=depth, **settings))

    X, y = flows().iloc[:, :2].to_numpy(), flows()["Label"]
    first = leanset.curve(X, y, classifier=scaled(lambda X: X * 2), sizes=[50], repeats=1)
    leanset.curve(X, y, classifier=scaled(lambda X: X * 2, n_jobs=2), repeats=2, extend=first)
    for other in scaled(lambda X: X * 3), scaled(lambda X: X * 2, depth=4):
        with pytest.raises(leanset.Error, match="`extend`"):
            leanset.curve(X, y, classifier=other, repeats=2, extend=first)
