// A worker has far less stack than the command line, so each engine is tried here at the limit of nesting.

import { expect, linkToJob, test } from "./playground";

const nested = (open: string, inner: string, close = "", depth = 490) =>
  open.repeat(depth) + inner + close.repeat(depth);

const LANGUAGES = [
  {
    engine: "alloy",
    verb: "run",
    name: "m.als",
    program: "sig A { r: set A } run { @@ }",
    parts: [nested("(", "some A", ")"), nested("not ", "some A"), `some ${nested("~", "r")}`],
  },
  {
    engine: "traces",
    verb: "analyze",
    name: "m.hif",
    program: "@@",
    parts: [nested("seq(o, ", "a -- m -> |", ")"), nested("loopS(", "a -- m -> |", ")")],
    others: [
      { name: "m.hsf", text: "@message{m} @lifeline{a}" },
      { name: "m.htf", text: "{[a] a!m}" },
    ],
  },
  {
    engine: "threads",
    verb: "verify",
    name: "m.c",
    program: "int x, a[1]; void main() { @@; }",
    parts: [nested("(", "x", ")"), nested("a[", "0", "]", 245), nested("{", "x++;", "}"), nested("if (x) ", "x++")],
  },
  {
    engine: "go",
    verb: "check",
    name: "m.go",
    program: "package main; func f(v int) int { return v }; func main() { @@ }",
    parts: [
      nested("f(", "1", ")"),
      `f(${nested("(", "1", ")")})`,
      nested("{", "f(1)", "}"),
      nested("for range 1 {", "", "}"),
      nested("switch { default: ", "", "}"),
      nested("func() {", "", "}()", 240),
      `_ = ${nested("[]any{", "", "}", 240)}`,
      `var _ ${nested("[]", "int")}`,
    ],
  },
  {
    engine: "alpha",
    verb: "run",
    name: "m.apl",
    program: "nat : type. z : nat. s : nat -> nat. func f(nat) = nat. f(X) = X. ? X = @@.\n",
    parts: [nested("s(", "z", ")"), nested("f(", "z", ")"), nested("[", "z", "]")],
  },
];

for (const { engine, verb, name, program, parts, others = [] } of LANGUAGES) {
  test(`${engine} takes input that is nested to the limit`, async ({ playground }) => {
    for (const part of parts) {
      const files = [{ name, text: program.replace("@@", part) }, ...others];
      await playground.visit(linkToJob({ engine, verb, options: {}, files }));
      const card = playground.results.locator(".card[data-tone]").first();
      await expect(playground.page.locator('.results[aria-busy="false"] .card[data-tone]').first()).toBeVisible();
      expect(await card.getAttribute("data-tone"), `${part.slice(0, 20)}: ${await card.innerText()}`).toBe("success");
    }
  });
}
