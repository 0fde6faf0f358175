"""The scripts in slurm/, on a real Slurm of two nodes."""

import os
import pty
import shutil
import subprocess
import sys

import pytest
from conftest import PROGRAM, ROOT, assert_same_archives, run
from jobs import checkpoints
from testbed import Hosts, Slurm, hosts_unavailable, wait_until

SCRIPT = ROOT / "slurm/leanset.sbatch"
SIZE = ["--nodes=2", "--ntasks=4", "--ntasks-per-node=2"]
LAUNCHERS = ["srun --mpi=pmix", "mpirun"]


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    if reason := hosts_unavailable():
        pytest.skip(reason)
    if not all(map(shutil.which, ["sbatch", "slurmctld", "slurmd", "munged"])):
        pytest.skip("needs slurm-client, slurmctld, slurmd and munge")
    with Hosts(tmp_path_factory.mktemp("bed")) as hosts, Slurm(hosts) as cluster:
        hosts.start()
        hosts.environment["LEANSET"] = PROGRAM
        cluster.start()
        yield cluster


def job_file(folder, command, flows, settings=""):
    path = folder / "job.toml"
    path.write_text(f'command = "{command}"\ndata = ["{flows}"]\n{settings}')
    return path


def long_job(folder, synth):
    return job_file(folder, "curve", synth(10000),
                    'classifier = "naive-bayes"\n'
                    'sizes = ["10%:50%:10%"]\nrepeats = 1000\ncheckpoint-every = 0.1\n')


def submit(slurm, job, *options, environment=()):
    return slurm.ask("env", *environment, "sbatch", "--parsable", "--output=log", *SIZE, SCRIPT,
                     job, *options, cwd=job.parent)


def assert_equals_one_rank(archive, job, *options):
    alone = archive.with_name(f"alone-{archive.name}")
    run("run", job, *options, "-o", alone)
    assert_same_archives(archive, alone)


@pytest.mark.parametrize("command, settings", [
    ("curve", "trees = 5"), ("reduce", 'trees = 5\nholdout = "30%"')])
def test_four_ranks_on_two_nodes_equal_one(tmp_path, slurm, synth, command, settings):
    job = job_file(tmp_path, command, synth(), settings)
    number = submit(slurm, job, "-o", "result.h5", "--details")
    slurm.wait()
    log = (tmp_path / "log").read_text()
    assert slurm.describe(number)["JobState"] == "COMPLETED", log
    assert "4 ranks" in log
    assert_equals_one_rank(tmp_path / "result.h5", job)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_signal_requeue_and_resume(tmp_path, slurm, synth, launcher):
    job = long_job(tmp_path, synth)
    number = submit(slurm, job, "-o", "curve.h5", environment=[f"LEANSET_LAUNCHER={launcher}"])
    wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
    slurm.ask("scancel", "--batch", "--signal=USR1", number)  # as the time limit's warning does
    slurm.wait()
    log, facts = (tmp_path / "log").read_text(), slurm.describe(number)
    assert (facts["JobState"], facts["Restarts"]) == ("COMPLETED", "1"), log
    assert log.index("stopped with") < log.index("resuming")
    assert_equals_one_rank(tmp_path / "curve.h5", job)


def test_a_users_estimator_on_two_nodes_is_requeued_and_resumes(tmp_path, slurm, synth):
    example = ROOT / "slurm/own_model.py"
    number = slurm.ask("env", f"LEANSET_PYTHON={sys.executable}", "sbatch", "--parsable",
                       "--output=log", "--nodes=2", "--ntasks=2", SCRIPT, example, synth(6000),
                       "curve.h5", cwd=tmp_path)
    wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
    slurm.ask("scancel", "--batch", "--signal=USR1", number)
    slurm.wait()
    log, facts = (tmp_path / "log").read_text(), slurm.describe(number)
    assert (facts["JobState"], facts["Restarts"], facts["NumNodes"]) == ("COMPLETED", "1", "2"), log
    assert log.index("are saved") < log.index("resuming") < log.index("Time on 2 ranks")
    subprocess.run([sys.executable, example, synth(6000), tmp_path / "alone.h5"], check=True)
    assert_same_archives(tmp_path / "curve.h5", tmp_path / "alone.h5")


@pytest.mark.parametrize("how, state", [([], "CANCELLED"), (["--signal=USR1"], "FAILED")])
def test_no_requeue_when_cancelled_or_out_of_requeues(tmp_path, slurm, synth, how, state):
    number = submit(slurm, long_job(tmp_path, synth), "-o", "curve.h5",
                    environment=["LEANSET_REQUEUES=0"] if how else [])
    wait_until(lambda: checkpoints(tmp_path), "a checkpoint")
    slurm.ask("scancel", *how, number)
    slurm.wait()
    facts = slurm.describe(number)
    assert (facts["JobState"], facts["Restarts"]) == (state, "0")
    assert checkpoints(tmp_path) and not (tmp_path / "curve.h5").exists()


def test_an_array_over_seeds(tmp_path, slurm, synth):
    job = job_file(tmp_path, "curve", synth(), "repeats = 2\ntrees = 5")
    slurm.ask(ROOT / "slurm/submit-seeds", "2-3", job, "--ntasks=2", cwd=tmp_path)
    slurm.wait()
    for seed in 2, 3:
        assert_equals_one_rank(tmp_path / f"seed-{seed}.h5", job, "--seed", seed)


@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_a_shell_under_srun_pty_runs_leanset_alone_or_on_ranks(tmp_path, slurm, synth, mpi):
    job = f"{PROGRAM} inspect {synth()} --threads 3 --details"
    typed = f"{job} >alone 2>&1; srun --overlap --mpi=pmix {job} >launched 2>&1; true"
    line = slurm.hosts.on("node1", "srun", f"--mpi={mpi}", *SIZE, "--pty", "bash", "-c",
                          f"if test -t 0; then {typed}; fi", cwd=tmp_path)
    keyboard, terminal = pty.openpty()
    with open(keyboard), open(terminal):
        subprocess.run(line, env=slurm.hosts.environment, stdin=terminal, stdout=terminal,
                       stderr=terminal, timeout=60, check=True)
    assert "Time on 3" in (tmp_path / "alone").read_text()
    assert (tmp_path / "launched").read_text().count("Time on 4 ranks") == 1


@pytest.mark.parametrize("is_warned, status, requeues", [
    (True, 137, True), (True, 138, True), (True, 143, True), (False, 137, False),
    (True, 1, False)])
def test_requeue_when_the_step_is_killed_after_a_warning(tmp_path, is_warned, status, requeues):
    """Stand-ins for srun and scontrol are enough here."""
    warn = "sleep 0.2; kill -USR1 $PPID; sleep 0.2" if is_warned else ""
    for name, body in ("srun", f"trap '' USR1\n{warn}\nexit {status}"), ("scontrol", 'echo "$@"'):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    result = subprocess.run([shutil.which("bash"), SCRIPT, "job.toml"], capture_output=True,
                            text=True, timeout=60,
                            env={"PATH": f"{tmp_path}:{os.environ['PATH']}", "SLURM_JOB_ID": "7"})
    assert (result.returncode, result.stdout) == (status, "requeue 7\n" * requeues)


def test_many_tasks_without_mpi_are_refused_once(tmp_path, slurm, synth):
    line = slurm.hosts.on("node1", "srun", "--mpi=none", *SIZE, PROGRAM, "curve", synth(),
                          "-o", "curve.h5", cwd=tmp_path)
    result = subprocess.run(line, env=slurm.hosts.environment, capture_output=True, text=True,
                            timeout=60)
    assert result.returncode == 2, result.stderr
    assert result.stderr.count("srun --mpi=pmix") == 1
    assert list(tmp_path.iterdir()) == []
