#!/usr/bin/env python3
"""Time and memory of each engine on an input of the usual size, and on one ten times as large. See README.md."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measuring import EXAMPLES, fastest, header, row, smallscope


def alloy_model(parts: int) -> str:
    declarations = "".join(
        f"sig Dir{n} {{ entries{n}: set Dir{n} }}\none sig Root{n} in Dir{n} {{}}\n"
        f"fact {{ all d: Dir{n} | d not in d.^entries{n} and lone entries{n}.d }}\nfact {{ Dir{n} in Root{n}.*entries{n} }}\n"
        for n in range(parts)
    )
    return declarations + "check {\n" + "".join(f"  no entries{n}.Root{n}\n" for n in range(parts)) + "} for 5\n"


def faulty_alloy_model(parts: int) -> str:
    fault = "pred leaf[d: Dir0] { {#m#() some d.entries0} }\ncheck { all d: Dir0 | leaf[d] iff d not in entries0.Dir0 }\n"
    return alloy_model(parts).partition("check")[0] + fault


def checkout_log(orders: int) -> str:
    logs = {
        "customer": "customer!order.customer?receipt",
        "shop": "shop?order.shop!charge.shop?paid.shop!receipt",
        "bank": "bank?charge.bank!paid",
    }
    return "{" + ";\n".join(f"[{name}] " + ".\n".join([order] * orders) for name, order in logs.items()) + "}\n"


def c_program(updates: int) -> str:
    body = "".join(f"    lock(m);\n    a += {n};\n    b += {n};\n    assert(a == b);\n    unlock(m);\n" for n in range(updates))
    return f"int m, a, b;\nvoid clerk_thread() {{\n{body}}}\nvoid main() {{ clerk_thread(); clerk_thread(); }}\n"


def go_program(stages: int) -> str:
    functions = "".join(
        f"func stage{n}(in <-chan int) <-chan int {{\n\tout := make(chan int)\n\tgo func() {{\n\t\tdefer close(out)\n"
        f"\t\tfor v := range in {{\n\t\t\tout <- v + {n}\n\t\t}}\n\t}}()\n\treturn out\n}}\n"
        for n in range(stages)
    )
    chain = "".join(f"\tlast = stage{n}(last)\n" for n in range(stages))
    source = "\tfirst := make(chan int, 2)\n\tfirst <- 1\n\tfirst <- 2\n\tclose(first)\n\tvar last <-chan int = first\n"
    return f"package main\n{functions}func main() {{\n{source}{chain}\tfor range last {{\n\t}}\n}}\n"


def alpha_program(operators: int) -> str:
    declarations = "".join(f"op{n} : (term,term) -> term.\n" for n in range(operators))
    clauses = "".join(f"mirror(op{n}(A,B)) = op{n}(mirror(B),mirror(A)).\n" for n in range(operators))
    check = '#check "twice" 3 : mirror(mirror(T)) = T.\n'
    return f"term : type.\nleaf : term.\n{declarations}func mirror(term) = term.\nmirror(leaf) = leaf.\n{clauses}{check}"


@dataclass(frozen=True)
class Workload:
    arguments: list[object]
    suffix: str
    make: Callable[[int], str]
    usual: int
    unit: str
    verdict: str


CHECKOUT = [EXAMPLES / "traces" / "checkout" / name for name in ("names.hsf", "model.hif")]
WORKLOADS = [
    Workload(["alloy", "run"], "als", alloy_model, 15, "trees", "unsat"),
    Workload(["alloy", "repair"], "als", faulty_alloy_model, 15, "trees", "repaired"),
    Workload(["traces", "analyze", *CHECKOUT], "htf", checkout_log, 1000, "orders", "Pass"),
    Workload(["threads", "verify"], "c", c_program, 20, "updates", "safe"),
    Workload(["go", "check"], "go", go_program, 10, "stages", "safe"),
    Workload(["alpha", "check", "--samples", 0], "apl", alpha_program, 30, "operators", "none"),
]


def main() -> None:
    header("verb", "input", "lines", "CPU s", "peak MB", words=2)
    with tempfile.TemporaryDirectory() as folder:
        for work in WORKLOADS:
            for size in (work.usual, 10 * work.usual):
                file, text = Path(folder, f"input.{work.suffix}"), work.make(size)
                file.write_text(text)
                outcome = fastest(*(smallscope(*work.arguments, file, "--timeout", 60) for _ in range(3)))
                assert outcome.report["verdict"] == work.verdict, outcome.output[:500]
                verb = "`{} {}`".format(*work.arguments)
                row(verb, f"{size:,} {work.unit}", f"{len(text.splitlines()):,}", f"{outcome.seconds:.3f}", f"{outcome.megabytes:.0f}")


if __name__ == "__main__":
    main()
