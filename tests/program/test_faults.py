"""Threads and launchers, faults on one rank or host, full disks, and runs with one output."""

import contextlib
import os
import shutil
import socket
import subprocess

import h5py
import pytest
from conftest import PROGRAM, assert_same_archives, one_rank_each, refusal, run, run_json
from jobs import Running, checkpoints, long_curve
from testbed import Hosts, hosts_unavailable, wait_until

FEW_TREES = ["--trees", 5]
JOBS = {"curve": ["curve", "--sizes", "10%:50%:10%", "--repeats", 3, *FEW_TREES],
        "reduce": ["reduce", "--holdout", "30%", "--classifier", "knn"],
        "keep": ["reduce", "--holdout", "30%", "--auto", *FEW_TREES]}


@pytest.fixture
def hosts(tmp_path):
    if reason := hosts_unavailable():
        pytest.skip(reason)
    with Hosts(tmp_path) as two:
        two.start()
        yield two


def only_message(status, errors):
    messages = [line for line in errors.splitlines() if line.startswith("leanset:")]
    assert (status, len(messages)) == (1, 1), errors
    return messages[0]


@pytest.mark.parametrize("kind", JOBS)
def test_two_hosts_with_copies_of_the_data_and_small_messages(tmp_path, hosts, synth, kind):
    for folder in hosts.disk("node1"), hosts.disk("node2"), hosts.local:
        shutil.copy(synth(), folder / "flows.csv")
    job = [*JOBS[kind], hosts.local / "flows.csv", "-o"]
    result = hosts.mpirun("env", "LEANSET_MESSAGE_BYTES=200", PROGRAM, *job, "four.h5",
                          cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    run(*job, tmp_path / "one.h5")
    assert_same_archives(tmp_path / "four.h5", tmp_path / "one.h5")


@pytest.mark.parametrize("command, option", [("pick", "--from"), ("predict", "--on")])
def test_two_hosts_write_the_same_new_rows_as_one(tmp_path, hosts, synth, command, option):
    job = [command, synth(1000, 2), option, synth(), *FEW_TREES, "--export"]
    result = hosts.mpirun("env", "LEANSET_MESSAGE_BYTES=200", PROGRAM, *job, "four.csv",
                          cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    run(*job, tmp_path / "one.csv")
    assert (tmp_path / "four.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


@pytest.mark.parametrize("kind", ["curve", "reduce"])
def test_threads_give_the_same_archive_as_ranks(tmp_path, synth, kind):
    job = [*JOBS[kind], synth(), "-o"]
    run(*job, tmp_path / "ranks.h5", ranks=3)
    for threads in 1, 2, 5:
        run(*job, tmp_path / f"{threads}.h5", "--threads", threads)
        assert_same_archives(tmp_path / f"{threads}.h5", tmp_path / "ranks.h5")


def test_the_number_of_ranks_follows_the_cores_the_option_and_the_launcher(synth):
    def ranks_used(*arguments, **options):
        return run_json("inspect", synth(), *arguments, **options)["ranks"]

    one_core = {min(os.sched_getaffinity(0))}
    assert ranks_used(preexec_fn=lambda: os.sched_setaffinity(0, one_core)) == 1
    assert ranks_used("--threads", 3) == 3
    assert ranks_used("--threads", 3, ranks=1) == 3
    assert ranks_used("--threads", 3, ranks=2) == 2
    assert "--threads: '0' must be" in refusal("inspect", synth(), "--threads", 0, status=2)


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan cannot start under a memory limit")
def test_threads_that_cannot_start(synth):
    line = ["prlimit", f"--data={1 << 30}", f"--stack={8 << 20}", PROGRAM, "inspect", synth(),
            "--threads", "1000"]
    result = subprocess.run(line, capture_output=True, text=True, timeout=60)
    assert "cannot start 1000 threads" in only_message(result.returncode, result.stderr)


def test_an_unknown_launch_can_be_overridden(synth):
    job = ["inspect", synth(), "--threads", 1, "--details"]
    tasks = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "LEANSET_MPI=0" in refusal(*job, env=tasks, status=2)
    run(*job, env=tasks | {"LEANSET_MPI": "0"})
    assert "must be 0 or 1" in refusal(*job, env={"LEANSET_MPI": "yes"}, status=2)

    # This launcher gives a wrong count of its ranks.
    line = ["mpirun", "-n", 2, "env", "OMPI_COMM_WORLD_SIZE=1", "LEANSET_MPI=1", PROGRAM, *job]
    result = subprocess.run(list(map(str, line)), capture_output=True, text=True, timeout=60)
    assert result.stdout.count("Time on 2 ranks") == 1, result.stderr


@pytest.mark.parametrize("container", [
    "unshare --user --map-root-user", "unshare --pid --fork --mount-proc",
    "unshare --user --map-root-user --pid --fork --mount-proc"])
def test_ranks_in_containers_of_their_own(tmp_path, synth, container):
    if subprocess.run([*container.split(), "true"], capture_output=True).returncode:
        pytest.skip(f"'{container}' is not allowed here")
    job = [*JOBS["curve"], synth(), "-o"]
    command = [PROGRAM, *job, tmp_path / "three.h5"]
    line = one_rank_each(command, command, [*container.split(), *command])
    result = subprocess.run(line, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    run(*job, tmp_path / "one.h5")
    assert_same_archives(tmp_path / "three.h5", tmp_path / "one.h5")


@pytest.mark.parametrize("name, change, cause", [
    ("flows.csv", None, "No such file"),
    ("flows.csv", (b",R2L\n", b",U2R\n"), "different contents"),
    ("classes.csv", None, "No such file"),
    ("classes.csv", (b"U2R,rare", b"U2R,loud"), "different contents"),
    ("job.toml", None, "No such file"),
    ("job.toml", (b"seed = 1", b"seed = 2"), "different contents")])
def test_a_file_that_is_missing_or_differs_on_one_host(tmp_path, hosts, synth, name, change, cause):
    for host in "node1", "node2":
        shutil.copy(synth(), hosts.disk(host) / "flows.csv")
        (hosts.disk(host) / "classes.csv").write_text(
            "Normal,Normal\nDoS,loud\nProbe,loud\nR2L,rare\nU2R,rare\n")
        (hosts.disk(host) / "job.toml").write_text(
            'command = "curve"\ndata = ["flows.csv"]\nclasses = "classes.csv"\nseed = 1\n')
    faulty = hosts.disk("node2") / name
    if change:
        faulty.write_bytes(faulty.read_bytes().replace(*change, 1))
    else:
        faulty.unlink()
    result = hosts.mpirun(PROGRAM, "run", "job.toml", "-o", tmp_path / "curve.h5", cwd=hosts.local)
    message = only_message(result.returncode, result.stderr)
    assert all(part in message for part in [name.removesuffix(".toml"), cause, "node2"]), message
    assert not (tmp_path / "curve.h5").exists()


@pytest.mark.parametrize("job, name", [
    ("curve {flows} --classifier naive-bayes -o", "old.h5"), ("reduce {flows} -o", "old.h5"),
    *(("reduce {flows} --export", name) for name in ["old.csv", "old.arff.gz", "old.csv.gz"]),
    ("pick --from {flows} -n 300 --export", "old.csv"),
    ("predict {flows} --on {flows} --trees 5 --export", "old.csv")])
def test_a_full_disk_keeps_the_earlier_file(tmp_path, hosts, synth, job, name):
    words = [word.format(flows=synth()) for word in job.split()]
    hosts.check("node1", "mount", "-t", "tmpfs", "-o", "size=16k", "small", hosts.local)
    hosts.check("node1", "sh", "-c", f"echo earlier >{name}", cwd=hosts.local)
    result = hosts.mpirun(PROGRAM, *words, name, "--overwrite", cwd=hosts.local)
    message = only_message(result.returncode, result.stderr)
    assert all(part in message for part in [name, "No space left", "node1"]), message
    assert hosts.check("node1", "sh", "-c", "ls -A; cat *", cwd=hosts.local) == f"{name}\nearlier"


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan cannot start under a memory limit")
def test_memory_exhausted_on_one_rank(tmp_path, synth):
    job = [PROGRAM, "reduce", synth(3000000), "-o", tmp_path / "reduction.h5"]
    # Open MPI 5 needs over 64 MiB to start.
    line = one_rank_each(job, ["prlimit", f"--data={128 << 20}", *job])
    result = subprocess.run(line, capture_output=True, text=True, timeout=60)
    message = only_message(result.returncode, result.stderr)
    assert f"out of memory (rank 1 on {socket.gethostname()})" in message
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ranks", [3, None])
def test_an_error_on_one_rank_ends_ranks_that_are_deep_in_trials(tmp_path, synth, ranks):
    folder = tmp_path / "results"
    folder.mkdir()
    job = [*long_curve(synth(100000)), "--repeats", 20000]
    with Running(*job, "-o", folder / "curve.h5", ranks=ranks) as running:
        wait_until(lambda: checkpoints(folder), "a checkpoint")
        folder.rename(tmp_path / "gone")
        message = only_message(*running.finish(seconds=30))
    assert "No such file" in message and (socket.gethostname() in message or not ranks)


@pytest.mark.parametrize("seeds, overwrite", [((1, 1), True), ((1, 2), True), ((1, 2), False)])
def test_two_runs_with_one_output(tmp_path, synth, seeds, overwrite):
    job = [*long_curve(synth()), "--repeats", 100, "--checkpoint-every", 0.01]
    archive = tmp_path / "shared.h5"
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(Running(*job, "--seed", seed, "-o", archive,
                                            *["--overwrite"] * overwrite)) for seed in seeds]
        statuses = [one.finish()[0] for one in runs]
    assert sorted(statuses) == ([0, 0] if overwrite else [0, 1])

    with h5py.File(archive) as file:
        seed = int(file.attrs["seed"])
    assert statuses[seeds.index(seed)] == 0
    run(*job, "--seed", seed, "-o", tmp_path / "alone.h5")
    assert_same_archives(archive, tmp_path / "alone.h5")
