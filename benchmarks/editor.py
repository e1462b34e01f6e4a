#!/usr/bin/env python3
"""The delay from a keystroke to its diagnostics, and of each other answer of `smallscope lsp`."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from measuring import SMALLSCOPE, header, row

URI = "untitled:model.als"
NAMESAKES = 5
FORMULA = "fact { all d: Depot | some d.site.next and #d.stock > 1 }"

# `#` stands for the number of the part, and `%` for one that it shares with a few others.
PART = """
sig Van# {
  home%: one Depot,
  var load%: set Parcel,
  var place%: one Site
}
sig Route# { stops%: set Site, driver%: lone Van# }

fun aboard#[r: Route#]: set Parcel { r.driver%.load% }

pred move#[v: Van#, s: Site] {
  s in v.place%.^next + v.home%.site
  v.place%' = s and v.load%' in v.load% + v.home%.stock
  all w: Van# - v | w.place%' = w.place% and w.load%' = w.load%
}

fact { always (some v: Van#, s: Site | move#[v, s]) }

assert Kept# { all r: Route# | always aboard#[r] in r.driver%.home%.stock }
check Kept# for 3 but 5 steps
"""
COMMON = "open util/ordering[Site]\nsig Site {}\nsig Parcel {}\nsig Depot { site: one Site, stock: set Parcel }\n"


def model(lines: int) -> str:
    numbers = range(lines // PART.count("\n"))
    return COMMON + "".join(PART.replace("#", str(each)).replace("%", str(each // NAMESAKES)) for each in numbers)


class Server:
    def __init__(self, text: str) -> None:
        self.process = subprocess.Popen([SMALLSCOPE, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.count = 0
        self.ask("initialize", {"capabilities": {}})
        document = {"uri": URI, "languageId": "alloy", "version": 0, "text": text}
        opened = self.exchange({"method": "textDocument/didOpen", "params": {"textDocument": document}})[0]
        assert all(each["severity"] != 1 for each in opened["params"]["diagnostics"]), "the model has errors"

    def cpu_ms(self) -> float:
        """Of all its threads, those that have ended included. This is how Linux numbers the clock of a process."""
        return time.clock_gettime(~self.process.pid << 3 | 2) * 1e3

    def exchange(self, message: dict[str, Any]) -> tuple[dict[str, Any], float, float]:
        """The next message from the server, and the milliseconds until then: of its CPU, and on the clock."""
        assert self.process.stdin and self.process.stdout
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        cpu = self.cpu_ms()
        start = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()
        length = int(self.process.stdout.readline().split()[1])
        self.process.stdout.readline()
        answer = self.process.stdout.read(length)
        elapsed = (time.perf_counter() - start) * 1e3
        return json.loads(answer), self.cpu_ms() - cpu, elapsed

    def ask(self, method: str, params: dict[str, Any]) -> tuple[float, float]:
        self.count += 1
        answer, *times = self.exchange({"id": self.count, "method": method, "params": params})
        assert answer.get("result"), answer
        return times[0], times[1]

    def change(self, text: str) -> tuple[float, float]:
        self.count += 1
        params = {"textDocument": {"uri": URI, "version": self.count}, "contentChanges": [{"text": text}]}
        published, *times = self.exchange({"method": "textDocument/didChange", "params": params})
        assert published["params"]["version"] == self.count, published
        return times[0], times[1]

    def type(self, text: str, offset: int, typed: str) -> list[tuple[float, float]]:
        return [self.change(text[:offset] + typed[:length] + text[offset:]) for length in range(1, len(typed) + 1)]


def report(what: str, text: str, times: list[tuple[float, float]]) -> None:
    cpu, elapsed = zip(*times)
    figures = (statistics.median(cpu), max(cpu), statistics.median(elapsed))
    row(what, f"{len(text.splitlines()):,}", *(f"{figure:.1f}" for figure in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="further models of one file, at whose end a fact is typed")
    arguments = parser.parse_args()
    header("answer", "lines", "median CPU ms", "most CPU ms", "median ms")
    text = model(2000)
    server = Server(text)
    middle = text.index("\nsig Van50 ")
    report("diagnostics, typing a fact", text, server.type(text, middle, FORMULA))
    report("diagnostics, typing a field", text, server.type(text, text.index("stock:"), "owner: lone Depot, "))
    report("diagnostics, misspelling a field", text, server.type(text, text.index("k: set"), "keeping"))
    report("diagnostics, misspelling a signature", text, server.type(text, text.index("Site {}"), "Building"))
    server.change(text)
    before = text[: text.index("site\n", middle)].split("\n")
    place = {"textDocument": {"uri": URI}, "position": {"line": len(before) - 1, "character": len(before[-1])}}
    for method in ("hover", "completion", "references", "rename"):
        report(method, text, [server.ask(f"textDocument/{method}", {**place, "newName": "yard"}) for _ in range(9)])
    for name, text in [("ten times the size", model(20000)), *((path.name, path.read_text()) for path in arguments.models)]:
        report(f"diagnostics, {name}", text, Server(text).type(text + "\n", len(text) + 1, "fact { some univ }"))


if __name__ == "__main__":
    main()
