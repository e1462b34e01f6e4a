#!/usr/bin/env python3
"""Measures `smallscope alpha`: beside αProlog, on planted bugs beside Redex, in memory, and as WebAssembly. See alpha.md."""

import argparse
import re
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from measuring import HERE, Outcome, Report, cases, header, in_wasm, row, run, smallscope

MODELS = HERE / "alpha"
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
            agrees = ("none" if own.report.get("is_vacuous") else own.report["verdict"]) == verdict
            pairs.append((file, agrees, theirs.seconds, own.seconds))
            if not agrees:
                print(f"{file.name} {check['name']}, depth {depth}: {verdict} against {own.report['verdict']}", file=sys.stderr)
    files, agreements, theirs, own = zip(*pairs)
    header("mode", "programs", "checks", "same verdict", "αProlog, s", "smallscope, s", "ratio")
    mode = f"`{options.mode}`, against `{' '.join(PEER_FLAGS[options.mode])}`"
    row(mode, len(set(files)), len(pairs), sum(agreements), f"{sum(theirs):.1f}", f"{sum(own):.2f}", f"{sum(theirs) / sum(own):.0f}")


@dataclass
class Bug:
    model: str
    number: str
    right: str
    wrong: str
    slip: bool = False
    checks: list[str] | None = None

    @property
    def name(self) -> str:
        return f"{self.model} {self.number}"

    def program(self, text: str) -> str:
        """The model with `text` in the place of what is right, and only the checks that may find the bug."""
        model = (MODELS / f"{self.model}.apl").read_text()
        assert model.count(self.right) == 1, self.name
        is_kept = lambda line: not line.startswith("#check") or not self.checks or line.split('"')[1] in self.checks
        return "".join(filter(is_kept, model.replace(self.right, text).splitlines(keepends=True)))


def planted(files: list[Path]) -> list[Bug]:
    table = tomllib.loads((MODELS / "bugs.toml").read_text())
    return [Bug(file.stem, number, **bug) for file in files for number, bug in table[file.stem].items()]


def time_to_find(text: str, limit: int, seed: int) -> tuple[float, Report] | None:
    """The checks run in the order of the file, and the time is that of all up to the first with a counterexample."""
    seconds = 0.0
    for index in range(text.count("#check")):
        outcome = smallscope("alpha", "check", "-", "--check", index, "--seed", seed, text=text, limit=limit + 1)
        seconds += outcome.seconds
        if outcome.report["verdict"] == "counterexample" and seconds <= limit:
            return seconds, outcome.report
    return None


def redex(bug: Bug, generator: str, limit: int) -> str:
    """The CPU seconds to its first counterexample, without loading."""
    words = run("racket", MODELS / "redex.rkt", bug.model, bug.number, generator, limit, limit=3 * limit + 10).output.split()
    return words[-1] if words else "-"


def bugs(options: argparse.Namespace) -> None:
    """Each planted bug, with default options."""
    header("bug", "found", "depth", "s", *(f"Redex {generator}, s" for generator in options.generators), words=2)
    for bug in planted(options.files):
        found = time_to_find(bug.program(bug.wrong), options.limit, options.seed)
        cells = ["no", "", ""]
        if found:
            seconds, report = found
            how = "by sampling" if report["counterexamples"][0]["is_sampled"] else "exhaustively"
            cells = [how, report["depth"], f"{seconds:.2f}"]
        row(bug.name, *cells, *(redex(bug, generator, options.limit) for generator in options.generators))


def correct(options: argparse.Namespace) -> None:
    """The models without a bug, with default options."""
    header("model", "verdicts", "exhaustive cases", "sampled cases", "longest, clauses", "s", "peak MB", words=2)
    for file in options.files:
        outcome = ours(file)
        sampled = [report["sampled"] for report in outcome.reports]
        counts = sum(report["completed"][-1] for report in outcome.reports), sum(each["cases"] for each in sampled)
        figures = *(f"{count:,.0f}" for count in counts), max(each["longest"] for each in sampled)
        verdicts = ", ".join(report["verdict"] for report in outcome.reports)
        row(file.stem, verdicts, *figures, f"{outcome.seconds:.1f}", f"{outcome.megabytes:.0f}")


def clauses(text: str) -> list[list[str]]:
    """Without layout, and with each clause's parts in order and its variables numbered, so that equal ones compare so."""
    normal = []
    for clause in re.split(r"\.\n", re.sub(r"%.*", "", text)):
        head, _, body = clause.partition(":-")
        names = dict.fromkeys(re.findall(r"\b[A-Z][\w']*", head))
        number = lambda match: f"V{list(names).index(match[0])}" if match[0] in names else match[0]
        parts = [head, *re.split(r", |\. ", body)]
        normal.append(sorted(re.sub(r"\b[A-Z][\w']*", number, "".join(part.split())) for part in parts))
    return normal


def repairs(options: argparse.Namespace) -> None:
    """Each planted bug that is one slip. A repair is the intended one if it gives the model back."""
    header("bug", "repair", "changes", "s", "peak MB", words=2)
    for bug in (bug for bug in planted(options.files) if bug.slip):
        outcome = smallscope("alpha", "repair", "-", text=bug.program(bug.wrong), limit=options.limit)
        result, source = outcome.report["verdict"], outcome.report.get("source")
        if result == "repaired":
            changed = set(source.splitlines()) - set(bug.program(bug.wrong).splitlines())
            is_intended = clauses(source) == clauses(bug.program(bug.right))
            result = "as intended" if is_intended else f"`{changed.pop().strip()}`".replace("|", r"\|")
        row(bug.name, result, outcome.report.get("candidates", ""), f"{outcome.seconds:.1f}", f"{outcome.megabytes:.0f}")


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
    tasks = {task.__name__: task for task in (compare, bugs, correct, repairs, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("files", nargs="+", type=Path, help="programs, each with its checks at the end")
    parser.add_argument("--peer", default="aprolog", help="αProlog's binary")
    parser.add_argument("--mode", choices=PEER_FLAGS, default="nf")
    parser.add_argument("--limit", type=int, default=2, help="CPU seconds for one check or bug")
    parser.add_argument("--generators", nargs="*", default=[], help="for `bugs`: those of Redex to run, such as grammar or typed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--table", type=Path, help="for `compare`: the checks to run, as TSV with file, index and bound")
    parser.add_argument("--bounds", type=int, nargs="+", default=[10, 11, 12, 13])
    options = parser.parse_args()
    tasks[options.task](options)


if __name__ == "__main__":
    main()
