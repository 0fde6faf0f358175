"""HDR and Reducer, as scikit-learn and imbalanced-learn use them."""

import pickle
import subprocess
import sys

import imblearn.pipeline
import numpy as np
import pandas as pd
import pytest
from conftest import run
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

import leanset

pytestmark = pytest.mark.filterwarnings("ignore:The least populated class")


@pytest.fixture(scope="module")
def flows(synth):
    frame = pd.read_csv(synth(4000))
    frame.index = frame.index[::-1] * 3
    return frame.drop(columns="class"), frame["class"]


def tree():
    return DecisionTreeClassifier(random_state=1)


def test_hdr_passes_check_estimator():
    estimator_checks.check_estimator(leanset.HDR())


@pytest.mark.parametrize("check", ["check_transformer_get_feature_names_out",
                                   "check_transformer_get_feature_names_out_pandas",
                                   "check_set_output_transform_pandas"])
def test_hdr_passes_the_checks_of_names(check):
    getattr(estimator_checks, check)("HDR", leanset.HDR())


def test_hdr_gives_what_apply_writes(flows, synth, tmp_path):
    new = pd.read_csv(synth(500, seed=2)).drop(columns="class")
    new.loc[:5, "service"] = "never_seen"
    new.loc[3:9, "bytes_sent"] = np.nan
    new.to_csv(tmp_path / "new.csv", index=False)
    run("reduce", synth(4000), "-k", 6, "-o", tmp_path / "hdr.h5")
    run("apply", tmp_path / "hdr.h5", tmp_path / "new.csv", "--export", tmp_path / "binned.csv")
    expected = pd.read_csv(tmp_path / "binned.csv")
    assert {"service", "bytes_sent_bin"} <= set(expected)
    for name in set(expected) & set(new):
        places = {value: place for place, value in enumerate(sorted(set(flows[0][name])))}
        expected[name] = expected[name].map(places)

    hdr = leanset.HDR(k=6).fit(*flows)
    assert list(hdr.get_feature_names_out()) == list(expected)
    for rows in new, new[new.columns[::-1]], new.to_numpy():
        np.testing.assert_array_equal(hdr.transform(rows), expected.fillna(-1))
    with pytest.raises(leanset.Error, match="service"):
        hdr.transform(new.drop(columns="service"))


def test_hdr_leaves_the_names_of_a_frame_alone(flows):
    X, y = flows[0][:300].copy(), flows[1][:300]
    leanset.HDR(k=3).fit(X.to_numpy(), y).transform(X)
    assert list(X) == list(flows[0])


def test_hdr_leaves_out_an_id_and_keeps_no_training_row(flows):
    X, y = flows
    hdr = leanset.HDR().fit(X.assign(flow_id=range(len(X))), y)
    assert "flow_id" in list(hdr.result_.tables["data-by-left_out"]["left_out"])
    assert not hasattr(hdr.result_, "binned")


def test_hdr_in_a_grid_search_and_in_another_process(flows, tmp_path):
    search = GridSearchCV(make_pipeline(leanset.HDR(), tree()), {"hdr__k": [1, 10]}, cv=2)
    search.fit(*flows)
    assert search.best_params_ == {"hdr__k": 10} and search.best_score_ > 0.9

    (tmp_path / "model").write_bytes(pickle.dumps((search.best_estimator_, flows[0])))
    script = "import pickle; model, X = pickle.load(open('model', 'rb')); print(*model.predict(X))"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == list(search.predict(flows[0]))


def test_the_reducer_keeps_the_rows_that_the_program_keeps(flows, synth, tmp_path):
    X, y = flows
    run("reduce", synth(4000), "--auto", "--trees", 5, "-o", tmp_path / "lean.h5")
    rows = leanset.load(tmp_path / "lean.h5").rows
    assert len(rows) < len(X) / 2
    reducer = leanset.Reducer(trees=5)
    X_small, y_small = reducer.fit_resample(X, y)
    pd.testing.assert_frame_equal(X_small, X.iloc[rows])
    pd.testing.assert_series_equal(y_small, y.iloc[rows])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(reducer)).sample_indices_, rows)

    X_small, y_small = clone(reducer).fit_resample(X.to_numpy(), list(y))
    np.testing.assert_array_equal(X_small, X.to_numpy()[rows])
    np.testing.assert_array_equal(y_small, y.to_numpy()[rows])


def test_the_reducer_cuts_the_training_rows_of_each_fold(flows):
    steps = imblearn.pipeline.make_pipeline(leanset.HDR(), leanset.Reducer(tree()), tree())
    folds = cross_validate(steps, *flows, cv=2, return_estimator=True, error_score="raise")
    assert min(folds["test_score"]) > 0.9
    for fitted in folds["estimator"]:
        kept = fitted.named_steps["reducer"].sample_indices_
        assert fitted[-1].tree_.n_node_samples[0] == len(kept) < len(flows[0]) / 2


def test_the_reducer_refuses_a_search_for_bins(flows):
    with pytest.raises(leanset.UsageError, match="makes bins"):
        leanset.Reducer("knn").fit(flows[0][:500], flows[1][:500])


def test_importing_leanset_imports_no_large_library():
    script = "import sys, leanset; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "sklearn", "matplotlib", "xarray", "leanset._core"} & set(loaded)
