"""What a command found."""

import os

from . import _core
from ._types import Path


class Result:
    def __init__(self, handle: _core.Results, is_copy: bool = False) -> None:
        self._handle = handle
        self._is_copy = is_copy

    def __repr__(self) -> str:
        return self._handle.text()

    def save(self, path: Path, overwrite: bool = False) -> None:
        """Writes the HDF5 archive."""
        if not self._is_copy:
            self._handle.save(os.fsencode(path), overwrite)


def wrap(handle: _core.Results, *, is_copy: bool = False) -> Result:
    return Result(handle, is_copy)


def load(path: Path) -> Result:
    """Reads an archive."""
    return Result(_core.load(os.fsencode(path)))
