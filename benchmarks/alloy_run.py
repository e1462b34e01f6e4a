#!/usr/bin/env python3
"""Measure `alloy run` by CPU time and peak memory. See benchmarks/alloy.md."""

from __future__ import annotations

import argparse
import gzip
import math
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from measuring import SMALLSCOPE, Outcome, cases, fastest, header, in_wasm, row, run, smallscope

GROWING = {
    "static": (
        "sig N { r: set N } check { (all n: N | n not in n.^r) implies (no N or some n: N | no n.r) } for SIZE",
        [4, 8, 12, 16, 24, 32],
    ),
    "temporal": (
        """sig Node { next: one Node } var sig Holder, Served in Node {}
        fact { all n: Node | Node in n.^next  one Holder  no Served  always (Holder' = Holder.next and Served' = Served + Holder) }
        check { eventually Served = Node } for SIZE but 12 steps""",
        [4, 6, 8, 10, 12, 16],
    ),
}


def native(model: Path, index: object, limit: int) -> Outcome:
    return smallscope("alloy", "run", model, "--command", index, limit=limit)


def scope(options: argparse.Namespace) -> None:
    header("model", "verdict", "scope", "clauses", "CPU s", "peak MB", "wasm / native", words=2)
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.als"
        for name, (text, sizes) in GROWING.items():
            for size in sizes:
                model.write_text(text.replace("SIZE", str(size)))
                outcome = native(model, 0, options.limit)
                if not outcome.reports:
                    row(name, "timeout", size, "", f"over {options.limit}", f"{outcome.megabytes:.0f}", "")
                    break
                ratio = f"{in_wasm('alloy', 'run', model).seconds / outcome.seconds:.1f}" if outcome.seconds > 0.02 else ""
                figures = f"{outcome.report['clauses']:,}", f"{outcome.seconds:.3f}", f"{outcome.megabytes:.0f}"
                row(name, outcome.report["verdict"], size, *figures, ratio)


def beside(options: argparse.Namespace) -> None:
    commands = [case for case in cases(options.table) if case["verdict"] in ("sat", "unsat")][:: options.every]
    peer = subprocess.Popen([options.peer], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def theirs(case: dict[str, str]) -> tuple[str, float]:
        print(options.table.parent / case["file"], case["index"], sep="\t", file=peer.stdin, flush=True)
        verdict, milliseconds = peer.stdout.readline().split("\t")[2:4]
        return verdict, float(milliseconds) / 1000

    for case in commands[::3]:
        theirs(case)
    pairs = []
    for case in commands:
        verdict, seconds = theirs(case)
        ours = fastest(*(native(options.table.parent / case["file"], case["index"], options.limit) for _ in range(2)))
        if verdict != ours.report["verdict"]:
            sys.exit(f"the verdicts differ on {case}")
        print(case["file"], case["index"], f"{seconds:.4f}", f"{ours.seconds:.4f}", sep="\t", file=sys.stderr)
        pairs.append((case["tags"], seconds, ours))
    header("commands", "count", "Analyzer, CPU s", "smallscope, CPU s", "geometric mean", "least ratio", "peak MB")
    groups = {kind: [pair for pair in pairs if kind in pair[0]] for kind in ("static", "temporal")}
    for name, group in (groups | {"over 1 s in the Analyzer": [pair for pair in pairs if pair[1] > 1]}).items():
        ratios = [seconds / ours.seconds for _, seconds, ours in group]
        totals = f"{sum(pair[1] for pair in group):.1f}", f"{sum(pair[2].seconds for pair in group):.1f}"
        peak = max(pair[2].megabytes for pair in group)
        row(name, len(group), *totals, f"{statistics.geometric_mean(ratios):.1f}x", f"{min(ratios):.1f}x", f"{peak:.0f}")


def hard(options: argparse.Namespace) -> None:
    commands = cases(options.table)
    outcomes = [native(options.table.parent / case["file"], case["index"], options.limit) for case in commands]
    for case, outcome in zip(commands, outcomes):
        print(case["file"], case["index"], outcome.report["verdict"], f"{outcome.seconds:.2f}", sep="\t", file=sys.stderr)
    decided = [outcome for outcome in outcomes if outcome.report["verdict"] in ("sat", "unsat")]
    verdicts = Counter(outcome.report["verdict"] for outcome in decided)
    header("commands", f"decided in {options.limit} s", "sat", "unsat", "within 1 s", "peak MB", words=0)
    quick, peak = sum(outcome.seconds <= 1 for outcome in decided), max(outcome.megabytes for outcome in outcomes)
    row(len(commands), len(decided), verdicts["sat"], verdicts["unsat"], quick, f"{peak:.0f}")


def clauses(options: argparse.Namespace) -> None:
    header("model", "smallscope, CPU s", "peak MB", "solver on the Analyzer's clauses, CPU s", "ratio")
    ratios = []
    for model in options.models:
        ours = native(model, 0, options.limit)
        if ours.report["verdict"] not in ("sat", "unsat"):
            row(model.stem, f"over {options.limit}", f"{ours.megabytes:.0f}", "", "")
            continue
        with gzip.open(model.with_suffix(".cnf.gz")) as packed, tempfile.NamedTemporaryFile() as plain:
            shutil.copyfileobj(packed, plain)
            plain.flush()
            theirs = run(options.solver, "-q", "-n", plain.name, limit=max(60, math.ceil(options.patience * ours.seconds)))
        if theirs.output and theirs.output.startswith("s SAT") != (ours.report["verdict"] == "sat"):
            sys.exit(f"the verdicts differ on {model}")
        over = "" if theirs.output else "over "
        ratios.append(theirs.seconds / ours.seconds)
        row(model.stem, f"{ours.seconds:.1f}", f"{ours.megabytes:.0f}", f"{over}{theirs.seconds:.0f}", f"{over}{ratios[-1]:.1f}x")
    row("geometric mean", "", "", "", f"at least {statistics.geometric_mean(ratios):.1f}x")


def cores(options: argparse.Namespace) -> None:
    def wall_seconds(model: Path, jobs: int) -> float:
        start = time.monotonic()
        run(SMALLSCOPE, "alloy", "run", model, "--command", 0, "--json", "--jobs", jobs)
        return time.monotonic() - start

    header("model", "one core, s", "two cores, s", "ratio")
    for model in options.models:
        one, two = wall_seconds(model, 1), wall_seconds(model, 2)
        row(model.stem, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}x")


def without_bound(text: str, line: int) -> str:
    """The model with `1.. steps` for the command that starts on this line, whose scope must end a line."""
    lines = text.split("\n")
    command = "\n".join(lines[line - 1 :])
    head = re.match(r"[^{\n]*(?:\n\s*(?=\{))?", command).end()
    depth = 0
    while command[head : head + 1] == "{" or depth:
        depth += {"{": 1, "}": -1}.get(command[head], 0)
        head += 1
    end = head + re.match(r"[^\n]*", command[head:]).end()
    start = found.start() if (found := re.search(r"\b(for|expect)\b[^}]*$", command[:end])) else end
    scope = re.sub(r"\bexpect\s+\d|(--|//).*", "", command[start:end]).strip()
    scope, bounded = re.subn(r"(\d+\s*\.\.\s*\d*|\d+)\s+steps", "1.. steps", scope)
    if not bounded:
        scope += (" but" if re.fullmatch(r"for\s+\d+", scope) else "," if scope else "for") + " 1.. steps"
    return "\n".join([*lines[: line - 1], f"{command[:start]} {scope}{command[end:]}"])


def unbounded(options: argparse.Namespace) -> None:
    checks = [(table, case) for table in options.tables for case in cases(table) if case["kind"] == "check" and "temporal" in case["tags"]]
    outcomes = []
    for table, case in checks:
        given = table.parent / case["file"]
        line = smallscope("alloy", "run", given, "--command", case["index"], "--timeout", 0.001).report["range"]["line"]
        with tempfile.TemporaryDirectory() as folder:
            model = Path(shutil.copytree(given.parent, Path(folder) / "copy")) / given.name
            model.write_text(without_bound(given.read_text(), line))
            outcome = native(model, case["index"], options.limit)
        verdict = outcome.report["verdict"]
        print(case["file"], case["index"], case.get("verdict"), verdict, f"{outcome.seconds:.2f}", sep="\t", file=sys.stderr)
        if verdict == "error" or (case.get("verdict"), verdict) == ("sat", "unsat"):
            sys.exit(f"{verdict} for {case}")
        outcomes.append((verdict, outcome.seconds))
    verdicts = Counter(verdict for verdict, _ in outcomes)
    quick = sum(verdict in ("sat", "unsat") and seconds <= 1 for verdict, seconds in outcomes)
    header("checks", f"decided in {options.limit} s", "proved", "refuted", "within 1 s", words=0)
    row(len(checks), verdicts["sat"] + verdicts["unsat"], verdicts["unsat"], verdicts["sat"], quick)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=30, help="CPU seconds for each run")
    verbs = parser.add_subparsers(required=True)
    verbs.add_parser("scope", help="how time and memory grow with the scope, natively and in wasm").set_defaults(measure=scope)
    peer = verbs.add_parser("beside", help="both tools")
    peer.add_argument("peer", help="reads lines of FILE and INDEX, and adds the verdict and CPU ms to each, all tab-separated")
    peer.add_argument("table", type=Path, help="with the columns file, index, verdict and tags")
    peer.add_argument("--every", type=int, default=1, metavar="N")
    peer.set_defaults(measure=beside)
    alone = verbs.add_parser("hard", help="how many commands are decided within the limit")
    alone.add_argument("table", type=Path, help="with the columns file and index")
    alone.set_defaults(measure=hard)
    solver = verbs.add_parser("clauses", help="beside a SAT solver that is given the Analyzer's clauses")
    solver.add_argument("solver", help="CaDiCaL or Kissat")
    solver.add_argument("models", type=Path, nargs="+", help="each with NAME.cnf.gz beside it")
    solver.add_argument("--patience", type=float, default=3, help="after a minute, stop the solver at this many times our time")
    solver.set_defaults(measure=clauses)
    threads = verbs.add_parser("cores", help="wall time on one core and on two")
    threads.add_argument("models", type=Path, nargs="+")
    threads.set_defaults(measure=cores)
    proofs = verbs.add_parser("unbounded", help="the temporal checks, with their steps made `1..`")
    proofs.add_argument("tables", type=Path, nargs="+", help="with the columns file, index, kind and tags")
    proofs.set_defaults(measure=unbounded)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
