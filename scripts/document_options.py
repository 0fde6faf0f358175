#!/usr/bin/env python3
"""Rewrites the option tables of docs/commands.md from what the program's --help says."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "commands.md"
MARK = "<!-- scripts/document_options.py writes the rest of this page. -->\n"

Option = tuple[str, str]


def help_text(*command: str) -> str:
    program = os.environ.get("LEANSET", ROOT / "build" / "leanset")
    return subprocess.check_output([program, *command, "--help"], text=True)


def entries(text: str) -> list[Option]:
    """The indented pairs of a name and its description, which may be on the next line."""
    return re.findall(r"^  (\S+(?: \S+)?)\s{2,}(\S.*)$", text, re.MULTILINE)


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n"
                   for line in lines)


def option_tables() -> str:
    helps = {name: help_text(name) for name, _ in entries(help_text())}
    takers: dict[Option, list[str]] = {}
    for command, text in helps.items():
        for option in entries(text.split("Example:")[0]):
            if not option[0].startswith("-h,"):
                takers.setdefault(option, []).append(command)

    page = ""
    for command, text in helps.items():
        summary = text.splitlines()[0]
        usage = text.split("Usage: ")[1].splitlines()[0]
        own = [[f"`{name}`", meaning] for (name, meaning), commands in takers.items()
               if commands == [command]]
        page += f"\n## {command}\n\n`{usage}`: {summary}.\n"
        if own:
            page += "\n" + table(["option", "meaning"], own)
    shared = [[f"`{name}`", meaning, ", ".join(commands)]
              for (name, meaning), commands in takers.items() if len(commands) > 1]
    return page + "\n## Shared options\n\n" + table(["option", "meaning", "commands"], shared)


def current_page() -> str:
    return PAGE.read_text().split(MARK)[0] + MARK + option_tables()


if __name__ == "__main__":
    PAGE.write_text(current_page())
