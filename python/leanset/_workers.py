"""Where an estimator's models are trained and kept.

One process trains one model at a time, since most estimators hold the GIL, and some draw from a
random generator that the whole process shares. The caller's process does the work until other
threads have had to wait for it. Then each of them gets a helper process, which ends with the call.
XGBoost and LightGBM have neither fault, so they always run on threads.
"""

import contextlib
import ctypes
import functools
import itertools
import numbers
import os
import pickle
import random
import socket
import subprocess
import sys
import threading
import time
import traceback
import warnings
from typing import Any, Callable, Iterator, Optional

import joblib
import numpy as np
import sklearn
import threadpoolctl

from . import _core
from .errors import Cancelled, Error

# A helper takes about a second to start, which a short call would not repay.
HELPER_DELAY_SECONDS = 0.2
# A worker is reserved so long for the thread that used it last, which is about to test its model.
RESERVED_SECONDS = 0.02
# A thread that serves a helper needs the GIL often and briefly. By default it would wait 5 ms.
SWITCH_SECONDS = 2e-4


class Models:
    """The models of one worker, in the process that trained them."""

    def __init__(self, config: dict[str, Any], pools: threadpoolctl.ThreadpoolController) -> None:
        self.config = config
        self.pools = pools
        self.kept: dict[int, Any] = {}

    def handle(self, dropped: list[int], threads: int, method: str, *arguments: Any) -> Any:
        for key in dropped:
            self.kept.pop(key, None)
        # Both OpenMP's limit and scikit-learn's settings belong to a thread.
        self.pools.limit(limits=threads)
        with sklearn.config_context(**self.config):
            return getattr(self, method)(*arguments)

    def fit(self, key: int, estimator: Any, X: Any, y: np.ndarray, keywords: dict[str, Any],
            seed: int) -> str:
        """Returns the name of the model's method that gives scores."""
        np.random.seed(seed)
        random.seed(seed)
        estimator.fit(X, y, **keywords)
        self.kept[key] = estimator
        return next(method for method in ("predict_proba", "decision_function", "predict")
                    if hasattr(estimator, method))

    def ask(self, key: int, method: str, X: Any) -> np.ndarray:
        return np.asarray(getattr(self.kept[key], method)(X))


class Worker:
    """Trains and keeps models in the caller's process."""

    def __init__(self, handle: Callable[..., Any]) -> None:
        self.handle = handle
        self.dropped: list[int] = []
        self.is_busy = False
        self.last_thread: Optional[int] = None
        self.free_since = 0.0

    def request(self, threads: int, method: str, *arguments: Any) -> Any:
        dropped = [self.dropped.pop() for _ in range(len(self.dropped))]
        return self.handle(dropped, threads, method, *arguments)

    def portable(self, value: Any) -> Any:
        return value


class Helper(Worker):
    """A process of its own, which runs `serve`."""

    def __init__(self) -> None:
        super().__init__(self.exchange)
        ours, theirs = socket.socketpair()
        code = (f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
                f"from leanset._workers import serve; serve({theirs.fileno()})")
        one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        with ours, theirs:
            # In a session of its own, it does not get the terminal's Ctrl-C.
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-c", code], stdin=subprocess.DEVNULL,
                env=os.environ | one_thread, pass_fds=[theirs.fileno()], start_new_session=True)
            self.stream = ours.makefile("rwb")

    def portable(self, value: Any) -> Any:
        # A class or a lambda from a notebook cannot be pickled by its name.
        return joblib.wrap_non_picklable_objects(value, keep_wrapper=False)

    def exchange(self, *request: Any) -> Any:
        try:
            _send(self.stream, request)
            answer, error, trace = pickle.load(self.stream)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.process.kill()
            raise Error("the process that ran `classifier` ended with the status "
                        f"{self.process.wait()}; threads=1 runs it in this one") from None
        if error is not None:
            raise error from HelperTraceback(trace)
        return answer

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.stream.close()


class HelperTraceback(Exception):
    """Shows where an exception was raised in a helper process."""


def _send(stream: Any, message: Any) -> None:
    pickle.dump(message, stream, protocol=5)  # This protocol writes arrays without copying them.
    stream.flush()


def serve(descriptor: int) -> None:
    """A helper's main loop. The first message has its settings, and the estimators to import."""
    with socket.socket(fileno=descriptor).makefile("rwb") as stream:
        try:
            (config, filters, _), = pickle.load(stream)
        except Exception:
            return
        warnings.resetwarnings()
        warnings.filters.extend(filters)  # type: ignore[attr-defined]
        models = Models(config, threadpoolctl.ThreadpoolController())
        reply: tuple[Any, Any, str] = (None, None, "")
        while True:
            try:
                _send(stream, reply)
                request = pickle.load(stream)
            except (EOFError, OSError):
                return
            try:
                reply = (models.handle(*request), None, "")
            except BaseException as error:
                reply = (None, _portable_error(error), "\n" + traceback.format_exc())


def _portable_error(error: BaseException) -> Any:
    wrapped = joblib.wrap_non_picklable_objects(error, keep_wrapper=False)
    try:
        pickle.loads(pickle.dumps(wrapped))
    except Exception:
        return RuntimeError(repr(error))
    return wrapped


class Workers:
    """The workers of one call. Leaving it puts back the settings of the process."""

    def __init__(self, threads: Any) -> None:
        #: The first exception of an estimator.
        self.error: Optional[BaseException] = None
        #: What a helper must be able to import, and whether all of it runs well on threads.
        self.estimators: list[Any] = []
        self.runs_on_threads = True
        self.keys = itertools.count()
        is_given = isinstance(threads, numbers.Integral)
        self._most = int(threads) if is_given else _core.allowed_cores()
        self._config = sklearn.get_config()
        self._all: list[Worker] = []
        self._helpers: list[Helper] = []
        self._starters: list[threading.Thread] = []
        # `with` on the condition itself runs Python code, which Cancelled could cut short.
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._waiting = 0
        self._waited = 0.0
        self._is_cancelled = False
        self._restorers = contextlib.ExitStack()

    @functools.cached_property
    def _pools(self) -> threadpoolctl.ThreadpoolController:
        return threadpoolctl.ThreadpoolController()

    def __enter__(self) -> None:
        self._restorers.enter_context(self._pools.limit(limits=1))
        self._restorers.callback(np.random.set_state, np.random.get_state())
        self._restorers.callback(random.setstate, random.getstate())
        self._restorers.callback(sys.setswitchinterval, sys.getswitchinterval())
        self._all = [self._local_worker()]

    def _local_worker(self) -> Worker:
        return Worker(Models(self._config, self._pools).handle)

    def __exit__(self, *_: Any) -> None:
        with self._restorers:
            self.cancel()
            for starter in self._starters:
                starter.join()
            for helper in self._helpers:
                helper.close()
            self._all.clear()

    def cancel(self) -> None:
        """Ends the work in hand as soon as it next runs Python code, and refuses any more."""
        with self._lock:
            self._is_cancelled = True
            for helper in self._helpers:
                helper.process.kill()
            for worker in self._all:
                if worker.is_busy and worker.last_thread is not None:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(worker.last_thread), ctypes.py_object(Cancelled))

    @property
    def first(self) -> Worker:
        return self._all[0]

    @contextlib.contextmanager
    def use(self, wanted: Optional[Worker]) -> Iterator[Worker]:
        """Waits for that worker, or for any if it is None. The first exception is kept."""
        worker = self._take(wanted)
        try:
            yield worker
        except BaseException as error:
            if self._is_cancelled:
                raise Cancelled from None
            self.error = self.error or error
            raise
        finally:
            worker.free_since = time.monotonic()
            worker.is_busy = False
            with self._lock:
                self._changed.notify_all()

    def _take(self, wanted: Optional[Worker]) -> Worker:
        with self._lock:
            while not self._is_cancelled:
                if worker := self._free(wanted):
                    worker.is_busy = True
                    worker.last_thread = threading.get_ident()
                    return worker
                self._waiting += wanted is None
                start = time.monotonic()
                self._changed.wait(RESERVED_SECONDS / 2)
                if wanted is None:
                    self._waited += (time.monotonic() - start) / self._waiting
                    self._start_helper_if_due()
                    self._waiting -= 1
        raise Cancelled

    def _free(self, wanted: Optional[Worker]) -> Optional[Worker]:
        if wanted:
            return None if wanted.is_busy else wanted
        free = [worker for worker in self._all if not worker.is_busy]
        reserved_since = time.monotonic() - RESERVED_SECONDS
        own = (worker for worker in free if worker.last_thread == threading.get_ident())
        found = next(itertools.chain(own, (w for w in free if w.free_since < reserved_since)), None)
        if found is None and self.runs_on_threads:
            found = self._local_worker()
            self._all.append(found)
        return found

    def _start_helper_if_due(self) -> None:
        starting = len(self._helpers) + 1 - len(self._all)
        has_room = len(self._all) + starting < self._most and starting < self._waiting
        if has_room and self._waited > HELPER_DELAY_SECONDS and not self._is_cancelled:
            sys.setswitchinterval(min(SWITCH_SECONDS, sys.getswitchinterval()))
            self._helpers.append(Helper())
            starter = threading.Thread(target=self._set_up, args=self._helpers[-1:], daemon=True)
            self._starters.append(starter)
            starter.start()

    def _set_up(self, helper: Helper) -> None:
        try:
            helper.exchange(helper.portable((self._config, warnings.filters, self.estimators)))
        except Exception:
            with self._lock:
                if self._most > 1 and not self._is_cancelled:
                    print("`classifier` cannot be sent to another process, so its models are "
                          "trained one at a time", file=sys.stderr)
                self._most = 1
            return
        with self._lock:
            self._all.append(helper)
            self._changed.notify_all()
