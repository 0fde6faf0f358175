"""What a command returns, and loading it from an archive."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _core, _tables
from ._frames import path_bytes
from .errors import UsageError

if TYPE_CHECKING:
    import xarray
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Tables(Mapping[str, pd.DataFrame]):
    """The archive's arrays as tidy tables. Each is made when it is asked for."""

    def __init__(self, tree: _core.Tree) -> None:
        self._tree = tree
        self._names: list[str] = tree.table_names()

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self:
            raise KeyError(f"there is no table {name!r}; the tables are {', '.join(self)}")
        return pd.DataFrame(self._tree.table(name))

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<tables {', '.join(self)}>"


class Result:
    """What a command found. It shows itself as the command's short answer.

    A property that the command has nothing for raises AttributeError.
    """

    def __init__(self, handle: _core.Results, *, is_copy: bool = False) -> None:
        self._handle = handle
        self._is_copy = is_copy
        self._predictions = handle.predictions_table()

    @cached_property
    def _tree(self) -> _core.Tree:
        return _core.Tree(self._handle)

    @property
    def table(self) -> pd.DataFrame:
        """The answer in numbers. Most commands give a row for each class."""
        return _tables.main_table(self)

    @property
    def scores(self) -> pd.DataFrame:
        """The scores over all classes, from `curve`, `evaluate`, `reduce` or `compare`."""
        return _tables.overall_scores(self)

    @property
    def tables(self) -> Tables:
        """Every array as a tidy DataFrame, under the names that `report --csv` gives its files."""
        return Tables(self._tree)

    @property
    def attributes(self) -> dict[str, dict[str, Any]]:
        """The single values of each group of the archive, as in `attributes["/data"]["rows"]`."""
        return self._tree.attributes()

    @property
    def rows(self) -> np.ndarray:
        """The positions of the rows that `reduce(auto=True)` kept or `pick` chose, for `iloc`."""
        for name in "batch-by-row", "reduction-by-row":
            if name in self.tables:
                return self.tables[name]["source_rows"].to_numpy(copy=True)
        hint = "; this reduction made bins: see `binned`" if "/reduction" in self.attributes else ""
        raise AttributeError(f"only `pick` and `reduce(auto=True)` choose rows of the input{hint}")

    @property
    def binned(self) -> pd.DataFrame:
        """The rows that `reduce` made of bins, with their class and their weight."""
        return _tables.binned_rows(self)

    @property
    def findings(self) -> pd.DataFrame:
        """What `audit` found, with a row for each finding about a row of the data."""
        return _tables.findings(self)

    @property
    def predictions(self) -> pd.DataFrame:
        """What `predict` made of each new row, in order: its class, attack score and alert."""
        if "predicted" not in self._predictions:
            raise AttributeError("only `predict` gives predictions, and archives do not keep them")
        return pd.DataFrame(self._predictions, copy=True)

    def to_xarray(self, group: str | None = None) -> xarray.Dataset:
        """One group of the archive, such as "forecast". By default, the command's own group."""
        import xarray

        path = "/" + group.strip("/") if group is not None else _tables.main_group(self)
        attributes = self.attributes
        if path not in attributes:
            raise KeyError(f"there is no group {path!r}; the groups are {', '.join(attributes)}")
        dataset = xarray.Dataset(self._tree.arrays(path), attrs=attributes[path])
        return dataset.assign_coords({axis: np.arange(size) for axis, size in dataset.sizes.items()
                                      if axis not in dataset.coords})

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return list(_core.figures([], [self._handle], False))

    def plot(self, name: str | None = None, *, ax: Axes | Iterable[Axes] | None = None,
             draw_fits: bool = False) -> Figure:
        """Draws one of `figures` with matplotlib. `leanset.plot` describes the arguments."""
        return plot([self], name, ax=ax, draw_fits=draw_fits)

    def text(self, details: bool = False) -> str:
        """The short answer as the program prints it, and with `details` the full tables too."""
        return self._handle.text(details)

    def to_html(self) -> str:
        """A whole page with the answer, the figures and the details."""
        return self._handle.page()

    def to_latex(self) -> str:
        """The short answer's tables, to paste into a paper."""
        return self._handle.latex()

    def to_markdown(self) -> str:
        """The short answer's tables, to paste into a report."""
        return self._handle.markdown()

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Writes the HDF5 archive that the program writes. Under MPI only the first rank does."""
        if not self._is_copy:
            self._handle.save(path_bytes(path), overwrite)

    def __repr__(self) -> str:
        return self.text().rstrip("\n")

    def _repr_html_(self) -> str:
        # These classes keep Jupyter from reading dollar signs in names as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">\n{self._handle.html()}</div>'

    def __getstate__(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "pickled.h5")
            self._handle.save(os.fsencode(archive), False)
            return {"archive": archive.read_bytes(), "path": self._handle.path,
                    "is_copy": self._is_copy, "predictions": self._predictions}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "pickled.h5")
            archive.write_bytes(state["archive"])
            self._handle = _core.Results.load(os.fsencode(archive))
        self._handle.path = state["path"]
        self._is_copy = state["is_copy"]
        self._predictions = state["predictions"]


def load(path: str | os.PathLike[str]) -> Result:
    """Reads an archive that `Result.save` or the program wrote."""
    return Result(_core.Results.load(path_bytes(path)))


def plot(results: Iterable[Result] | Mapping[str, Result], name: str | None = None, *,
         ax: Axes | Iterable[Axes] | None = None, draw_fits: bool = False) -> Figure:
    """Draws a figure of some results with matplotlib, in its current style. Their curves overlay.

    Parameters
    ----------
    results
        A list of results, or a dictionary whose keys label them in the legend.
    name
        One of `Result.figures`. By default it is the command's main figure.
    ax
        The axes to draw in, one for each panel. By default a new figure is made.
    draw_fits
        Whether a single learning curve also shows the fits `power` and `shifted_power`.
    """
    from . import _plots

    labels = list(results) if isinstance(results, Mapping) else []
    runs = results.values() if isinstance(results, Mapping) else results
    figures = _core.figures(labels, [run._handle for run in runs], draw_fits)
    if not figures:
        raise UsageError("these results have no figure")
    if name is not None and name not in figures:
        raise UsageError(f"there is no figure {name!r}; the figures are {', '.join(figures)}")
    return _plots.draw(figures[name or _plots.main_figure(figures)], ax)
