"""What python_calls.py and pandas_calls.py share, so that both do the same jobs."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

SHARES = [0.02, 0.1, 0.25, 0.5]
REPEATS = 2
PICKED = 100
FPR = 0.05


def read(folder: str) -> list[pd.DataFrame]:
    return [pd.read_csv(Path(folder, f"{name}.csv")) for name in ("training", "test", "tenth")]


def time_calls(calls: Mapping[str, Callable[[], Any]], runs: int) -> dict[str, float]:
    """The best of so many runs of each."""
    def once(call: Callable[[], Any]) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return {name: min(once(call) for _ in range(runs)) for name, call in calls.items()}
