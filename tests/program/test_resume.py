"""Signals, kills and checkpoints. LEANSET_KILLS sets the number of random kills."""

import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import assert_same_archives, refusal, run
from jobs import Running, checkpoints, long_curve
from testbed import wait_until

STOPPED_EARLY = 75


@pytest.fixture(autouse=True)
def interrupts_are_not_ignored():
    """A shell starts its background jobs with INT ignored, and leanset would inherit that."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture(scope="module")
def job(synth):
    return [*long_curve(synth(10000)), "--classifier", "naive-bayes", "--threads", 2]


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


def test_a_default_curve_resumes_with_its_uneven_repeats_and_its_alerts(tmp_path, synth):
    job = ["curve", synth(), "--checkpoint-every", 0.05, "--threads", 1]
    archive = tmp_path / "curve.h5"
    assert interrupt(job, archive)[0] == STOPPED_EARLY
    [checkpoint] = checkpoints(tmp_path)
    assert "is a checkpoint" in refusal("forecast", checkpoint)
    assert "resuming" in run(*job, "-o", archive, ranks=2).stderr
    run(*job, "-o", tmp_path / "unbroken.h5")
    assert_same_archives(archive, tmp_path / "unbroken.h5")


def cpu_seconds(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def first_line_with(words, running):
    return next(line for line in running.stderr if words in line)


def trials_resumed(job):
    with Running(*job) as running:
        return re.search(r"with (\d+ of \d+)", first_line_with("resuming", running))[1]


def mpirun_drops_last_words():
    version = subprocess.check_output(["mpirun", "--version"], text=True)
    return int(re.search(r"(\d+)\.\d+", version)[1]) >= 5


@pytest.mark.parametrize("signal_number, ranks, threads", [
    (signal.SIGINT, 2, 1), (signal.SIGINT, None, 2), (signal.SIGTERM, None, 1)])
def test_a_stop_saves_what_no_checkpoint_has(tmp_path, synth, signal_number, ranks, threads):
    """mpirun kills its ranks within a second, and from Open MPI 5 drops their last words."""
    job = ["curve", synth(10000), "--classifier", "forest", "--sizes", "50%", "--repeats", 10000,
           "--checkpoint-every", 1000, "--threads", threads, "-o", tmp_path / "curve.h5"]
    with Running(*job, ranks=ranks) as running:
        wait_until(lambda: sum(map(cpu_seconds, running.rank_pids())) > 1, "some trials")
        assert not checkpoints(tmp_path)
        running.send_signal(signal_number)
        _, errors = running.finish()
    saved = re.findall(r"([1-9]\d* of 10000) trials", errors)
    resumed = trials_resumed(job)
    assert not resumed.startswith("0 ")
    assert saved[-1:] == [resumed] or (ranks and not saved and mpirun_drops_last_words()), errors
    assert list(tmp_path.iterdir()) == checkpoints(tmp_path)


@pytest.fixture
def one_slow_trial(tmp_path, synth):
    """Twenty trials of a few milliseconds, and one of many minutes, which is begun first."""
    return ["curve", synth(99999), "--classifier", "svm-rbf", "--rebalance", "over", "--cost", 1e6,
            "--holdout", "1%", "--sizes", "20:39:1,90%", "--repeats", 1, "--threads", 2,
            "-o", tmp_path / "curve.h5"]


@pytest.mark.parametrize("ranks", [2, None])
def test_quick_trials_are_saved_while_a_slow_one_runs(tmp_path, one_slow_trial, ranks):
    with Running(*one_slow_trial, ranks=ranks) as running:
        wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
        for pid in running.rank_pids():
            os.kill(pid, signal.SIGTERM)
        assert "20 of 21 trials are saved" in first_line_with("stopping", running)
    assert trials_resumed(one_slow_trial) == "20 of 21"


@pytest.mark.parametrize("signal_number, status, last_words", [
    (signal.SIGUSR1, STOPPED_EARLY, "stopped in mid-computation"),
    (signal.SIGINT, -signal.SIGINT, "")])
def test_a_slow_trial_is_abandoned_in_time_or_at_a_second_interrupt(
        tmp_path, one_slow_trial, signal_number, status, last_words):
    with Running(*one_slow_trial) as running:
        wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
        running.send_signal(signal_number)
        first_line_with("stopping", running)
        running.send_signal(signal_number)
        assert running.wait(60) == status
        assert last_words in running.stderr.read()


@pytest.mark.parametrize("signal_number, ranks", [
    (signal.SIGINT, None), (signal.SIGTERM, None), (signal.SIGHUP, None), (signal.SIGINT, 2)])
def test_a_signal_leaves_no_temporary_file(tmp_path, signal_number, ranks):
    def has_written():
        with contextlib.suppress(FileNotFoundError):
            return any(path.stat().st_size for path in tmp_path.iterdir())

    if signal_number == signal.SIGHUP and signal.getsignal(signal_number) == signal.SIG_IGN:
        pytest.skip("the tests run under nohup")
    with Running("synth", "--rows", 20_000_000, "--export", tmp_path / "flows.csv.gz",
                 ranks=ranks) as running:
        wait_until(has_written, "the export to start")
        running.send_signal(signal_number)
        status, _ = running.finish()
    assert status != 0 if ranks else status == -signal_number
    assert list(tmp_path.iterdir()) == []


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
    job = [*long_curve(flows), "--classifier", "naive-bayes", "--threads", 1]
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

    for options in (["--seed", 2], ["--drop", "state"], ["--discretize", "whole"],
                    ["--duplicates", "keep"]):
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
    job = ["curve", synth(), "--classifier", "naive-bayes", "--sizes", "10%:50%:10%",
           "--repeats", 200, "--checkpoint-every", 0.02, "--overwrite", "-o"]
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
