"""What users install: the installed tree, the Debian packages, and the CMake package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, assert_same_archives, run

BUILD = Path(PROGRAM).parent


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    return result.stdout


def setting(name):
    """From the cache of the build under test."""
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, so that no path of the installation can be built in."""
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def check_program(program, flows, folder):
    arguments = ["curve", flows, "--classifier", "xgboost", "--trees", 5, "--sizes", "10%:50%:10%",
                 "--repeats", 2, "-o"]
    call("mpirun", "-n", 2, program, *arguments, "installed.h5", cwd=folder)
    run(*arguments, folder / "built.h5")
    assert_same_archives(folder / "installed.h5", folder / "built.h5", ignore=["@job"])


def check_outside_program(build, flows, targets, *settings):
    environment = os.environ | {"CCACHE_BASEDIR": str(build), "CCACHE_DEPEND": "1"}
    call("cmake", "-S", ROOT / "tests/outside", "-B", build, "-G", "Unix Makefiles", *settings)
    call("cmake", "--build", build, "--target", *targets, "--parallel", os.cpu_count(),
         env=environment)
    printed = call(build / "outside", flows, cwd=build)
    run("curve", flows, "--classifier", "forest", "--trees", 10, "--sizes", "10%:50%:10%",
        "--repeats", 2, "--target", "macro=0.8", "-o", build / "own-curve.h5")
    run("reduce", flows, "-k", 5, "--holdout", "30%", "--classifier", "knn",
        "-o", build / "own-reduction.h5", "--export", build / "own-small.csv")
    for name in "curve.h5", "reduction.h5":
        assert_same_archives(build / name, build / f"own-{name}", ignore=["@job"])
    exported = (build / "small.csv").read_text()
    assert exported == (build / "own-small.csv").read_text()
    assert f"rows kept: {len(exported.splitlines()) - 1}\n" in printed


def test_installed_program_runs_away_from_the_checkout(tmp_path, prefix, synth):
    check_program(prefix / "bin/leanset", synth(), tmp_path)
    assert os.access(prefix / "share/leanset/slurm/leanset.sbatch", os.X_OK)
    assert (prefix / "share/leanset/jobs/nsl-kdd-curve.toml").exists()


def test_find_package(tmp_path, prefix, synth):
    check_outside_program(tmp_path, synth(), ["all"], f"-DCMAKE_PREFIX_PATH={prefix}")
    call("mpirun", "-n", 5, tmp_path / "on_ranks", synth(), cwd=tmp_path)
    for name in "even.h5", "odd.h5":
        assert_same_archives(tmp_path / name, tmp_path / "own-reduction.h5", ignore=["@job"])


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_fetch_content(tmp_path, synth):
    origin = tmp_path / "origin"
    for name in "cmake", "include", "src":
        shutil.copytree(ROOT / name, origin / name)
    shutil.copy(ROOT / "CMakeLists.txt", origin)
    call("git", "init", "--initial-branch=main", origin)
    call("git", "add", ".", cwd=origin)
    call("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Sources", cwd=origin)
    check_outside_program(
        tmp_path / "build", synth(), ["outside"], f"-DLEANSET_GIT_URL={origin.as_uri()}",
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={shutil.which('ccache') or ''}",
        *(f"-D{name}={setting(name)}"
          for name in ["CMAKE_BUILD_TYPE", "CMAKE_CXX_FLAGS", "LEANSET_WERROR"]))


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_debian_packages(tmp_path, synth):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    depends = {}
    for package in tmp_path.glob("*.deb"):
        call("dpkg-deb", "--extract", package, tmp_path / "root")
        listed = call("dpkg-deb", "--field", package, "Depends")
        depends[package.name.split("_")[0]] = {item.split()[0] for item in listed.split(",")}
    assert {"libhdf5-dev", "libopenmpi-dev"} <= depends["libleanset-dev"]
    assert "openmpi-bin" in depends["leanset"]
    assert {"python3", "python3-pandas"} <= depends["python3-leanset"]

    installed = tmp_path / "root/usr/bin/leanset"
    site_packages = tmp_path / "root/usr/lib/python3/dist-packages"
    [module] = site_packages.glob("leanset/*.so")
    for binary, package in (installed, "leanset"), (module, "python3-leanset"):
        needed = re.findall(r"NEEDED\s+(\S+)", call("objdump", "-p", binary))
        assert "libc.so.6" in needed
        owners = call("dpkg", "--search", *(f"*/{name}" for name in needed))
        for name in needed:
            found = re.findall(rf"^([^:]+):.*/{re.escape(name)}$", owners, re.MULTILINE)
            assert depends[package] & set(found), name
    check_program(installed, synth(), tmp_path)

    script = "import leanset, sys; leanset.rank(sys.argv[1]).save('rank.h5'); print(leanset._core)"
    assert str(module) in call(sys.executable, "-c", script, synth(), cwd=tmp_path,
                               env=os.environ | {"PYTHONPATH": str(site_packages)})
    run("rank", synth(), "-o", tmp_path / "program.h5")
    assert_same_archives(tmp_path / "rank.h5", tmp_path / "program.h5", ignore=["@job"])
