"""The example notebook runs, with the package of this build and with those that pip installs."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from conftest import PROGRAM, ROOT, run

needs_pip_build = pytest.mark.skipif(not importlib.util.find_spec("scikit_build_core"),
                                     reason="needs scikit-build-core: see scripts/test-conda")
RUN_NOTEBOOK = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], as_version=4)
notebook.cells.append(nbformat.v4.new_code_cell("print(leanset.__file__)"))
nbformat.write(nbclient.execute(notebook, timeout=300), "executed.ipynb")
"""


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def check_notebook(python, folder, package, environment):
    """`package` is the folder that the notebook must take leanset from."""
    environment = {name: value for name, value in environment.items() if name != "MPLBACKEND"}
    # The system may have registered a kernel of this name for another Python.
    (folder / "kernels/python3").mkdir(parents=True)
    (folder / "kernels/python3/kernel.json").write_text(json.dumps(
        {"argv": [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]}))
    call(python, "-c", RUN_NOTEBOOK, ROOT / "examples/tour.ipynb", cwd=folder,
         env=environment | {"IPYTHONDIR": str(folder / "ipython"), "JUPYTER_PATH": str(folder)})
    cells = json.loads((folder / "executed.ipynb").read_text())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert Path("".join(outputs[-1]["text"]).strip()).is_relative_to(package)
    shown = [output.get("data", {}) for output in outputs]
    assert any("<th>verdict for 0.95</th>" in "".join(data.get("text/html", "")) for data in shown)
    assert sum("image/png" in data for data in shown) == 1
    assert not any("Warning" in "".join(output.get("text", "")) for output in outputs)
    assert (folder / "curves.pdf").read_bytes().startswith(b"%PDF")
    assert "verdict for 0.95" in run("report", folder / "curve.h5").stdout


def test_the_notebook_runs(tmp_path):
    check_notebook(sys.executable, tmp_path, Path(PROGRAM).parent, os.environ)


@pytest.fixture
def sources(tmp_path):
    """A copy of what a build needs, with the changes that are not yet committed."""
    copy = tmp_path / "sources"
    for name in "cmake", "include", "python", "scripts", "src":
        shutil.copytree(ROOT / name, copy / name)
    for name in "CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml":
        shutil.copy(ROOT / name, copy)
    return copy


class VirtualEnvironment:
    """It has the libraries of the tests' own Python, and nothing of the checkout."""

    def __init__(self, folder):
        self.prefix = folder / "venv"
        self.python = self.prefix / "bin/python"
        call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", self.prefix)
        # pip clones into TMPDIR, where relative paths let ccache reuse the objects of this build.
        self.variables = os.environ | {"TMPDIR": str(folder), "CCACHE_BASEDIR": str(folder)}
        del self.variables["PYTHONPATH"]

    def pip(self, command, *arguments, **options):
        call(self.python, "-m", "pip", command, "--no-build-isolation", "--no-index", *arguments,
             env=self.variables, **options)

    def check(self, sources, folder):
        shutil.rmtree(sources)
        version = run("--version").stdout
        assert call(self.prefix / "bin/leanset", "--version") == version
        script = "import importlib.metadata as installed; print(installed.version('leanset'))"
        assert call(self.python, "-c", script, env=self.variables).split() == version.split()[1:2]
        call(self.prefix / "bin/leanset", "synth", "--rows", 70, "--export", "flows.parquet",
             cwd=folder)
        script = "import leanset; leanset.synth(rows=70, export='same.parquet')"
        call(self.python, "-c", script, cwd=folder, env=self.variables)
        assert pd.read_parquet(folder / "flows.parquet").equals(
            pd.read_parquet(folder / "same.parquet"))
        check_notebook(self.python, folder, self.prefix, self.variables)


@needs_pip_build
def test_a_wheel(tmp_path, sources):
    environment = VirtualEnvironment(tmp_path)
    environment.pip("wheel", "--no-deps", "--wheel-dir", tmp_path, sources)
    [wheel] = tmp_path.glob("leanset-*.whl")
    environment.pip("install", wheel)
    environment.check(sources, tmp_path)


@needs_pip_build
def test_a_git_url(tmp_path, sources):
    call("git", "init", "--initial-branch=main", sources)
    call("git", "add", ".", cwd=sources)
    call("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Sources", cwd=sources)
    environment = VirtualEnvironment(tmp_path)
    environment.pip("install", f"leanset[all] @ git+{sources.as_uri()}")
    environment.check(sources, tmp_path)


@needs_pip_build
def test_a_checkout_installs_and_uninstalls(tmp_path, sources):
    environment = VirtualEnvironment(tmp_path)
    environment.pip("install", ".", cwd=sources)
    script = "import leanset; print(len(leanset.synth(rows=50)), leanset.__file__)"
    rows, path = call(environment.python, "-c", script, cwd=sources,
                      env=environment.variables).split()
    assert rows == "50" and Path(path).is_relative_to(environment.prefix)
    call(environment.python, "-m", "pip", "uninstall", "-y", "leanset", env=environment.variables)
    assert list(environment.prefix.rglob("*leanset*")) == []
