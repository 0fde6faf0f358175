"""The types of the commands' arguments. They name no library, so that none need be imported."""

import os
from typing import Any, Iterable, Protocol, Sequence, Union


class Shaped(Protocol):
    """A pandas or Polars frame, an Arrow table, or an array."""

    @property
    def shape(self) -> tuple[int, ...]: ...


class Estimator(Protocol):
    """A classifier in the style of scikit-learn."""

    def fit(self, X: Any, y: Any, /) -> Any: ...

    def predict(self, X: Any, /) -> Any: ...


class Comm(Protocol):
    """An mpi4py communicator."""

    def py2f(self) -> int: ...


Path = Union[str, os.PathLike[str]]
Labels = Iterable[Any]
Data = Union[Path, Shaped, tuple[Shaped, Labels], Sequence[Union[Path, Shaped]]]
Frame = Any
Column = Union[str, int]
Value = Union[str, int, float]
