import { countless, marked } from "./models";
import { expect, linkTo, test } from "./playground";

test("diagnostics arrive during a search, and Stop ends its worker", async ({ playground, page }) => {
  await playground.visit(linkTo("run", countless, { count: true }));
  await expect(playground.card("Searching")).toContainText("so far");
  await playground.append("\nfact { some Nod }");
  await expect(playground.problems).toContainText("Nod");

  const ended = Promise.any(page.workers().map((worker) => worker.waitForEvent("close")));
  await playground.button("Stop").click();
  await expect(playground.card("Stopped")).toContainText("so far");
  await ended;

  await playground.paste(marked);
  await playground.button("Repair").click();
  await expect(playground.card("Repaired")).toBeVisible();
});

test("a crashed worker leaves the text alone, and the next search works", async ({ playground, page }) => {
  playground.expectedErrors = /panicked/;
  await playground.visit();
  await playground.paste(marked);
  await expect(playground.shaded).toHaveText("n not in n.link");

  // The engine panics when it cannot post a report.
  for (const worker of page.workers()) {
    await worker.evaluate(() => {
      const post = self.postMessage.bind(self);
      self.postMessage = (message: object) => post("report" in message ? Symbol("not cloneable") : message);
    });
  }
  await playground.button("Repair").click();
  await expect(playground.card("The search failed")).toContainText("crashed");
  expect(await playground.text()).toBe(marked);

  // The spare was broken too.
  await expect(async () => {
    await playground.button("Start again").click();
    await expect(playground.results).toHaveAttribute("aria-busy", "false");
    expect(await playground.card("Repaired").count()).toBe(1);
  }).toPass();
});

test("an engine that cannot be loaded says so, and is tried again", async ({ playground, context }) => {
  playground.expectedErrors = /Failed to load resource/;
  await context.route("**/*.wasm", (route) => route.abort());
  await playground.visit();
  await expect(playground.notice).toContainText("could not be loaded");

  await context.unrouteAll();
  await playground.paste(marked);
  await playground.button("Repair").click();
  await expect(playground.card("Repaired")).toBeVisible();
});
