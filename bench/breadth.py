#!/usr/bin/env python3
"""Times every command and classifier beside its fastest peer, on eight kinds of input.

Prints Markdown tables, and each result to standard error as it comes. Needs bench/environment.yml.
"""

import argparse
import math
import re
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
from breadth_inputs import INPUTS, Input, prepare
from breadth_jobs import Command, Job, jobs
from harness import Bench, Timed, fastest, parse_options, table_row

# A process that takes longer is timed once: noise matters less, and time more.
REPEAT_UNDER_SECONDS = 1.5
LAUNCHER_MATTERS_SECONDS = 0.6
LEAST_PATIENCE_SECONDS = 4
PEER_ADDRESS_SPACE = 16 * 2**30
SMALL_JOB_SECONDS = 0.15
HELP_SECONDS = 0.03
GROWN_INPUTS = "kdd", "floats"
WITHOUT_ARCHIVE = "apply", "report"
PEER_MARKS = {"scikit-learn": "S", "sklearnex": "I", "Faiss": "F", "Polars": "P", "Weka": "W",
              "LIBSVM": "L", "skrebate": "R"}

Table = dict[str, dict[str, str]]


@dataclass
class Run:
    seconds: float
    peak_memory: float


def run_leanset(bench: Bench, job: Job, ranks: int | None = None) -> Run:
    archive = None if job.name in WITHOUT_ARCHIVE else bench.scratch / f"{job.name}.h5"
    output: Command = ["-o", archive] if archive else []
    command = bench.command(*job.arguments, *output, ranks=ranks)
    seconds = fastest(command, bench.runs, REPEAT_UNDER_SECONDS).seconds
    if not archive or job.name == "forecast":
        return Run(seconds, math.nan)
    with h5py.File(archive) as file:
        return Run(seconds, float(file["timing/peak_memory"][:].max()))


def fastest_peer(bench: Bench, job: Job, limit: float) -> tuple[str, Timed] | None:
    """A peer is stopped at `limit`, or once another has beaten it. One out of memory has lost."""
    job.before_peers()
    best = None
    for name, command in job.peers.items():
        confined: Command = ["prlimit", f"--as={PEER_ADDRESS_SPACE}", *command]
        try:
            timed = fastest(confined, bench.runs, REPEAT_UNDER_SECONDS, limit)
        except ChildProcessError as failure:
            if not re.search(r"MemoryError|bad_alloc", str(failure)):
                raise
            continue
        if best is None or timed.finished:
            best, limit = (name, timed), timed.seconds
    return best


def marked(text: str, met: bool) -> str:
    return text if met else f"**{text}, missed**"


def seconds_text(seconds: float) -> str:
    return f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}"


def change_cell(bench: Bench, program: Path, job: Job, run: Run) -> str:
    """The time as a share of another build's, under a launcher or not, whichever is quicker."""
    scratch = bench.scratch / "earlier"
    scratch.mkdir(exist_ok=True)
    earlier = replace(bench, program=program, scratch=scratch)
    seconds = run_leanset(earlier, job, bench.cores).seconds
    if seconds < LAUNCHER_MATTERS_SECONDS:
        seconds = min(seconds, run_leanset(earlier, job).seconds)
    return f"{seconds_text(run.seconds)} ({run.seconds / seconds:.2f})"


def result_cell(bench: Bench, source: Input, job: Job, run: Run, patience: float) -> str:
    seconds = run.seconds
    text = seconds_text(seconds)
    met = not source.small or seconds < SMALL_JOB_SECONDS
    limit = max(patience * job.target * seconds, LEAST_PATIENCE_SECONDS)
    if best := fastest_peer(bench, job, limit):
        name, timed = best
        ratio = timed.seconds / seconds
        shown = f"{ratio:.1f}x" if ratio < 10 else f"{ratio:.0f}x"
        text += f" ({shown} {PEER_MARKS[name]})" if timed.finished else f" (>{shown})"
        met = met and ratio >= job.target
    elif job.peers:
        text += " (no room)"
    return marked(text, met)


def growth_cell(tenth: Run, whole: Run) -> str:
    memory = whole.peak_memory / tenth.peak_memory
    time = f"{whole.seconds / tenth.seconds:.1f}x"
    return time if math.isnan(memory) else f"{time}, {memory:.1f}x"


def measure(bench: Bench, name: str, folder: Path, options: argparse.Namespace, times: Table,
            growth: Table) -> None:
    def chosen(training: str) -> list[Job]:
        return [job for job in jobs(source, folder, folder / training, bench.scratch)
                if re.search(options.jobs, job.name)]

    source = INPUTS[name]
    prepare(source, bench.data, folder)
    # Otherwise whoever goes first pays for bringing the files into memory.
    bench.leanset("inspect", folder / "training.csv", folder / "test.csv", runs=1)
    runs = {}
    for job in chosen("training.csv"):
        runs[job.name] = run_leanset(bench, job)
        cell = (change_cell(bench, options.earlier, job, runs[job.name]) if options.earlier else
                result_cell(bench, source, job, runs[job.name], options.patience))
        times[job.name][name] = cell
        print(f"{name}, {job.name}: {cell}", file=sys.stderr, flush=True)
    for job in chosen("tenth.csv") if name in GROWN_INPUTS and not options.earlier else []:
        if folder / "tenth.csv" in job.arguments:
            cell = growth_cell(run_leanset(bench, job), runs[job.name])
            growth[job.name][name] = cell
            print(f"{name}, {job.name}, growth: {cell}", file=sys.stderr, flush=True)


def print_table(corner: str, table: Table) -> None:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    print(table_row([corner, *columns]), table_row(["---"] * (len(columns) + 1)), sep="\n")
    for job, row in table.items():
        print(table_row([f"`{job}`", *(row.get(column, "") for column in columns)]))
    print()


def print_dataless_jobs(bench: Bench) -> None:
    seconds = fastest([bench.program, "--help"], 10).seconds
    print("`--help`:", marked(f"{1000 * seconds:.0f} ms", seconds < HELP_SECONDS))
    for rows in 100_000, 1_000_000:
        made = bench.leanset("synth", "--rows", rows, "--export", bench.scratch / "synth.csv")
        print(f"`synth`, {rows:,} rows: {made.seconds:.2g} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--jobs", default="", metavar="PATTERN", help="those whose names match")
    parser.add_argument("--folder", type=Path, help="keep the inputs (3.5 GB) here, for next time")
    parser.add_argument("--patience", type=float, default=1.5,
                        help="stop a peer when leanset has beaten the target by this factor")
    parser.add_argument("--earlier", type=Path, metavar="PROGRAM",
                        help="time another build of leanset in place of the peers")
    options = parse_options(parser)

    times: Table = defaultdict(dict)
    growth: Table = defaultdict(dict)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.program, options.data, Path(scratch), options.cores, options.runs)
        for name in options.inputs:
            measure(bench, name, (options.folder or bench.scratch) / name, options, times, growth)
        print_table("seconds (ratio)", times)
        print_table("10x the rows: time, memory", growth)
        print_dataless_jobs(bench)


if __name__ == "__main__":
    main()
