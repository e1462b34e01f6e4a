#!/usr/bin/env python3
"""Measures `smallscope alpha`: beside αProlog, on known bugs, in memory, and as WebAssembly. See alpha.md."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from measuring import Outcome, Report, cases, header, in_wasm, row, run, smallscope

PEER_FLAGS = {"nf": ["-check-nf"], "ne": ["-check-ne", "-l"]}


def ours(file: Path, *flags: object) -> Outcome:
    return smallscope("alpha", "check", file, *flags)


def alone(file: Path, every: list[Report], check: Report, bound: int | None) -> str:
    """The program with just this check, since αProlog cannot choose one or override its bound."""
    lines, place = file.read_text().splitlines(), check["place"]
    text = "\n".join(lines[place["line"] - 1 : place["end_line"]])
    text = re.sub(r'#\w+(\s*"[^"]*"\s*)(\d+)', lambda m: f"#check{m[1]}{bound or m[2]}", text, count=1)
    return "\n".join([*lines[: every[0]["place"]["line"] - 1], text, ""])


def peer(options: argparse.Namespace, text: str, limit: int | None) -> tuple[str, int, Outcome]:
    """αProlog's verdict, and the depth that it reached."""
    with tempfile.NamedTemporaryFile("w", suffix=".apl") as file:
        file.write(text)
        file.flush()
        outcome = run(options.peer, "-q", *PEER_FLAGS[options.mode], file.name, limit=limit)
    found = re.search(r"Checking depth([ \d]+)(\nTotal:.*\n(\n|.)?)?", outcome.output)
    if not found:
        return "unsupported", 0, outcome
    depth = int(found[1].split()[-1])
    return ("timeout", depth - 1, outcome) if not found[2] else ("counterexample" if found[3] else "none", depth, outcome)


def compare(options: argparse.Namespace) -> None:
    """Each check in both tools: at the table's bound, or else its own or the deepest that αProlog completes in time."""
    table = cases(options.table) if options.table else []
    bounds = {(Path(case["file"]).name, int(case["index"])): int(case["bound"]) for case in table}
    pairs = []
    for file in options.files:
        every = ours(file, "--types-only").report.get("checks", [])
        for check in every:
            bound = bounds.get((file.name, check["index"]))
            if bounds and not bound:
                continue
            verdict, depth, theirs = peer(options, alone(file, every, check, bound), None if bound else options.limit)
            if verdict == "timeout" and depth > 0:
                verdict, depth, theirs = peer(options, alone(file, every, check, depth), None)
            if depth == 0:
                continue
            own = ours(file, "--check", check["index"], "--mode", options.mode, "--bound", depth)
            pairs.append((file, own.report["verdict"] == verdict, theirs.seconds, own.seconds))
            if own.report["verdict"] != verdict:
                print(f"{file.name} {check['name']}, depth {depth}: {verdict} against {own.report['verdict']}", file=sys.stderr)
    files, agreements, theirs, own = zip(*pairs)
    header("mode", "programs", "checks", "same verdict", "αProlog, s", "smallscope, s", "ratio")
    mode = f"`{options.mode}`, against `{' '.join(PEER_FLAGS[options.mode])}`"
    row(mode, len(set(files)), len(pairs), sum(agreements), f"{sum(theirs):.1f}", f"{sum(own):.2f}", f"{sum(theirs) / sum(own):.0f}")


def bugs(options: argparse.Namespace) -> None:
    """All the checks of each faulty program, with default options."""
    header("program", "counterexamples", "all checks, s", words=2)
    for file in options.files:
        outcome = ours(file)
        found = [f"{each['name']} at depth {each['depth']}" for each in outcome.reports if each["verdict"] == "counterexample"]
        row(file.stem, ", ".join(found) or "none", f"{outcome.seconds:.3f}")


def growth(options: argparse.Namespace) -> None:
    """The first check of each program at rising bounds, natively and in wasm."""
    header("program", "bound", "cases", "peak MB", "native, s", "wasm, s", "wasm / native")
    for file in options.files:
        for bound in options.bounds:
            native, wasm = ours(file, "--check", 0, "--bound", bound), in_wasm("alpha", "check", file, check="0", bound=bound)
            assert wasm.report["verdict"] == native.report["verdict"]
            times = f"{native.seconds:.2f}", f"{wasm.seconds:.2f}", f"{wasm.seconds / native.seconds:.1f}"
            row(file.stem, bound, f"{native.report['completed'][-1]:,.0f}", f"{native.megabytes:.0f}", *times)


def main() -> None:
    tasks = {task.__name__: task for task in (compare, bugs, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("files", nargs="+", type=Path, help="programs, each with its checks at the end")
    parser.add_argument("--peer", default="aprolog", help="αProlog's binary")
    parser.add_argument("--mode", choices=PEER_FLAGS, default="nf")
    parser.add_argument("--limit", type=int, default=2, help="CPU seconds that αProlog has for one check")
    parser.add_argument("--table", type=Path, help="for `compare`: the checks to run, as TSV with file, index and bound")
    parser.add_argument("--bounds", type=int, nargs="+", default=[10, 11, 12, 13])
    options = parser.parse_args()
    tasks[options.task](options)


if __name__ == "__main__":
    main()
