#!/usr/bin/env python3
"""Times every command and classifier beside its fastest peer, on eight kinds of input.

It also times each under mpirun, and on a tenth of the rows.
Prints Markdown tables, and each result to standard error as it comes. Needs bench/environment.yml.
"""

import argparse
import math
import re
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import h5py
from breadth_inputs import INPUTS, prepare
from breadth_jobs import Command, Job, jobs
from harness import Bench, Timed, fastest, parse_options, table_row

# A process that takes longer is timed once: noise matters less, and time more.
REPEAT_UNDER_SECONDS = 1.5
LEAST_PATIENCE_SECONDS = 4
PEER_ADDRESS_SPACE = 16 * 2**30
GROWN_INPUTS = "kdd", "floats"
INPUTS_ON_RANKS = "small", "cic", "kdd"
WITHOUT_ARCHIVE = "apply", "report"
PEER_MARKS = {"scikit-learn": "S", "sklearnex": "I", "Faiss": "F", "Polars": "P", "Weka": "W",
              "LIBSVM": "L", "skrebate": "R", "cleanlab": "C"}

Table = dict[str, dict[str, str]]


@dataclass
class Tables:
    threads: Table = field(default_factory=lambda: defaultdict(dict))
    ranks: Table = field(default_factory=lambda: defaultdict(dict))
    growth: Table = field(default_factory=lambda: defaultdict(dict))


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


def seconds_text(seconds: float) -> str:
    return f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}"


def change_cell(bench: Bench, program: Path, job: Job, run: Run) -> str:
    """The time as a share of another build's."""
    scratch = bench.scratch / "earlier"
    scratch.mkdir(exist_ok=True)
    seconds = run_leanset(replace(bench, program=program, scratch=scratch), job).seconds
    return f"{seconds_text(run.seconds)} ({run.seconds / seconds:.2f})"


def result_cell(bench: Bench, job: Job, run: Run, patience: float) -> str:
    text = seconds_text(run.seconds)
    best = fastest_peer(bench, job, max(patience * run.seconds, LEAST_PATIENCE_SECONDS))
    if not best:
        return f"{text} (no room)" if job.peers else text
    name, timed = best
    ratio = timed.seconds / run.seconds
    shown = f"{ratio:.1f}x" if ratio < 10 else f"{ratio:.0f}x"
    return f"{text} ({shown} {PEER_MARKS[name]})" if timed.finished else f"{text} (>{shown})"


def growth_cell(tenth: Run, whole: Run) -> str:
    memory = whole.peak_memory / tenth.peak_memory
    time = f"{whole.seconds / tenth.seconds:.1f}x"
    return time if math.isnan(memory) else f"{time}, {memory:.1f}x"


def measure(bench: Bench, name: str, folder: Path, options: argparse.Namespace,
            tables: Tables) -> None:
    def chosen(training: str) -> list[Job]:
        return [job for job in jobs(source, folder, folder / training, bench.scratch)
                if re.search(options.jobs, job.name)]

    def enter(table: Table, job: Job, cell: str, remark: str = "") -> None:
        table[job.name][name] = cell
        print(f"{name}, {job.name}{remark}: {cell}", file=sys.stderr, flush=True)

    source = INPUTS[name]
    prepare(source, bench.data, folder)
    # Otherwise whoever goes first pays for bringing the files into memory.
    bench.leanset("inspect", folder / "training.csv", folder / "test.csv", runs=1)
    runs = {}
    for job in chosen("training.csv"):
        run = runs[job.name] = run_leanset(bench, job)
        if options.earlier:
            enter(tables.threads, job, change_cell(bench, options.earlier, job, run))
            continue
        enter(tables.threads, job, result_cell(bench, job, run, options.patience))
        if name in INPUTS_ON_RANKS:
            on_ranks = run_leanset(replace(bench, runs=1), job, bench.cores)
            enter(tables.ranks, job, seconds_text(on_ranks.seconds), ", on ranks")
    for job in chosen("tenth.csv") if name in GROWN_INPUTS and not options.earlier else []:
        if folder / "tenth.csv" in job.arguments:
            enter(tables.growth, job, growth_cell(run_leanset(bench, job), runs[job.name]),
                  ", growth")


def print_table(corner: str, table: Table) -> None:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    print(table_row([corner, *columns]), table_row(["---"] * (len(columns) + 1)), sep="\n")
    for job, row in table.items():
        print(table_row([f"`{job}`", *(row.get(column, "") for column in columns)]))
    print()


def print_dataless_jobs(bench: Bench) -> None:
    seconds = fastest([bench.program, "--help"], 10).seconds
    print(f"`--help`: {1000 * seconds:.0f} ms")
    for rows in 100_000, 1_000_000:
        made = bench.leanset("synth", "--rows", rows, "--export", bench.scratch / "synth.csv")
        print(f"`synth`, {rows:,} rows: {made.seconds:.2g} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--jobs", default="", metavar="PATTERN", help="those whose names match")
    parser.add_argument("--folder", type=Path, help="keep the inputs (3.5 GB) here, for next time")
    parser.add_argument("--patience", type=float, default=3,
                        help="stop a peer when it has taken this many times as long as leanset")
    parser.add_argument("--earlier", type=Path, metavar="PROGRAM",
                        help="time another build of leanset in place of the peers")
    options = parse_options(parser)

    tables = Tables()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.program, options.data, Path(scratch), options.cores, options.runs)
        for name in options.inputs:
            measure(bench, name, (options.folder or bench.scratch) / name, options, tables)
        print_table("seconds (ratio)", tables.threads)
        print_table("seconds under mpirun", tables.ranks)
        print_table("10x the rows: time, memory", tables.growth)
        print_dataless_jobs(bench)


if __name__ == "__main__":
    main()
