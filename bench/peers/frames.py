"""How the peers read CSV files whose label is `class`, and make matrices of them.

A missing number becomes the mean. Libraries are imported where they are used, since whole processes
are timed.
"""

from typing import Any

import numpy as np
import polars as pl

# With this in place of 1, two different categories are at distance 1.
HALF_ROOT = 0.5 ** 0.5


def read(training: str, test: str | None = None) -> tuple[pl.DataFrame, Any, int]:
    """The features of both files, the class numbers, and how many rows are for training."""
    frames = [pl.read_csv(path) for path in (training, test) if path]
    whole = pl.concat(frames, how="vertical_relaxed")
    return whole.drop("class", "sample_weight", strict=False), codes(whole["class"]), len(frames[0])


def draw(rows: int, percent: int, repeat: int) -> tuple[Any, Any]:
    """The rows that a trial of a curve trains on, and all the others."""
    order = np.random.default_rng([percent, repeat]).permutation(rows)
    drawn, rest = np.split(order, [round(rows * percent / 100)])
    return np.sort(drawn), np.sort(rest)


def codes(words: pl.Series) -> Any:
    return words.fill_null("").rank("dense").to_numpy().astype(np.int64) - 1


def nominal_codes(frame: pl.DataFrame) -> list[Any]:
    return [codes(words) for words in frame.select(pl.selectors.string())]


def numbers(frame: pl.DataFrame, kind: Any = pl.Float64) -> Any:
    filled = pl.selectors.numeric().cast(kind).fill_null(strategy="mean").fill_null(0)
    return frame.select(filled).to_numpy(order="c", writable=True)


def numbered(frame: pl.DataFrame, kind: Any = pl.Float64) -> Any:
    """Categories are numbered."""
    values, words = numbers(frame, kind), nominal_codes(frame)
    return np.hstack([values, np.array(words, values.dtype).T]) if words else values


def scaled(frame: pl.DataFrame, training_rows: int, kind: Any) -> Any:
    """The numeric columns, with the training rows in [0, 1]."""
    values = numbers(frame, kind)
    low, high = values[:training_rows].min(axis=0), values[:training_rows].max(axis=0)
    values -= low
    values /= np.where(high > low, high - low, np.inf).astype(values.dtype)
    return values


def dense_points(frame: pl.DataFrame, training_rows: int, one: float = 1,
                 kind: Any = pl.Float64) -> Any:
    """Scaled numbers, then one-hot categories."""
    values = scaled(frame, training_rows, kind)
    ones = [np.eye(column.max() + 1, dtype=values.dtype)[column] * values.dtype.type(one)
            for column in nominal_codes(frame)]
    return np.hstack([values, *ones]) if ones else values


def sparse_points(frame: pl.DataFrame, training_rows: int, one: float = 1) -> Any:
    from scipy import sparse
    ones = [sparse.identity(column.max() + 1, format="csr")[column] * one
            for column in nominal_codes(frame)]
    return sparse.hstack([sparse.csr_matrix(scaled(frame, training_rows, pl.Float64)), *ones],
                         format="csr")


def one_hot_width(frame: pl.DataFrame) -> int:
    return sum(words.n_unique() for words in frame.select(pl.selectors.string()))


def deciles(frame: pl.DataFrame, training_rows: int) -> Any:
    """Numbers binned at the training rows' deciles, then numbered categories."""
    shares = np.linspace(0.1, 0.9, 9)
    binned = [np.searchsorted(np.unique(np.quantile(column[:training_rows], shares)), column)
              for column in np.ascontiguousarray(numbers(frame).T)]
    return np.column_stack(binned + nominal_codes(frame))
