#!/usr/bin/env python3
"""Rates of `alloy repair` and `alloy locate`, on planted faults or on given cases. See benchmarks/alloy-repair.md."""

from __future__ import annotations

import argparse
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from measuring import HERE, Outcome, cases, header, row, share, smallscope

TOKEN = re.compile(r"\w+|!=|\S")
RULE = re.compile(r"^pred (\w+) \{ (.*) \}$", re.MULTILINE)
TEMPORAL = ["always", "eventually", "after", "once", "before", "historically"]
# The faults are slips of the text. They know nothing of the engine's own edits.
ALIKE = [
    ["all", "some", "no", "one", "lone"],
    ["and", "or", "implies", "iff"],
    ["in", "=", "!="],
    ["+", "&", "-"],
    ["^", "*", "~"],
    TEMPORAL,
    ["until", "releases", "since", "triggered"],
]
DROPPED = ["^", "*", "~", "not", "disj", "'", *TEMPORAL]


def slip(tokens: list[str], names: list[str], is_temporal: bool, rng: random.Random) -> tuple[list[str], int]:
    """The tokens with one edit, and where it is."""
    while True:
        at = rng.randrange(len(tokens))
        token, following = tokens[at], tokens[at + 1 : at + 2]
        choices = [(1, [other]) for words in ALIKE if token in words for other in words if other != token]
        choices += [(1, [])] * 2 if token in DROPPED else []
        choices += [(2, [])] if token in ".+-&" and following and following[0] in names else []
        choices += [(1, ["not", token])] if token == "in" else []
        choices += [(1, [token, rng.choice(TEMPORAL)])] if is_temporal and token in ("|", "implies") else []
        if token in names and following not in ([":"], [","]):
            choices += [(1, [rng.choice(names)])] * 2 + [(1, [token, ".", rng.choice(names)]), (1, [rng.choice("^*~"), token])]
            choices += [(1, [token, "'"])] if is_temporal else []
        if choices:
            length, replacement = rng.choice(choices)
            return tokens[:at] + replacement + tokens[at + length :], at


class Model:
    def __init__(self, path: Path) -> None:
        text = path.read_text()
        self.rules = dict(RULE.findall(text))
        self.declarations = RULE.sub("", text.partition("\n")[2]).strip() + "\n"
        self.is_temporal = "var " in self.declarations

    def faulty(self, rule: str, edits: int, rng: random.Random) -> tuple[list[str], int]:
        tokens = TOKEN.findall(self.rules[rule])
        keywords = {"sig", "abstract", "extends", "var", "set", "one", "lone", "in"}
        variables = {token for token in tokens if re.fullmatch("[a-z]", token)}
        names = sorted(set(re.findall(r"\w+", self.declarations)) - keywords | variables)
        for _ in range(edits):
            tokens, at = slip(tokens, names, self.is_temporal, rng)
        return tokens, at


def planted(options: argparse.Namespace, folder: str) -> Iterator[tuple[Model, str, random.Random]]:
    models, rng = [Model(path) for path in sorted((HERE / "alloy" / folder).glob("*.als"))], random.Random(options.seed)
    while True:
        model = rng.choice(models)
        yield model, rng.choice(list(model.rules)), rng


def repaired(text: str, oracle: str, seconds: int) -> Outcome:
    return smallscope("alloy", "repair", "-", "--oracle", oracle, text=text, limit=seconds)


def print_rates(groups: dict[str, list[Outcome]]) -> None:
    header("set", "cases", "repaired", "within 0.1 s", "small", "edit", "hole", "rewrite", "peak MB")
    for name, outcomes in sorted(groups.items()):
        mended = [each for each in outcomes if each.report["verdict"] == "repaired"]
        counts = [len(mended), sum(each.seconds <= 0.1 for each in mended), sum(each.report["distance"] <= 6 for each in mended)]
        kinds = [sum(each.report["kind"] == kind for each in mended) for kind in ("edit", "hole", "rewrite")]
        peak = max(each.megabytes for each in outcomes)
        row(name, f"{len(outcomes):,}", *[share(count, len(outcomes)) for count in counts], *kinds, f"{peak:.0f}")


def generated(options: argparse.Namespace) -> None:
    outcomes: list[Outcome] = []
    depths = (1, 3) if options.kind == "temporal" else (2, 4)
    # Slips that do not type-check are drawn again at the same depth, or the shallow ones would prevail.
    for model, rule, rng in planted(options, options.kind):
        edits = depths[0] + len(outcomes) % 3
        faulty = " ".join(model.faulty(rule, edits, rng)[0])
        text = f"{model.declarations}pred rule {{ {{#m#() {faulty}}} }}\n"
        text += f"pred intended {{ {model.rules[rule]} }}\ncheck {{ rule iff intended }}\n"
        outcome = repaired(text, "intended", 10)
        if outcome.report["verdict"] not in ("error", "correct"):
            outcomes.append(outcome)
            print(outcome.report["verdict"], f"{outcome.seconds:.2f}", rule, faulty, sep="\t", file=sys.stderr)
        if len(outcomes) == options.count:
            return print_rates({f"generated, {options.kind}": outcomes})


def located(options: argparse.Namespace) -> None:
    ranks, lengths = [], []
    for model, rule, rng in planted(options, "static"):
        tokens, at = model.faulty(rule, 1, rng)
        others = rng.sample(sorted(set(model.rules) - {rule}), 4)
        chosen = sorted([rule, *others])
        opening = f"pred {rule} {{ "
        text = f"{opening}{' '.join(tokens)} }}\n{model.declarations}"
        text += "".join(f"pred {name} {{ {model.rules[name]} }}\n" for name in others)
        intended = " and ".join(f"({model.rules[name]})" for name in chosen)
        text += f"pred intended {{ {intended} }}\ncheck {{ ({' and '.join(chosen)}) iff intended }}\n"
        report = smallscope("alloy", "locate", "-", "--oracle", "intended", text=text).report
        if report["verdict"] != "faulty":
            continue
        column = len(opening + " ".join([*tokens[:at], ""])) + 1
        # A token that was dropped stood just before the next, or just after the last.
        ranges = [suspect["range"] for suspect in report["suspects"]]
        holds_slip = [each["line"] == 1 and each["column"] <= column <= each["end_column"] + 1 for each in ranges]
        ranks.append(holds_slip.index(True) + 1 if any(holds_slip) else sys.maxsize)
        lengths += [len(TOKEN.findall(report["suspects"][0]["text"])) / len(tokens)] if ranks[-1] == 1 else []
        if len(ranks) == options.count:
            break
    header("faults", "ranked first", "in the first five", "mean length of a right first suspect")
    tops = [share(sum(rank <= top for rank in ranks), len(ranks)) for top in (1, 5)]
    row(len(ranks), *tops, f"{100 * sum(lengths) / len(lengths):.0f}% of its rule")


def listed(options: argparse.Namespace) -> None:
    faulty = [case for case in cases(options.table) if case["state"] == "faulty" and case["set"].startswith(options.only)]
    groups = defaultdict(list)
    for case in faulty[:: options.every]:
        text = (options.table.parent / case["file"]).read_text()
        text = re.sub(r"#m#\([^)]*\)", "", text) if options.unmarked else text
        oracle = ",".join(name for name in f"{case['oracle_defs']},{case['oracle_asserts']}".split(",") if name != "-")
        outcome = repaired(text, oracle, 60 if case["set"].startswith("arepair") else 10)
        print(outcome.report["verdict"], f"{outcome.seconds:.2f}", case["file"], sep="\t", file=sys.stderr)
        groups[case["set"] + (", marks stripped" if options.unmarked else "")].append(outcome)
        if options.keep and outcome.report.get("source"):
            (options.keep / Path(case["file"]).name).write_text(outcome.report["source"])
    print_rates(groups)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200, help="how many faults to plant")
    verbs = parser.add_subparsers(required=True)
    for kind in ("static", "temporal"):
        verbs.add_parser(kind, help=f"repair faults planted in alloy/{kind}/").set_defaults(measure=generated, kind=kind)
    verbs.add_parser("locate", help="locate single faults among five rules").set_defaults(measure=located)
    table = verbs.add_parser("cases", help="repair the cases of a table")
    table.add_argument("table", type=Path, help="with the columns file, set, state, oracle_defs and oracle_asserts")
    table.add_argument("--only", default="", metavar="SET")
    table.add_argument("--every", type=int, default=1, metavar="N")
    table.add_argument("--unmarked", action="store_true", help="strip the marks first")
    table.add_argument("--keep", type=Path, metavar="DIR", help="save the repaired models")
    table.set_defaults(measure=listed)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
