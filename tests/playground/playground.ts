// Every test gets the built site, served from a sub-folder, and a fresh browser profile.

import { deflateSync } from "node:zlib";
import { test as base, expect, type FileChooser, type Page } from "@playwright/test";
import { preview } from "vite";

export { expect };

/** The page, as a user sees it. */
export class Playground {
  readonly editor;
  readonly results;
  readonly notice;
  readonly shaded;
  readonly problems;
  readonly engineTabs;
  /** The errors that a test provokes on purpose. Any other on the console fails it. */
  expectedErrors?: RegExp;

  constructor(
    readonly page: Page,
    readonly site: string,
  ) {
    this.editor = page.getByRole("textbox", { name: /^Source of / });
    this.results = page.getByRole("region", { name: "Results" });
    this.engineTabs = page.getByRole("navigation", { name: "Engines" }).getByRole("button");
    this.notice = page.getByRole("alert");
    this.shaded = page.locator(".cm-shaded");
    this.problems = page.getByRole("region", { name: "Problems" });
  }

  /** Loads the page afresh, as a click on a link elsewhere does. From the first screen it goes on to the first engine. */
  async visit(fragment = "") {
    await this.page.goto("about:blank");
    await this.page.goto(this.site + fragment);
    const firstScreen = this.button("Try an example");
    await expect(this.editor.or(firstScreen)).toBeVisible();
    if (await firstScreen.isVisible()) await this.engineTabs.first().click();
    await expect(this.editor).toBeVisible();
  }

  async chooseEngine(name: string) {
    const tab = this.engineTabs.filter({ hasText: name });
    await tab.click();
    await expect(tab).toHaveAttribute("aria-current", "true");
  }

  async showFile(name: string) {
    await this.page.getByRole("navigation", { name: "Files" }).getByText(name, { exact: true }).click();
    await expect(this.editor).toHaveAccessibleName(`Source of ${name}`);
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** The result with this title. */
  card(title: string) {
    return this.results
      .getByRole("article")
      .filter({ has: this.page.getByRole("heading", { name: title, exact: true }) });
  }

  async text() {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  async expectText(text: string) {
    await expect.poll(() => this.text()).toBe(text);
  }

  /** Replaces the whole text. */
  async paste(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.editor.press("ControlOrMeta+v");
    await this.expectText(text);
  }

  async append(text: string) {
    await this.editor.press("ControlOrMeta+End");
    await this.page.keyboard.insertText(text);
  }

  /** Selects the first occurrence of `part`, with the arrow keys. */
  async select(part: string) {
    const text = await this.text();
    expect(text).toContain(part);
    await this.editor.press("ControlOrMeta+Home");
    for (const _ of text.slice(0, text.indexOf(part))) await this.page.keyboard.press("ArrowRight");
    for (const _ of part) await this.page.keyboard.press("Shift+ArrowRight");
  }

  async open(list: "Examples" | "Saved", title: string) {
    await this.button("Open").click();
    await this.page.getByRole("list", { name: list }).getByText(title, { exact: true }).click();
    await expect(this.page).toHaveTitle(`${title} · smallscope`);
  }

  async setOption(label: string, value: string) {
    await this.button("Options").click();
    await this.page.getByRole("combobox", { name: label }).selectOption({ label: value });
    await this.page.keyboard.press("Escape");
  }

  async setDepth(depth: number) {
    await this.page.getByRole("combobox", { name: "Depth" }).selectOption({ label: String(depth) });
  }

  /** Presses a button that asks for files, and gives it these. */
  async choose(button: string, files: Parameters<FileChooser["setFiles"]>[0]) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.button(button).click()]);
    await chooser.setFiles(files);
  }

  async drop(name: string, bytes: Uint8Array) {
    await this.page.evaluate(dropFile, { name, bytes: [...bytes] });
  }

  /** The fragment that Share shows. */
  async sharedLink() {
    await this.button("Share").click();
    const field = this.page.getByRole("textbox", { name: "Link", exact: true });
    await expect(field).toHaveValue(/#v1/);
    const link = await field.inputValue();
    await this.page.keyboard.press("Escape");
    return link.slice(link.indexOf("#"));
  }

  async copyLink() {
    await this.button("Share").click();
    await this.button("Copy").click();
    await expect(this.button("Copied")).toBeVisible();
    await this.page.keyboard.press("Escape");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/** Runs in the page. */
export function dropFile({ name, bytes }: { name: string; bytes: number[] }) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
  const drop = Object.defineProperty(new Event("drop", { bubbles: true }), "dataTransfer", { value: dataTransfer });
  document.querySelector("main")?.dispatchEvent(drop);
}

/** A link made as the manual describes, without the code under test. */
export function linkToJob(job: object) {
  return `#v1/${deflateSync(JSON.stringify(job)).toString("base64url")}`;
}

/** A link to an Alloy model. */
export function linkTo(verb: string, text: string, options = {}, rest = {}) {
  return linkToJob({ engine: "alloy", verb, options, files: [{ name: "model.als", text }], ...rest });
}

export const test = base.extend<{ playground: Playground }, { site: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const server = await preview({ base: "/any/sub-folder/", preview: { host: "127.0.0.1", port: 0 } });
      await use(server.resolvedUrls?.local[0] ?? "");
      await server.close();
    },
    { scope: "worker" },
  ],

  /** Fails the test on an error, uncaught or on the console, or on a request outside the site's folder. */
  playground: async ({ page, site }, use) => {
    const playground = new Playground(page, site);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      const isError = message.type() === "error" || /Content.Security.Policy/.test(message.text());
      if (isError && !playground.expectedErrors?.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => request.url().startsWith(site) || faults.push(`Requested ${request.url()}`));
    page.on("response", (response) => response.status() < 400 || faults.push(`Missing ${response.url()}`));
    await use(playground);
    expect(faults).toEqual([]);
  },
});
