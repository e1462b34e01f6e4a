#!/usr/bin/env python3
"""Compare the SAT back ends by CPU time on the CNFs of Alloy commands. See docs/solvers.md."""

from __future__ import annotations

import argparse
import math
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measuring import SMALLSCOPE, run, smallscope

EASY_MS = 10.0


@dataclass(frozen=True)
class Run:
    """`models` is how many calls found a model, or None after a timeout."""

    models: int | None
    ms: float


Row = dict[str, Run]


def export(commands: list[str], folder: Path) -> None:
    """Write the CNF of each FILE or FILE:INDEX that has at least one clause."""
    folder.mkdir(parents=True, exist_ok=True)
    for command in commands:
        file, _, index = command.partition(":")
        for result in smallscope("alloy", "run", file, "--dimacs", "--timeout", 0.5, *(["--command", index] if index else [])).reports:
            dimacs = result.get("dimacs") or ""
            if any(line[:1] not in "cp0" for line in dimacs.splitlines()):
                name = "_".join(Path(file).with_suffix("").parts).lstrip("/_.")
                (folder / f"{name}-{result['index']}.cnf").write_text(dimacs)
            else:
                print(f"{command}: no clauses ({result['verdict']})", file=sys.stderr)


def run_backend(replay: Path, backend: str, load: str, seconds: int, cnf: Path) -> Run:
    answer, ms = subprocess.check_output([replay, backend, load, str(seconds), cnf], text=True).split()
    return Run(None, seconds * 1000.0) if answer == "timeout" else Run(int(answer), float(ms))


def run_outside(program: str, seconds: int, cnf: Path) -> Run:
    """Time the whole process of a solver that answers in the SAT Competition's format."""
    outcome = run(program, cnf, limit=seconds)
    if "SATISFIABLE" not in outcome.output:
        return Run(None, seconds * 1000.0)
    return Run(int("UNSATISFIABLE" not in outcome.output), outcome.seconds * 1000)


def measure(cnf: Path, options: argparse.Namespace) -> Row:
    row = {name: run_backend(options.replay, name, options.load, options.timeout, cnf) for name in options.backends}
    row |= {program: run_outside(program, options.timeout, cnf) for program in options.outside}
    if len({each.models for each in row.values()} - {None}) > 1:
        sys.exit(f"{cnf}: the solvers disagree: {row}")
    print(cnf.name, *(f"{name}={each.ms:.2f}" for name, each in row.items()), file=sys.stderr)
    return row


def summarise(title: str, rows: list[Row]) -> None:
    if not rows:
        return
    print(f"\n{title}: {len(rows)} CNFs\n\n| solver | timeouts | total ms | geometric mean ms |")
    print("| --- | ---: | ---: | ---: |")
    for name in rows[0]:
        times = [row[name].ms for row in rows]
        timeouts = sum(row[name].models is None for row in rows)
        print(f"| {name} | {timeouts} | {math.fsum(times):,.0f} | {statistics.geometric_mean(times):,.2f} |")


def compare(options: argparse.Namespace) -> None:
    rows = [measure(cnf, options) for cnf in options.cnfs]
    if options.load != "solve":
        summarise(options.load, rows)
        return
    easy = [min(each.ms for each in row.values()) < EASY_MS for row in rows]
    summarise("Easy", [row for row, is_easy in zip(rows, easy) if is_easy])
    summarise("Hard", [row for row, is_easy in zip(rows, easy) if not is_easy])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True)
    exporting = verbs.add_parser("export", help="translate Alloy commands to DIMACS files")
    exporting.add_argument("commands", nargs="+", metavar="FILE[:INDEX]")
    exporting.add_argument("--out", type=Path, required=True)
    comparing = verbs.add_parser("compare", help="time every solver on DIMACS files, and check that they agree")
    comparing.add_argument("cnfs", nargs="+", type=Path, metavar="CNF")
    comparing.add_argument("--load", choices=["solve", "assume", "enumerate"], default="solve")
    comparing.add_argument("--timeout", type=int, default=5, help="CPU seconds for each solver and file")
    comparing.add_argument("--backends", type=lambda names: names.split(","), default="cdcl,batsat,varisat")
    comparing.add_argument("--outside", action="append", default=[], metavar="PROGRAM", help="such as cadical")
    comparing.add_argument("--replay", type=Path, default=SMALLSCOPE.parent / "examples" / "replay")
    options = parser.parse_args()
    if options.verb == "export":
        export(options.commands, options.out)
    elif options.outside and options.load != "solve":
        parser.error("an outside solver can take only the load `solve`")
    else:
        compare(options)


if __name__ == "__main__":
    main()
