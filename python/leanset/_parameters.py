"""What can be told of an estimator from its steps and its parameters."""

import hashlib
import inspect
import re
import sys
from types import CodeType, FunctionType
from typing import Any

import joblib
import numpy as np
import sklearn
from sklearn.compose import ColumnTransformer

THREAD_PARAMETERS = ("n_jobs", "nthread", "num_threads", "thread_count")
# These are set for each model, or say only where it is trained.
NOT_IN_DIGEST = (*THREAD_PARAMETERS, "random_state", "device", "gpu_id", "verbose")
# They run without the GIL, and by default on every core.
BOOSTING_PACKAGES = ("xgboost", "lightgbm")
# Their objectives and metrics for several classes fail on two. Fitting an XGBClassifier sets one.
FOR_TWO_CLASSES = {"multi:softprob": "binary:logistic", "multi:softmax": "binary:logistic",
                   "multiclass": "binary", "softmax": "binary", "multiclassova": "binary",
                   "multi_logloss": "binary_logloss", "multi_error": "binary_error"}


def parameters_of(estimator: Any, deep: bool = True) -> dict[str, Any]:
    return estimator.get_params(deep=deep) if hasattr(estimator, "get_params") else {}


def last_name(parameter: str) -> str:
    return parameter.rpartition("__")[2]


def package_of(estimator: Any) -> str:
    return type(estimator).__module__.partition(".")[0]


def steps_of(estimator: Any) -> list[Any]:
    """The transformers of any pipelines in order, then the classifier. A search over parameters,
    or another wrapper, is looked into."""
    if hasattr(estimator, "steps"):
        return [inner for _, step in estimator.steps if step not in (None, "passthrough")
                for inner in steps_of(step)]
    inner = getattr(estimator, "estimator", None)
    return steps_of(inner) if hasattr(inner, "steps") else [estimator]


def takes_missing(estimator: Any) -> bool:
    for step in steps_of(estimator):
        if "Imputer" in type(step).__name__:
            return True
        if not isinstance(step, sklearn.base.BaseEstimator) or not _allows_nan(step):
            return False
    return True


def _allows_nan(step: Any) -> bool:
    if hasattr(sklearn.utils, "get_tags"):  # from scikit-learn 1.6
        return sklearn.utils.get_tags(step).input_tags.allow_nan
    return step._get_tags()["allow_nan"]


def has_native_categories(estimator: Any) -> bool:
    """Whether it was told to learn from categories as they are."""
    return any(value is True if last_name(name) == "enable_categorical" else
               last_name(name) == "categorical_features" and isinstance(value, (list, tuple))
               for name, value in parameters_of(estimator).items())


def wants_frame(estimator: Any) -> bool:
    """Whether it chooses columns or encodes categories by itself."""
    parts = [estimator, *parameters_of(estimator).values()]
    return has_native_categories(estimator) or any(
        isinstance(part, ColumnTransformer) or type(part).__name__.endswith("Encoder")
        or package_of(part) == "leanset" for part in parts if hasattr(part, "transform"))


def chosen_columns(estimator: Any) -> tuple[set[str], bool]:
    """The names that its ColumnTransformers list, and whether any gives places instead."""
    parts = [estimator, *parameters_of(estimator).values()]
    chosen = [column for part in parts if isinstance(part, ColumnTransformer)
              for *_, columns in part.transformers if not callable(columns)
              for column in (columns if np.ndim(columns) else [columns])]
    return ({column for column in chosen if isinstance(column, str)},
            not all(isinstance(column, str) for column in chosen))


def may_want_frame(estimator: Any) -> bool:
    """Whether a pipeline starts with the caller's own code, which may expect either form."""
    first, *rest = steps_of(estimator)
    return bool(rest) and (package_of(first) not in ("sklearn", "imblearn")
                           or type(first).__name__ in ("FunctionTransformer", "FeatureUnion"))


def weight_keyword(estimator: Any) -> str:
    """The keyword of `fit` that takes weights, or "" if there is none."""
    if not hasattr(estimator, "steps"):
        # An ensemble hands them on to its members.
        members = [part for part in parameters_of(estimator).values()
                   if hasattr(part, "fit") and hasattr(part, "predict")]
        return "sample_weight" * all("sample_weight" in inspect.signature(part.fit).parameters
                                     for part in [estimator, *members])
    # A sampler changes the rows and not their weights. With routing, each step must ask for them.
    if sklearn.get_config().get("enable_metadata_routing") or any(
            hasattr(step, "fit_resample") for step in steps_of(estimator)):
        return ""
    name, last = estimator.steps[-1]
    return (keyword := weight_keyword(last)) and f"{name}__{keyword}"


def digest_of(estimator: Any) -> str:
    """It is the same in every process, and changes with anything that may change the models."""
    return hashlib.sha256(_describe(estimator, ()).encode()).hexdigest()[:16]


def _describe(value: Any, within: tuple[int, ...]) -> str:
    if id(value) in within:
        return "..."

    def each(items: Any) -> list[str]:
        return [_describe(item, (*within, id(value))) for item in items]

    if isinstance(value, (list, tuple)):
        return str(each(value))
    if isinstance(value, (dict, set, frozenset)):
        return str(sorted(each(value.items() if isinstance(value, dict) else value)))
    if isinstance(value, np.ndarray):
        return joblib.hash(value)
    if isinstance(value, CodeType):
        return str(each([value.co_code, value.co_consts, value.co_names]))
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return str(each([value.__code__, value.__defaults__, cells]))
    if not hasattr(value, "fit") or isinstance(value, type):
        return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    # A library is known by its version, and the caller's own class by its code.
    kind = type(value)
    code = getattr(sys.modules.get(package_of(value)), "__version__", None) or [
        member for member in vars(kind).values() if isinstance(member, FunctionType)]
    settings = parameters_of(value, deep=False) if hasattr(value, "get_params") else vars(value)
    return str(each([kind.__qualname__, code, {name: setting for name, setting in settings.items()
                                               if name not in NOT_IN_DIGEST}]))
