// The site as a whole, with whichever engines it was built with.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, linkTo, test } from "./playground";

const dist = new URL("../../dist/", import.meta.url);
const gzippedKilobytes = (path: string) => gzipSync(readFileSync(new URL(path, dist))).length / 1000;

test("the first screen gives a result in one click", async ({ playground, page, site }) => {
  await page.goto(site);
  await playground.button("Try an example").click();
  await expect(playground.results.locator('[data-tone="success"], [data-tone="finding"]').first()).toBeVisible();
});

test("the gallery is searched, and leaves the open document as it is", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste("// Mine");
  await playground.button("smallscope").click();
  await page.getByRole("searchbox").fill("alloy CABBAGE");
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([/^Crossing the river/]);
  await page.getByRole("searchbox").fill("zzzz");
  await expect(page.getByText("No example has these words")).toBeVisible();
  await playground.chooseEngine("Alloy");
  await playground.expectText("// Mine");
});

test("each engine keeps its own document", async ({ playground }) => {
  await playground.visit();
  const names = await playground.engineTabs.allInnerTexts();
  for (const name of names) {
    await playground.chooseEngine(name);
    await playground.paste(`// In ${name}`);
  }
  for (const name of names) {
    await playground.chooseEngine(name);
    await playground.expectText(`// In ${name}`);
  }
});

test("an embedded case runs without the masthead, and leads to the whole page", async ({ playground, page, site }) => {
  await playground.visit(linkTo("run", "one sig Slide {}"));
  await playground.button("Share").click();
  await playground.button("QR code").click();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await playground.button("Embed").click();
  const html = await page.getByRole("textbox", { name: "HTML to embed" }).inputValue();
  await page.route(`${site}course.html`, (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto(`${site}course.html`);

  const frame = page.frameLocator("iframe");
  await expect(frame.getByRole("article").filter({ hasText: "Slide$0" })).toBeVisible();
  await expect(frame.getByRole("banner")).toHaveCount(0);
  const opening = page.context().waitForEvent("page");
  await frame.getByRole("button", { name: "Open in smallscope" }).click();
  await expect((await opening).getByRole("banner")).toContainText("model.als");
});

test("the manual is in the site, and its links lead somewhere", async ({ playground, page, site }) => {
  await playground.visit();
  await page.goto(site + (await page.getByRole("link", { name: "Manual" }).getAttribute("href")));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Playground");
  const addresses = (selector: string) =>
    page.locator(selector).evaluateAll((links: HTMLAnchorElement[]) => links.map(({ href }) => href));
  const linked = new Set<string>();
  for (const address of await addresses("nav li a")) {
    await page.goto(address);
    for (const link of await addresses("a")) if (link.startsWith(new URL(site).origin)) linked.add(link);
  }
  for (const link of linked) await expect(await page.request.get(link), link).toBeOK();
});

test("the editor stays within its size budget", async ({ playground, page, site }) => {
  const fetched = new Set(["index.html"]);
  page.on("request", (request) => request.url().includes("/assets/") && fetched.add(request.url().slice(site.length)));
  await playground.visit(linkTo("outline", "sig A {}", {}, { options: undefined }));
  await expect(page.getByText("No problems")).toBeVisible();
  // Fonts hold nothing up: until they arrive, text is set in the system's.
  const forEditor = [...fetched].filter((path) => !/\.(wasm|woff2)$/.test(path)).map(gzippedKilobytes);
  expect(forEditor.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(250);
});
