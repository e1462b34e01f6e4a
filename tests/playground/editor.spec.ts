import { marked, suspect, unmarked } from "./models";
import { expect, linkTo, test } from "./playground";

test("a misspelt name is underlined as it is typed, with the near name", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste("sig Person { friends: set Person }\n");
  await playground.append("/* 𝔸é */ fact { some frends }");
  const underline = page.locator(".cm-lintRange-error");
  await expect(underline).toHaveText("frends");
  await expect(playground.problems).toContainText(/2:22.*friends/);
  await underline.hover();
  await expect(page.locator(".cm-tooltip-lint")).toContainText("friends");

  await playground.problems.getByRole("button").click();
  await page.keyboard.type("friends");
  await expect(page.getByText("No problems")).toBeVisible();
  await expect(underline).toHaveCount(0);
});

test("warnings are underlined, and told once among the results", async ({ playground, page }) => {
  const unused = "sig Door {}\nfact { all spare: Door | one Door }\nrun {}\ncheck { lone Door }";
  await playground.visit(linkTo("run", unused, { explain: true }));
  const underlines = page.locator(".cm-lintRange-warning");
  await expect(playground.card("Instance found")).toContainText(/2:12Warning: .*spare/);
  await expect(playground.card("No counterexample")).not.toContainText("spare");
  await expect(playground.problems).toContainText("spare");
  await expect(page.getByText("No problems")).toHaveCount(0);
  await underlines.filter({ hasText: "spare" }).hover();
  await expect(page.locator(".cm-diagnostic-warning code").first()).toHaveText("spare");

  // Only a search can tell that a premise is never met, so that underline goes with the next edit.
  await playground.paste("sig Door {}\nfact { lone Door }\ncheck { #Door = 2 implies no Door }");
  await expect(page.getByText("No problems")).toBeVisible();
  await playground.button("Run").click();
  await expect(playground.card("No counterexample")).toContainText("Warning:");
  await expect(underlines).toHaveCount(1);
  await playground.append("\n");
  await expect(underlines).toHaveCount(0);
});

test("keywords, names and comments have different colours", async ({ playground }) => {
  await playground.visit(linkTo("run", "sig Node {} -- note"));
  const colourOf = (word: string) =>
    playground.editor.getByText(word).evaluate((token) => getComputedStyle(token).color);
  const colours = await Promise.all(["sig", "Node", "-- note"].map(colourOf));
  expect(new Set(colours).size).toBe(3);
});

test("the shortcut marks the selection, and unmarks it again", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste(unmarked);
  await playground.select(suspect);
  await page.keyboard.press("ControlOrMeta+e");
  await expect(playground.shaded).toHaveText(suspect);

  await playground.shaded.click();
  await expect(playground.button("Unmark")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+e");
  await playground.expectText(unmarked);
  await expect(playground.shaded).toHaveCount(0);
});

test("marking what is not an expression says so and changes nothing", async ({ playground }) => {
  await playground.visit();
  await playground.paste(unmarked);
  await playground.select("sig");
  await playground.button("Mark").click();
  await expect(playground.notice).toContainText(/expression/);
  expect(await playground.text()).toBe(unmarked);
});

test("a byte-order mark and CRLF in a link do not shift the edits", async ({ playground }) => {
  await playground.visit(linkTo("repair", `\ufeff${marked.replace("\n", " ").replaceAll("\n", "\r\n")}`));
  await expect(playground.shaded).toHaveText(suspect);
  await playground.button("Apply").click();
  await expect(playground.editor).toContainText("*/ all n: Node | n not in n.^link }");
});

test("markup in names, comments and strings stays text", async ({ playground, page }) => {
  const markup = "<img src=x id=markup><b id=markup>";
  const text = `// ${markup}\none sig A { label: String }\nrun { A.label = "${markup}" }`;
  await playground.visit(linkTo("run", "", {}, { files: [{ name: `${markup}.als`, text }] }));
  await expect(page.getByRole("banner")).toContainText(markup);
  await expect(playground.results.getByRole("img")).toContainText(markup);
  await playground.button("Tables").click();
  await expect(playground.results.getByRole("cell", { name: markup })).toBeVisible();
  await playground.append(" ");
  await playground.button("Open").click();
  await expect(page.getByRole("list", { name: "Saved" })).toContainText(markup);
  await expect(page.locator("#markup")).toHaveCount(0);
});
