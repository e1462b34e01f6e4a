import { readFileSync } from "node:fs";
import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test } from "./playground";

const frozen = readFileSync(new URL("../cli/fixtures/results-v1.jsonl", import.meta.url), "utf8");
const first = JSON.parse(frozen.slice(0, frozen.indexOf("\n")));

async function openResults(page: Page, site: string, text: string) {
  await page.goto(site);
  const file = { name: "night.jsonl", mimeType: "application/jsonl", buffer: Buffer.from(text) };
  await page.getByRole("main").locator("input[type=file]").setInputFiles(file);
  return page.getByRole("region", { name: "Batch results" });
}

test("the frozen results of version 1 open, and a row opens its case", async ({ playground, page }) => {
  const panel = await openResults(page, playground.site, frozen);
  await expect(panel.getByRole("row")).toContainText([
    "Job",
    /chain.als\s*unsat/,
    /even.apl\s*counterexample/,
    "not in the file",
  ]);
  await panel.getByRole("row", { name: "even.apl" }).click();
  await expect(playground.card("Counterexample found")).toContainText("N = s(z)");
  await expect(playground.editor).toHaveAccessibleName("Source of even.apl");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await playground.button("Hide the jobs").click();
  await expect(panel.getByRole("table")).toBeHidden();
  await playground.button("Close the results").click();
  await expect(panel).toBeHidden();
});

test("a row opens its case in another engine", async ({ playground, page }) => {
  const panel = await openResults(page, playground.site, frozen);
  await panel.getByRole("link", { name: "even.apl" }).click();
  await expect(playground.card("Counterexample found")).toBeVisible();
  await panel.getByRole("link", { name: "chain.als" }).click();
  await expect(page.getByRole("article").getByRole("heading")).toHaveText(["No instance", "Counterexample found"]);

  await playground.button("Repair").click();
  await panel.getByRole("link", { name: "chain.als" }).click();
  await expect(playground.card("No instance")).toBeVisible();
  await panel.getByRole("link", { name: "even.apl" }).click();
  await expect(playground.editor).toHaveAccessibleName("Source of even.apl");
  await page.goBack();
  await expect(panel.locator('[aria-current="true"]')).toContainText("chain.als");
  await page.reload();
  await panel.getByRole("searchbox").fill("counterexample");
  await expect(panel.getByRole("link")).toContainText(["even.apl"]);
});

test("thousands of jobs are searched, filtered and sorted, and their text stays text", async ({ playground, page }) => {
  const job = (index: number) => ({ ...first, id: `${index}`, name: `m${index}.als`, ms: index, total: 6000 });
  const odd = { ...job(5000), name: "<b>bold</b>", verdict: "crash", link: "https://example.org/" };
  const lines = [...Array.from({ length: 5000 }, (_, index) => job(index)), odd].map((line) => JSON.stringify(line));
  const panel = await openResults(page, playground.site, `${lines.join("\r\n")}\n{"version":1,"sm`);
  await expect(panel).toContainText("5001 of 6,000 jobs; 1 damaged line left out");
  await playground.button("Time").click();
  await expect(panel.getByRole("link").first()).toHaveText("m4999.als");
  await playground.button("Next page of jobs").click();
  await expect(panel.getByRole("link").first()).toHaveText("m4900.als");
  await panel.getByRole("searchbox").fill("m123.");
  await expect(panel.getByRole("link")).toHaveText(["m123.als"]);
  await panel.getByRole("searchbox").fill("");
  await panel.getByRole("combobox", { name: "Verdict" }).selectOption("crash");
  await expect(panel.getByRole("row").last()).toContainText("<b>bold</b>");
  await expect(panel.getByRole("link")).toHaveCount(0);
});

test("a rerun under other limits, or on another text, replaces a job's record", async ({ playground, page }) => {
  const job = (id: string, name: string, options: string, more: object) =>
    JSON.stringify({ ...first, id, name, command: `alloy run ${name} ${options}`, total: 2, ...more });
  const lines = [
    job("1", "a.als", "--timeout 10", { verdict: "timeout", job_timeout: 10 }),
    job("2", "b.als", "--count", { verdict: "unsat", inputs: [{ name: "b.als", sha256: "old" }] }),
    job("3", "a.als", "--timeout 60", { verdict: "sat" }),
    job("4", "b.als", "", { verdict: "sat", inputs: [{ name: "b.als", sha256: "new" }] }),
  ];
  const panel = await openResults(page, playground.site, lines.join("\n"));
  await expect(panel.getByRole("row")).toHaveText([/Job/, /a.als\s*sat/, /b.als\s*sat/]);
});

test("results of a newer version, and an empty file, say so", async ({ playground, page }) => {
  await openResults(page, playground.site, JSON.stringify({ ...first, version: 2 }));
  await expect(playground.notice).toContainText("night.jsonl was made by a newer version");
  await openResults(page, playground.site, "");
  await expect(playground.notice).toContainText("night.jsonl has no whole result");
});
