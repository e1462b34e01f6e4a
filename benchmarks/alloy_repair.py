#!/usr/bin/env python3
"""Measure `alloy repair --strategy beafix` by CPU time and peak memory. See benchmarks/alloy-repair.md."""

from __future__ import annotations

import argparse
import random
import re
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import HERE, Outcome, cases, fastest, header, in_wasm, row, run, smallscope

LIMIT_SECONDS = 300
# Each faulty rule with the intended one. No three mutations mend any, so every search covers its whole space.
FAULTS = {
    "one quantifier": (
        "all w: Ward | some w.beds implies some visits.w",
        "all w: Ward, b: Bed | lone w.beds.b & Patient and (some w.beds.b implies some Doctor & visits.w)",
    ),
    "two quantifiers": (
        "all p: Patient | some d: Doctor | p in d.refers",
        "all p: Person, w: Ward | some p.(w.beds) implies some ^refers.p & Doctor & visits.w",
    ),
    "closure": (
        "no ^refers & iden and Person.refers in Patient",
        "all p: Patient | p not in p.^refers and refers.p.visits in beds.Bed.p",
    ),
}


@dataclass(frozen=True)
class Run:
    verdict: str
    candidates: int
    seconds: float
    megabytes: float


def reported(outcome: Outcome) -> Run:
    return Run(outcome.report["verdict"], outcome.report.get("candidates", 0), outcome.seconds, outcome.megabytes)


def native(model: Path, depth: int) -> Run:
    arguments = ["alloy", "repair", model, "--strategy", "beafix", "--depth", depth]
    return reported(fastest(*(smallscope(*arguments, limit=LIMIT_SECONDS) for _ in range(3))))


def wasm(model: Path, depth: int) -> Run:
    return reported(in_wasm("alloy", "repair", model, strategy="beafix", depth=depth))


def beafix(jar: Path, model: Path, depth: int) -> Run:
    # BeAFix writes beside the model, and carries its options over to the next run in the same folder.
    with tempfile.TemporaryDirectory() as folder:
        command = ["java", "-jar", jar.resolve(), shutil.copy(model, folder), "REPAIR", "--maxdepth", depth]
        outcome = run(*command, folder=Path(folder), limit=LIMIT_SECONDS)
    output = outcome.output + outcome.errors
    examined = re.findall(r"Examined:\s*(\d+)", output)
    verdict = "repaired" if "REPAIR FOUND" in output else "exhausted" if "REPAIR NOT FOUND" in output else "unfinished"
    assert verdict != "unfinished" or outcome.seconds > 0.9 * LIMIT_SECONDS, output[-2000:]
    return Run(verdict, int(examined[-1]) if examined else 0, outcome.seconds, outcome.megabytes)


def throughput(options: argparse.Namespace) -> None:
    header("fault", "candidates", "per CPU s", "peak MB", "wasm: per s", "Node: peak MB", "wasm / native")
    template = (HERE / "alloy" / "clinic.als").read_text().partition("\n\n")[2]
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "clinic.als"
        for fault, (rule, intended) in FAULTS.items():
            model.write_text(template.replace("RULE", rule).replace("INTENDED", intended))
            runs = native(model, options.depth), wasm(model, options.depth)
            assert all(each.verdict == "exhausted" for each in runs), runs
            figures = [cell for each in runs for cell in (f"{each.candidates / each.seconds:,.0f}", f"{each.megabytes:.0f}")]
            row(fault, f"{runs[0].candidates:,}", *figures, f"{runs[1].seconds / runs[0].seconds:.1f}")


def beside(options: argparse.Namespace) -> None:
    models = [options.table.parent / case["file"] for case in cases(options.table) if case["beafix_d2"] == "repaired"]
    sample = random.Random(0).sample([model for model in models if model.exists()], options.sample)
    ours, theirs = [native(model, 2) for model in sample], [beafix(options.jar, model, 2) for model in sample]
    header("tool", "cases", "repaired or correct", "total CPU s", "median CPU s", "peak MB", "time / ours, geometric mean")
    for name, runs in {"smallscope": ours, "BeAFix": theirs}.items():
        times = [each.seconds for each in runs]
        ratio = statistics.geometric_mean(time / own.seconds for time, own in zip(times, ours))
        figures = f"{sum(times):.2f}", f"{statistics.median(times):.3f}", f"{max(each.megabytes for each in runs):.0f}", f"{ratio:.0f}"
        row(name, len(runs), sum(each.verdict in ("repaired", "correct") for each in runs), *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(required=True)
    rate = verbs.add_parser("throughput", help="candidates judged per CPU-second, natively and in wasm")
    rate.add_argument("--depth", type=int, default=3)
    rate.set_defaults(measure=throughput)
    peer = verbs.add_parser("beside", help="both tools at depth 2, on a seeded sample of the models that BeAFix repairs")
    peer.add_argument("jar", type=Path, help="BeAFix")
    peer.add_argument("table", type=Path, help="with the columns file and beafix_d2")
    peer.add_argument("--sample", type=int, default=30)
    peer.set_defaults(measure=beside)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
