"""Runs a call on a thread of its own. The caller's thread shows its progress and answers Ctrl-C."""

import contextlib
import os
import signal
import sys
import threading
import time
from typing import TYPE_CHECKING, Any, Iterator, Optional

from . import _core
from .errors import Error, Stopped

if TYPE_CHECKING:
    from ._workers import Workers

THREAD_NAME = "leanset"
POLL_SECONDS = 0.1
# How long a stop waits for compiled code that cannot be interrupted, such as an estimator's solver.
GRACE_SECONDS = 3
# The program's exit status after a stop, on which slurm/leanset.sbatch requeues the job.
STOPPED_EARLY = 75


class _Run(threading.Thread):
    def __init__(self, native: _core.Call, workers: Optional["Workers"], folder: str) -> None:
        super().__init__(name=THREAD_NAME, daemon=True)
        self.native = native
        self.workers = workers
        self.folder = folder
        self.keeps_checkpoint = native.complete()
        self.draws_bar = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.has_ended = threading.Event()
        self.results: Optional[_core.Results] = None
        self.error: Optional[BaseException] = None

    def run(self) -> None:
        try:
            scratch = os.fsencode(os.path.join(self.folder, "results.h5"))
            self.results = self.native.run(scratch, self.draws_bar)
        except Error as error:
            self.error = type(error)(without_folder(str(error), self.folder))
        except BaseException as error:
            self.error = error
        self.has_ended.set()

    def poll(self) -> bool:
        """Shows what the run has said. Returns whether it has ended."""
        has_ended = self.has_ended.wait(POLL_SECONDS) or not self.is_alive()
        if text := self.native.take_messages():
            sys.stderr.write(without_folder(text, self.folder))
            sys.stderr.flush()
        if has_ended and self.is_alive():
            self.join()
        if self.workers and self.workers.error:
            self.workers.cancel()
        return has_ended

    def stop(self) -> None:
        """What is finished is saved first. Work that will not end is left to do so by itself."""
        self.native.stop()
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline:
            if self.workers:
                self.workers.cancel()
            if self.poll():
                break


def without_folder(text: str, folder: str) -> str:
    """A temporary file goes by its bare name, which says what it stands for."""
    return text.replace(folder + os.sep, "")


def run(native: _core.Call, workers: Optional["Workers"], folder: str) -> Optional[_core.Results]:
    """`folder` is the call's temporary one."""
    thread = _Run(native, workers, folder)
    with workers or contextlib.nullcontext(), _exit_on_slurm_signals(thread.keeps_checkpoint):
        try:
            thread.start()
            while not thread.poll():
                pass
        except BaseException:
            thread.stop()
            raise
    if workers and workers.error:
        # Its traceback leads back to the workers through C++, where no cycle is ever collected.
        error, workers.error = workers.error, None
        raise error
    if isinstance(thread.error, Stopped) and thread.keeps_checkpoint:
        raise SystemExit(STOPPED_EARLY)
    if thread.error:
        raise thread.error.with_traceback(None)
    return thread.results


@contextlib.contextmanager
def _exit_on_slurm_signals(keeps_checkpoint: bool) -> Iterator[None]:
    """Slurm's signals would kill the process, so for a while they let it save its work first."""
    def leave(*_: Any) -> None:
        for number in caught:
            signal.signal(number, signal.SIG_IGN)
        raise SystemExit(STOPPED_EARLY)

    may_catch = keeps_checkpoint and threading.current_thread() is threading.main_thread()
    caught = [number for number in (signal.SIGTERM, signal.SIGUSR1)
              if may_catch and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in caught:
            signal.signal(number, leave)
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
