"""How `reduce` and `curve` grow with rows and ranks, on synthetic data.

The cases named scale_* need about 7 GB of scratch space and 8 GiB of memory.
"""

import subprocess
import time
from pathlib import Path

import data_sets
import h5py
import numpy as np
from harness import Argument, Bench, case

GIB = 2**30


def synthetic(bench: Bench, rows: int) -> Path:
    path = bench.scratch / "synthetic.csv"
    made = bench.leanset("synth", "--rows", rows, "--export", path, runs=1)
    bench.figure(f"synth, {rows:,} rows", made.seconds, "s")
    return path


def reduce_once(bench: Bench, data: Path, ranks: int) -> tuple[float, dict[str, np.ndarray]]:
    """The seconds of the whole process, and the archive's figures for each phase."""
    archive = bench.scratch / "reduction.h5"
    seconds = bench.leanset("reduce", data, "-o", archive, ranks=ranks, runs=1).seconds
    with h5py.File(archive) as file:
        return seconds, {name: values[:] for name, values in file["timing"].items()}


def record_phases(bench: Bench, job: str, timing: dict[str, np.ndarray]) -> None:
    job += ": the worst rank's"
    for phase, seconds in zip(timing["phases"], timing["busy_seconds"]):
        bench.figure(f"{job} CPU time in {phase.decode()}", seconds, "s")
    bench.figure(f"{job} bytes sent", timing["bytes_sent"].sum() / 1e6, "MB")
    bench.figure(f"{job} peak memory", timing["peak_memory"].max() / 1e6, "MB")


def peak_pss(bench: Bench, ranks: int, *arguments: Argument) -> int:
    """The most bytes that the ranks hold together, a shared page counted once."""
    def pss(pid: str) -> int:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))

    peak = 0
    command = bench.command(*arguments, ranks=ranks)
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as mpirun:
        while mpirun.poll() is None:
            try:
                pids = Path(f"/proc/{mpirun.pid}/task/{mpirun.pid}/children").read_text().split()
                peak = max(peak, sum(map(pss, pids)))
            except (FileNotFoundError, ProcessLookupError):
                pass  # A rank has just ended.
            time.sleep(0.05)
    if mpirun.returncode:
        raise subprocess.CalledProcessError(mpirun.returncode, mpirun.args)
    return peak


@case
def scale_ranks(bench: Bench) -> None:
    """CPU time, unlike wall time, means something with more ranks than cores."""
    data = synthetic(bench, 5_000_000)
    memory = {}
    for ranks in 1, 2, 4, 8, 16:
        _, timing = reduce_once(bench, data, ranks)
        record_phases(bench, f"reduce, 5M synthetic rows, {ranks} ranks", timing)
        memory[ranks] = timing["peak_memory"].max()
    bench.figure("reduce, 5M synthetic rows: a rank's memory, 8 ranks over 1",
                 memory[8] / memory[1])


@case
def scale_curve(bench: Bench) -> None:
    data = synthetic(bench, 5_000_000)
    sizes = ",".join(str(round(2_500_000 / 2 ** (step / 2))) for step in range(24))
    job: list[Argument] = ["curve", data, "--classifier", "naive-bayes", "--duplicates", "keep",
                           "--sizes", sizes, "--repeats", 2]
    one, eight = (peak_pss(bench, ranks, *job) for ranks in (1, 8))
    bench.figure("naive-bayes curve, 5M synthetic rows: PSS on 1 rank", one / 1e6, "MB")
    bench.figure("naive-bayes curve, 5M synthetic rows: PSS, 8 ranks over 1", eight / one)


@case
def scale_sampled_curve(bench: Bench) -> None:
    """The default curve, on far more rows than its pool holds."""
    data = synthetic(bench, 50_000_000)
    archive = bench.scratch / "curve.h5"
    job = "curve, 50M synthetic rows, 2 ranks"
    start = time.perf_counter()
    peak = peak_pss(bench, 2, "curve", data, "-o", archive)
    bench.figure(job, time.perf_counter() - start, "s")
    bench.figure(f"{job}: memory in all (PSS)", peak / GIB, "GiB")
    with h5py.File(archive) as file:
        for name, rows in ("distinct rows", "available"), ("rows in the sample", "sampled"):
            bench.figure(f"{job}: {name}", file["curve"][rows][:].sum() / 1e6, "million")
        record_phases(bench, job, {name: values[:] for name, values in file["timing"].items()})


@case
def scale_floats(bench: Bench) -> None:
    rows, columns, block = 5_000_000, 40, 250_000
    data = bench.scratch / "floats.csv"
    with data.open("wb") as file:
        for number in range(rows // block):
            frame = data_sets.floats(block, columns, seed=number + 1)
            frame.write_csv(file, include_header=number == 0)
    _, timing = reduce_once(bench, data, ranks=2)
    job = "reduce, 5M x 40 distinct floats, 2 ranks"
    record_phases(bench, job, timing)
    bench.figure(f"{job}: memory over their size as doubles",
                 2 * timing["peak_memory"].max() / (rows * columns * 8))


@case
def scale_rows(bench: Bench) -> None:
    small, _ = reduce_once(bench, synthetic(bench, 5_000_000), ranks=2)
    bench.figure("reduce, 5M synthetic rows, 2 ranks", small, "s")
    large, timing = reduce_once(bench, synthetic(bench, 50_000_000), ranks=2)
    job = "reduce, 50M synthetic rows, 2 ranks"
    bench.figure(job, large, "s")
    record_phases(bench, job, timing)
    bench.figure(f"{job}: memory in all", 2 * timing["peak_memory"].max() / GIB, "GiB")
    bench.figure(f"{job}: time over that of 5M rows", large / small)
