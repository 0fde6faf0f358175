"""Fixtures for tests of the real program, and helpers that they import from here."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("LEANSET", ROOT / "build" / "leanset")).resolve())
# The package that was built with the program, for the tests and for the scripts that they start.
sys.path.insert(0, str(Path(PROGRAM).parent / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")]))


def command_line(*arguments, ranks=None):
    """Without `ranks` the program runs with no launcher."""
    launcher = ["mpirun", "--mca", "orte_execute_quiet", "1", "-n", str(ranks)] if ranks else []
    return [*launcher, PROGRAM, *map(str, arguments)]


def one_rank_each(*commands):
    """The line that starts them as one job. Debian 13's mpirun crashes on its own form, `A : B`."""
    cases = "".join(f"{rank}) exec {shlex.join(map(str, command))};; "
                    for rank, command in enumerate(commands))
    return ["mpirun", "-n", str(len(commands)),
            "sh", "-c", f"case $OMPI_COMM_WORLD_RANK in {cases}esac"]


def run(*arguments, ranks=None, status=0, stdin=None, timeout=120, env=None, **options):
    """Runs leanset and checks its exit status. `stdin` is text or bytes; `env` adds variables."""
    line = command_line(*arguments, ranks=ranks)
    given = stdin.encode() if isinstance(stdin, str) else stdin
    with subprocess.Popen(line, stdin=subprocess.PIPE if given else subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          env={**os.environ, **(env or {})}, **options) as process:
        try:
            out, err = process.communicate(given or None, timeout)
        except subprocess.TimeoutExpired:
            process.terminate()  # Unlike a kill, this lets mpirun end its ranks.
            pytest.fail(f"no end after {timeout} s: {' '.join(line)}")
    result = subprocess.CompletedProcess(line, process.returncode, out.decode(), err.decode())
    assert result.returncode == status, f"{' '.join(line)}\n{result.stderr}"
    return result


def run_json(*arguments, **options):
    """The results, as nested dictionaries under the archive's names."""
    return json.loads(run(*arguments, "--json", **options).stdout)


def refusal(*arguments, status=1, **options):
    """Runs leanset, which must fail with one message and no results. Returns the message."""
    result = run(*arguments, status=status, **options)
    messages = [line for line in result.stderr.splitlines() if line.startswith("leanset:")]
    assert len(messages) == 1, result.stderr
    assert result.stdout == ""
    return messages[0]


def texts(dataset):
    return list(dataset.asstr()[:])


def archive_contents(path):
    """Every attribute and dataset by its path, but for timings and host facts."""
    contents = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset):
            contents[name] = item.asstr()[:] if h5py.check_string_dtype(item.dtype) else item[:]
        else:
            contents.update({f"{name}@{key}": np.asarray(item.attrs[key]) for key in item.attrs})

    with h5py.File(path) as archive:
        add("", archive)
        archive.visititems(add)
    return {name: values for name, values in contents.items()
            if not (name == "@ranks" or name.startswith("timing") or name.endswith("seconds"))}


def assert_same_archives(first, second, ignore=()):
    """To the bit. `ignore` has the starts of further paths to pass over: "@job", "data/input"."""
    one, other = ({name: values for name, values in archive_contents(path).items()
                   if not name.startswith(tuple(ignore))} for path in (first, second))
    assert one.keys() == other.keys()
    for name, values in one.items():
        assert (values.dtype, values.shape) == (other[name].dtype, other[name].shape), name
        np.testing.assert_array_equal(values, other[name], err_msg=name)
        assert values.dtype.kind != "f" or values.tobytes() == other[name].tobytes(), name


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets: `data / "nsl-kdd/KDDTrain+.txt.gz"`."""
    if not os.environ.get("LEANSET_DATA"):
        pytest.skip("real data is needed: set LEANSET_DATA to its folder")
    return Path(os.environ["LEANSET_DATA"]).resolve()


@pytest.fixture(scope="session")
def synth(tmp_path_factory):
    """`synth(rows, seed)` is the path of a file of synthetic flows. Tests share it."""
    folder = tmp_path_factory.mktemp("synthetic")

    def make(rows=3000, seed=1, ending="csv"):
        path = folder / f"flows-{rows}-{seed}.{ending}"
        if not path.exists():
            run("synth", "--rows", rows, "--seed", seed, "--export", path)
        return path

    return make
