"""Finds the MPI ranks that share a call."""

import atexit
import sys
import threading
from typing import Any, Optional

from . import _core
from ._running import THREAD_NAME


def handle_of(comm: Any) -> Optional[int]:
    """The handle of the communicator, or None for this process alone."""
    if comm is False:
        return None
    if comm is not None:
        if not hasattr(comm, "py2f"):
            raise TypeError(f"`comm` must be an mpi4py communicator or False, not {comm!r}")
        return comm.py2f()
    if not _core.is_launched():
        return None
    if _core.start_mpi():
        atexit.register(_end_mpi)
    return _core.world_handle()


def _end_mpi() -> None:
    # Ending MPI waits for the other ranks. One that dies of an exception, or has abandoned its
    # work, must leave at once, so that the launcher ends them.
    is_running = any(thread.name == THREAD_NAME for thread in threading.enumerate())
    if not hasattr(sys, "last_value") and not is_running:
        _core.end_mpi()
