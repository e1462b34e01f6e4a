#!/usr/bin/env python3
"""Measure `smallscope go check` on Go files, beside repeated runs of their tests. See benchmarks/go.md."""

from __future__ import annotations

import argparse
import json
import re
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import SMALLSCOPE, Outcome, header, row, run, smallscope

HANG_SECONDS = 10
FAILURE = re.compile(r"^(panic:|fatal error:)", re.MULTILINE)
RACE_FAILURE = re.compile(r"^(panic: (?!test timed out)|fatal error:|WARNING: DATA RACE|--- FAIL)", re.MULTILINE)


def print_checks(groups: dict[str, list[Outcome]]) -> None:
    header("programs", "count", "bug", "safe", "undecided", "CPU s", "median, ms", "slowest, s", "peak MB")
    for name, outcomes in groups.items():
        verdicts, times = Counter(each.report["verdict"] for each in outcomes), [each.seconds for each in outcomes]
        counts = verdicts["bug"], verdicts["safe"], len(outcomes) - verdicts["bug"] - verdicts["safe"]
        figures = f"{sum(times):.2f}", f"{statistics.median(times) * 1000:.1f}", f"{max(times):.2f}"
        row(name, len(outcomes), *counts, *figures, f"{max(each.megabytes for each in outcomes):.0f}")


def check(options: argparse.Namespace) -> None:
    """Verdicts, CPU time and memory, with a process per file."""
    outcomes = [smallscope("go", "check", file, "--timeout", options.timeout) for file in options.paths]
    print_checks({"all": outcomes, "decided": [each for each in outcomes if each.report["verdict"] in ("bug", "safe")]})


def suite(options: argparse.Namespace) -> None:
    """The same for the programs made of a folder of contexts and one of snippets. Go must accept each."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        smallscope("go", "synth", *options.paths, "--out", folder)
        (folder / "go.mod").write_text("module suite\n\ngo 1.19\n")
        if errors := run("go", "build", "./...", folder=folder).errors:
            sys.exit(errors)
        outcomes = {file: smallscope("go", "check", file) for file in sorted(folder.glob("*/main.go"))}
        crowded = [outcome for file, outcome in outcomes.items() if "120000" in file.read_text()]
    print_checks({"all": list(outcomes.values())} | ({"with 120,000 goroutines": crowded} if crowded else {}))


def build_test(file: Path, folder: Path) -> float:
    folder.mkdir()
    (folder / "go.mod").write_text("module kernel\n\ngo 1.19\n")
    (folder / "kernel_test.go").write_bytes(file.read_bytes())
    built = run("go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "test", folder=folder)
    assert (folder / "test").exists(), f"{file}: {built.errors}"
    return built.seconds


def repeat(folder: Path, count: int) -> tuple[bool, float]:
    """Whether a run hung or panicked, and the CPU seconds until then. Each run is a process, so that the time limit is per run."""
    seconds = 0.0
    for _ in range(count):
        once = run("./test", f"-test.timeout={HANG_SECONDS}s", folder=folder)
        seconds += once.seconds
        if FAILURE.search(once.errors):
            return True, seconds
    return False, seconds


def test(options: argparse.Namespace) -> None:
    """What repeating each file's tests finds."""
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, str(index)) for index in range(len(options.paths))]
        # Fills Go's cache with the standard library, which is then not counted.
        build_test(options.paths[0], Path(name, "first"))
        building = sum(map(build_test, options.paths, folders))
        # Tests mostly sleep.
        with ThreadPoolExecutor(16) as pool:
            failures, running = zip(*pool.map(repeat, folders, [options.count] * len(folders)))
    header("tool", "programs", "hang or panic", "building, CPU s", "running, CPU s")
    row(f"`go test`, {options.count} times", len(folders), sum(failures), f"{building:.0f}", f"{sum(running):.0f}")


def race(options: argparse.Namespace) -> None:
    """Bugs found and CPU time beside `go test -race`. A path is a package's folder, or a file that is made into one."""
    found, seconds = Counter(), Counter()
    for path in options.paths:
        with tempfile.TemporaryDirectory() as name:
            folder = path if path.is_dir() else Path(name)
            if folder != path:
                (folder / "go.mod").write_text("module kernel\n\ngo 1.19\n")
                shutil.copy(path, folder / "kernel_test.go")
            ours = smallscope("go", "check", folder, "--timeout", options.timeout)
            binary = Path(name, "test")
            run("go", "test", "-c", "-race", "-vet=off", "-o", binary, folder=folder)
            if not binary.exists():
                print(f"left out, since Go cannot build it: {path}", file=sys.stderr)
                continue
            theirs = run(binary, f"-test.count={options.count}", f"-test.timeout={options.timeout}s", folder=folder)
        # Tests that are only slow pass the time limit too.
        has_hung = "test timed out" in theirs.errors and not path.is_dir()
        has_failed = RACE_FAILURE.search(theirs.output + theirs.errors) is not None
        found.update(packages=1, ours=ours.report["verdict"] == "bug", theirs=has_hung or has_failed)
        seconds.update(ours=ours.seconds, theirs=theirs.seconds)
    header("tool", "packages", "with a bug found", "CPU s")
    row("smallscope", found["packages"], found["ours"], f"{seconds['ours']:.1f}")
    peer = f"`go test -race -count={options.count}`, without building"
    row(peer, found["packages"], found["theirs"], f"{seconds['theirs']:.1f}")


def compare(options: argparse.Namespace) -> None:
    """Other checkers on those programs, through `go compare`, whose times are on the clock."""
    with tempfile.TemporaryDirectory() as folder:
        (contexts, snippets), sample, out = options.paths, Path(folder, "snippets"), Path(folder, "out")
        sample.mkdir()
        for snippet in sorted(snippets.glob("*.go"))[:: options.every]:
            shutil.copy(snippet, sample)
        run(SMALLSCOPE, "go", "compare", contexts, sample, "--checkers", options.checkers, "--timeout", options.timeout, "--out", out)
        programs = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    header("checker", "bugs found", "missed", "false alarms", "no answer", "total, s", "median, ms")
    for name in options.checkers.split(","):
        runs = [(program["verdict"], program["checkers"][name]) for program in programs]
        pairs, times = Counter((truth, each["answer"]) for truth, each in runs), [each["ms"] for _, each in runs]
        counts = pairs["bug", "bug"], pairs["bug", "none"], pairs["safe", "bug"]
        unanswered = len(runs) - sum(counts) - pairs["safe", "none"]
        row(name, *counts, unanswered, f"{sum(times) / 1000:.1f}", f"{statistics.median(times):.0f}")


def main() -> None:
    tasks = {task.__name__: task for task in (check, suite, test, race, compare)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("paths", nargs="+", type=Path, help="Go files; for `suite` and `compare`, the contexts and the snippets")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each program")
    parser.add_argument("--count", type=int, default=100, help="how often `test` and `race` repeat a test")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="`compare` takes every Nth snippet")
    parser.add_argument("--checkers", default="smallscope,runtime,gomela")
    options = parser.parse_args()
    tasks[options.task](options)


if __name__ == "__main__":
    main()
