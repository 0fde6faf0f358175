#!/usr/bin/env python3
"""Times leanset beside its peers, and prints a Markdown table. Needs bench/environment.yml."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from harness import BENCH, CASES, Bench, table_row


def main() -> None:
    for path in sorted(BENCH.glob("*_cases.py")):
        importlib.import_module(path.stem)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="default: all of " + ", ".join(CASES))
    parser.add_argument("--program", type=Path, default=BENCH.parent / "build" / "leanset")
    parser.add_argument("--data", type=Path, default=os.environ.get("LEANSET_DATA"),
                        required="LEANSET_DATA" not in os.environ)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="the fastest run counts")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error("no such case: " + ", ".join(unknown))

    # Peers use every core that they can see.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:options.cores])
    print(table_row(["job", "leanset", "fastest peer", "ratio", "target"]))
    print(table_row(["---"] * 5))
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            CASES[name](Bench(options.program, options.data, Path(scratch), options.cores,
                              options.runs))


if __name__ == "__main__":
    main()
