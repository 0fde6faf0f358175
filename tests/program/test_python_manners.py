"""What a call does to the process that it runs in."""

import io
import os
import random
import re
import signal
import sys
import threading
import time

import numpy as np
import pytest
import threadpoolctl
from jobs import checkpoints
from python_helpers import Centroids, assert_same_results, finish_script, flows, start_script
from sklearn.neural_network import MLPClassifier

import leanset


def state_of_process():
    with open("/proc/self/status") as status:
        masks = [line for line in status if line.startswith(("SigBlk", "SigIgn", "SigCgt"))]
    return (masks, [signal.getsignal(number) for number in range(1, 32)], dict(os.environ),
            threadpoolctl.threadpool_info(), np.random.get_state()[1].tolist(), random.getstate(),
            sys.getswitchinterval(), threading.active_count(), os.getcwd())


def interrupt_when(is_due):
    """The watching thread can run only if the call has released the GIL."""
    def watch():
        while not is_due():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=watch, daemon=True).start()


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def test_nothing_is_left_changed(tmp_path):
    leanset.inspect(flows())  # The C library takes a signal of its own with the first thread.
    before = state_of_process()
    leanset.curve(flows(), classifier=Centroids(tmp_path, os.getpid()), sizes=[50], threads=2,
                  output=tmp_path / "curve.h5")
    leanset.evaluate(flows(), classifier=["xgboost", Centroids()], trees=2, holdout=0.3)
    assert state_of_process() == before


def test_ctrl_c_stops_a_run_which_then_resumes(tmp_path, synth, capsys):
    options = {"classifier": "naive-bayes", "sizes": "10%:50%:10%", "repeats": 300}
    kept = {"output": tmp_path / "curve.h5", "checkpoint_every": 0.05}
    interrupt_when(lambda: checkpoints(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        leanset.curve(synth(10000), threads=1, **options, **kept)
    assert "are saved" in capsys.readouterr().err
    resumed = leanset.curve(synth(10000), **options, **kept)
    assert "resuming" in capsys.readouterr().err
    assert_same_results(resumed, leanset.curve(synth(10000), **options), tmp_path, ignore=())


def test_ctrl_c_stops_an_estimator_that_would_catch_it():
    begun = []

    class Endless(MLPClassifier):
        def fit(self, X, y):
            begun.append(True)
            return super().fit(X, y)

    interrupt_when(lambda: begun)
    with pytest.raises(KeyboardInterrupt):
        leanset.curve(flows(), classifier=Endless(max_iter=10**9, n_iter_no_change=10**9))
    assert "leanset" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("quiet", [False, True])
def test_a_progress_bar_is_drawn_and_erased(monkeypatch, quiet):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    class Slow(Centroids):
        def predict(self, X):
            time.sleep(0.1)
            return super().predict(X)

    monkeypatch.setattr(sys, "stderr", Terminal())
    leanset.curve(flows(), classifier=Slow(), sizes=[50], repeats=8, threads=1, quiet=quiet)
    bars = r"(\rtrials \[[# ]+\] \d+%, [^\r]* left *)+\r +\r"
    assert re.fullmatch("" if quiet else bars, sys.stderr.getvalue())


@pytest.mark.parametrize("imports", ["leanset", "h5py, xgboost, leanset"])
def test_h5py_and_xgboost_may_come_before_or_after(tmp_path, imports):
    finish_script(start_script(tmp_path, f"""
        import sys, {imports}
        assert {imports != "leanset"} or not {{"numpy", "pandas"}} & set(sys.modules)
        frame = leanset.synth(rows=300)
        leanset.evaluate(frame, holdout=0.3, classifier="xgboost", trees=2, output="first.h5")
        import h5py, xgboost
        settings = xgboost.get_config()
        both = ["xgboost", xgboost.XGBClassifier(n_estimators=2)]
        with h5py.File("first.h5") as first:
            leanset.evaluate(frame, holdout=0.3, classifier=both, trees=2).save("second.h5")
            assert first["data"].attrs["rows"] == 300
        assert "XGBClassifier" in repr(leanset.load("second.h5"))
        assert xgboost.get_config() == settings
        """))


def test_python_may_end_while_a_call_still_runs(tmp_path):
    finish_script(start_script(tmp_path, """
        import threading, time
        import leanset

        class Endless:
            def fit(self, X, y):
                has_started.set()
                while True:
                    time.sleep(0.001)

            def predict(self, X):
                pass

        has_started = threading.Event()
        frame = leanset.synth(rows=200)
        options = {"test": frame, "classifier": Endless()}
        threading.Thread(target=leanset.evaluate, args=[frame], kwargs=options, daemon=True).start()
        has_started.wait()
        """))
