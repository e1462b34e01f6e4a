import { expect, linkToJob, type Playground, test } from "./playground";

const RACE = `int flag, data;
void writer_thread() {
    flag = 1; // <b>first</b>
    data = 7;
}
void reader_thread() {
    assume(flag);
    assert(data == 7);
}
void main() { writer_thread(); reader_thread(); }`;

function link(verb: string, text: string, options = {}) {
  return linkToJob({ engine: "threads", verb, options, files: [{ name: "program.c", text }] });
}

async function openExample(playground: Playground, title: string) {
  await playground.visit(link("verify", RACE));
  await playground.open("Examples", title);
}

for (const [title, finding] of [
  ["A start-up race", "A schedule fails"],
  ["A lost update", "A schedule fails"],
  ["A lock-order deadlock", "Deadlock"],
  ["A repair that must not regress", "A schedule fails"],
  ["A data race", "Data race"],
  ["A flag that orders nothing", "Data race"],
] as const) {
  test(`"${title}" is found, repaired, and then safe`, async ({ playground }) => {
    await openExample(playground, title);
    await playground.button("Verify").click();
    await expect(playground.card(finding).getByRole("listbox", { name: "Schedule" })).toBeVisible();
    await playground.button("Repair").click();
    await playground.button("Apply").click();
    await playground.button("Verify").click();
    await expect(playground.card("Safe")).toBeVisible();
  });
}

test("a schedule can be stepped through, with its values and its lines", async ({ playground, page }) => {
  await playground.visit(link("verify", RACE));
  const current = page.getByRole("option", { selected: true });
  const values = page.getByLabel("Variables");
  await expect(current).toContainText("fails: data is 0");
  await expect(values).toHaveText("flag1data0");

  await playground.button("To the start").click();
  await expect(values).toHaveText("flag0data0");
  await page.getByRole("option").filter({ hasText: "flag = 1;" }).click();
  await expect(values.locator("[data-fresh=true]")).toHaveText("flag1");
  await page.keyboard.press("ArrowDown");
  await expect(current).toContainText("assume(flag);");
  await expect(page.locator(".cm-pointed")).toHaveText("assume(flag);");
});

test("the state shows the heap, and what was freed", async ({ playground, page }) => {
  await openExample(playground, "A message that is freed too soon");
  await playground.button("Verify").click();
  await expect(playground.card("Undefined behaviour")).toContainText("after it is freed");
  await expect(page.getByLabel("Variables")).toContainText("heap1(freed)");
});

test("a repair shows its diff and its rounds", async ({ playground, page }) => {
  await playground.visit(link("repair", RACE));
  const card = playground.card("Repaired");
  await expect(card).toContainText("Repaired with 1 move. No repair is cheaper.");
  await expect(card.locator(".diff")).toContainText("// <b>first</b>");
  await page.getByText("Round 1", { exact: true }).click();
  await expect(card.getByRole("option").last()).toContainText("assert(data == 7);");
  await expect(card).toContainText("A repair needs line 4 before line 3, or lines 3 and 4 in one section.");
  await playground.button("Apply").click();
  await expect(playground.editor).toContainText(/data = 7;\s*flag = 1;/);
});

test("rounds show while the search runs, and stay when it is stopped", async ({ playground }) => {
  // Once the race is mended, there is a counter to follow for ever.
  const endless = RACE.replace("== 7);", "== 7); long n = 0; while (1) assert(++n);");
  await playground.visit(link("repair", endless));
  await expect(playground.card("Searching")).toContainText("A repair needs line 4 before line 3");
  await playground.button("Stop").click();
  await expect(playground.card("Stopped").getByRole("listbox", { name: "Schedule" })).toBeVisible();
});

test("unsupported C is named as it is typed", async ({ playground }) => {
  await playground.visit(link("verify", RACE));
  await playground.append("\ndouble ratio;");
  await expect(playground.problems).toContainText("unsupported C: floating point");
});

test("options hold for both verbs, and go into links", async ({ playground }) => {
  const twice = "int x; a_thread() { x = 1; } b_thread() { assert(x == x); } main() { a_thread(); b_thread(); }";
  await playground.visit(link("verify", twice, { fine: true }));
  await expect(playground.card("A schedule fails")).toBeVisible();
  await playground.setOption("One step is", "a statement");
  await playground.button("Verify").click();
  await expect(playground.card("Safe")).toBeVisible();
  await playground.button("Repair").click();
  await expect(playground.card("Already correct")).toBeVisible();
  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(playground.card("Already correct")).toBeVisible();
});

const COUNTER = `#include "count.h"
void *work(void *p) { count(); return p; }
int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); hits = 2; pthread_join(t, 0); }`;

function linkWith(name: string, text: string) {
  const files = [
    { name: "program.c", text: COUNTER },
    { name: "count.h", text: "int hits;\nvoid count(void) { hits = 1; }" },
    { name, text },
  ];
  return linkToJob({ engine: "threads", verb: "verify", options: {}, files });
}

test("a race in a header is shown in its tab, and a search can be narrowed", async ({ playground, page }) => {
  await playground.visit(linkWith("unused.h", "double d;"));
  const racing = playground.card("Data race").getByRole("option").filter({ hasText: "races:" });
  await expect(racing).toContainText(["races: writes hits", "races: writes hits, in count.h"]);
  await racing.last().click();
  await expect(page.locator(".cm-pointed")).toHaveText("void count(void) { hits = 1; }");
  await playground.setOption("Verify looks for", "deadlocks");
  await playground.button("Verify").click();
  await expect(playground.card("Safe")).toContainText("races were not looked for");
});

test("a second C file is not left out", async ({ playground, page }) => {
  await playground.visit(linkWith("other.c", "int main(void) { return 0; }"));
  await expect(page.getByText("is defined twice").first()).toBeVisible();
});

test("two modes can be compared", async ({ playground }) => {
  await playground.visit(link("repair", RACE, { mode: "combined" }));
  const headings = playground.card("Repaired").getByRole("heading", { level: 3 });
  await expect(headings).toContainText(["Learn from passing runs", "Failing runs only"]);
});
