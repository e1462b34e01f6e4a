import { readFileSync } from "node:fs";
import { marked } from "./models";
import { expect, linkTo, Playground, test } from "./playground";

const mine = "// Mine\nsig Precious {}";

test("the text and options survive a reload, and a new tab", async ({ playground, page, context, site }) => {
  await playground.visit();
  await playground.paste(mine);
  await playground.setDepth(4);
  await page.reload();
  await playground.expectText(mine);
  await expect(page.getByRole("combobox", { name: "Depth" }).locator(":checked")).toHaveText("4");

  const tab = new Playground(await context.newPage(), site);
  await tab.visit();
  await tab.expectText(mine);
});

async function oracleField(playground: Playground) {
  await playground.button("Options").click();
  return playground.page.getByLabel("Oracle paragraphs");
}

async function setOracleAndRun(playground: Playground, oracle: string) {
  await (await oracleField(playground)).fill(oracle);
  await playground.page.keyboard.press("Escape");
  await playground.button("Run").click();
}

async function expectSaved(playground: Playground, titles: string[]) {
  await playground.button("Open").click();
  await expect(playground.page.getByRole("list", { name: "Saved" }).locator(".ellipsis")).toHaveText(titles);
  await playground.page.keyboard.press("Escape");
}

test("every verb's options survive a reload, even of a link that was not edited", async ({ playground, page }) => {
  for (const fragment of ["", linkTo("repair", marked)]) {
    await playground.visit(fragment);
    await setOracleAndRun(playground, "spec");
    await page.reload();
    await expect(await oracleField(playground)).toHaveValue("spec");
  }
});

test("the options of a saved document are saved without an edit", async ({ playground, page, context, site }) => {
  await playground.visit();
  await playground.paste(mine);
  await page.reload();
  await setOracleAndRun(playground, "spec");
  const tab = new Playground(await context.newPage(), site);
  await tab.visit();
  await expect(await oracleField(tab)).toHaveValue("spec");
});

test("a stale tab never saves its old text", async ({ playground, page, context, site }) => {
  await playground.visit();
  await playground.paste("// Old");
  const tab = new Playground(await context.newPage(), site);
  await tab.visit();
  await tab.paste("// New");

  await setOracleAndRun(playground, "spec");
  await expectSaved(playground, ["New"]);
  await page.reload();
  await playground.expectText("// New");
  await expectSaved(playground, ["New"]);

  await tab.button("Open").click();
  tab.page.once("dialog", (dialog) => dialog.accept());
  await tab.button("Delete New").click();
  await expect(tab.page).toHaveTitle(/^model\.als/);
  await page.reload();
  await expect(page.getByText("Not edited")).toBeVisible();
  await expectSaved(playground, []);
});

test("the browser is asked once to keep its storage, when there is something in it", async ({ playground, page }) => {
  await page.addInitScript(() => {
    if (!navigator.storage) return;
    navigator.storage.persist = async () => {
      sessionStorage.asked = Number(sessionStorage.asked ?? 0) + 1;
      return sessionStorage.asked > 1;
    };
  });
  const asked = () => page.evaluate(() => sessionStorage.asked);
  await playground.visit();
  expect(await asked()).toBeUndefined();
  for (const [times, isWarned] of [
    ["1", true],
    ["2", false],
  ] as const) {
    await page.reload();
    await playground.append("/");
    await playground.append("/");
    expect(await asked()).toBe(times);
    await playground.button("Open").click();
    await expect(page.getByText("may clear these")).toBeVisible({ visible: isWarned });
  }
});

test("editing an example or a link leaves saved work alone", async ({ playground, page }) => {
  await playground.visit();
  const example = await page.locator(".document-title").innerText();
  await playground.paste(mine);
  await playground.open("Examples", example);
  await playground.append("// edited");

  await playground.visit(linkTo("repair", marked));
  await playground.append("\n// edited");
  await expect(page).toHaveURL(playground.site);
  await page.reload();
  await playground.expectText(`${marked}\n// edited`);

  await playground.open("Saved", "Mine");
  await playground.expectText(mine);
  await playground.button("Open").click();
  await expect(page.getByRole("list", { name: "Saved" }).getByRole("listitem")).toHaveCount(3);
});

test("two tabs that edit one document keep both texts", async ({ playground, context, site }) => {
  await playground.visit();
  await playground.paste(mine);
  const tab = new Playground(await context.newPage(), site);
  await tab.visit();
  await tab.paste("// Second tab");
  await playground.paste("// First tab");
  await expect(playground.notice).toContainText("saved as a copy");

  await playground.open("Saved", "Second tab");
  await playground.open("Saved", "First tab");
  await playground.expectText("// First tab");
});

test("a saved document can be deleted", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste(mine);
  await playground.button("Open").click();
  page.once("dialog", (dialog) => dialog.accept());
  await playground.button("Delete Mine").click();
  await expect(page).toHaveTitle(/^model\.als/);
  await page.reload();
  await playground.button("Open").click();
  await expect(page.getByRole("navigation", { name: "Documents" })).not.toContainText("Mine");
});

test("full storage is reported, and the text is not given up unasked", async ({ playground, page }) => {
  await playground.visit();
  await page.evaluate(() => {
    for (let size = 1 << 24; size > 0; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {}
    }
  });
  await playground.paste(mine);
  await expect(playground.notice).toContainText("not being saved");

  const question = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await playground.button("Open").click();
  await playground.button("New").click();
  await question;
  expect(await playground.text()).toBe(mine);

  page.once("dialog", (dialog) => dialog.accept());
  await page.reload();
  await playground.expectText(mine);
  await expect(page.getByText("Not saved")).toBeVisible();
});

test("the frozen draft of version 1 opens, among entries that cannot be read", async ({ playground, page }) => {
  // Never regenerate the fixture: it stands for what is in people's browsers.
  const frozen = readFileSync(new URL("fixtures/draft-v1.json", import.meta.url), "utf8");
  const entries = {
    "smallscope/draft/1-2": frozen,
    "smallscope/draft/newer": JSON.stringify({ ...JSON.parse(frozen), version: 99, id: "newer", editedAt: 2e12 }),
    "smallscope/draft/broken": "{",
  };
  await page.addInitScript((entries) => location.host && Object.assign(localStorage, entries), entries);
  await playground.visit();
  await playground.expectText(JSON.parse(frozen).job.files[0].text);
  await expect(page.getByRole("combobox", { name: "Depth" }).locator(":checked")).toHaveText("1");
  await playground.button("Repair").click();
  await expect(playground.card("Repaired")).toBeVisible();
  expect(await page.evaluate(() => ({ ...localStorage }))).toEqual(entries);
});
