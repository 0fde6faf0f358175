"""The reductions as steps of scikit-learn's and imbalanced-learn's pipelines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import _safe_indexing, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from . import _frames
from ._commands import reduce
from .errors import Error, UsageError
from .results import Result


def checked_rows(X: Any) -> Any:
    """A frame or an Arrow table as it is, and anything else as an array with two dimensions."""
    if hasattr(X, "columns"):
        return X
    with config_context(assume_finite=True):
        return check_array(X, dtype=None)


def checked_labels(y: Any) -> Any:
    return y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)


def column_names(X: Any) -> np.ndarray | None:
    """scikit-learn takes columns to have names only if all of those are text."""
    names = list(getattr(X, "column_names", getattr(X, "columns", [None])))
    return np.array(names, dtype=object) if all(isinstance(name, str) for name in names) else None


class ReducingEstimator(BaseEstimator):
    """A subclass's parameters are options of `reduce`, and None stands for an option's default."""

    def _reduce(self, X: Any, y: Any, auto: bool) -> Result:
        if y is None:
            raise UsageError(f"{type(self).__name__} requires y to be passed, but the target y is "
                             "None")
        X, y = checked_rows(X), checked_labels(y)
        check_consistent_length(X, y)
        if pd.Series(y).nunique() == 1:
            raise Error(f"y has one class, but {type(self).__name__} needs two or more")
        options = {name: value for name, value in self.get_params(deep=False).items()
                   if value is not None}
        result = reduce(X, y, auto=auto, classes="raw", quiet=True, comm=False, **options)
        self.n_features_in_ = X.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if (names := column_names(X)) is not None:
            self.feature_names_in_ = names
        return result

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The tags for scikit-learn before 1.6."""
        return {"requires_y": True, "allow_nan": True, "X_types": ["2darray", "string"]}


class HDR(TransformerMixin, ReducingEstimator):
    """Hybrid data reduction as a transformer: it selects features, and bins the numeric ones.

    `transform` gives one row for each row. A number becomes the number of its bin, and a category
    its place among those that `fit` saw, both from 0. A missing cell or a new category becomes -1.

    The parameters are those of `leanset.reduce`. After `fit`, `result_` has the features' scores
    and bins, but none of the training rows.
    """

    def __init__(self, k: int | None = None, *, scale: str | None = None,
                 queries: int | None = None, drop: Sequence[str] | None = None,
                 keep: Sequence[str] | None = None, nominal: Sequence[str] | None = None,
                 missing: Sequence[str] | None = None, seed: int | None = None,
                 threads: int | None = None) -> None:
        self.k = k
        self.scale = scale
        self.queries = queries
        self.drop = drop
        self.keep = keep
        self.nominal = nominal
        self.missing = missing
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: Any) -> HDR:
        """Selects the features, and finds their bins."""
        self.result_ = Result(self._reduce(X, y, auto=False)._handle.without_reduced_rows())
        self._columns = list(self.result_.tables["data-reading-by-columns"]["columns"])
        if len(self._columns) > self.n_features_in_:
            self._columns.remove(self.result_.attributes["/data"]["label"])
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Columns are matched by name if both `X` and the training rows have names."""
        check_is_fitted(self)
        X = checked_rows(X)
        if column_names(X) is None or not hasattr(self, "feature_names_in_"):
            if X.shape[1] != self.n_features_in_:
                raise Error(f"X has {X.shape[1]} features, but HDR is expecting "
                            f"{self.n_features_in_} features as input")
            # Before pandas 2, DataFrame(X) would share its names with the caller's frame.
            X = (X.copy(deep=False) if isinstance(X, pd.DataFrame) else
                 pd.DataFrame(np.asarray(X), copy=False))
            X.columns = self._columns
        return self.result_._handle.binned_rows(_frames.to_input(X).native, self.threads)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """The names of the selected features. Those of numeric ones end in "_bin"."""
        check_is_fitted(self)
        names = self.result_._handle.binned_names()
        if input_features is None:
            return names
        if len(input_features) != self.n_features_in_:
            raise Error("input_features should have length equal to the number of features "
                        f"({self.n_features_in_}), got {len(input_features)}")
        if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
            raise Error("input_features is not equal to feature_names_in_")
        if hasattr(self, "feature_names_in_"):
            return names
        given = dict(zip(self._columns, input_features))
        selected = self.result_.tables["reduction-by-features"]["features"]
        return np.array([given[old] + new[len(old):] for old, new in zip(selected, names)], object)


class Reducer(ReducingEstimator):
    """`leanset.reduce(auto=True)` as a sampler: it keeps the few rows that train as good a model.

    In a pipeline of imbalanced-learn it cuts the training rows, and leaves the test rows alone.

    The parameters are those of `leanset.reduce`. After `fit`, `sample_indices_` has the positions
    of the kept rows, and `result_` what the search found.
    """

    _estimator_type = "sampler"

    def __init__(self, classifier: Any = None, *, max_loss: float | None = None,
                 max_rows: int | None = None, min_per_class: int | None = None,
                 fpr: str | float | None = None, trees: int | None = None,
                 normal: str | Sequence[str] | None = None, order_by: str | None = None,
                 group_by: str | None = None, drop: Sequence[str] | None = None,
                 keep: Sequence[str] | None = None, nominal: Sequence[str] | None = None,
                 missing: Sequence[str] | None = None, seed: int | None = None,
                 threads: int | None = None) -> None:
        self.classifier = classifier
        self.max_loss = max_loss
        self.max_rows = max_rows
        self.min_per_class = min_per_class
        self.fpr = fpr
        self.trees = trees
        self.normal = normal
        self.order_by = order_by
        self.group_by = group_by
        self.drop = drop
        self.keep = keep
        self.nominal = nominal
        self.missing = missing
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: Any) -> Reducer:
        """Searches for the rows to keep."""
        result = self._reduce(X, y, auto=True)
        if not hasattr(result, "rows"):
            raise UsageError(f"the search for {self.classifier!r} makes bins and keeps no rows of "
                             "X; pass a scikit-learn estimator as `classifier`, or use "
                             "leanset.reduce")
        self.result_, self.sample_indices_ = result, result.rows
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The kept rows of `X` and `y`, in their order and with all their columns."""
        rows = self.fit(X, y).sample_indices_
        y = y if hasattr(y, "shape") else np.asarray(y)
        return _safe_indexing(checked_rows(X), rows), _safe_indexing(y, rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "sampler"
        return tags
