"""A scikit-learn-style estimator as a learner. The library calls `fit`, `predict` and `scores`
from its own threads; see src/python/estimator.cpp."""

import numbers
import weakref
from typing import Any, Callable, Optional

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone

from . import _core, _parameters
from ._frames import Data, class_key
from ._parameters import (BOOSTING_PACKAGES, FOR_TWO_CLASSES, THREAD_PARAMETERS, last_name,
                          package_of, parameters_of)
from ._workers import Worker, Workers
from .errors import Error

Encode = Callable[[_core.Rows], Any]


class Estimator:
    """The caller's estimator, which is only ever cloned."""

    def __init__(self, given: Any, data: Optional[Data],
                 read_names: Callable[[], tuple[list[str], Optional[str]]], workers: Workers,
                 taken_names: list[str]) -> None:
        if isinstance(given, type) or not (hasattr(given, "fit") and hasattr(given, "predict")):
            raise TypeError("`classifier` must be a name, or an estimator with fit and predict "
                            f"such as LogisticRegression(), not {given!r:.60}")
        self.prototype = clone(given, safe=False)
        self.data = data or Data()
        self.workers = workers
        self.parameters = parameters_of(self.prototype)
        self.weight_keyword = _parameters.weight_keyword(self.prototype)
        self.takes_weights = bool(self.weight_keyword)
        self.takes_missing = _parameters.takes_missing(self.prototype)
        self.digest = _parameters.digest_of(self.prototype)

        last = _parameters.steps_of(self.prototype)[-1]
        self.name = type(last).__name__
        for number in range(2, len(taken_names) + 2):
            if self.name in taken_names:
                self.name = f"{type(last).__name__} ({number})"
        #: The forms of the rows, in the order in which they are tried.
        self.forms = [self.matrix_encoder]
        if _parameters.wants_frame(self.prototype):
            self.forms = [self.frame_encoder]
        elif _parameters.may_want_frame(self.prototype) and not self.data.is_array:
            self.forms = [self.frame_encoder, self.matrix_encoder]
        #: The library's name for each of the frame's columns, and for its label.
        self.names, self.label = read_names() if self.frame_encoder in self.forms else ([], None)
        workers.estimators.append(self.prototype)
        workers.runs_on_threads &= package_of(last) in BOOSTING_PACKAGES

    def fit(self, rows: _core.Rows, y: np.ndarray, weights: Optional[np.ndarray],
            classes: list[str], seed: int, threads: int) -> "Model":
        """`y` has places in `classes`. The model may use so many `threads`."""
        keywords = {} if weights is None else {self.weight_keyword: weights}
        # Models with several threads share a worker, so that only one of them runs at a time.
        with self.workers.use(self.workers.first if threads > 1 else None) as worker:
            def fit_in(form: Callable[[_core.Rows], Encode]) -> Model:
                encode = form(rows)
                key = next(self.workers.keys)
                estimator = worker.portable(self.cloned(classes, seed, threads))
                scorer = worker.request(threads, "fit", key, estimator, encode(rows), y, keywords,
                                        seed)
                return Model(self.workers, worker, key, encode, scorer, len(classes), threads)

            try:
                return fit_in(self.forms[0])
            except Exception:
                if len(self.forms) == 1:
                    raise
                return fit_in(self.forms[1])

    def cloned(self, classes: list[str], seed: int, threads: int) -> Any:
        estimator = clone(self.prototype, safe=False)
        changed: dict[str, Any] = {}
        for name, value in self.parameters.items():
            owner = self.parameters.get(name.rpartition("__")[0], estimator)
            if last_name(name) == "random_state":
                changed[name] = seed
            elif last_name(name) == "class_weight" and isinstance(value, dict):
                weights = {class_key(label): weight for label, weight in value.items()}
                changed[name] = {number: weights.get(class_key(label), 1)
                                 for number, label in enumerate(classes)}
            elif last_name(name) in THREAD_PARAMETERS:
                if isinstance(value, numbers.Integral):
                    changed[name] = min(int(value), threads) if int(value) > 0 else threads
                elif package_of(owner) in BOOSTING_PACKAGES:
                    changed[name] = threads
            elif last_name(name) == "threads" and package_of(owner) == "leanset":
                changed[name] = min(value or threads, threads)
            elif package_of(owner) in BOOSTING_PACKAGES:
                if last_name(name) == "num_class":
                    changed[name] = len(classes) if len(classes) > 2 else 1
                elif len(classes) == 2 and isinstance(value, str) and value in FOR_TWO_CLASSES:
                    changed[name] = FOR_TWO_CLASSES[value]
        if changed:
            estimator.set_params(**changed)
        return estimator

    def matrix_encoder(self, training: _core.Rows) -> Encode:
        return _core.MatrixEncoding(training, not self.takes_missing).encode

    def frame_encoder(self, training: _core.Rows) -> Encode:
        """The features under the names, and with the types, that the caller's frame has."""
        own = dict(zip(self.names, zip(self.data.keys, self.data.dtypes)))
        named, by_place = _parameters.chosen_columns(self.prototype)
        is_native = _parameters.has_native_categories(self.prototype)
        categories: dict[str, pd.Index] = {}

        def encode(rows: _core.Rows) -> pd.DataFrame:
            columns = {}
            for name, cells, values in rows.columns():
                key, dtype = own.get(name, (name, np.dtype(float if values is None else object)))
                if values is not None:
                    cells = _values_as(values, dtype).take(cells, allow_fill=True)
                cells = _numbers_as(np.asarray(cells), dtype)
                if isinstance(dtype, pd.CategoricalDtype) or (is_native and values is not None):
                    # The first rows to be encoded are the training rows.
                    known = categories.setdefault(name, pd.Categorical(cells).categories)
                    cells = pd.Categorical.from_codes(known.get_indexer(cells), known)
                columns[key if key not in columns else name] = cells
            # A column that is left out but is asked for, or holds a place, tells the model nothing.
            ordered = {key: columns.get(key, 0 if dtype.kind in "biuf" else "0")
                       for name, (key, dtype) in own.items()
                       if key in columns or (name != self.label and (by_place or key in named))}
            return pd.DataFrame(ordered | columns)

        return encode


def _values_as(values: list[str], dtype: Any) -> Any:
    """A categorical feature's values, as the numbers or the bools that the frame had."""
    kind = (dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype).kind
    cells = np.array(values, dtype=object)
    if kind == "b":
        cells = (cells == "True").astype(float)
    elif kind in "iuf" and not np.isnan(parsed := pd.to_numeric(cells, errors="coerce")).any():
        cells = parsed.astype(float)
    return pd.Series(cells, dtype=cells.dtype).array


def _numbers_as(cells: np.ndarray, dtype: Any) -> np.ndarray:
    """Numbers in the frame's own type, if they fit it."""
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    if cells.dtype.kind != "f" or not isinstance(dtype, np.dtype) or dtype.kind not in "biuf":
        return cells
    return cells.astype(dtype) if dtype.kind == "f" or (cells == np.floor(cells)).all() else cells


class Model:
    """A fitted clone. It stays with the worker that trained it."""

    def __init__(self, workers: Workers, worker: Worker, key: int, encode: Encode, scorer: str,
                 classes: int, threads: int) -> None:
        self.workers = workers
        self.worker = worker
        self.key = key
        self.encode = encode
        self.scorer = scorer
        self.classes = classes
        self.threads = threads
        weakref.finalize(self, worker.dropped.append, key)

    def predict(self, rows: _core.Rows) -> np.ndarray:
        with self.workers.use(self.worker):
            return self.checked_classes(self.ask("predict", rows), len(rows))

    def scores(self, rows: _core.Rows) -> np.ndarray:
        """[row, class]. A row's scores add up to 1."""
        with self.workers.use(self.worker):
            answer = self.ask(self.scorer, rows)
            if self.scorer == "predict":
                return np.eye(self.classes)[self.checked_classes(answer, len(rows))]
            scores = answer.astype(float)
            if self.scorer == "decision_function":
                if scores.ndim == 1:
                    scores = np.column_stack([np.zeros_like(scores), scores])
                scores = softmax(scores, axis=1)
            if scores.shape != (len(rows), self.classes):
                raise Error(f"`classifier`: {self.scorer} gave the shape {answer.shape} for "
                            f"{len(rows)} rows and {self.classes} classes")
        # Some models give a row NaN, or only zeros. All its classes are then equally likely.
        scores[~(np.isfinite(scores).all(axis=1) & (scores.sum(axis=1) > 0))] = 1
        return scores / scores.sum(axis=1, keepdims=True)

    def ask(self, method: str, rows: _core.Rows) -> np.ndarray:
        return self.worker.request(self.threads, "ask", self.key, method, self.encode(rows))

    def checked_classes(self, answer: np.ndarray, rows: int) -> np.ndarray:
        if answer.size != rows or not np.isin(answer, np.arange(self.classes)).all():
            raise Error("`classifier`: predict must give each row one of the classes that fit was "
                        f"given, 0 to {self.classes - 1}, but it gave {answer.ravel()[:3]}...")
        return answer.ravel().astype(np.uint16)
