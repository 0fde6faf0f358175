#!/usr/bin/env python3
"""Writes a typed Python function for each command that the program declares.

The build runs it:  write_python_commands.py CORE_MODULE OUTPUT
"""

import importlib.machinery
import importlib.util
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

Option = dict[str, Any]

OPENING = '''"""The commands. The build writes this file from the program's own declaration."""

from __future__ import annotations

from typing import Any, Literal, Mapping, Sequence

import leanset
from ._types import Column, Comm, Data, Estimator, Frame, Labels, Path, Value

__all__ = {names}
__version__ = {version!r}


def _call(command: str, arguments: dict[str, Any]) -> Any:
    # The compiled module loads dozens of libraries, which `import leanset` must not wait for.
    from ._calls import call

    return call(command, arguments)
'''
LABELS_HELP = "A class for each row of `data`, if that has only the features."
COMM_HELP = ("An mpi4py communicator, whose ranks all make this call, or False for this process "
             "alone. By default: the ranks that a launcher started, if any.")
DATA_HELP = "It may also be a pandas or Polars frame, an Arrow table, an array or a pair (X, y)."
KIND_HELP = {"rows": DATA_HELP,
             "classifier": "It may also be a scikit-learn-style estimator, or a pipeline."}


def type_of(option: Option) -> str:
    kind = option["kind"]
    if kind == "rows":
        return "Data"
    choices = [f"Literal{option['choices']}"] if option["choices"] else []
    text = "Column" if option["value_name"] in ("COL", "COLS") else "Value"
    item = {"flag": "bool", "int": "int", "float": "float", "output": "Path",
            "input": "Path | Frame | leanset.Result",
            "classifier": " | ".join([*choices, "Estimator"]),
            "text": choices[0] if choices else "Path" if option["value_name"] == "DIR" else text}
    kinds = [item[kind]]
    if option["is_list"]:
        kinds.append(f"Sequence[{item[kind]}]")
    if "=" in option["value_name"]:
        kinds.append("Mapping[str, Value]")
    return " | ".join(kinds)


def default_of(option: Option) -> object:
    converters: dict[str, Any] = {"flag": "true".__eq__, "int": int, "float": float}
    values = tuple(map(converters.get(option["kind"], str), option["default"]))
    return values if len(values) > 1 else values[0] if values else None


def parameter(keyword: str, option: Option) -> str:
    if option["is_required"] and keyword != "export":
        return f"{keyword}: {type_of(option)}"
    default = default_of(option)
    return f"{keyword}: {type_of(option)}{' | None' * (default is None)} = {default!r}"


def sentence(text: str) -> str:
    """Help for the command line, with keywords for its flags and without its syntax."""
    text = re.sub(r", up to the next option|; - is standard (in|out)put", "", text)
    text = re.sub(r"(?<![\w-])-o\b", "--output", text)
    text = re.sub(r"--([a-z][a-z-]*)", lambda flag: f"`{flag[1].replace('-', '_')}`", text)
    return re.sub(r"^[a-z]+(?=[ ,] ?[^:]*$| )", lambda word: word[0].capitalize(), text) + "."


def help_of(option: Option) -> str:
    parts = [sentence(option["help"])]
    if option["choices"]:
        parts.append(f"Choices: {', '.join(option['choices'])}.")
    if option["kind"] in KIND_HELP:
        parts.append(KIND_HELP[option["kind"]])
    if option["if_absent"] and not option["default"]:
        parts.append(sentence(f"by default: {option['if_absent']}"))
    return " ".join(parts)


def function(name: str, command: dict[str, Any]) -> str:
    options = command["options"]
    leading = [keyword for keyword, option in options.items()
               if option["is_positional"] or keyword == "pool"]
    entries = {keyword: (parameter(keyword, option), help_of(option))
               for keyword, option in options.items()}
    if "data" in options:
        entries["y"] = ("y: Labels | None = None", LABELS_HELP)
        leading += ["y"] * ("pool" not in options)
    entries["comm"] = ("comm: Comm | bool | None = None", COMM_HELP)
    order = [*leading, *(keyword for keyword in entries if keyword not in leading)]

    if command["has_results"]:
        returned, meaning = "leanset.Result", "The answer, with its tables and figures."
    elif "export" in options:
        returned, meaning = "Frame", "The rows as a DataFrame, or None if they were exported."
    else:
        returned, meaning = "None", "It only prints, and writes files."
    doc = f"{sentence(command['summary'])}\n\nParameters\n----------\n"
    for keyword in order:
        doc += f"{keyword}\n{textwrap.indent(textwrap.fill(entries[keyword][1], 88), '    ')}\n"
    doc += f"\nReturns\n-------\n{meaning}\n"
    parameters = [entries[keyword][0] for keyword in order]
    parameters.insert(len(leading), "*")
    listed = "".join(f"    {text},\n" for text in parameters)
    body = f'r"""{doc}"""\nreturn _call({name!r}, locals())\n'
    return f"\n\ndef {name}(\n{listed}) -> {returned}:\n{textwrap.indent(body, '    ')}"


def main(core_path: str, output: str) -> None:
    loader = importlib.machinery.ExtensionFileLoader("_core", core_path)
    core = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(
        "_core", loader, origin=core_path))
    loader.exec_module(core)
    commands = core.commands()
    Path(output).write_text(OPENING.format(names=list(commands), version=core.version) + "".join(
        function(name, command) for name, command in commands.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
