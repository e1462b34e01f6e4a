#!/usr/bin/env python3
"""Regenerates the tables of the benchmark pages, by running the commands that stand above each. See README.md."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys

from measuring import HERE

# Indented commands, an empty line, and the table that they print. Each command adds its rows under one header.
FIGURES = re.compile(r"^(?P<commands>(?: {4}\S.*\n)+)\n(?:\|.*\n)+", re.MULTILINE)


def regenerated(commands: list[str]) -> str | None:
    """The new table, or None if it cannot be made here."""
    if missing := sorted(set(re.findall(r"\$(\w+)", " ".join(commands))) - set(os.environ)):
        print(f"kept, as {', '.join(missing)} is not set: {commands[0]}", file=sys.stderr)
        return None
    lines: list[str] = []
    for command in commands:
        print(command, file=sys.stderr)
        printed = subprocess.run(command, shell=True, cwd=HERE.parent, stdout=subprocess.PIPE, text=True, check=True).stdout
        lines += printed.splitlines(keepends=True)[2 if lines else 0 :]
    return "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="TEXT", help="only the tables with such a command")
    only = parser.parse_args().only or [""]
    for page in sorted(HERE.glob("*.md")):
        for figures in FIGURES.finditer(page.read_text()):
            commands = [line.strip() for line in figures["commands"].splitlines()]
            if any(text in command for text in only for command in commands) and (table := regenerated(commands)):
                # Read again, since a table can take an hour and the page may have been edited meanwhile.
                page.write_text(page.read_text().replace(figures[0], f"{figures['commands']}\n{table}"))


if __name__ == "__main__":
    main()
