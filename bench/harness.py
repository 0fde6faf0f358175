"""What benchmark cases share: timing leanset and its peers side by side, and the table of results.

A case is a function marked with @case in a file named *_cases.py. Peers' scripts are in peers/.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py

BENCH = Path(__file__).resolve().parent
Argument = str | int | Path


@dataclass
class Timed:
    seconds: float
    output: str


@dataclass
class Bench:
    program: Path
    data: Path
    scratch: Path
    cores: int
    runs: int

    def time(self, *command: Argument, runs: int | None = None) -> Timed:
        """The fastest of several runs of a whole process."""
        return min((self._time_once(command) for _ in range(runs or self.runs)),
                   key=lambda timed: timed.seconds)

    @staticmethod
    def launcher(ranks: int) -> list[str]:
        return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1",
                "-n", str(ranks)]

    def leanset(self, *arguments: Argument, ranks: int | None = None,
                runs: int | None = None) -> Timed:
        """Under mpirun, on every core by default. With ranks=0, without a launcher."""
        launcher = self.launcher(ranks or self.cores)
        return self.time(*(launcher if ranks != 0 else []), self.program, *arguments,
                         "--quiet", "--overwrite", runs=runs)

    def peak_megabytes(self, *arguments: Argument) -> float:
        """Of the largest rank, as leanset reports it: getrusage would count this process too."""
        results = json.loads(self.leanset(*arguments, "--json", runs=1).output)
        return float(max(results["timing"]["peak_memory"])) / 1e6

    def peer(self, script: str, *arguments: Argument, runs: int = 1) -> Timed:
        """A script in peers/, run by this Python."""
        return self.time(sys.executable, BENCH / "peers" / script, *arguments, runs=runs)

    def weka(self, *arguments: Argument) -> Timed:
        """A class of Weka's, or a Java source file that uses them."""
        jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
        return self.time("java", "-Xmx6g", "-cp", jar, *arguments, runs=1)

    def versus(self, job: str, seconds: float, peers: Mapping[str, float], target: float) -> None:
        """Records a job beside its fastest peer. `target` is the ratio that it should reach."""
        peer = min(peers, key=peers.__getitem__)
        ratio = peers[peer] / seconds
        self.record(job, f"{seconds:.3g} s", f"{peer} {peers[peer]:.3g} s", f"{ratio:.1f}x",
                    f"{target:g}x", ratio >= target)

    def figure(self, job: str, value: float, unit: str, at_least: float | None = None,
               at_most: float | None = None) -> None:
        """Records a figure that has no peer."""
        target = (f">= {at_least:g}" if at_least is not None else
                  f"<= {at_most:g}" if at_most is not None else "")
        met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
        self.record(job, f"{value:.3g} {unit}".strip(), "", "", target, met)

    def record(self, job: str, ours: str, peer: str, ratio: str, target: str, met: bool) -> None:
        print(table_row([job, ours, peer, ratio, target if met else f"{target}, **missed**"]),
              flush=True)

    @staticmethod
    def _time_once(command: Sequence[Argument]) -> Timed:
        start = time.perf_counter()
        done = subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, text=True, check=True)
        return Timed(time.perf_counter() - start, done.stdout)


def phase_seconds(archive: Path, phase: str) -> float:
    with h5py.File(archive) as file:
        return float(file["timing"].attrs[phase])


def table_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


CASES: dict[str, Callable[[Bench], None]] = {}


def case(function: Callable[[Bench], None]) -> Callable[[Bench], None]:
    CASES[function.__name__] = function
    return function
