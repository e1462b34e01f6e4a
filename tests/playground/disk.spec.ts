import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type { Job } from "../../web/generated/types";
import { expect, linkToJob, Playground, test } from "./playground";

/** Never regenerate a fixture: it stands for what people have stored. */
const frozen = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
const workspace = frozen("workspace-v1.smallscope");

async function openFromDisk(playground: Playground, name: string, content: string | Buffer) {
  await playground.button("Open").click();
  const [chooser] = await Promise.all([
    playground.page.waitForEvent("filechooser"),
    playground.button("From disk").click(),
  ]);
  await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
}

async function downloaded(page: Page, start: () => Promise<void>) {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return [download.suggestedFilename(), readFileSync(await download.path())] as const;
}

test("the frozen workspace of version 1 opens, and a second import adds nothing", async ({ playground, page }) => {
  await playground.visit();
  for (const _ of [1, 2]) {
    await openFromDisk(playground, "old.smallscope", workspace);
    await expect(playground.notice).toContainText("Imported 2 documents");
    await playground.button("Dismiss").click();
  }
  await expect(page).toHaveTitle("Géométrie · smallscope");
  await playground.button("Run").click();
  await expect(playground.results.getByRole("heading")).toHaveText(["Instance found"]);
  await playground.button("Open").click();
  await expect(page.getByRole("list", { name: "Saved" }).getByRole("listitem")).toHaveCount(2);
});

test("all saved documents, or one case, move to another browser as a file", async ({ playground, page, browser }) => {
  await playground.visit();
  await playground.paste("// First");
  await playground.button("Open").click();
  await playground.button("New").click();
  await playground.paste("// Second");
  await playground.setDepth(4);
  await playground.button("Run").click();
  await playground.button("Open").click();
  const all = await downloaded(page, () => playground.button("Export all").click());
  await playground.paste("// Third");
  await playground.button("Share").click();
  const one = await downloaded(page, () => playground.button("Case file").click());

  const profile = await browser.newContext();
  const other = new Playground(await profile.newPage(), playground.site);
  await other.visit();
  await openFromDisk(other, ...all);
  await other.expectText("// Second");
  await expect(other.page.getByRole("combobox", { name: "Depth" }).locator(":checked")).toHaveText("4");
  await openFromDisk(other, ...one);
  await other.expectText("// Third");
  const times = (of: Page) => of.evaluate(() => Object.values(localStorage).map((entry) => JSON.parse(entry).editedAt));
  expect(await times(other.page)).toEqual(expect.arrayContaining(JSON.parse(String(all[1])).editedAt));
  await other.button("Open").click();
  await expect(other.page.getByRole("list", { name: "Saved" }).locator(".ellipsis")).toHaveText([
    "Third",
    "Second",
    "First",
  ]);
  await profile.close();
});

test("a file dropped on the editor opens as a document of its own", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste("// Mine");
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["\ufeff// Élève\r\nsig A {}"], "Dropped.ALS"));
    return transfer;
  });
  await playground.editor.dispatchEvent("drop", { dataTransfer });
  await playground.expectText("// Élève\nsig A {}");
  await playground.open("Saved", "Mine");
  await playground.expectText("// Mine");
});

const fileOf = (texts: string[]) => {
  const job = (text: string) => ({ engine: "alloy", verb: "run", options: {}, files: [{ name: "m.als", text }] });
  return JSON.stringify({ format: "smallscope-workspace", version: 1, jobs: texts.map(job) });
};
const large = (title: string, mebibytes: number) =>
  `// ${title}\n${`//${"x".repeat(1021)}\n`.repeat(mebibytes * 1024)}`;

test("an export with a document too large for a link opens whole", async ({ playground, page }) => {
  await playground.visit();
  await openFromDisk(playground, "all.smallscope", fileOf(["// Small", large("Large", 4.25)]));
  await expect(playground.notice).toContainText("Imported 2 documents");
  await playground.button("Open").click();
  const [, again] = await downloaded(page, () => playground.button("Export all").click());
  const texts: string[] = JSON.parse(String(again)).jobs.map((job: Job) => job.files[0]?.text);
  expect(texts.toSorted().join() === [large("Large", 4.25), "// Small"].join()).toBe(true);
});

test("a document that storage has no room for opens, can be exported, and holds up no other", async ({
  playground,
  page,
}) => {
  await playground.visit();
  await openFromDisk(playground, "all.smallscope", fileOf([large("Huge", 6), "// Small"]));
  await expect(playground.notice).toContainText(/Imported 1 document\..* no room for “Huge”/);
  await expect(page).toHaveTitle("Huge · smallscope");
  await expect(page.getByText("Not saved")).toBeVisible();
  await playground.button("Open").click();
  const [, again] = await downloaded(page, () => playground.button("Export all").click());
  expect(JSON.parse(String(again)).jobs.map((job: Job) => job.files[0]?.text.slice(0, 7))).toEqual([
    "// Huge",
    "// Smal",
  ]);
});

test("UTF-16 is read by its byte-order mark", async ({ playground }) => {
  await playground.visit();
  for (const order of ["little", "big"]) {
    const bytes = Buffer.from(`\ufeff// ${order} é𝔸\r\nsig A {}`, "utf16le");
    await openFromDisk(playground, "m.als", order === "big" ? bytes.swap16() : bytes);
    await playground.expectText(`// ${order} é𝔸\nsig A {}`);
    await expect(playground.notice).toBeHidden();
  }
});

test("replaced bytes are named, and their text is never offered under its file's name", async ({
  playground,
  page,
}) => {
  await playground.visit();
  await openFromDisk(playground, "m.als", Buffer.from("sig A {}\r\n// café", "latin1"));
  await playground.expectText("sig A {}\n// caf\ufffd");
  await expect(playground.notice).toContainText("m.als (first on line 2)");
  await playground.button("Add a file").click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), playground.button("Add from disk").click()]);
  await chooser.setFiles({ name: "lib.als", mimeType: "text/plain", buffer: Buffer.from("// é", "latin1") });
  await expect(playground.notice).toContainText("lib.als (first on line 1)");
  await page.reload();
  const [name] = await downloaded(page, () => playground.editor.press("ControlOrMeta+s"));
  expect(name).toBe("m-replaced.als");
});

test("a file that cannot be opened gets its message and leaves the text alone", async ({ playground }) => {
  const cases: [name: string, content: string | Buffer, message: string][] = [
    ["cut.smallscope", workspace.slice(0, 200), "cut off"],
    ["new.smallscope", workspace.replace('"version": 1', '"version": 2'), "newer version"],
    ["other.smallscope", "null", "not a workspace file"],
    ["odd.smallscope", workspace.replace('"repair"', '"prove"'), "prove"],
    ["bare.smallscope", '{"format":"smallscope-workspace","version":1,"jobs":[null]}', "files are missing"],
    ["huge.als", " ".repeat((16 << 20) + 1), "larger than the limit"],
    ["<b>.docx", "text", "No engine reads <b>.docx"],
  ];
  await playground.visit();
  await playground.paste("// Mine");
  for (const [name, content, message] of cases) {
    await openFromDisk(playground, name, content);
    await expect(playground.notice).toContainText(message);
    await playground.expectText("// Mine");
  }
});

test("text that was mostly deleted comes back from the history after a reload", async ({ playground, page }) => {
  const long = "// Mine\nsig Precious { worth: Int }";
  await playground.visit();
  await playground.paste(long);
  await playground.paste("// Oops");
  await page.reload();
  await playground.button("Open").click();
  await page.getByText("Earlier versions").click();
  await page.getByRole("list", { name: "Earlier versions" }).getByRole("button").first().click();
  await playground.expectText(long);
});

test("a deleted file comes back from the history", async ({ playground, page }) => {
  const files = [
    { name: "main.als", text: "// A main file that is most of the text" },
    { name: "lib.als", text: "// Lib" },
  ];
  await playground.visit(linkToJob({ engine: "alloy", verb: "run", options: {}, files }));
  await playground.showFile("lib.als");
  await playground.append("rary");
  page.once("dialog", (dialog) => dialog.accept());
  await playground.button("File actions").click();
  await playground.button("Delete").click();
  await playground.button("Open").click();
  await page.getByText("Earlier versions").click();
  await page.getByRole("list", { name: "Earlier versions" }).getByRole("button").first().click();
  await playground.showFile("lib.als");
  await playground.expectText("// Library");
});

test("the frozen history of version 1 opens", async ({ playground, page }) => {
  const entries = {
    "smallscope/draft/1-2": frozen("draft-v1.json"),
    "smallscope/history/1-2": frozen("history-v1.json"),
  };
  await page.addInitScript((entries) => location.host && Object.assign(localStorage, entries), entries);
  await playground.visit();
  await playground.button("Open").click();
  await page.getByText("Earlier versions").click();
  await page.getByRole("button", { name: "2 lines" }).click();
  await playground.expectText("// Earlier\nsig Node {}");
});
