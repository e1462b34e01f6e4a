import { readFile } from "node:fs/promises";
import { strFromU8, unzipSync } from "fflate";
import { expect, linkToJob, test } from "./playground";

const STUCK = `package main

func main() {
	never := make(chan int)
	<-never
}
`;

const CONTEXT =
  "// type = ALL\n// bounds = 1, 2\npackage main\n\nfunc main() {\n\tCP\n\tfor range bound {\n\t\tCS\n\t}\n}\n";

const suite = (snippetName: string, snippet: string) =>
  linkToJob({
    engine: "go",
    verb: "synth",
    options: {},
    files: [
      { name: `${snippetName}.go`, text: snippet },
      { name: "loop.go", text: CONTEXT },
    ],
  });

test("a pasted program is checked, and its schedule leads to the line", async ({ playground }) => {
  await playground.visit();
  await playground.chooseEngine("Go");
  await playground.paste(STUCK);
  await playground.button("Check").click();
  const card = playground.card("Deadlock");
  await expect(card).toContainText("main waits for ever at line 5");
  await expect(card.locator(".lanes")).toContainText("<-never");

  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(playground.card("Deadlock")).toBeVisible();
});

test("a race shows both accesses, and the search can be narrowed", async ({ playground, page }) => {
  const text = "package main\n\nvar n int\n\nfunc main() {\n\tgo func() { n = 1 }()\n\tprint(n)\n}\n";
  await playground.visit(linkToJob({ engine: "go", verb: "check", options: {}, files: [{ name: "main.go", text }] }));
  const sides = playground.card("Data race").locator("[data-kind=races] .lanes-note");
  await expect(sides).toHaveText(["races: writes n", "races: reads n"]);

  await playground.button("Options").click();
  await page.getByLabel("Look for").selectOption({ label: "panics and failing tests" });
  await page.keyboard.press("Escape");
  await playground.button("Check").click();
  await expect(playground.card("Safe")).toContainText("No schedule panics");
});

test("Go outside the subset is pointed out, and gets no verdict", async ({ playground }) => {
  const files = [{ name: "main.go", text: 'package main\n\nimport "net/http"\n\nfunc main() { http.Get("") }\n' }];
  await playground.visit(linkToJob({ engine: "go", verb: "check", options: {}, files }));
  await expect(playground.card("Not supported")).toContainText("line 5");
});

test("a document's files are one package, with a verdict for each test", async ({ playground, page }) => {
  const tests = `package p

import "testing"

func TestFine(t *testing.T) {}
func TestHangs(t *testing.T) { wait() }
func TestFails(t *testing.T) { t.Error("wrong") }
`;
  const files = [
    { name: "p_test.go", text: tests },
    { name: "p.go", text: "package p\n\nfunc wait() { select {} }\n" },
  ];
  await playground.visit(linkToJob({ engine: "go", verb: "check", options: {}, files }));
  await expect(playground.card("Deadlock")).toContainText("TestHangs waits for ever at p.go:3");
  await expect(page.getByRole("list", { name: "Tests" }).locator("[data-verdict=safe]")).toHaveText("TestFine");

  await playground.button("Show its schedule").click();
  await expect(playground.card("Failing test")).toContainText("line 7: wrong");
});

test("each example has the verdict that it is about", async ({ playground }) => {
  await playground.visit();
  await playground.chooseEngine("Go");
  for (const [title, card] of [
    ["A timeout that leaks", "Goroutine leak"],
    ["Dining philosophers", "Deadlock"],
    ["A read lock taken twice", "Deadlock"],
    ["Closing twice", "Panic"],
    ["A pipeline that is safe", "Safe"],
    ["A small benchmark matrix", "Verdicts"],
    ["The built-in benchmark suite", "Verdicts"],
  ] as const) {
    await playground.open("Examples", title);
    await playground.editor.press("ControlOrMeta+Enter");
    await expect(playground.card(card)).toBeVisible();
  }
  await expect(playground.card("Verdicts")).toContainText("Safe: 118");
});

test("the matrix follows edits, and a cell opens its program", async ({ playground }) => {
  await playground.visit(suite("<b>lock", "// type = MUTEX\nmu.Lock()\n"));
  await expect(playground.button("<b>lock in loop(1): Safe")).toBeVisible();
  await expect(playground.button("<b>lock in loop(2): Deadlock")).toBeVisible();

  await playground.append("mu.Unlock()\nmu.Unlock()\n");
  await playground.button("<b>lock in loop(1): Panic").click();
  await expect(playground.card("Panic")).toContainText("unlock of unlocked mutex");
  expect(await playground.text()).toContain("var mu sync.Mutex");
});

test("a fault in a snippet is reported in its file", async ({ playground }) => {
  await playground.visit(suite("odd", "// type = CHANNEL\n<-ch\n"));
  await expect(playground.card("Error")).toContainText("CHANNEL");
});

test("a comment that looks like a snippet's type leaves a program a program", async ({ playground, page }) => {
  const files = [{ name: "main.go", text: `// type = the kind of query\n${STUCK}` }];
  await playground.visit(linkToJob({ engine: "go", verb: "check", options: {}, files }));
  await expect(page.getByText("No problems")).toBeVisible();
  await expect(playground.button("Check")).toBeVisible();
});

test("the suite downloads as a zip", async ({ playground, page }) => {
  await playground.visit(suite("receive", "// type = CH\n<-ch\n"));
  const [download] = await Promise.all([page.waitForEvent("download"), playground.button("Download suite").click()]);
  const files = unzipSync(await readFile(await download.path()));
  expect(Object.keys(files)).toHaveLength(5);
  expect(strFromU8(files["receive--loop--2/main.go"] ?? new Uint8Array())).toContain("for range 2 {\n\t\t<-ch");
});
