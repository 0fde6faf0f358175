"""The source follows the table of modules in docs/internals.md."""

import re
import subprocess
from pathlib import Path

from conftest import PROGRAM, ROOT, run

PAGE = (ROOT / "docs/internals.md").read_text()
MODULES = re.findall(r"^\| (\w+) \|", PAGE.split("## Modules")[1].split("##")[0], re.MULTILINE)[1:]
OWNERS = {"mpi.h": ["parallel", "cli", "python"], "hdf5": ["archive"], "ceres/": ["fit"],
          "CLI/": ["cli"], "svm.h": ["classify"], "xgboost/": ["classify"], "archive.h": ["io"],
          "isa-l": ["io"], "pybind11/": ["python"], "simdjson": ["io"], "arrow/": ["io"],
          "parquet/": ["io"]}
PUBLIC_HEADERS = list((ROOT / "include").rglob("*.hpp"))
LIBRARY = [*PUBLIC_HEADERS, *(file for module in MODULES if module not in ("cli", "python")
                              for file in (ROOT / "src" / module).rglob("*pp"))]


def includes(module):
    return [(file, found) for file in (ROOT / "src" / module).rglob("*pp")
            for found in re.findall(r"^#include (\S+)", file.read_text(), re.MULTILINE)]


def test_the_table_lists_every_module():
    assert sorted(MODULES) == sorted(folder.name for folder in (ROOT / "src").iterdir())


def test_a_module_includes_only_those_above_it():
    for place, module in enumerate(MODULES):
        for file, included in includes(module):
            used = re.match(r'"(?!leanset/)(\w+)/', included)
            assert not used or used[1] in MODULES[:place + 1], f"{file}: {included}"


def test_each_library_stays_in_its_module():
    for module in MODULES:
        for file, included in includes(module):
            for header, owners in OWNERS.items():
                assert module in owners or not included.startswith("<" + header), file


def test_the_public_headers_are_few_and_stand_alone():
    assert len(PUBLIC_HEADERS) <= 20
    for file in PUBLIC_HEADERS:
        assert not re.search(r'#include "(?!leanset/)', file.read_text()), file


def test_the_library_names_only_options_that_exist_and_no_flag():
    commands = re.findall(r"^  (\w+)  ", run("--help").stdout, re.MULTILINE)
    helps = "".join(run(command, "--help").stdout for command in commands)
    options = set(re.findall(r"(?<![\w-])--?([a-z][a-z-]*)", helps))
    for file in LIBRARY:
        text = file.read_text()
        assert set(re.findall(r'option_name\(\s*"(.+?)"\)', text)) <= options, file
        for line in re.findall(r'"(?:[^"\\\n]|\\.)*"|//.*', text):
            assert not options & set(re.findall(r"(?<![\w(-])--([a-z][a-z-]*)", line)), file


def test_the_library_leaves_the_process_to_its_caller():
    symbols = subprocess.check_output(["nm", "--undefined-only", "--just-symbols",
                                       Path(PROGRAM).parent / "libleanset.a"], text=True).split()
    assert "MPI_Comm_dup" in symbols
    assert not set(symbols) & {"signal", "sigaction", "alarm", "exit", "_exit", "setenv", "putenv",
                               "mallopt", "MPI_Init", "MPI_Init_thread", "MPI_Finalize",
                               "MPI_Abort"}


def test_the_program_leaves_the_break_to_malloc():
    """Under UCX even sbrk(0) sets the break, which crashes a thread that is growing the heap."""
    symbols = subprocess.check_output(["nm", "--dynamic", "--undefined-only", "--just-symbols",
                                       "--without-symbol-versions", PROGRAM], text=True).split()
    assert "mallopt" in symbols
    assert not set(symbols) & {"brk", "sbrk"}
