"""Gives the library a view of a frame's columns. Their cells mean what they would in a CSV file."""

import itertools
import os
import re
import sys
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Hashable, Iterable, Optional

import numpy as np
import pandas as pd

from . import _core
from ._types import Column
from .errors import Error

Columns = list[tuple[Hashable, pd.Series]]

# Above it, a float64 does not hold every whole number.
LARGEST_EXACT = 2**53
# The labels of these rows count, and must be of the same kind as the training rows'.
LABELLED_KEYWORDS = ("test", "calibrate")
# Most columns have one of these types, which need no check.
PLAIN_NUMBERS = (np.dtype(np.float64), np.dtype(np.int64), np.dtype(np.float32))


@dataclass
class Data:
    """Rows to read, and what the caller knows their columns by."""

    native: _core.Input = field(default_factory=_core.Input)
    #: The names that the library gets.
    names: list[str] = field(default_factory=list)
    #: For each of those, the frame's own name and type.
    keys: list[Hashable] = field(default_factory=list)
    dtypes: list[Any] = field(default_factory=list)
    #: The column that holds `y`, if that was given.
    label: Optional[Column] = None
    #: The cells of a `y` that had no name of its own.
    unnamed_labels: Optional[pd.Series] = None
    is_array: bool = False
    has_files: bool = False


def to_input(data: Any, y: Any = None, *, keyword: str = "data",
             wanted: Iterable[Hashable] = (), training: Optional[Data] = None) -> Data:
    """`wanted` has the names of columns that may be levels of a pandas index instead. `training`
    has the rows that these must match, if they are not the first."""
    if isinstance(data, Data):
        return data
    if isinstance(data, tuple) and len(data) == 2 and y is None and _is_labels(data[1]):
        data, y = data
    is_list = isinstance(data, (list, tuple)) and all(_is_path(x) or _is_table(x) for x in data)
    parts = [_read_parquet(part) for part in (data if is_list else [data])]
    paths = [part for part in parts if _is_path(part)]
    tables = parts[len(paths):]
    if any(map(_is_path, tables)):
        raise Error(f"`{keyword}`: give the files first and the frames after them")
    if paths and y is not None:
        raise Error("`y` cannot go with files; name their class column with `label`")

    found = Data(has_files=bool(paths))
    for path in paths:
        found.native.add_file(path_bytes(path))
    if not tables:
        return found
    found.is_array = not _is_frame(tables[0])
    columns = _joined([_columns_of(table, keyword, wanted) for table in tables])
    if not columns:
        raise Error(f"`{keyword}` has no columns")
    found.names = [f"column_{place + 1}" if found.is_array else _name_of(key)
                   for place, (key, _) in enumerate(columns)]
    keys = [key for key, _ in columns]
    is_numbered = not found.is_array and all(isinstance(key, Integral) for key in keys)
    label = training.label if training else None
    if y is not None:
        key, labels = _labels_of(y, len(columns[0][1]))
        if is_numbered and not isinstance(key if label is None else label, str):
            found.label = _free_number(columns, key, labels) if label is None else label
            _put_numbered(columns, found.names, found.label, labels)
        else:
            found.label = _add_labels(columns, found.names, key, labels, label)
            found.unnamed_labels = None if isinstance(key, str) and key else labels
    elif training and training.unnamed_labels is not None and keyword in LABELLED_KEYWORDS:
        _name_labels(columns, found.names, training, keyword)
    elif is_numbered and isinstance(label, int) and label not in keys and label + 1 in keys:
        # An empty label keeps the later columns in the places that they have in the training rows.
        _put_numbered(columns, found.names, label, pd.Series(np.nan, range(len(columns[0][1]))))
    for name, (key, cells) in zip(found.names, columns):
        found.keys.append(key)
        found.dtypes.append(cells.dtype)
        _add_column(found.native, name, cells)
    return found


def path_bytes(path: Any) -> bytes:
    """No shell has expanded a ~ in it."""
    return os.fsencode(os.path.expanduser(path))


def _is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def _is_from(value: Any, package: str, *kinds: str) -> bool:
    """A value cannot be of a package that nobody has imported."""
    module = sys.modules.get(package)
    return module is not None and isinstance(value, tuple(getattr(module, kind) for kind in kinds))


def _is_frame(value: Any) -> bool:
    return (isinstance(value, pd.DataFrame) or _is_from(value, "polars", "DataFrame", "LazyFrame")
            or _is_from(value, "pyarrow", "Table", "RecordBatch"))


def _is_table(value: Any) -> bool:
    return _is_frame(value) or getattr(value, "ndim", None) == 2


def _is_labels(value: Any) -> bool:
    return not _is_path(value) and (not _is_table(value) or getattr(value, "shape", ())[1:] == (1,))


def _read_parquet(part: Any) -> Any:
    """For a build that has no Parquet reader of its own."""
    if _core.reads_parquet or not _is_path(part) or not os.fspath(part).endswith(".parquet"):
        return part
    return pd.read_parquet(part)


def _name_of(key: Hashable) -> str:
    return " ".join(filter(None, map(str, key))) if isinstance(key, tuple) else str(key)


def _columns_of(table: Any, keyword: str, wanted: Iterable[Hashable]) -> Columns:
    if _is_from(table, "polars", "DataFrame", "LazyFrame"):
        return [(column.name, _from_polars(column)) for column in table.lazy().collect()
                if not re.fullmatch(r"__index_level_\d+__", column.name)]
    if _is_from(table, "pyarrow", "Table", "RecordBatch"):
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        return [(name, _from_arrow(column))
                for name, column in zip(table.schema.names, table.columns)
                if name not in index or name in wanted]
    if not isinstance(table, pd.DataFrame):
        table = _from_array(table, keyword)
    levels = [name for name in table.index.names
              if name is not None and name in wanted and name not in table.columns]
    return [*((name, pd.Series(table.index.get_level_values(name))) for name in levels),
            *table.items()]


def _from_array(table: Any, keyword: str) -> pd.DataFrame:
    if hasattr(table, "toarray"):  # It is sparse.
        table = table.toarray()
    array = np.asarray(table, dtype=object if isinstance(table, (list, tuple)) else None)
    if array.ndim != 2:
        raise TypeError(f"`{keyword}` must be a frame, a table, a path or an array with two axes, "
                        f"not {type(table).__name__} with shape {array.shape}")
    return pd.DataFrame(array, copy=False)


def _from_polars(column: Any) -> pd.Series:
    polars = sys.modules["polars"]
    if column.dtype in (polars.String, polars.Categorical, polars.Enum):
        texts = column.cast(polars.String)
        values = texts.drop_nulls().unique(maintain_order=True)
        codes = texts.cast(polars.Enum(values)).to_physical().cast(polars.Int32).fill_null(-1)
        return pd.Series(pd.Categorical.from_codes(codes.to_numpy(), values.to_list()))
    if column.dtype.is_integer() and column.null_count():
        return _masked(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    if column.dtype.is_nested():
        return pd.Series(column.to_list(), dtype=object)
    cells = pd.Series(column.to_numpy(), copy=False)
    return cells.dt.tz_localize("UTC") if getattr(column.dtype, "time_zone", None) else cells


def _from_arrow(column: Any) -> pd.Series:
    if sys.modules["pyarrow"].types.is_integer(column.type) and column.null_count:
        return _masked(np.asarray(column.fill_null(0)), np.asarray(column.is_null()))
    return column.to_pandas(strings_to_categorical=True, date_as_object=False)


def _masked(numbers: np.ndarray, is_missing: np.ndarray) -> pd.Series:
    return pd.Series(pd.arrays.IntegerArray(numbers, is_missing), copy=False)


def _joined(tables: list[Columns]) -> Columns:
    """Several tables make one, and their columns are matched by name."""
    if len(tables) == 1:
        return tables[0]
    frames = [pd.concat([cells.reset_index(drop=True).rename(key) for key, cells in table], axis=1)
              for table in tables]
    return list(pd.concat(frames, ignore_index=True).items())


def _labels_of(y: Any, rows: int) -> tuple[Hashable, pd.Series]:
    """Their name, if they have one, and their cells. Rows are matched by position."""
    if _is_frame(y) and len(y.columns) == 1:
        key, labels = _columns_of(y, "y", ())[0]
    else:
        values = y if isinstance(y, (pd.Series, pd.Categorical)) else np.asarray(
            y, dtype=object if isinstance(y, (list, tuple)) else None)
        if values.shape[1:] not in ((), (1,)) or not values.shape:
            raise TypeError(f"`y` must have one class for each row, not the shape {values.shape}")
        key = getattr(y, "name", None)
        labels = pd.Series(values[:, 0] if values.ndim == 2 else values)
    if len(labels) != rows:
        raise Error(f"`y` has {len(labels):,} classes, but there are {rows:,} rows")
    return key, labels


def _free_number(columns: Columns, key: Any, labels: pd.Series) -> int:
    """Where the labels stood in a file that had no header, whose layout is known by its places."""
    own = dict(columns)
    if isinstance(key, Integral):
        if labels.equals(own[key]) if key in own else int(key) - 1 in own:
            return int(key)
    return next(number for number in itertools.count() if number not in own)


def _put_numbered(columns: Columns, names: list[str], number: Any, cells: pd.Series) -> None:
    if str(number) in names:
        columns[names.index(str(number))] = (number, cells)
    else:
        place = sum(key < number for key, _ in columns)
        columns.insert(place, (number, cells))
        names.insert(place, str(number))


def _add_labels(columns: Columns, names: list[str], key: Hashable, labels: pd.Series,
                label: Optional[Column]) -> str:
    """Returns the name of the labels' column."""
    name = str(label or (key if isinstance(key, str) and key else "label"))
    if name in (key, label) and name in names:  # The frame still has the column that `y` is from.
        columns[names.index(name)] = (name, labels)
        return name
    while name in map(str.strip, names):
        name += "_"
    columns.append((name, labels))
    names.append(name)
    return name


def _name_labels(columns: Columns, names: list[str], training: Data, keyword: str) -> None:
    """Finds the column of a whole frame that an unnamed `y` stands for, and gives it the name that
    `y` got. A name proves nothing, as a frame may have both `label` and a finer class."""
    further = [place for place, name in enumerate(names)
               if name == training.label or name not in training.names]
    if not further and keyword != "test":
        return
    classes = _classes_in(training.unnamed_labels)
    own = {place: _classes_in(columns[place][1]) for place in further}
    matching = [place for place in further
                if own[place] == classes or (len(further) == 1 and own[place] & classes)]
    if len(matching) != 1:
        raise Error(f"`y` has no name, and it is not clear which column of `{keyword}` has its "
                    f"classes; give {keyword}=(X, y), or a `y` with the name of that column")
    name = str(training.label)
    if name in names:
        columns[names.index(name)] = columns[matching[0]]
        if names[matching[0]] != name:
            del columns[matching[0]], names[matching[0]]
    else:
        names[matching[0]] = name


def _classes_in(cells: Any) -> set[str]:
    return set(map(class_key, cells.dropna().unique()))


def class_key(label: Any) -> str:
    """Labels match as they do in a file."""
    return str(label).strip().lower().removesuffix(".0")


def _add_column(native: _core.Input, name: str, cells: pd.Series) -> None:
    dtype = cells.dtype
    if isinstance(dtype, np.dtype) and dtype in PLAIN_NUMBERS:
        native.add_numbers(name, cells.values, None)
    elif dtype != object:
        _add_converted(native, name, cells)
    elif not native.add_strings(name, cells.values):
        _add_converted(native, name, cells.infer_objects())


def _add_converted(native: _core.Input, name: str, cells: pd.Series) -> None:
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        native.add_categories(name, cells.array.codes, _values_of(dtype.categories))
    elif dtype.kind == "M":
        _add_times(native, name, pd.DatetimeIndex(cells))
    elif dtype.kind == "m":
        native.add_numbers(name, np.asarray(pd.TimedeltaIndex(cells).total_seconds()), None)
    elif dtype.kind == "b" and isinstance(dtype, np.dtype):
        native.add_categories(name, np.asarray(cells), [False, True])
    elif dtype.kind in "iuf" and (numbers := _numbers_of(cells)):
        native.add_numbers(name, *numbers)
    else:
        # Mixed cells may not be hashable, and 1, 1.0 and True would be taken for one value.
        if dtype == object and pd.api.types.infer_dtype(cells) not in ("string", "bytes"):
            cells = cells.map(str, na_action="ignore")
        codes, values = pd.factorize(cells)
        narrowest = np.min_scalar_type(-len(values) - 1)
        native.add_categories(name, codes.astype(narrowest), _values_of(values))


def _values_of(values: pd.Index) -> list[Any]:
    # NumPy's own scalars keep a float32 short when they are written.
    return list(values.to_numpy()) if values.dtype.kind == "f" else values.tolist()


def _numbers_of(cells: pd.Series) -> Optional[tuple[np.ndarray, Optional[np.ndarray]]]:
    """The numbers, and which are missing. None if a float64 would round some whole ones."""
    is_missing = None
    if hasattr(cells.dtype, "numpy_dtype") and cells.hasnans:
        is_missing = cells.isna().to_numpy()
        numbers = cells.to_numpy(cells.dtype.numpy_dtype, na_value=0)
    else:
        numbers = cells.to_numpy(getattr(cells.dtype, "numpy_dtype", None))
    if not numbers.dtype.isnative:
        numbers = numbers.astype(numbers.dtype.newbyteorder("="))
    if numbers.dtype.kind == "f":
        is_usual = numbers.itemsize in (4, 8)
        return numbers if is_usual else numbers.astype(np.float64), is_missing
    may_round = is_missing is not None or numbers.dtype == np.uint64
    if may_round and max(int(numbers.max(initial=0)), -int(numbers.min(initial=0))) > LARGEST_EXACT:
        return None
    return numbers, is_missing


def _add_times(native: _core.Input, name: str, times: pd.DatetimeIndex) -> None:
    """In the coarsest unit that loses nothing, as pandas writes them."""
    is_zoned = times.tz is not None
    exact = (times.tz_convert(None) if is_zoned else times).to_numpy()
    for unit in ("D", "s", "ms", "us", "ns")[is_zoned:]:
        rounded = exact.astype(f"datetime64[{unit}]")
        if ((rounded == exact) | np.isnat(exact)).all():
            break
    native.add_times(name, rounded.view(np.int64), unit, is_zoned)
