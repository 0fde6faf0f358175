"""Signals, kills and checkpoints. LEANSET_KILLS sets the number of random kills."""

import os
import random
import re
import shutil
import signal
import time

import pytest
from conftest import assert_same_archives, run
from jobs import Running, checkpoints, long_curve
from testbed import wait_until

STOPPED_EARLY = 75


@pytest.fixture(scope="module")
def job(synth):
    return long_curve(synth(10000))


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, job):
    path = tmp_path_factory.mktemp("unbroken") / "curve.h5"
    run(*job, "-o", path)
    return path


def interrupt(job, archive, signal_number=signal.SIGUSR1, ranks=None):
    """Signals the last rank alone, once trials are under way."""
    with Running(*job, "-o", archive, ranks=ranks) as running:
        wait_until(lambda: checkpoints(archive.parent), "a checkpoint")
        os.kill(running.rank_pids()[-1], signal_number)
        return running.finish()


@pytest.mark.parametrize("signal_number, before, after", [
    (signal.SIGUSR1, 3, None), (signal.SIGTERM, 2, 3), (signal.SIGINT, None, 2)])
def test_a_signal_to_one_rank_saves_and_the_same_command_resumes(
        tmp_path, job, unbroken, signal_number, before, after):
    archive = tmp_path / "curve.h5"
    status, errors = interrupt(job, archive, signal_number, ranks=before)
    assert status == STOPPED_EARLY
    assert not archive.exists()
    [saved] = re.findall(r"stopped with ([\d,]+) of", errors)

    assert f"with {saved} of" in run(*job, "-o", archive, ranks=after).stderr
    assert_same_archives(archive, unbroken)
    assert list(tmp_path.iterdir()) == [archive]


def test_a_signal_does_not_wait_for_a_long_trial(tmp_path, synth):
    with Running("curve", synth(99999), "--classifier", "svm-rbf", "--rebalance", "over", "--cost",
                 1e6, "--sizes", "90%", "-o", tmp_path / "curve.h5") as running:
        time.sleep(2)
        running.send_signal(signal.SIGUSR1)
        status, errors = running.finish()
    assert status == STOPPED_EARLY
    assert "stopped in mid-computation" in errors


def test_the_warning_spares_a_run_that_has_no_checkpoints(tmp_path):
    with Running("synth", "--rows", 500000, "--export", tmp_path / "flows.csv") as running:
        wait_until(lambda: os.listdir(tmp_path), "the run to start")
        running.send_signal(signal.SIGUSR1)
        assert running.finish()[0] == 0


def test_a_dead_rank_ends_the_run_and_the_periodic_checkpoint_serves(tmp_path, job, unbroken):
    archive = tmp_path / "curve.h5"
    status, _ = interrupt(job, archive, signal.SIGKILL, ranks=3)
    assert status not in (0, STOPPED_EARLY)
    assert "resuming" in run(*job, "-o", archive).stderr
    assert_same_archives(archive, unbroken)


def test_a_checkpoint_of_other_data_or_options_or_a_damaged_one_is_not_used(tmp_path, synth):
    flows, archive = tmp_path / "flows.csv", tmp_path / "curve.h5"
    shutil.copy(synth(10000), flows)
    job = long_curve(flows)
    assert interrupt(job, archive)[0] == STOPPED_EARLY
    [checkpoint] = checkpoints(tmp_path)
    saved = checkpoint.read_bytes()

    def state():
        return {path: path.stat().st_mtime_ns for path in checkpoints(tmp_path)}

    def resumes(*options):
        """Whether a run says so before its own first checkpoint."""
        before = state()
        with Running(*job, *options, "-o", archive) as running:
            wait_until(lambda: running.poll() is not None or state() != before, "a checkpoint")
            running.terminate()
            status, errors = running.finish()
        assert status == STOPPED_EARLY, errors
        return "resuming" in errors

    for options in ["--seed", 2], ["--drop", "state"], ["--discretize", "whole"]:
        assert not resumes(*options), options
    flows.write_text(flows.read_text().replace(",R2L\n", ",U2R\n", 1))
    assert not resumes()
    assert checkpoint.read_bytes() == saved

    shutil.copy(synth(10000), flows)
    assert resumes()
    checkpoint.write_bytes(saved[:len(saved) // 2] + bytes(len(saved) - len(saved) // 2))
    assert not resumes()


def test_the_checkpoint_outlives_an_archive_that_cannot_be_saved(tmp_path, job, unbroken):
    archive = tmp_path / "curve.h5"
    with Running(*job, "-o", archive) as running:
        wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
        archive.mkdir()
        assert running.finish()[0] == 1
    archive.rmdir()
    assert "resuming" in run(*job, "-o", archive).stderr
    assert_same_archives(archive, unbroken)


def test_kills_at_random_moments(tmp_path, synth):
    job = ["curve", synth(), "--sizes", "10%:50%:10%", "--repeats", 200, "--checkpoint-every", 0.02,
           "--overwrite", "-o"]
    unbroken, earlier, archive = (tmp_path / f"{name}.h5" for name in ["one", "earlier", "curve"])
    run("inspect", synth(), "-o", earlier)
    chance = random.Random(1)
    outcomes = []
    while len(outcomes) < int(os.environ.get("LEANSET_KILLS", 5)):
        before, after = chance.sample([None, 2, 3, 4], 2)
        start = time.monotonic()
        if len(outcomes) % 10 == 0:
            run(*job, unbroken, ranks=2)
            seconds = time.monotonic() - start
        shutil.copy(earlier, archive)
        with Running(*job, archive, ranks=before) as running:
            time.sleep(chance.uniform(0, seconds))
            running.kill_all()
            if running.finish()[0] == 0:
                continue

        if archive.read_bytes() != earlier.read_bytes():
            assert_same_archives(archive, unbroken)
        outcomes.append("resuming" in run(*job, archive, ranks=after).stderr)
        assert_same_archives(archive, unbroken)
        assert not checkpoints(tmp_path)
        print(f"{len(outcomes)} kills, {sum(outcomes)} of them after a checkpoint", flush=True)
