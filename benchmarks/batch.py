#!/usr/bin/env python3
"""Measures `smallscope batch`: its gain from more cores, its verdicts after kills and in shards, and its own cost. See batch.md."""

import argparse
import json
import os
import random
import shlex
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measuring import SMALLSCOPE, cases, header, row

SECONDS_PER_JOB = 10


@dataclass
class Usage:
    seconds: float
    megabytes: float


def measure(command: list[str]) -> Usage:
    """The CPU time of all its processes, and the peak resident memory of the largest."""
    with tempfile.NamedTemporaryFile("r") as figures:
        # A child of this process would count Python's memory as its own.
        subprocess.run(["time", "--output", figures.name, "--format", "%U %S %M", *command], check=True, stderr=subprocess.DEVNULL)
        user, system, kilobytes = map(float, figures.read().split())
    return Usage(user + system, kilobytes * 1024 / 1e6)


def batch(manifest: Path, out: Path, jobs: int, *more: str) -> list[str]:
    flags = ["--manifest", manifest, "--out", out, "--jobs", jobs, "--timeout", SECONDS_PER_JOB, *more]
    return [str(word) for word in (SMALLSCOPE, "batch", *flags)]


def verdicts(results: Path) -> dict[str, str]:
    records = [json.loads(line) for line in results.read_text().splitlines()]
    by_job = {record["id"]: record["verdict"] for record in records}
    assert len(by_job) == len(records), "a job is done twice"
    return by_job


def on_cores(count: int, manifest: Path, out: Path) -> None:
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))
    measure(["taskset", "--cpu-list", cores, *batch(manifest, out, count)])


def with_kills(manifest: Path, out: Path) -> None:
    command, chance, jobs = batch(manifest, out, 2), random.Random(0), len(manifest.read_text().splitlines())
    for done in sorted(chance.uniform(0, 0.9) * jobs for _ in range(3)):
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        while process.poll() is None and not (out.exists() and out.read_bytes().count(b"\n") > done):
            time.sleep(chance.uniform(0, 0.5))
        process.kill()
        assert process.wait() == -signal.SIGKILL, "the batch ended before it could be killed"
    measure(command)


def under_slurm(manifest: Path, out: Path) -> None:
    """The nodes must share the temporary folder."""
    script = subprocess.check_output(batch(manifest, out, 1, "--slurm", "4"), stderr=subprocess.DEVNULL)
    subprocess.run(["sbatch", "--quiet", "--wait", "--output", out.with_name("%a.log")], input=script, check=True)
    merge(out)


def under_parallel(manifest: Path, out: Path) -> None:
    measure(["parallel", "--quote", *batch(manifest, out.with_suffix(".shard-{}.jsonl"), 1, "--shard", "{}/4"), ":::", *"1234"])
    merge(out)


def merge(out: Path) -> None:
    subprocess.run([SMALLSCOPE, "merge", *out.parent.glob(f"{out.stem}.shard-*.jsonl"), "--out", out], check=True, capture_output=True)


WAYS = {
    "one core": partial(on_cores, 1),
    "two cores": partial(on_cores, 2),
    "killed three times, and resumed": with_kills,
    "4 shards under Slurm, merged": under_slurm,
    "4 shards under GNU parallel, merged": under_parallel,
}


def ways(options: argparse.Namespace, folder: Path) -> None:
    manifest = folder / "jobs.txt"
    models = (shlex.quote(str(options.table.resolve().parent / case["file"])) for case in cases(options.table))
    manifest.write_text("".join(f"alloy repair {model} --strategy beafix --depth {options.depth}\n" for model in models))
    header("run", "jobs, each once", "timeouts", "same verdict", "on the clock, s", "speed-up")
    runs = []
    for index, (name, way) in enumerate(WAYS.items()):
        out, start = folder / f"{index}.jsonl", time.monotonic()
        way(manifest, out)
        runs.append((time.monotonic() - start, verdicts(out)))
        (first_seconds, first), (seconds, found) = runs[0], runs[-1]
        assert found.keys() == first.keys(), "a job is lost"
        changes = [(first[job], verdict) for job, verdict in found.items() if verdict != first[job]]
        assert all("timeout" in change for change in changes), changes
        counts = len(found), list(found.values()).count("timeout"), len(found) - len(changes)
        row(name, *(f"{count:,}" for count in counts), f"{seconds:.1f}", f"{first_seconds / seconds:.2f}")


def overhead(options: argparse.Namespace, folder: Path) -> None:
    header("jobs", "CPU per job, ms", "peak MB", "resuming: CPU, s", "peak MB", words=0)
    program, manifest = folder / "empty.apl", folder / "jobs.txt"
    program.write_text("% " + "".join(random.Random(0).choices("abcdefgh ", k=3000)) + "\n? true.\n")
    for count in options.counts:
        manifest.write_text("".join(f"alpha run {program} --answers {job + 1}\n" for job in range(count)))
        out = folder / f"{count}.jsonl"
        first, again = (measure(batch(manifest, out, 1)) for _ in range(2))
        assert out.read_bytes().count(b'"verdict":"yes","status"') == count
        row(f"{count:,}", f"{1000 * first.seconds / count:.2f}", f"{first.megabytes:.1f}", f"{again.seconds:.1f}", f"{again.megabytes:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(required=True)
    alike = verbs.add_parser("ways", help="one batch of repairs, run in five ways; the machine must be idle")
    alike.add_argument("table", type=Path, help="of marked models, with the column file")
    alike.add_argument("--depth", type=int, default=2)
    alike.set_defaults(measure=ways)
    trivial = verbs.add_parser("overhead", help="jobs that do next to nothing, so that all of their time is the batch's")
    trivial.add_argument("--counts", type=int, nargs="+", default=[10_000, 100_000])
    trivial.set_defaults(measure=overhead)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.measure(options, Path(folder))


if __name__ == "__main__":
    main()
