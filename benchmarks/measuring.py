"""What the benchmarks share: timing a whole process or a wasm module, and printing a table."""

from __future__ import annotations

import csv
import json
import os
import resource
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
SMALLSCOPE = Path(os.environ.get("SMALLSCOPE", HERE.parent / "target" / "release" / "smallscope")).resolve()
Report = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    output: str
    errors: str
    seconds: float
    megabytes: float
    elapsed: float = 0

    @cached_property
    def reports(self) -> list[Report]:
        return [json.loads(line) for line in self.output.splitlines()]

    @property
    def report(self) -> Report:
        return self.reports[0] if self.reports else {"verdict": "killed"}


def run(*command: object, text: str = "", folder: Path | None = None, limit: int | None = None) -> Outcome:
    """The output, CPU seconds, peak resident megabytes and elapsed seconds of a process, which is killed after `limit` CPU seconds.

    Linux starts a child's peak at that of its parent, so a script must stay small to measure memory.
    """
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        given.write(text.encode())
        given.seek(0)
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], cwd=folder, stdin=given, stdout=output, stderr=errors)
        if limit:
            with suppress(ProcessLookupError):
                resource.prlimit(child.pid, resource.RLIMIT_CPU, (limit, limit))
        _, child.returncode, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        printed = (stream.read().decode(errors="replace") for stream in (output, errors))
        return Outcome(*printed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, elapsed)


def smallscope(*arguments: object, **how: Any) -> Outcome:
    """A verb on one thread."""
    return run(SMALLSCOPE, *arguments, "--json", "--jobs", 1, **how)


def fastest(*outcomes: Outcome) -> Outcome:
    return min(outcomes, key=lambda outcome: outcome.seconds)


def in_wasm(engine: str, verb: str, file: Path, **options: object) -> Outcome:
    """The same in Node. The time is that of the fastest of three calls, since the first waits for the optimising compiler."""
    job = {"engine": engine, "verb": verb, "options": options, "files": [{"name": file.name, "text": file.read_text()}]}
    node = run("node", HERE / "job.mjs", text=json.dumps(job))
    assert node.reports, node.errors
    return Outcome(node.output, node.errors, min(node.report["calls"]), node.megabytes)


def cases(table: Path) -> list[dict[str, str]]:
    with table.open() as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str, words: int = 1) -> None:
    """The first `words` columns hold words, and the others numbers."""
    row(*cells)
    row(*["---"] * words, *["---:"] * (len(cells) - words))


def share(count: int, total: int) -> str:
    return f"{count:,} ({100 * count / max(total, 1):.0f}%)"
