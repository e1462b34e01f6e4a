// The main flows in Firefox. Playwright needs a build of its own, so Puppeteer drives the system's, over WebDriver BiDi.

import { strToU8, zipSync } from "fflate";
import { type Browser, launch, type Page } from "puppeteer-core";
import { answering, exam, marked } from "./models";
import { test as base, dropFile, expect, linkTo } from "./playground";

const VERDICT = '.results :is([data-tone="success"], [data-tone="finding"])';
/** The editor is in a shadow root. */
const LINE = "pierce/.cm-line";

class Tab {
  constructor(
    readonly page: Page,
    private readonly site: string,
  ) {}

  async visit(fragment = "") {
    await this.page.goto("about:blank");
    await this.page.goto(this.site + fragment);
  }

  press(button: string) {
    return this.page.locator(`::-p-xpath(//button[normalize-space()="${button}"])`).click();
  }

  /** Waits until the elements have this text among them. */
  async shows(selector: string, text: string | RegExp) {
    const texts = () => this.page.$$eval(selector, (all) => all.map((each) => each.textContent).join("\n"));
    await expect.poll(texts).toMatch(text);
  }

  async clickLine(number: number) {
    await this.page.locator(`${LINE}:nth-child(${number})`).click();
    await this.page.keyboard.press("End");
  }

  async sharedLink() {
    await this.press("Share");
    const link = () => this.page.$eval('input[aria-label="Link"]', ({ value }) => value.slice(value.indexOf("#")));
    await expect(async () => expect(await link()).toMatch(/^#v1/)).toPass();
    return link();
  }
}

const test = base.extend<{ tab: Tab }, { firefox: Browser }>({
  firefox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const firefox = await launch({ browser: "firefox", executablePath: process.env.FIREFOX, timeout: 120_000 });
      await use(firefox);
      await firefox.close();
    },
    { scope: "worker" },
  ],

  /** Fails the test on an error, uncaught or on the console. */
  tab: async ({ firefox, site }, use, info) => {
    const profile = await firefox.createBrowserContext();
    const page = await profile.newPage();
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.setDefaultTimeout(60_000);
    await page.setViewport({ width: 1280, height: 900 });
    await use(new Tab(page, site));
    if (info.status !== "passed") await page.screenshot({ path: `${info.outputPath("failed")}.png` });
    await profile.close();
    expect(faults).toEqual([]);
  },
});

test.skip(!process.env.FIREFOX, "There is no Firefox.");
// One after the other, in one browser.
test.describe.configure({ mode: "default" });

test("every engine gives a result, and Back leads to the first screen", async ({ tab }) => {
  await tab.visit();
  await tab.shows(".engines button", "Alloy");
  const engines = await tab.page.$$eval(".engines button", (all) => all.map((each) => each.textContent));
  for (const engine of engines) {
    await tab.page.locator(`[aria-label="${engine} examples"] li button`).click();
    await tab.shows(VERDICT, /\w/);
    await tab.page.evaluate(() => history.back());
  }
});

test("a model is repaired, edited, saved and shared", async ({ tab }) => {
  await tab.visit(linkTo("repair", marked));
  await tab.press("Apply");
  await tab.clickLine(2);
  await tab.page.keyboard.type(" // Mine");
  await tab.page.reload();
  await tab.shows(LINE, /\^link.*Mine/);
  await tab.press("Run");
  await tab.shows(VERDICT, "No counterexample");
  await tab.visit(await tab.sharedLink());
  await tab.shows(VERDICT, "No counterexample");
});

test("an exercise is handed out, solved and marked", async ({ tab }) => {
  const teachers = linkTo("run", "", {}, { files: exam("no iden & link") });
  await tab.visit(teachers);
  await tab.visit(await tab.sharedLink());
  await tab.shows(".atom", "Node$1");
  await tab.clickLine(5);
  await tab.page.keyboard.type(" + iden & ^link");
  await tab.press("Check my answer");
  await tab.shows(VERDICT, "Solved");
  const solved = await tab.sharedLink();

  await tab.visit(teachers);
  await tab.shows(VERDICT, /\w/);
  const zip = zipSync({ "a.txt": strToU8(solved), "b.als": strToU8(answering("no link")) });
  await tab.page.evaluate(dropFile, { name: "class.zip", bytes: [...zip] });
  await tab.shows(".class > header", "Solved: 1 of 2 submissions.");
  await tab.shows(".mistakes", "Should be allowed.");
});
