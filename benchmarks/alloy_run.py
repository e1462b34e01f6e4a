#!/usr/bin/env python3
"""Measure `alloy run` by CPU time and peak memory. See benchmarks/alloy.md."""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import Outcome, cases, fastest, header, in_wasm, row, smallscope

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
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
