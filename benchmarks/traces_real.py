#!/usr/bin/env python3
"""Check other people's logs as they are, and again with faults planted in them. See benchmarks/traces.md."""

from __future__ import annotations

import argparse
import json
import random
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import HERE, Outcome, Report, header, row, smallscope

FAULTS = ("lost", "doubled", "misaddressed")


@dataclass(frozen=True)
class System:
    folder: str
    log: str
    # The lines that get a fault. The pattern's group is the message, unless that is given.
    victims: str
    # A pattern and its replacement.
    misaddress: tuple[str, str]
    message: str = r"\1"


SYSTEMS = [
    System("raft", "example.ndjson", r'"Receive\w+Request","nid":"3".*"type":"(MsgApp)"', ('"nid":"3"', '"nid":"4"')),
    System("openssh", "OpenSSH_2k.log", "input_userauth_request", (r"user .* \[", "user nobody ["), "pretend"),
    System("openstack", "OpenStack_2k.log", r"(VM Paused)", (r"instance: \w", "instance: x")),
    System("yelp", "yelp.json", r'"name": "([gs]et[^"]*)".*"memcache"', ('"memcache"', '"mysql"')),
    System("broadcast", "reliable-broadcast.log", r"Sending (\w+).* to node[02]", (r"to node\d", "to node3")),
]


def check(system: System, log: Path) -> Outcome:
    return smallscope("traces", "analyze", *sorted((HERE / "traces" / system.folder).iterdir()), log, "--timeout", 60)


def failures(outcome: Outcome) -> list[Report]:
    return [report for report in outcome.reports if report["verdict"] == "Fail"]


def plant(system: System, lines: list[str], index: int, fault: str) -> str:
    line = lines[index]
    changed = {"lost": [], "doubled": [line, line], "misaddressed": [re.sub(*system.misaddress, line)]}[fault]
    lines = lines[:index] + changed + lines[index + 1 :]
    return "[" + ",\n".join(lines) + "]" if system.log.endswith(".json") else "\n".join(lines) + "\n"


def measure(system: System, options: argparse.Namespace, scratch: Path) -> None:
    log = options.folder / system.log
    text = log.read_text()
    lines = [json.dumps(span) for span in json.loads(text)] if log.suffix == ".json" else text.splitlines()
    clean = check(system, log)
    failing = {report.get("session") for report in failures(clean)}
    matches = ((index, re.search(system.victims, line)) for index, line in enumerate(lines))
    victims = [(index, match) for index, match in matches if match and not any(session in lines[index] for session in failing)]
    found = at_line = named = 0
    slowest = 0.0
    for fault in FAULTS:
        for index, match in random.Random(fault).sample(victims, options.faults):
            (scratch / log.name).write_text(plant(system, lines, index, fault))
            outcome = check(system, scratch / log.name)
            breaches = [report["breach"] for report in failures(outcome) if report.get("session") not in failing]
            own_lines = {"lost": [], "doubled": [index + 1, index + 2], "misaddressed": [index + 1]}[fault]
            found += bool(breaches)
            if any(event["line"] in own_lines for breach in breaches if breach for event in breach["events"]):
                at_line += 1
            elif any(match.expand(system.message) in event for breach in breaches if breach for event in breach["missing"]):
                named += 1
            slowest = max(slowest, outcome.seconds)
    planted = len(FAULTS) * options.faults
    events = sum(report["length"] for report in clean.reports)
    figures = f"{events:,}", len(clean.reports), len(failing), f"{clean.seconds:.2f} s"
    row(f"`{system.log}`", *figures, planted, found, at_line, named, f"{slowest:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with " + ", ".join(system.log for system in SYSTEMS))
    parser.add_argument("--faults", type=int, default=3, help="of each kind, in each log")
    options = parser.parse_args()
    header("log", "events", "sessions", "failing", "CPU", "planted", "found", "at its line", "named as missing", "slowest")
    with tempfile.TemporaryDirectory() as scratch:
        for system in SYSTEMS:
            measure(system, options, Path(scratch))


if __name__ == "__main__":
    main()
