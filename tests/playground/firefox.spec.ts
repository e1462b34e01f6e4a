// The main flows, in the second browser.

import { strToU8, zipSync } from "fflate";
import { answering, exam, marked } from "./models";
import { expect, linkTo, test } from "./playground";

const VERDICT = '[data-tone="success"], [data-tone="finding"]';

test("every engine gives a result, and Back leads to the first screen", async ({ playground, page, site }) => {
  await page.goto(site);
  await expect(playground.engineTabs.first()).toBeVisible();
  await expect(page.getByRole("region")).toHaveCount(await playground.engineTabs.count());
  for (const shelf of await page.getByRole("region").all()) {
    await shelf.getByRole("listitem").first().click();
    await expect(playground.results.locator(VERDICT).first()).toBeVisible();
    await page.evaluate(() => history.back());
  }
});

test("a model is repaired, edited, saved and shared", async ({ playground, page }) => {
  await playground.visit(linkTo("repair", marked));
  await playground.button("Apply").click();
  await playground.editor.press("ControlOrMeta+End");
  await page.keyboard.type(" // Mine");
  await page.reload();
  await expect(playground.editor).toContainText(/\^link.*Mine/s);
  await playground.button("Run").click();
  await expect(playground.card("No counterexample")).toBeVisible();
  await playground.visit(await playground.sharedLink());
  await expect(playground.card("No counterexample")).toBeVisible();
});

test("an exercise is handed out, solved and marked", async ({ playground, page }) => {
  const teachers = linkTo("run", "", {}, { files: exam() });
  await playground.visit(teachers);
  await playground.visit(await playground.sharedLink());
  await expect(playground.card("Counterexample found").locator(".atom").first()).toBeVisible();
  await playground.editor.getByText("some").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.type("no iden & ^link");
  await playground.button("Check my answer").click();
  await expect(playground.card("Solved")).toBeVisible();
  const solved = await playground.sharedLink();

  await playground.visit(teachers);
  await playground.drop("class.zip", zipSync({ "a.txt": strToU8(solved), "b.als": strToU8(answering("no link")) }));
  await expect(page.locator(".class > header").getByRole("status")).toHaveText("Solved: 1 of 2 submissions.");
  await expect(page.getByRole("list", { name: "Groups" })).toContainText("Should be allowed.");
});
