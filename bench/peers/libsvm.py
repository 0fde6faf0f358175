"""libsvm.py TRAINING TEST SCRATCH GAMMA PERCENT...: svm-train and svm-predict on each sample."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

training, test, scratch, gamma, *percents = sys.argv[1:]


def trial(number: int, percent: int) -> None:
    sample, model, predicted = (f"{scratch}/{name}{number}" for name in ("sample", "model", "out"))
    if percent < 100:
        rows = Path(training).read_bytes().splitlines(keepends=True)
        drawn = random.Random(number).sample(rows, len(rows) * percent // 100)
        Path(sample).write_bytes(b"".join(drawn))
    subprocess.run(["svm-train", "-q", "-m", "200", "-g", gamma,
                    sample if percent < 100 else training, model], check=True)
    subprocess.run(["svm-predict", "-q", test, model, predicted], check=True)


with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    list(pool.map(trial, range(len(percents)), sorted(map(int, percents), reverse=True)))
