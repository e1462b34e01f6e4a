import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, linkTo, type Playground, test } from "./playground";

const example = (name: string) => readFileSync(new URL(`../../examples/alloy/${name}.als`, import.meta.url), "utf8");

const lamps = `one sig Hall { var lit: set Lamp, spare: lone Lamp }
abstract sig Lamp {}
one sig Red, Blue extends Lamp {}
run { always one lit } for 3 steps`;

const places = (page: Page) =>
  page
    .locator(".atom text")
    .evaluateAll((all) => all.map((text) => `${text.firstElementChild?.getAttribute("x")},${text.getAttribute("y")}`));

async function evaluate({ page }: Playground, expression: string) {
  await page.getByRole("textbox", { name: "Expression to evaluate" }).fill(expression);
  await page.keyboard.press("Enter");
  return values(page);
}

async function values(page: Page) {
  const list = page.getByRole("list", { name: "Values" });
  await expect(list).toHaveAttribute("aria-busy", "false");
  return list.locator("li > :nth-child(2)").allInnerTexts();
}

test("a trace of six states is stepped through and round its loop, and no atom moves", async ({ playground, page }) => {
  await playground.visit(linkTo("run", example("07-token-ring"), { command: "round" }));
  const strip = page.getByRole("group", { name: "Trace" });
  await expect(strip.getByRole("button", { name: /^State/ })).toHaveCount(6);
  await expect(strip.getByRole("img")).toHaveAccessibleName("After state 5 comes state 0");
  await expect(page.locator(".atom")).toHaveText(["Station$0Holder", "Station$1", "Station$2"]);
  const before = await places(page);
  const changes = ["Served", "Holder", "Served", "Holder", "Served", "Holder, Served"];
  for (const [step, changed] of changes.entries()) {
    await playground.button("Next state").click();
    await expect(strip.locator('[aria-current="true"]')).toHaveText(String((step + 1) % 6));
    await expect(strip.locator("code")).toHaveText(changed);
    expect(await places(page)).toEqual(before);
  }
  await page.keyboard.press("ArrowLeft");
  await expect(page.locator('.atom[data-changed="true"]')).toHaveText(["Station$2HolderServed"]);
  await page.screenshot({ path: test.info().outputPath("six-states.png") });
});

test("the evaluator follows the state, knows the past, and explains a slip", async ({ playground, page }) => {
  await playground.visit(linkTo("run", example("07-token-ring"), { command: "round" }));
  await evaluate(playground, "Holder.neighbour");
  expect(await evaluate(playground, "once Served = Station")).toEqual(["{Station$1}", "false"]);
  await playground.button("State 5").click();
  expect(await values(page)).toEqual(["{Station$0}", "true"]);
  await playground.button("Next state").click();
  expect(await values(page)).toEqual(["{Station$1}", "true"]);
  expect((await evaluate(playground, "Holdr"))[2]).toContain("Holder");
  expect((await evaluate(playground, "#Int"))[3]).toContain("overflowed");
});

test("each way of exploring changes what it says and keeps the rest, and a link repeats it", async ({
  playground,
  page,
}) => {
  await playground.visit(linkTo("run", lamps));
  for (const expression of ["spare", "lit"]) await evaluate(playground, expression);
  let count = 1;
  const explore = async (way: string) => {
    await playground.button(way).click();
    count += 1;
    await expect(playground.results).toContainText(`${count} of ${count}`);
    return values(page);
  };
  const [spare, lit] = await values(page);
  const [sameSpare, otherLit] = await explore("New initial state");
  expect([sameSpare, otherLit === lit]).toEqual([spare, false]);

  await playground.button("Next state").click();
  const [, next] = await values(page);
  await playground.button("Previous state").click();
  expect((await explore("Fork"))[1]).not.toBe(next);
  await playground.button("State 0").click();
  expect(await values(page)).toEqual([spare, otherLit]);

  expect((await explore("New trace"))[0]).toBe(spare);
  const last = await explore("New configuration");
  expect(last[0]).not.toBe(spare);

  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(playground.results).toContainText("5 of 5");
  expect(await values(page)).toEqual(last);

  // A way on from an earlier instance keeps the later ones, and a link follows it.
  for (const _ of [4, 3, 2, 1]) await playground.button("Previous instance").click();
  await playground.button("New configuration").click();
  await expect(playground.results).toContainText("6 of 6");
  const branch = await values(page);
  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(playground.results).toContainText("2 of 2");
  expect(await values(page)).toEqual(branch);
});

test("another instance is found until there is none", async ({ playground }) => {
  await playground.visit(linkTo("run", "lone sig A {}"));
  const [first] = await evaluate(playground, "#A");
  await playground.button("Another instance").click();
  await expect(playground.results).toContainText("2 of 2");
  expect([first, ...(await values(playground.page))].sort()).toEqual(["0", "1"]);
  await playground.button("Another instance").click();
  await expect(playground.results.getByRole("status")).toHaveText("Within the scope there is no further instance.");

  const saving = playground.page.waitForEvent("download");
  await playground.page.getByRole("combobox", { name: "Save the instance" }).selectOption("Alloy XML");
  const xml = readFileSync(await (await saving).path(), "utf8");
  expect([xml.includes("<instance"), xml.includes('<atom label="A$0"')]).toEqual([true, first === "0"]);
  await playground.button("Previous instance").click();
  await expect(playground.results).not.toContainText("no further instance");
});

test("a run without an instance lights up just the constraints that conflict", async ({ playground, page }) => {
  await playground.visit();
  await playground.open("Examples", "Rules that contradict each other");
  await playground.button("Run").click();
  const conflict = [
    "slot: Slot",
    "Algebra.slot != Biology.slot",
    "Biology.slot != Chemistry.slot",
    "Algebra.slot != Chemistry.slot",
  ];
  await expect(page.getByRole("list", { name: "Conflicting constraints" }).locator("code")).toHaveText(conflict);
  await expect(page.locator(".cm-line:has(.cm-tinted)")).toContainText(conflict);
  await expect(page.locator(".cm-line:has(.cm-tinted)")).toHaveCount(conflict.length);
  await page.getByRole("button", { name: conflict[3] }).click();
  await page.keyboard.press("Delete");
  await expect(page.locator(".cm-tinted")).toHaveCount(0);
  await playground.button("Run").click();
  await expect(playground.card("Instance found")).toBeVisible();
});

test("a verdict that is vacuous, or due to overflow, comes with a warning", async ({ playground }) => {
  const warning = playground.results.getByRole("note");
  await playground.visit();
  await playground.paste("sig A {}\nfact { some A }\nfact { no A }\ncheck { one A }");
  await playground.button("Run").click();
  await expect(warning).toContainText("only because the facts have no instance");

  await playground.open("Examples", "Integers that wrap around");
  await playground.button("Run").click();
  await expect(playground.card("Counterexample found").getByRole("note")).toContainText("depends on overflow");
  await playground.button("Prevent overflow").first().click();
  await expect(playground.card("No counterexample")).toBeVisible();
});
