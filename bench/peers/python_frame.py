"""Takes in a table from Python. Prints the seconds of reading, and the memory that it added.

The table is a pickled DataFrame, or a CSV file that leanset reads by itself.
"""

import json
import re
import sys
import time
from pathlib import Path

import pandas as pd


def memory(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main(path: str, package: str) -> None:
    sys.path.insert(0, package)
    import leanset

    data = path if path.endswith(".csv") else pd.read_pickle(path)
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
    before = memory("VmRSS")
    start = time.perf_counter()
    leanset.inspect(data, quiet=True)
    seconds = time.perf_counter() - start
    size = 0 if isinstance(data, str) else int(data.memory_usage().sum())
    print(json.dumps({"seconds": seconds, "added": memory("VmHWM") - before, "frame": size}))


if __name__ == "__main__":
    main(*sys.argv[1:])
