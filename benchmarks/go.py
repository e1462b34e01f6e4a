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
RACE_SECONDS = 20
RUNNING = re.compile(r"^\t\t\S+ \((\d+m)?(\d+)s\)$", re.MULTILINE)
TYPE_TEST = re.compile(rb"// (run|compile|build|errorcheck)\n")
ERROR_MARK = re.compile(rb"(//|/\*) *(GC_)?ERROR")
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


def race_of(path: Path, options: argparse.Namespace) -> Counter[str]:
    """One package's part of the table."""
    with tempfile.TemporaryDirectory() as name:
        folder = path if path.is_dir() else Path(name)
        if folder != path:
            (folder / "go.mod").write_text("module kernel\n\ngo 1.19\n")
            shutil.copy(path, folder / "kernel_test.go")
        binary = Path(name, "test")
        built = run("go", "test", "-c", "-race", "-vet=off", "-ldflags=-s -w", "-o", binary, folder=folder)
        if not binary.exists():
            print(f"left out, since Go cannot build it: {path}", file=sys.stderr)
            return Counter()
        ours = smallscope("go", "check", folder, "--max-states", options.max_states, "--timeout", 3600)
        flags = f"-test.count={options.count}", f"-test.timeout={RACE_SECONDS}s", "-test.failfast"
        theirs = run(binary, *flags, folder=folder, limit=HANG_SECONDS)
    # Tests that only sleep pass the time limit too, but none of their runs is long.
    has_hung = any(minutes or int(seconds) >= HANG_SECONDS for minutes, seconds in RUNNING.findall(theirs.errors))
    has_found = has_hung or RACE_FAILURE.search(theirs.output + theirs.errors) is not None
    is_cut = not has_found and "PASS" not in theirs.output
    print(path.name, ours.report["verdict"], "bug" if has_found else "cut short" if is_cut else "none", file=sys.stderr)
    counts = {"packages": 1, "ours": ours.report["verdict"] == "bug", "theirs": has_found, "cut": is_cut}
    undecided = ours.report["verdict"] not in ("bug", "safe")
    return Counter(counts, undecided=undecided, checking=ours.seconds, building=built.seconds, running=theirs.seconds)


def race(options: argparse.Namespace) -> None:
    """Bugs found and CPU time beside `go test -race`. A path is a package's folder, or a file that is made into one."""
    # Fills Go's cache with the standard library, which is then not counted.
    run("go", "build", "-race", "testing", "testing/internal/testdeps")
    with ThreadPoolExecutor(options.jobs) as pool:
        total = sum(pool.map(race_of, options.paths, [options] * len(options.paths)), Counter())
    header("tool", "packages", "bug found", "unfinished", "building, CPU s", "running, CPU s")
    row("smallscope", total["packages"], total["ours"], total["undecided"], "", f"{total['checking']:.1f}")
    peer = f"`go test -race -count={options.count}`"
    row(peer, total["packages"], total["theirs"], total["cut"], f"{total['building']:.1f}", f"{total['running']:.1f}")


def detector(options: argparse.Namespace) -> None:
    """The tests of Go's race detector, in the toolchain at a path."""
    files = sorted((options.paths[0] / "src/runtime/race/testdata").glob("*_test.go"))
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for file in [shutil.copy(file, folder) for file in files]:
            report = smallscope("go", "check", file, "--property", "race", "--max-states", options.max_states).report
            for each in report.get("tests", []):
                if family := re.match("Test(No)?Race", each["name"]):
                    counts[family[0], each["verdict"] if each["verdict"] in ("bug", "safe") else "undecided"] += 1
    header("tests", "race", "safe", "undecided")
    for family in ("TestRace", "TestNoRace"):
        row(f"`{family}*`", *(counts[family, verdict] for verdict in ("bug", "safe", "undecided")))


def behaviour_of(file: Path, copy: Path) -> str:
    """These programs panic if they see a fault. One that is to print something gets a panic at its end: only a bug has output."""
    text, expected = file.read_bytes(), file.with_suffix(".out")
    if expected.exists():
        text = text.replace(b"func main()", b"func main_()", 1) + b'\nfunc main() { main_(); panic("the end") }\n'
    copy.write_bytes(text)
    report = smallscope("go", "check", copy, "--property", "assertion", "--max-args", 1, "--max-states", 20_000, limit=1).report
    if report["verdict"] not in ("bug", "safe", "error"):
        return "unsupported" if report["verdict"] == "unsupported" else "too large"
    if expected.exists():
        is_same = "the end" in report["message"] and report["output"] == expected.read_text(errors="replace")
    else:
        is_same = report["verdict"] == "safe"
    if not is_same:
        print(f"differs: {file}", file=sys.stderr)
    return "as in Go" if is_same else "different"


def language(options: argparse.Namespace) -> None:
    """The programs that are marked `// run` in the toolchain's `test` folder."""
    folders = [options.paths[0] / "test" / name for name in (".", "abi", "chan", "fixedbugs", "interface", "ken", "typeparam")]
    files = [file for folder in folders for file in sorted(folder.glob("*.go")) if file.read_bytes().startswith(b"// run\n")]
    with tempfile.TemporaryDirectory() as folder:
        counts = Counter(behaviour_of(file, Path(folder, "main.go")) for file in files)
    columns = "as in Go", "different", "unsupported", "too large"
    header("programs", *columns)
    row(len(files), *(counts[column] for column in columns))


def first_error(file: Path, copy: Path) -> int | None:
    """The line at which a file that stands alone is called the user's error."""
    shutil.copy(file, copy)
    faults = smallscope("go", "check", copy, "--entry", "none").report["diagnostics"]
    return next((fault["line"] for fault in faults if "to start from" not in fault["message"]), None)


def types(options: argparse.Namespace) -> None:
    """The tests of the toolchain's compiler and type checker that need no flags. `ERROR` marks each wrong line."""
    tests = [file for file in options.paths[0].glob("test/**/*.go") if TYPE_TEST.match(file.read_bytes()) and ".dir" not in str(file)]
    tests += [file for file in options.paths[0].glob("src/internal/types/testdata/*/*.go") if not file.read_bytes().startswith(b"// -")]
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for file in sorted(tests):
            marked = {number for number, line in enumerate(file.read_bytes().split(b"\n"), 1) if ERROR_MARK.search(line)}
            line = first_error(file, Path(folder, "main.go"))
            outcome = "accepted" if line is None else "refused at a marked line" if line in marked else "refused elsewhere"
            counts["not Go" if marked else "Go", outcome] += 1
            if outcome == "refused elsewhere":
                print(f"refused: {file}:{line}", file=sys.stderr)
    outcomes = "accepted", "refused at a marked line", "refused elsewhere"
    header("files", *outcomes)
    for kind in ("Go", "not Go"):
        row(kind, *(counts[kind, outcome] for outcome in outcomes))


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
    tasks = {task.__name__: task for task in (check, suite, test, race, detector, language, types, compare)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("paths", nargs="+", type=Path, help="Go files, or the contexts and the snippets, or a GOROOT")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each program")
    parser.add_argument("--count", type=int, default=100, help="how often `test` and `race` repeat a test")
    parser.add_argument("--max-states", type=int, default=100_000, help="for each test in `race` and `detector`")
    parser.add_argument("--jobs", type=int, default=4, help="how many packages `race` takes at once; tests mostly sleep")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="`compare` takes every Nth snippet")
    parser.add_argument("--checkers", default="smallscope,runtime,gomela")
    options = parser.parse_args()
    tasks[options.task](options)


if __name__ == "__main__":
    main()
