#!/usr/bin/env python3
"""Time the threads engine beside spin, Nidhugg and ThreadSanitizer, and in WebAssembly beside native. See benchmarks/threads.md."""

from __future__ import annotations

import argparse
import re
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from measuring import Outcome, cases, fastest, header, in_wasm, row, run, share, smallscope

RUNS = 3
RACE_SECONDS = 20
PROGRAM_SECONDS = 10
FINDINGS = ("assertion", "deadlock", "race", "undefined")
# The best seconds that ConRepair's authors published for each test case, and the atomic sections that its repair adds.
CONREPAIR = {
    "paper1": (1.3, 0),
    "ex-regr": (1.5, 1),
    "ex1": (2.2, 0),
    "ex2": (2.9, 0),
    "ex3": (1.1, 0),
    "ex4": (3.9, 1),
    "ex5": (1.9, 1),
    "iwl3945": (2.5, 0),
    "lc-rc": (8.9, 0),
    "dv1394": (20.7, 0),
    "usb-serial": (2260, 0),
    "rtl8169": (3292, 1),
}


@dataclass(frozen=True)
class Model:
    """One safe program, in C and in Promela."""

    name: str
    c: str
    promela: str


def philosophers(count: int) -> Model:
    """They eat for ever, each taking the lower fork first. Only neighbours share anything, so reduction has a chance."""
    c = [f"int fork[{count}], eating[{count}];"]
    promela = [f"bit fork[{count}], eating[{count}];"]
    c.append("""
        void diner_thread(int seat, int next, int low, int high) {
            while (1) {
                lock(fork[low]); lock(fork[high]);
                eating[seat] = 1; assert(!eating[next]); eating[seat] = 0;
                unlock(fork[high]); unlock(fork[low]);
            }
        }""")
    starts = []
    for seat in range(count):
        following = (seat + 1) % count
        low, high = sorted([seat, following])
        starts.append(f"diner_thread({seat}, {following}, {low}, {high});")
        promela.append(f"""
            active proctype diner{seat}() {{
                do :: d_step {{ !fork[{low}]; fork[{low}] = 1 }}; d_step {{ !fork[{high}]; fork[{high}] = 1 }};
                      eating[{seat}] = 1; assert(!eating[{following}]); eating[{seat}] = 0;
                      fork[{high}] = 0; fork[{low}] = 0
                od
            }}""")
    return Model(f"philosophers {count}", "\n".join([*c, f"void main() {{ {' '.join(starts)} }}"]), "\n".join(promela))


def tickets(count: int) -> Model:
    """A ticket lock, taken for ever. Every thread uses every variable, so this measures the speed per state."""
    c = f"""
        int next, serving, inside;
        void customer_thread() {{
            while (1) {{
                atomicBegin(); int mine = next; next = (next + 1) % {count}; atomicEnd();
                assume(serving == mine);
                inside++; assert(inside == 1); inside--;
                serving = (serving + 1) % {count};
            }}
        }}
        void main() {{ {"customer_thread(); " * count}}}"""
    promela = f"""
        byte next, serving, inside;
        active [{count}] proctype customer() {{
            byte mine;
            do :: d_step {{ mine = next; next = (next + 1) % {count} }};
                  d_step {{ serving == mine; mine = 0 }};
                  inside++; assert(inside == 1); inside--;
                  serving = (serving + 1) % {count}
            od
        }}"""
    return Model(f"tickets {count}", c, promela)


def with_pthreads(count: int, body: str) -> str:
    """Runs `body` on so many threads, each with its number as `id`."""
    return f"""
        void *work(void *argument) {{ long id = (long) argument; {body} return 0; }}
        int main(void) {{
            pthread_t threads[{count}];
            for (long id = 0; id < {count}; id++) pthread_create(&threads[id], 0, work, (void *) id);
            for (int id = 0; id < {count}; id++) pthread_join(threads[id], 0);
        }}"""


def pthread_counters(count: int) -> Model:
    """Each adds to one atomic three times. They are alike, so symmetry has a chance."""
    c = "atomic_int n;" + with_pthreads(count, f"for (int i = 0; i < 3; i++) assert(n++ < {3 * count});")
    step = f"d_step {{ assert(n < {3 * count}); n++ }}"
    promela = f"byte n; active [{count}] proctype work() {{ {step}; {step}; {step} }}"
    return Model(f"pthread counters {count}", c, promela)


FAMILIES: list[tuple[Callable[[int], Model], list[int]]] = [
    (philosophers, [8, 9, 10]),
    (tickets, [6, 7]),
    (pthread_counters, [10]),
]


# Programs that end, as a stateless search needs: the declarations, and what each thread does.
FINITE: dict[str, Callable[[int], tuple[str, str]]] = {
    "atomic counter": lambda count: ("atomic_int n;", f"for (int i = 0; i < 2; i++) assert(n++ < {2 * count});"),
    "locked table": lambda count: (
        f"pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; int used, table[{count}];",
        f"pthread_mutex_lock(&m); assert(used < {count}); table[used++] = id; pthread_mutex_unlock(&m);",
    ),
    "ring of flags": lambda count: (
        f"atomic_int flag[{count}]; int seen[{count}];",
        f"flag[id] = 1; seen[id] = flag[(id + 1) % {count}];",
    ),
}
FINITE_SIZES = {"atomic counter": [3, 5], "locked table": [4, 8], "ring of flags": [4, 12]}


def beside_nidhugg(nidhugg: Path, clang: str) -> None:
    header("program", "Nidhugg: traces", "Nidhugg: s", "states", "s", "Nidhugg / ours")
    for name, count in ((name, count) for name, counts in FINITE_SIZES.items() for count in counts):
        declarations, body = FINITE[name](count)
        includes = "".join(f"#include <{each}.h>\n" for each in ("assert", "pthread", "stdatomic"))
        with tempfile.TemporaryDirectory() as folder:
            source, compiled = Path(folder, "p.c"), Path(folder, "p.ll")
            source.write_text(includes + declarations + with_pthreads(count, body))
            subprocess.run([clang, "-S", "-emit-llvm", "-O1", "-g", source, "-o", compiled], check=True)
            algorithms = "--source", "--optimal"
            theirs = fastest(*(run(nidhugg, "--sc", "--no-check-mutex-init", each, compiled) for each in algorithms))
            ours = fastest(*(smallscope("threads", "verify", source) for _ in range(RUNS)))
        traces = re.search(r"Trace count: (\d+)", theirs.output)
        assert traces and "No errors" in theirs.output and ours.report["verdict"] == "safe", (theirs, ours)
        own = f"{ours.report['states']:,.0f}", f"{ours.seconds:.3f}", f"{theirs.seconds / ours.seconds:.1f}"
        row(f"{name} {count}", f"{int(traces[1]):,}", f"{theirs.seconds:.3f}", *own)


def spin(promela: str, folder: Path) -> tuple[int, float]:
    """States and seconds of the compiled verifier alone, with its table and stack sized by a first run."""
    (folder / "model.pml").write_text(promela)
    subprocess.run(["spin", "-a", "model.pml"], cwd=folder, check=True, capture_output=True)
    flags = ["-O2", "-w", "-DSAFETY", "-DNOFAIR", "-DNOBOUNDCHECK", "-DVECTORSZ=4096"]
    subprocess.run(["gcc", *flags, "-o", "pan", "pan.c"], cwd=folder, check=True)
    first = subprocess.run(["./pan", "-E", "-n", "-m20000000", "-w24"], cwd=folder, capture_output=True, text=True).stdout
    depth, states = (int(float(re.search(pattern, first)[1])) for pattern in [r"depth reached (\d+)", r"(\S+) states, stored"])
    pan = fastest(*(run("./pan", "-E", "-n", f"-m{depth + 10}", f"-w{max(states.bit_length(), 10)}", folder=folder) for _ in range(RUNS)))
    assert "errors: 0" in pan.output and not re.search("not completed|too small", pan.output), pan.output
    return states, pan.seconds


def compare(models: list[Model]) -> None:
    header("program", "spin: states", "spin: s", "states", "s", "peak MB", "spin / ours", "wasm / native")
    for model in models:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model.c")
            file.write_text(model.c)
            states, seconds = spin(model.promela, Path(folder))
            ours, wasm = fastest(*(smallscope("threads", "verify", file) for _ in range(RUNS))), in_wasm("threads", "verify", file)
        assert ours.report["verdict"] == wasm.report["verdict"] == "safe", ours.report
        own = f"{ours.report['states']:,.0f}", f"{ours.seconds:.3f}", f"{ours.megabytes:.0f}"
        row(model.name, f"{states:,}", f"{seconds:.3f}", *own, f"{seconds / ours.seconds:.1f}", f"{wasm.seconds / ours.seconds:.1f}")


def repair(files: list[Path]) -> None:
    header("program", "proved cheapest", "ms", "peak MB", "moves", "new sections", "ConRepair: s", "its new sections", words=2)
    for file in files:
        if file.stem in CONREPAIR:
            outcome = fastest(*(smallscope("threads", "repair", file) for _ in range(RUNS)))
            report, figures = outcome.report, (f"{outcome.seconds * 1000:,.0f}", f"{outcome.megabytes:.0f}")
            assert report["verdict"] == "repaired", report
            row(file.stem, "yes" if report["cheapest"] else "no", *figures, report["moves"], report["sections"], *CONREPAIR[file.stem])


def sanitizer_finds(file: Path, runtime: Path) -> bool | None:
    """Whether one run under ThreadSanitizer reports a race. None if gcc cannot build the program."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        sources = [file, runtime / "src" / "goblint.c"]
        run("gcc", "-w", "-g", "-fsanitize=thread", "-I", runtime / "include", *sources, "-o", program)
        if not program.exists():
            return None
        return "data race" in run("timeout", RACE_SECONDS, program, folder=Path(folder)).errors


def races(goblint: Path) -> None:
    """Goblint's tests of mutexes, in which a comment marks each access that races."""
    runtime = goblint / "lib" / "goblint" / "runtime"
    options = ["--property", "race", "--timeout", RACE_SECONDS, "-I", runtime / "include"]
    found: list[bool] = []
    verdicts: list[str] = []
    for file in sorted(goblint.glob("tests/regression/04-mutex/*.c")):
        if "RACE!" in file.read_text() and (is_found := sanitizer_finds(file, runtime)) is not None:
            found.append(is_found)
            verdicts.append(smallscope("threads", "verify", file, "--with", runtime / "src" / "goblint.c", *options).report["verdict"])
    racy, safe = verdicts.count("race"), verdicts.count("safe")
    header("programs", "ThreadSanitizer: race", "race", "safe", "undecided", words=0)
    row(len(found), sum(found), racy, safe, len(found) - racy - safe)


def programs(table: Path, root: Path) -> None:
    """A verdict is contrary if it finds a bug where the table has `safe`, or the reverse."""
    sets: dict[str, list[tuple[str, Outcome]]] = {}
    for case in cases(table):
        folder = root / case["repo"].replace("/", "+")
        headers = sorted({f"-I{(folder / path).parent}" for path in case["beside"].split(",") if path != "-"})
        options = [] if case["options"] == "-" else shlex.split(case["options"])
        outcome = smallscope("threads", "verify", folder / case["path"], *options, *headers, "--timeout", PROGRAM_SECONDS)
        verdict = outcome.report["verdict"]
        answer = "bug" if verdict in FINDINGS else verdict
        result = "undecided" if answer not in ("bug", "safe") else "agreed" if answer == case["expect"] else "contrary"
        sets.setdefault(case["set"], []).append((result, replace(outcome, output="")))
    header("set", "programs", "as labelled", "contrary", "undecided", "decided: median ms", "decided: peak MB")
    for name, runs in [*sets.items(), ("all", sum(sets.values(), []))]:
        results = [result for result, _ in runs]
        decided = [outcome for result, outcome in runs if result != "undecided"]
        median = statistics.median(outcome.seconds for outcome in decided)
        counts = share(results.count("agreed"), len(runs)), results.count("contrary"), results.count("undecided")
        row(name, len(runs), *counts, f"{median * 1000:.1f}", f"{max(outcome.megabytes for outcome in decided):,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True)
    verify = verbs.add_parser("verify", help="complete searches, beside spin (needs spin and gcc)")
    verify.add_argument("--pair", nargs=2, action="append", default=[], type=Path, metavar=("C", "PROMELA"))
    nidhugg = verbs.add_parser("nidhugg", help="complete searches, beside Nidhugg")
    nidhugg.add_argument("binary", type=Path)
    nidhugg.add_argument("--clang", default="clang-14", help="of the LLVM that Nidhugg was built with")
    verbs.add_parser("repair", help="repairs of ConRepair's test cases").add_argument("files", nargs="+", type=Path)
    verbs.add_parser("races", help="races, beside ThreadSanitizer (needs gcc)").add_argument("goblint", type=Path)
    wild = verbs.add_parser("programs", help="other people's programs, with their labels")
    wild.add_argument("table", type=Path, help="with the columns set, repo, path, beside, options and expect")
    wild.add_argument("root", type=Path, help="with a folder OWNER+NAME for each repository")
    options = parser.parse_args()
    if options.verb == "programs":
        return programs(options.table, options.root)
    if options.verb == "nidhugg":
        return beside_nidhugg(options.binary, options.clang)
    if options.verb == "races":
        return races(options.goblint.resolve())
    if options.verb == "repair":
        return repair(options.files)
    given = [Model(c.name, c.read_text(), promela.read_text()) for c, promela in options.pair]
    return compare(given + [family(count) for family, counts in FAMILIES for count in counts])


if __name__ == "__main__":
    main()
