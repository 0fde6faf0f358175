"""The source follows the table of modules in docs/architecture.md."""

import re

from conftest import ROOT

PAGE = (ROOT / "docs/architecture.md").read_text()
MODULES = re.findall(r"^\| (\w+) \|", PAGE.split("## Modules")[1].split("##")[0], re.MULTILINE)[1:]
OWNERS = {"mpi.h": "parallel", "hdf5": "archive", "ceres/": "fit", "CLI/": "cli",
          "libsvm/": "classify", "archive.h": "io", "isa-l": "io"}


def includes(module):
    files = [*(ROOT / "src" / module).rglob("*pp"), *(ROOT / "include/leanset" / module).glob("*")]
    return [(file, found) for file in files
            for found in re.findall(r"^#include (\S+)", file.read_text(), re.MULTILINE)]


def test_the_table_lists_every_module():
    assert sorted(MODULES) == sorted(folder.name for folder in (ROOT / "src").iterdir())


def test_a_module_includes_only_those_above_it():
    for place, module in enumerate(MODULES):
        for file, included in includes(module):
            used = re.match(r'"(?:leanset/)?(\w+)/', included)
            assert not used or used[1] in MODULES[:place + 1], f"{file}: {included}"


def test_each_library_stays_in_its_module():
    for module in MODULES:
        for file, included in includes(module):
            for header, owner in OWNERS.items():
                assert module == owner or not included.startswith("<" + header), file
