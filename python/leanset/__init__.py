"""How much labelled traffic an intrusion detector needs, and how little will do.

Each command of the program is a function, and its options are keywords:

    result = leanset.curve(frame, label="Label", classifier=XGBClassifier(), target=0.95)
    lean = frame.iloc[leanset.reduce(frame, auto=True).rows]
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._commands import *  # noqa: F401, F403
from ._commands import __version__ as __version__  # noqa: F401
from .errors import Error as Error, Stopped as Stopped, UsageError as UsageError  # noqa: F401

if TYPE_CHECKING:
    from ._sklearn import HDR as HDR, Reducer as Reducer  # noqa: F401
    from .results import Result as Result, load as load, plot as plot  # noqa: F401

# These modules need libraries that are slow to import, so each waits until it is used.
_LAZY_MODULES = {"Result": "results", "load": "results", "plot": "results", "HDR": "_sklearn",
                 "Reducer": "_sklearn"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'leanset' has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_LAZY_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY_MODULES})
