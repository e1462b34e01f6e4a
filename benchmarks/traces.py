#!/usr/bin/env python3
"""Measure `smallscope traces analyze` on generated workloads, or beside HIBOU. See benchmarks/traces.md."""

from __future__ import annotations

import argparse
import random
import re
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import EXAMPLES, Outcome, cases, fastest, header, row, run, smallscope

CHECKOUT = [EXAMPLES / "traces" / "checkout" / name for name in ("names.hsf", "model.hif")]
Logs = dict[str, list[str]]


def analyze(*arguments: object) -> Outcome:
    return smallscope("traces", "analyze", *arguments)


def checkout_run(actions: int) -> Iterator[str]:
    """A complete run of examples/traces/checkout."""
    rng = random.Random(0)
    for _ in range(actions // 8):
        answer, reply = rng.choice([("paid", "receipt"), ("declined", "sorry")])
        yield from ("customer!order", "shop?order", "shop!charge", "bank?charge")
        yield from (f"bank!{answer}", f"shop?{answer}", f"shop!{reply}", f"customer?{reply}")


def split(actions: Iterator[str]) -> Logs:
    logs: Logs = {}
    for action in actions:
        logs.setdefault(re.split("[!?]", action)[0], []).append(action)
    return logs


def cut(logs: Logs, early: int, late: int) -> Logs:
    """Each log loses a different number of actions: multiples of `early` at its start, and of `late` at its end."""
    return {name: log[early * i : len(log) - late * i] for i, (name, log) in enumerate(logs.items(), 1)}


def damaged(logs: Logs) -> Logs:
    shop = list(logs["shop"])
    del shop[len(shop) * 9 // 10]
    return logs | {"shop": shop}


def contradicted(logs: Logs) -> Logs:
    """Each log is fine alone, but the bank's answers are not those that the shop got."""
    bank = list(logs["bank"])
    place = len(bank) * 9 // 10 | 1
    bank[place] = "bank!paid" if bank[place] == "bank!declined" else "bank!declined"
    return logs | {"bank": bank}


WORKLOADS: dict[str, tuple[Callable[[int], Logs], str]] = {
    "one global log": (lambda n: {"#all": list(checkout_run(n))}, "accepted"),
    "three logs": (lambda n: split(checkout_run(n)), "accepted"),
    "three logs, as CSV": (lambda n: split(checkout_run(n)), "accepted"),
    "each stopped early": (lambda n: cut(split(checkout_run(n)), 0, 101), "multiprefix"),
    "each cut at both ends": (lambda n: cut(split(checkout_run(n)), 37, 101), "slice"),
    "one action lost": (lambda n: damaged(split(checkout_run(n))), "none"),
    "two logs disagree": (lambda n: contradicted(split(checkout_run(n))), "slice"),
}


def write(workload: str, size: int, folder: Path) -> list[Path]:
    logs = WORKLOADS[workload][0](size)
    if "CSV" not in workload:
        components = ";\n".join(f"[{name}] {'.'.join(log)}" for name, log in logs.items())
        (folder / "log.htf").write_text(f"{{{components}}}\n")
        return [folder / "log.htf"]
    for name, log in logs.items():
        rows = (action.replace("!", ",send,").replace("?", ",receive,") for action in log)
        (folder / f"{name}.csv").write_text("\n".join(["lifeline,direction,message", *rows]) + "\n")
    return [folder / f"{name}.csv" for name in logs]


def long_log(workload: str, size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # Another process makes the logs, so that this one stays small.
        with ProcessPoolExecutor(1) as other:
            files = other.submit(write, workload, size, Path(folder)).result()
        best = fastest(*(analyze(*CHECKOUT, *files, "--timeout", 60) for _ in range(3)))
    assert best.report.get("class") == WORKLOADS[workload][1] and (best.report["run"] or best.report["conflict"]), best.report["message"]
    return f"{best.seconds:.2f} s, {best.megabytes:.0f} MB"


def long_logs(options: argparse.Namespace) -> None:
    header("logs", "class", *(f"{size:,} actions" for size in options.sizes), words=2)
    for name, (_, expected) in WORKLOADS.items():
        row(name, f"`{expected}`", *(long_log(name, size) for size in options.sizes))


def beside_hibou(options: argparse.Namespace) -> None:
    sample = cases(options.table)[:: options.every]
    signature, model, config = (options.table.parent / sample[0][column] for column in ("signature", "interaction", "config"))

    def hibou(trace: Path) -> tuple[str, float]:
        outcome = run(options.hibou, "analyze", signature, model, trace, config, limit=options.limit)
        verdict = re.search(r"verdict\W+(\w+)", outcome.output)
        assert verdict or outcome.seconds > 0.9 * options.limit, outcome.output
        return verdict[1] if verdict else "timeout", outcome.seconds

    with tempfile.TemporaryDirectory() as folder:
        (empty := Path(folder, "empty.htf")).write_text("{[#all]}")
        start_up = statistics.median(hibou(empty)[1] for _ in range(15))
        traces = [Path(folder, f"{case['id']}.htf") for case in sample]
        for trace, case in zip(traces, sample):
            trace.write_text(case["multitrace"])
        theirs = [hibou(trace) for trace in traces]
        ours = [analyze(signature, model, *traces, *flags, "--timeout", 10) for flags in ([], ["--brief"], ["--config", config])]
    for outcome in ours:
        pairs = Counter((verdict, own["verdict"]) for (verdict, _), own in zip(theirs, outcome.reports, strict=True))
        print(sorted(pairs.items()), file=sys.stderr)
        assert all(verdict == own for verdict, own in pairs if "Pass" in verdict), "a pass of HIBOU's is none here"
    net = sum(seconds - start_up for verdict, seconds in theirs if verdict != "timeout")
    header("model", "multi-traces", "HIBOU did not finish", "HIBOU", "exact", "exact, `--brief`", "`--config`")
    times = (f"{outcome.seconds:.3f} s ({net / outcome.seconds:.0f}x)" for outcome in ours)
    row(f"`{model.stem}`", len(sample), sum(verdict == "timeout" for verdict, _ in theirs), f"{net:.2f} s", *times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    long = modes.add_parser("long", help="logs of the checkout example, whole, cut and damaged")
    long.add_argument("--sizes", type=int, nargs="+", default=[100_000, 300_000, 1_000_000])
    long.set_defaults(measure=long_logs)
    peer = modes.add_parser("hibou", help="the multi-traces of one model, with both tools")
    peer.add_argument("hibou", type=Path)
    peer.add_argument("table", type=Path, help="with the columns id, signature, interaction, config and multitrace")
    peer.add_argument("--every", type=int, default=1, metavar="N")
    peer.add_argument("--limit", type=int, default=1, help="CPU seconds that HIBOU gets per multi-trace")
    peer.set_defaults(measure=beside_hibou)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
