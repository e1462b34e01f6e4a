import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, linkTo, test } from "./playground";

/** A trace of several states, a conflict and a warning. */
const everyView = `var sig A {}
run { no A ; some A ; no A ; no A ; no A ; some A }
run { some A and no A }
check { plus[7, 1] > 7 }`;

const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

async function expectAccessible(page: Page, within?: string) {
  // The page has no frames, so axe needs no second page to join its findings in.
  const axe = new AxeBuilder({ page }).setLegacyMode();
  // The themes differ only in colour, and an open menu is all that is new on a page that was checked before.
  if (await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches)) axe.withRules(COLOUR_RULES);
  if (within) axe.include(within);
  const { violations } = await axe.analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const findings = serious.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect.soft(findings).toEqual([]);
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe has no serious finding in the ${colorScheme} theme`, async ({ playground, page, site }) => {
    await page.emulateMedia({ colorScheme });
    await page.goto(site);
    await expect(page.getByRole("region")).toHaveCount(await playground.engineTabs.count());
    await expectAccessible(page);
    for (const shelf of await page.getByRole("region").all()) {
      await shelf.getByRole("listitem").first().click();
      await expect(playground.results).toHaveAttribute("aria-busy", "false");
      await expectAccessible(page);
      await playground.button("smallscope").click();
    }
    await playground.chooseEngine("Alloy");
    await playground.append("\nfact { some Unknown }");
    await expect(playground.problems).toBeVisible();
    await expectAccessible(page);
    for (const menu of ["Open", "Share", "Settings", "Options", "File actions"]) {
      await playground.button(menu).click();
      await expectAccessible(page, ":popover-open");
      await page.keyboard.press("Escape");
    }
    await page.goto(`${site}manual/docs/playground.html`);
    await expectAccessible(page);
  });

  test(`axe has none in the lesson and the visualiser, in the ${colorScheme} theme`, async ({ playground, page }) => {
    await page.emulateMedia({ colorScheme });
    await playground.visit();
    await playground.button("Take the lesson").click();
    await expect(playground.button("Next lesson step")).toBeVisible();
    await expectAccessible(page);
    await playground.visit(linkTo("run", everyView, { explain: true }, { view: { "0.0/expressions": "A\nB" } }));
    await expect(playground.results.getByRole("note")).toBeVisible();
    await expect(playground.results.locator("samp")).toBeVisible();
    await playground.button("Theme").first().click();
    await expectAccessible(page);
    await playground.button("Share").click();
    await playground.button("Command").click();
    await expect(playground.button("Copy command")).toBeVisible();
    await expectAccessible(page);
  });
}

test("the theme and the size are kept", async ({ playground, page }) => {
  const look = () =>
    playground.editor.evaluate((editor) => [getComputedStyle(editor).color, getComputedStyle(editor).fontSize]);
  await playground.visit();
  const [lightColour, normalSize] = await look();
  await playground.button("Settings").click();
  await page.getByRole("combobox", { name: "Theme" }).selectOption("Dark");
  await page.getByRole("combobox", { name: "Size" }).selectOption("Presentation");
  await page.reload();
  const [colour, size] = await look();
  expect(colour).not.toBe(lightColour);
  expect(Number.parseFloat(size ?? "")).toBeGreaterThan(1.3 * Number.parseFloat(normalSize ?? ""));
});

test("the keyboard alone goes from the editor to the results", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste("one sig A {}");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(playground.card("Instance found")).toBeVisible();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("separator")).toHaveAttribute("aria-valuenow", "47");
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(playground.results.getByRole("cell")).toHaveText("A$0");
});

test("on a phone nothing is cut off at the side, and a result comes into view", async ({ playground, page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await playground.visit(linkTo("run", everyView));
  await expect(playground.card("Instance found").getByRole("heading")).toBeInViewport();
  const overhangs = () =>
    page
      .locator("html, main, .results")
      .evaluateAll((all) => Math.max(...all.map((box) => box.scrollWidth - box.clientWidth)));
  expect.soft(await overhangs()).toBe(0);
  await playground.button("smallscope").click();
  await expect(page.getByRole("region")).toHaveCount(await playground.engineTabs.count());
  expect.soft(await overhangs(), "the first screen").toBe(0);
  for (const shelf of await page.getByRole("region").all()) {
    const name = await shelf.getByRole("heading").innerText();
    await shelf.getByRole("listitem").first().click();
    await expect(playground.results).toHaveAttribute("aria-busy", "false");
    expect.soft(await overhangs(), name).toBe(0);
    await playground.button("smallscope").click();
  }
});
