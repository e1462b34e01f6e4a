#!/usr/bin/env python3
"""Measure `smallscope traces analyze` on generated workloads, or beside HIBOU. See benchmarks/traces.md."""

from __future__ import annotations

import argparse
import json
import random
import re
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import EXAMPLES, SMALLSCOPE, Outcome, cases, fastest, header, row, run, smallscope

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


CACHE = """sequenceDiagram
loop concurrently
client->>cache: get(id)
alt
cache-->>client: value(id)
else
cache-->>client: missing(id)
end
end
"""
FIELDS = ("user", "lifeline", "direction", "message", "id")
PATTERN = r"line = '^(?<user>\d+) (?<lifeline>\w+) (?<direction>\w+) (?<message>\w+) (?<id>\d+)'"
LINES: dict[str, Callable[[tuple[str, ...]], str]] = {
    "csv": ",".join,
    "jsonl": lambda event: json.dumps(dict(zip(FIELDS, event)), separators=(",", ":")),
    "log": " ".join,
}


def session(user: int) -> Iterator[tuple[str, ...]]:
    """A hundred events: 25 requests, up to four of them at once. One session in a hundred loses an answer."""
    rng = random.Random(user)
    unsent = list(range(25))
    under_way: list[list[tuple[str, ...]]] = []
    while unsent or under_way:
        if unsent and len(under_way) < 4 and (not under_way or rng.random() < 0.4):
            answer = rng.choice(["value", "missing"])
            steps = [("client", "send", "get"), ("cache", "recv", "get"), ("cache", "send", answer), ("client", "recv", answer)]
            request = unsent.pop()
            under_way.append([(f"@{user}", *step, str(request)) for step in steps[: 3 if request == user % 100 == 0 else 4]])
        steps = rng.choice(under_way)
        yield steps.pop(0)
        if not steps:
            under_way.remove(steps)


def write_sessions(ending: str, count: int, folder: Path) -> list[Path]:
    """Ten thousand sessions to a file. Each file has the same ones, under names of its own."""
    template = folder / "template"
    with template.open("w") as lines:
        lines.write(",".join(FIELDS) + "\n" if ending == "csv" else "")
        for user in range(10_000):
            lines.writelines(LINES[ending](event) + "\n" for event in session(user))
    files = [folder / f"part{number}.{ending}" for number in range(count // 10_000)]
    for number, file in enumerate(files):
        with template.open() as source, file.open("w") as copy:
            copy.writelines(block.replace("@", f"{number:02}") for block in iter(lambda: source.read(1 << 20), ""))
    return files


def many_sessions(options: argparse.Namespace) -> None:
    header("logs", "sessions", "parameters", "on the clock", "CPU", "memory")
    for ending, count in ((ending, count) for ending in options.formats for count in options.counts):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            files = write_sessions(ending, count, folder)
            (folder / "map.toml").write_text(PATTERN if ending == "log" else "")
            for has_parameters in (False, True):
                (folder / "cache.mmd").write_text(CACHE if has_parameters else CACHE.replace("(id)", ""))
                outcome = run(SMALLSCOPE, "cache.mmd", *files, "map.toml", "--by", "user", "--whole", "--clock", "lifeline", folder=folder)
                assert f"{count - count // 100} Pass, {count // 100} Fail" in outcome.errors, outcome.errors
                costs = f"{outcome.elapsed:.2f} s", f"{outcome.seconds:.2f} s", f"{outcome.megabytes:.0f} MB"
                row(f"`.{ending}`", f"{count:,}", "`id`" if has_parameters else "none", *costs)


def suite(folder: Path, every: int) -> Iterator[tuple[list[Path], list[Path]]]:
    """Each signature and model, with one in `every` of its multi-traces."""
    for model in sorted((folder / "gen_ints").glob("*.hif")):
        yield [folder / "signature.hsf", model], sorted(model.parent.glob(f"{model.stem}_*/*.htf"))[::every]


def whole_suite(options: argparse.Namespace) -> None:
    count = undecided = 0
    seconds = 0.0
    suspects = []
    for model, traces in suite(options.folder, 1):
        outcome = analyze(*model, *traces, "--timeout", 60)
        count += len(outcome.reports)
        undecided += sum(report.get("class") is None for report in outcome.reports)
        seconds += outcome.seconds
        suspects += [(report["ms"], model, report["file"]) for report in outcome.reports if report["ms"] > 50]
    # A report has its wall time, which is at least its CPU time. So the search ends at one that is quicker than the worst.
    slowest = 0.05
    for milliseconds, model, trace in sorted(suspects, reverse=True):
        if milliseconds > 1000 * slowest:
            slowest = max(slowest, analyze(*model, trace, "--timeout", 60).seconds)
    header("multi-traces", "undecided", "CPU", "slowest, at most", words=0)
    row(f"{count:,}", undecided, f"{seconds:.1f} s", f"{slowest:.2f} s")


def suite_beside_hibou(options: argparse.Namespace) -> None:
    config = options.folder / "conf_time_wtpor_wtloc.hcf"
    pairs: Counter[tuple[str, str]] = Counter()
    theirs = ours = 0.0
    models = 0
    their_start, our_start = (statistics.median(run(tool, "--version").seconds for _ in range(15)) for tool in (options.hibou, SMALLSCOPE))
    for model, traces in suite(options.folder, options.every):
        own = analyze(*model, *traces, "--config", config, "--brief")
        ours += own.seconds
        models += 1
        for trace, report in zip(traces, own.reports, strict=True):
            peer = run(options.hibou, "analyze", *model, trace, config, limit=3)
            verdict = re.search(r"verdict\W+(\w+)", peer.output)
            theirs += peer.seconds
            pairs[verdict[1] if verdict else "timeout", report["verdict"]] += 1
            if verdict and ("Pass" in verdict[1]) != ("Pass" in report["verdict"]):
                print(trace, verdict[1], report["verdict"], file=sys.stderr)
    unfinished = sum(count for (verdict, _), count in pairs.items() if verdict == "timeout")
    differing = sum(count for (verdict, own), count in pairs.items() if verdict != "timeout" and ("Pass" in verdict) != ("Pass" in own))
    header("start-up", "multi-traces", "HIBOU did not finish", "only one tool passes", "HIBOU", "smallscope")
    net = theirs - pairs.total() * their_start, ours - models * our_start
    for label, peer_time, own_time in (("included", theirs, ours), ("taken off", *net)):
        row(label, f"{pairs.total():,}", unfinished, differing, f"{peer_time:.2f} s", f"{own_time:.2f} s ({peer_time / own_time:.0f}x)")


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
    by = modes.add_parser("sessions", help="logs of many sessions of a hundred events, on all cores")
    by.add_argument("--counts", type=int, nargs="+", default=[10_000, 100_000], help="multiples of 10,000")
    by.add_argument("--formats", nargs="+", choices=LINES, default=list(LINES))
    by.set_defaults(measure=many_sessions)
    clone = "a clone of erwanM974/hibou_lfrem_por_loc_time_benchmark"
    whole = modes.add_parser("suite", help="HIBOU's benchmark of its reductions")
    whole.add_argument("folder", type=Path, help=clone)
    whole.set_defaults(measure=whole_suite)
    sample = modes.add_parser("reductions", help="a sample of that benchmark, with both tools")
    sample.add_argument("hibou", type=Path, help="0.8.7 or later")
    sample.add_argument("folder", type=Path, help=clone)
    sample.add_argument("--every", type=int, default=60, metavar="N")
    sample.set_defaults(measure=suite_beside_hibou)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
