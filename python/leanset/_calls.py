"""Turns a function's arguments into the options of a command, and runs it."""

import contextlib
import dataclasses
import functools
import numbers
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Optional

from . import _cluster, _core, _running
from .errors import Error, UsageError

if TYPE_CHECKING:
    from ._frames import Data
    from ._workers import Workers

Option = dict[str, Any]

NAMING_OPTIONS = ("label", "rename", "drop", "keep", "nominal", "missing")
MODEL_COLUMNS = {"model", "classifier", "learner"}

_declaration = functools.cache(_core.commands)


def call(command: str, arguments: dict[str, Any]) -> Any:
    """`arguments` are those of the command's function. None stands for one that is not given."""
    # It imports pandas, which `import leanset` must not wait for.
    from .results import Result

    declared = _declaration()[command]
    given = {keyword: list(value) if isinstance(value, Iterator) else value
             for keyword, value in arguments.items() if value is not None}
    comm = given.pop("comm", None)
    with tempfile.TemporaryDirectory(prefix="leanset-") as folder:
        returns_rows = "export" not in given and "export" in declared["options"] and (
            declared["options"]["export"]["is_required"])
        if returns_rows:
            given["export"] = os.path.join(folder, "rows.csv")
            given["quiet"] |= "data" not in given  # The only note would name that file.
        native = _core.Call(command, _cluster.handle_of(False if returns_rows else comm))
        if returns_rows and command == "apply":
            native.export_distinct_cells()
        workers = _Arguments(native, declared["options"], given, folder).set_all()
        handle = _running.run(native, workers, folder)
        if given.get("details") or given.get("json") or handle is None:
            sys.stdout.write(_running.without_folder(native.take_printed(), folder))
        if returns_rows:
            return _read_export(given["export"], native.take_exported_places())
    return None if handle is None else Result(handle, is_copy=not native.is_first_rank())


def _read_export(path: str, places: list[Any]) -> Any:
    """With `places`, the file has only each column's distinct cells."""
    import pandas as pd

    written = pd.read_csv(path, keep_default_na=False, na_values=[""],
                          float_precision="round_trip", low_memory=False)
    if not places:
        return written
    return pd.DataFrame({name: cells.values.take(places.pop(0)) for name, cells in written.items()},
                        copy=False)


class _Arguments:
    """Gives the library each value as text, which it checks as it does a command line's."""

    def __init__(self, native: _core.Call, options: dict[str, Option], given: dict[str, Any],
                 folder: str) -> None:
        self.native = native
        self.options = options
        self.given = dict(given)
        self.folder = folder
        self.data: Optional["Data"] = None
        self.workers: Optional["Workers"] = None

    def set_all(self) -> Optional["Workers"]:
        """Returns the workers of the caller's estimators, if there are any."""
        y = self.given.pop("y", None)
        if y is not None and "data" not in self.given:
            raise UsageError("`y` needs `data`")
        for keyword, option in self.options.items():
            if option["kind"] == "rows" and keyword in self.given:
                self.set_rows(keyword, self.given.pop(keyword), y if keyword == "data" else None)
        for keyword, value in self.given.items():
            option = self.options[keyword]
            is_list = isinstance(value, Iterable) and not isinstance(value, (str, bytes))
            if option["kind"] == "classifier":
                self.set_classifiers(keyword, value)
            elif option["kind"] == "input":
                items = value if isinstance(value, (list, tuple)) else [value]
                self.native.set_items(keyword, [self.path_of(keyword, item) for item in items])
            elif isinstance(value, Mapping):
                self.native.set_items(keyword, [
                    _text_of(keyword, key) + b"=" + _text_of(keyword, item)
                    for key, item in value.items()])
            elif is_list:
                self.native.set_items(keyword, [self.item_of(keyword, item) for item in value])
            elif self.data and value in self.data.names:  # A column's name may have a comma.
                self.native.set_items(keyword, [self.item_of(keyword, value)])
            else:
                self.native.set_text(keyword, self.item_of(keyword, value))
        return self.workers

    def set_rows(self, keyword: str, value: Any, y: Any) -> None:
        from ._frames import to_input

        wanted = [column for name, column in self.given.items()
                  if self.options[name]["value_name"] == "COL" and isinstance(column, str)]
        data = to_input(value, y, keyword=keyword, wanted=wanted, training=self.data)
        if data.label is not None and self.data is None:
            if "label" in self.given:
                raise UsageError("give `y` or `label`, not both")
            self.given["label"] = data.label
        self.native.set_rows(keyword, data.native)
        self.data = self.data or data

    def set_classifiers(self, keyword: str, value: Any) -> None:
        if isinstance(value, str):
            self.native.set_text(keyword, value)
            return
        names: list[str] = []
        for classifier in value if isinstance(value, (list, tuple)) else [value]:
            if isinstance(classifier, str):
                names.append(classifier)
            else:
                names.append(self.add_estimator(keyword, classifier, names))
        self.native.set_items(keyword, names)

    def add_estimator(self, keyword: str, given: Any, taken_names: list[str]) -> str:
        """Returns its name. Only now is scikit-learn needed."""
        from ._estimators import Estimator
        from ._workers import Workers

        self.workers = self.workers or Workers(self.given.get("threads"))
        estimator = Estimator(given, self.data, self.read_names, self.workers, taken_names)
        self.native.add_estimator(keyword, estimator)
        return estimator.name

    def read_names(self) -> tuple[list[str], Optional[str]]:
        """What the library calls the frame's columns, as a layout may rename them, and which of
        them is the label."""
        if self.data is None:
            return [], None
        options = {name: self.given.get(name) for name in NAMING_OPTIONS}
        options |= {"data": dataclasses.replace(self.data, label=None), "quiet": True,
                    "threads": self.given.get("threads"), "comm": False}
        # The first rows are enough, unless they are all of one class. Files are not read for
        # this, as one may be a pipe.
        for head in () if self.data.has_files else (1000, None):
            with contextlib.suppress(Error):  # The call itself says what is wrong with the rows.
                found = call("inspect", {**options, "head": head})
                return (list(found.tables["data-reading-by-columns"]["columns"]),
                        found.attributes["/data"]["label"])
        return [name.strip() for name in self.data.names], self.given.get("label")

    def item_of(self, keyword: str, value: Any) -> bytes:
        option = self.options[keyword]
        if option["kind"] == "output" or option["value_name"] == "DIR":
            return os.path.expanduser(_text_of(keyword, value))
        if option["kind"] == "flag" and not isinstance(value, str):
            return b"true" if value else b"false"
        if option["value_name"] in ("COL", "COLS") and not isinstance(value, str):
            if self.data and value in self.data.keys:
                # The column's number from 1. A leading 0 keeps it from matching a column's name.
                return b"0%d" % (self.data.keys.index(value) + 1)
        is_fraction = isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral)
        if option["value_name"] in ("SIZE", "SIZES") and is_fraction and 0 < value <= 1:
            return b"%.12g%%" % (100 * value)  # as scikit-learn's train_sizes
        return _text_of(keyword, value)

    def path_of(self, keyword: str, value: Any) -> bytes:
        """Results or a small frame may stand for the file that would hold them."""
        from .results import Result

        kind = "result" if isinstance(value, Result) else "frame"
        path = os.path.join(self.folder, f"{kind} {len(os.listdir(self.folder)) + 1}")
        if isinstance(value, Result):
            value._handle.save(os.fsencode(path), False)
        elif hasattr(value, "to_csv") and hasattr(value, "columns"):
            if not MODEL_COLUMNS & {str(name).strip().lower() for name in value.columns}:
                value = value.assign(model="the model")  # It would be named after the file.
            value.to_csv(path, index=False)
        else:
            return os.path.expanduser(_text_of(keyword, value))
        return os.fsencode(path)


def _text_of(keyword: str, value: Any) -> bytes:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsencode(value)
    if isinstance(value, numbers.Number) or getattr(value, "shape", None) == ():
        return str(value).removesuffix(".0").encode()
    raise TypeError(f"`{keyword}` cannot take {type(value).__name__}: {value!r:.60}")
