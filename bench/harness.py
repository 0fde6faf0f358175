"""What benchmark cases share: timing leanset and its peers side by side, and the table of results.

A case is a function marked with @case in a file named *_cases.py. Peers' scripts are in peers/.
"""

import argparse
import json
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import polars as pl

BENCH = Path(__file__).resolve().parent
Argument = str | int | Path


@dataclass
class Timed:
    seconds: float
    output: str
    finished: bool = True


def time_process(command: Sequence[Argument], limit: float = math.inf) -> Timed:
    """After `limit` seconds the process is stopped, with all that it started."""
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          process_group=0) as process:
        try:
            output, errors = process.communicate(timeout=None if math.isinf(limit) else limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)
            return Timed(limit, "", finished=False)
    if process.returncode:
        raise ChildProcessError(f"{' '.join(map(str, command))}\n{errors}")
    return Timed(time.perf_counter() - start, output)


def fastest(command: Sequence[Argument], runs: int, repeat_under: float = math.inf,
            limit: float = math.inf) -> Timed:
    """The best of several runs; of one, if that is stopped or takes `repeat_under` seconds."""
    timed = time_process(command, limit)
    for _ in range(runs - 1 if timed.finished and timed.seconds < repeat_under else 0):
        timed = min(timed, time_process(command, limit), key=lambda one: one.seconds)
    return timed


def peer_command(script: str, *arguments: Argument) -> list[Argument]:
    """A script in peers/, run by this Python."""
    return [sys.executable, BENCH / "peers" / script, *arguments]


def weka_command(*arguments: Argument) -> list[Argument]:
    """A class of Weka's, or a Java source file that uses them."""
    jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
    return ["java", "-Xmx8g", "-cp", jar, *arguments]


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the options that every benchmark has, and keeps this process to its cores."""
    parser.add_argument("--program", type=Path, default=BENCH.parent / "build" / "leanset")
    parser.add_argument("--data", type=Path, default=os.environ.get("LEANSET_DATA"),
                        required="LEANSET_DATA" not in os.environ)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="the fastest run counts")
    options = parser.parse_args()
    # Peers use every core that they can see.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:options.cores])
    return options


@dataclass
class Bench:
    program: Path
    data: Path
    scratch: Path
    cores: int
    runs: int

    def time(self, *command: Argument, runs: int | None = None) -> Timed:
        return fastest(command, runs or self.runs)

    def launcher(self, ranks: int) -> list[Argument]:
        return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks]

    def command(self, *arguments: Argument, ranks: int | None = None) -> list[Argument]:
        """leanset on threads, or with `ranks` under mpirun."""
        launcher = self.launcher(ranks) if ranks else []
        return [*launcher, self.program, *arguments, "--quiet", "--overwrite"]

    def leanset(self, *arguments: Argument, ranks: int | None = None,
                runs: int | None = None) -> Timed:
        return self.time(*self.command(*arguments, ranks=ranks), runs=runs)

    def phase(self, name: str, *arguments: Argument, ranks: int | None = None) -> float:
        """The seconds of one phase of leanset's, at best."""
        archive = self.scratch / "phase.h5"

        def once() -> float:
            self.leanset(*arguments, "-o", archive, ranks=ranks, runs=1)
            with h5py.File(archive) as file:
                return float(file["timing"].attrs[name])
        return min(once() for _ in range(self.runs))

    def peak_megabytes(self, *arguments: Argument) -> float:
        """Of the largest rank, as leanset reports it: getrusage would count this process too."""
        results = json.loads(self.leanset(*arguments, "--json", runs=1).output)
        return float(max(results["timing"]["peak_memory"])) / 1e6

    def peer(self, script: str, *arguments: Argument, runs: int = 1) -> Timed:
        return self.time(*peer_command(script, *arguments), runs=runs)

    def weka(self, *arguments: Argument) -> Timed:
        return self.time(*weka_command(*arguments), runs=1)

    def saved(self, name: str, frame: pl.DataFrame) -> Path:
        path = self.scratch / f"{name}.csv"
        frame.write_csv(path)
        return path

    def versus(self, job: str, seconds: float, peers: Mapping[str, float]) -> None:
        """Records a job beside its fastest peer."""
        peer = min(peers, key=peers.__getitem__)
        self.record(job, f"{seconds:.3g} s", f"{peer} {peers[peer]:.3g} s",
                    f"{peers[peer] / seconds:.1f}x")

    def figure(self, job: str, value: float, unit: str = "") -> None:
        """Records a figure that has no peer."""
        self.record(job, f"{value:.3g} {unit}".strip())

    def record(self, job: str, ours: str, peer: str = "", ratio: str = "") -> None:
        print(table_row([job, ours, peer, ratio]), flush=True)


def table_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


CASES: dict[str, Callable[[Bench], None]] = {}


def case(function: Callable[[Bench], None]) -> Callable[[Bench], None]:
    CASES[function.__name__] = function
    return function
