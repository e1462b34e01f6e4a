// Back, Forward and reload, and what stays in sight.

import { answering, exam } from "./models";
import { expect, linkTo, type Playground, test } from "./playground";

const PHONE = { width: 375, height: 667 };

async function studentsLink(playground: Playground) {
  await playground.visit(linkTo("run", "", {}, { files: exam() }));
  return playground.sharedLink();
}

test("Back and Forward go between the first screen, which lists saved work, and documents", async ({
  playground,
  page,
  site,
}) => {
  await page.goto(site);
  await playground.button("Try an example").click();
  await playground.paste("// Mine\nsig A {}");
  await page.goBack();
  await expect(page.getByRole("list", { name: "Your work" })).toContainText("Mine");
  await page.reload();
  await expect(playground.button("Try an example")).toBeVisible();
  await page.goForward();
  await playground.expectText("// Mine\nsig A {}");

  await playground.button("Share").click();
  await playground.button("Make an exercise").click();
  await expect(page).toHaveTitle("Mine (teacher's copy) · smallscope");
  await page.reload();
  await playground.button("Back").click();
  await expect(page).toHaveTitle("Mine · smallscope");
  await playground.button("smallscope").click();
  await page.getByRole("list", { name: "Your work" }).getByRole("button").click();
  await playground.expectText("// Mine\nsig A {}");
});

test("on a phone a lesson keeps its step and stays in sight, and its buttons have names", async ({
  playground,
  page,
}) => {
  await page.setViewportSize(PHONE);
  await playground.visit();
  await playground.button("Take the lesson").click();
  const lesson = page.getByRole("region", { name: "Lesson" });
  await expect(lesson.locator(":focus")).toBeVisible();
  await playground.button("Next lesson step").click();
  await page.reload();
  await expect(lesson).toContainText("2 of 7");
  await expect(playground.button("Locate").getByText("Locate")).toBeVisible();
  await playground.button("Run").click();
  await expect(playground.card("Counterexample found").getByRole("heading")).toBeInViewport();
  await expect(lesson).toBeInViewport({ ratio: 0.9 });
});

test("a student sees the task first, is told of locked lines, and is offered the saved answer", async ({
  playground,
  page,
}) => {
  const link = await studentsLink(playground);
  await page.setViewportSize(PHONE);
  await playground.visit(`${link}).`);
  await expect(playground.card("Not solved yet")).toBeVisible();
  await expect(page.getByRole("region", { name: "Task" })).toBeInViewport({ ratio: 1 });
  await playground.button("Hint 1 of 2").click();
  await playground.button("Hint 2 of 2").click();
  await expect(page.locator(".ladder :focus")).toContainText("Two.");

  await playground.editor.getByText("acyclic").click();
  await page.keyboard.type("x");
  await expect(page.getByText("The shaded lines are locked.")).toBeVisible();
  await playground.editor.getByText("some").click();
  await page.keyboard.press("ControlOrMeta+Shift+K");
  await page.keyboard.type("no link");
  await expect.poll(() => playground.text()).toContain(answering("no link").trim());

  await playground.visit(link);
  await expect(playground.editor).toContainText("some link");
  await playground.button("Open my answer").click();
  await expect(playground.editor).toContainText("no link");
});

test("results keep their room beside the teacher's panel, and locking a line leaves the view", async ({
  playground,
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  const [main, brief] = exam();
  const long = { name: "main.als", text: `${"// A line\n".repeat(200)}// The last\n${main?.text}` };
  await playground.visit(linkTo("run", "", {}, { files: [long, brief] }));
  await expect(playground.card("Counterexample found").first()).toBeVisible();
  expect((await playground.results.boundingBox())?.height).toBeGreaterThan(300);
  await expect(playground.button("Repair")).toBeInViewport({ ratio: 1 });

  await playground.editor.press("ControlOrMeta+End");
  await playground.editor.getByText("// The last").click();
  await playground.button("Lock").click();
  await expect(page.locator(".cm-locked", { hasText: "The last" })).toBeInViewport();

  await playground.button("Settings").click();
  await page.getByRole("combobox", { name: "Theme" }).focus();
  await page.keyboard.press("Escape");
  await expect(playground.button("Settings")).toBeFocused();
});

test("an embed far down a page leaves that page where it is", async ({ playground, page, site }) => {
  const frame = `<iframe src="${site}?embed${linkTo("run", "one sig Slide {}", {}, { view: { result: "1" } })}"></iframe>`;
  const body = `<link rel="icon" href="data:,"><div style="height: 5000px"></div>${frame}`;
  await page.route(`${site}course.html`, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(`${playground.site}course.html`);
  await expect(page.frameLocator("iframe").getByRole("heading", { name: "Instance found" })).toBeVisible();
  expect(await page.evaluate(() => scrollY)).toBe(0);
});
