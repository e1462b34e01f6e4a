#!/usr/bin/env python3
"""How `alloy repair` mends slips that are planted in designs with no oracle. See benchmarks/alloy-repair.md."""

from __future__ import annotations

import argparse
import random
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import Outcome, Report, header, row, share, smallscope

COMMENT = re.compile(r"/\*.*?\*/|--[^\n]*|//[^\n]*", re.DOTALL)
PARAGRAPH = re.compile(r"\b(pred|fun|fact|assert|sig|run|check)\b([^{}]*)\{")
FRAME = re.compile(r"""\s*(\w+)'\s*=\s*\1\s*|\s*\w+["']\.(\w+)\s*=\s*\w+\.\2\s*|\s*(\w+)\.\w+\s*=\s*\3\.\w+["']\s*""")
# The slips are made in the text. They know nothing of the engine's own edits.
IN_BODIES = {
    "prime": [(r"(?<=\w)'(?=\s*=)", "")],
    "override": [(r"\+\+", "+")],
    "disj": [(r"\bdisj ", "")],
    "closure": [(r"\^", "*"), (r"\*", "^"), (r"\^", "")],
    "quantifier": [(r"\ball(?= [\w, ]+:)", "some"), (r"\bsome(?= [\w, ]+:)", "all")],
    "connective": [(r"\biff\b|<=>", "implies"), (r"\bor\b", "and"), (r"\band\b", "or")],
    "join": [(r"(?<![\w.])([a-z]\w?)\.([a-z]\w\w+)(?![\w.'\[])", r"\2.\1")],
    "exception": [(r"(: ?[A-Z]\w+) ?- ?\w+", r"\1")],
}
IN_SIGNATURES = [(r"(?<=:) *lone\b", " set"), (r"(?<=:) *one\b", " lone"), (r"(?<=:) *lone\b", " one"), (r"lone ->|-> *lone", "->")]
MOST_QUESTIONS = 3
DESIGNS = [
    "book/chapter2/addressBook3d",
    "book/chapter4/filesystem",
    "book/chapter6/hotel2",
    "book/chapter6/hotel3",
    "book/chapter6/ringElection2",
    "examples/temporal/buffer",
    "practical/behavioral-modeling/validating-the-design/filesharing",
    "practical/behavioral-topics/fairness/safety-vs-liveness/filesharing",
    "practical/protocol-design/verifying-the-expected-properties/leaderelection",
    "practical/structural-modeling/verifying-assertions/filesystem",
]
OTHER_DESIGNS = [
    "book/appendixE/p303-hotel",
    "book/appendixE/p306-hotel",
    "book/chapter2/addressBook1h",
    "book/chapter4/grandpa3",
    "book/chapter6/hotel4",
    "book/chapter6/memory/abstractMemory",
    "book/chapter6/memory/cacheMemory",
    "book/chapter6/ringElection1",
    "examples/algorithms/dijkstra",
    "examples/algorithms/opt_spantree",
    "examples/algorithms/peterson",
    "examples/algorithms/ringlead",
    "examples/algorithms/stable_mutex_ring",
    "examples/algorithms/stable_ringlead",
    "examples/case_studies/com",
    "examples/case_studies/firewire",
    "examples/systems/lists",
    "examples/systems/marksweepgc",
    "examples/systems/views",
    "examples/toys/numbering",
    "models/algorithms/discovery/INSLabel",
    "models/algorithms/multicasting/iolus",
    "models/algorithms/mutex/dijkstra-K-state",
    "models/algorithms/synchronisation/syncimpl",
    "models/models/java/java-map",
    "models/models/logic/philosophers",
    "models/models/transport/railway",
    "models/paper-examples/jackson-cacm-2019/origin-tracking",
    "models/puzzles/prisoner-room-visit/prisoner",
    "models/simple-models/books/birthday",
    "practical/behavioral-topics/macros/a-macro-for-frame-conditions/filesharing",
    "practical/behavioral-topics/sequences/replacing-sets-with-sequences/filesharing",
    "practical/protocol-design/messages-as-tuples/leaderelection",
    "practical/structural-topics/nary-relations/defining-relations-by-comprehension/filesystem",
    "practical/structural-topics/recursion/recursion-through-memoization/filesystem",
]


@dataclass(frozen=True)
class Paragraph:
    keyword: str
    head: str
    body: str
    start: int
    end: int

    @property
    def words(self) -> str:
        return "".join((self.head + self.body).split())


def paragraphs(text: str) -> list[Paragraph]:
    found: list[Paragraph] = []
    for match in PARAGRAPH.finditer(text):
        if found and match.start() < found[-1].end:
            continue
        end, depth = match.end(), 1
        while depth:
            depth += (text[end] == "{") - (text[end] == "}")
            end += 1
        found.append(Paragraph(match[1], match[2], text[match.end() - 1 : end], match.start(), end))
    return found


def alloy(verb: str, text: str, *options: object, timeout: float = 10) -> Outcome:
    return smallscope("alloy", verb, "-", "--timeout", timeout, *options, text=text)


def passing_part(path: Path) -> str:
    """The model without comments, and without the commands that it fails or that take more than a moment."""
    text = COMMENT.sub("", path.read_text())
    lines = text.split("\n")
    for report in alloy("run", text, timeout=0.5).reports:
        if report["status"] != "success" and "range" in report:
            for line in range(report["range"]["line"] - 1, report["range"]["end_line"]):
                lines[line] = ""
    return "\n".join(lines)


def slips(text: str) -> Iterator[tuple[str, str]]:
    """Each kind of slip with a text that has one."""
    for paragraph in paragraphs(text):
        start = paragraph.end - len(paragraph.body)
        is_rule = paragraph.keyword in ("pred", "fun", "fact")
        rules = IN_BODIES if is_rule else {"multiplicity": IN_SIGNATURES} if paragraph.keyword == "sig" else {}
        for kind, patterns in rules.items():
            for pattern, replacement in patterns:
                for match in re.finditer(pattern, paragraph.body):
                    yield kind, text[: start + match.start()] + match.expand(replacement) + text[start + match.end() :]
        lines = list(re.finditer(r"(?<=\n)[^\n{}]*\w[^\n{}]*(?=\r?\n)", paragraph.body))
        for line in lines if is_rule and len(lines) > 1 else []:
            is_effect = re.search(r"""\w["']""", line[0])
            kind = "frame" if FRAME.fullmatch(line[0]) else "guard" if paragraph.keyword == "pred" else "conjunct"
            # A paragraph that nothing calls any more counts as the oracle's, and no repair may call it.
            is_call = any(other.keyword == "pred" and other.head.split("[")[0].strip() in line[0] for other in paragraphs(text))
            if kind == "frame" or not (is_effect or is_call):
                yield kind, text[: start + line.start()] + text[start + line.end() :]


def is_as_intended(repaired: str, intended: str) -> bool:
    """Whether each paragraph that differs in its text means the same, given the other facts."""
    pairs = [pair for pair in zip(paragraphs(repaired), paragraphs(intended), strict=False) if pair[0].words != pair[1].words]
    if not pairs:
        return "".join(repaired.split()) == "".join(intended.split())
    model, claims = repaired, []
    for number, (new, old) in enumerate(reversed(pairs)):
        if new.keyword == "fact":
            model = model[: new.start] + model[new.end :]
            claims.append(f"{new.body} iff {old.body}")
        elif new.keyword in ("pred", "fun") and (head := re.fullmatch(r"\s*(\w+)\s*(?:[\[(](.*)[\])])?(.*)", new.head, re.DOTALL)):
            names = ", ".join(re.findall(r"""([\w"', ]+):""", re.sub(r":[^,]*", ":", head[2] or ""))).replace(", ,", ",")
            model += f"\n{new.keyword} intended{number}[{head[2] or ''}]{head[3]}{old.body}"
            same = f"{head[1]}[{names}] {'iff' if new.keyword == 'pred' else '='} intended{number}[{names}]"
            claims.append(("always " if "var " in model else "") + (f"all {head[2]} | {same}" if head[2] else f"({same})"))
        else:
            return False
    check = "\ncheck Intended { " + " and ".join(f"({claim})" for claim in claims) + " } for 3"
    return alloy("run", model + check + (" but 5 steps" if "var " in model else ""), "--command", "Intended").report["verdict"] == "unsat"


def after_questions(faulty: str, intended: str, report: Report) -> Report:
    """The intended model answers."""
    examples: list[str] = []
    while report.get("question") and len(examples) < 2 * MOST_QUESTIONS:
        question = report["question"]
        label = question["yes"].split()[1]
        is_allowed = alloy("run", f"{intended}\n{question['yes']}", "--command", label).report["verdict"] == "sat"
        examples += ["--example", question["yes" if is_allowed else "no"]]
        report = alloy("repair", faulty, *examples).report
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with the designs of Software Abstractions, Alloy and Practical Alloy")
    parser.add_argument("--others", action="store_true", help="take 35 other designs in the place of the usual ten")
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the faulty models")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    by_kind: dict[str, list[tuple[Path, str, str]]] = defaultdict(list)
    for path in (arguments.folder / f"{name}.als" for name in (OTHER_DESIGNS if arguments.others else DESIGNS)):
        intended = passing_part(path)
        for kind, faulty in slips(intended):
            by_kind[kind].append((path, faulty, intended))
    for candidates in by_kind.values():
        rng.shuffle(candidates)
    results: dict[str, list[tuple[Outcome, bool, bool]]] = defaultdict(list)
    while (count := sum(map(len, results.values()))) < arguments.count and any(by_kind.values()):
        kind = min((kind for kind in sorted(by_kind) if by_kind[kind]), key=lambda kind: len(results[kind]))
        path, faulty, intended = by_kind[kind].pop()
        statuses = {report["status"] for report in alloy("run", faulty, timeout=1).reports}
        if not re.search(r"\b(run|check)\b", faulty) or "finding" not in statuses or statuses - {"finding", "success"}:
            continue
        outcome = alloy("repair", faulty)
        first, last = (
            report["verdict"] == "repaired" and is_as_intended(report["source"], intended)
            for report in (outcome.report, after_questions(faulty, intended, outcome.report))
        )
        results[kind].append((outcome, first, last))
        shown = "; ".join(change["summary"] for change in outcome.report.get("changes", [])) or outcome.report["verdict"]
        print(f"{count} {path.stem} {kind} {outcome.seconds:.1f} s {first} {last}: {shown}", file=sys.stderr)
        if arguments.keep:
            (arguments.keep / f"{count}.als").write_text(faulty)
            (arguments.keep / f"{count}.intended.als").write_text(intended)
    header("slip", "cases", "repaired", "as intended", "after questions", "median CPU s", "peak MB")
    for kind, own in [*sorted(results.items()), ("all", [each for own in results.values() for each in own])]:
        if own:
            outcomes, firsts, lasts = zip(*own, strict=True)
            counts = (sum(outcome.report["verdict"] == "repaired" for outcome in outcomes), sum(firsts), sum(lasts))
            seconds = statistics.median(outcome.seconds for outcome in outcomes)
            peak = max(outcome.megabytes for outcome in outcomes)
            row(kind, len(own), *(share(count, len(own)) for count in counts), f"{seconds:.2f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
