#!/usr/bin/env python3
"""Measures single jobs, and prints a Markdown table. Needs bench/environment.yml."""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import BENCH, CASES, Bench, parse_options, table_row


def main() -> None:
    for path in sorted(BENCH.glob("*_cases.py")):
        importlib.import_module(path.stem)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="default: all of " + ", ".join(CASES))
    options = parse_options(parser)
    if unknown := set(options.cases) - set(CASES):
        parser.error("no such case: " + ", ".join(unknown))

    print(table_row(["job", "leanset", "fastest peer", "ratio"]))
    print(table_row(["---"] * 4))
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            CASES[name](Bench(options.program, options.data, Path(scratch), options.cores,
                              options.runs))


if __name__ == "__main__":
    main()
