// What a result is of, and whether that still stands.

import { expect, linkTo, test } from "./playground";

test("a result names its file and command, and says what has changed since", async ({ playground, page }) => {
  const files = [
    { name: "main.als", text: "sig A {}\nrun show {}" },
    { name: "other.als", text: "sig B { f: Missing }" },
  ];
  await playground.visit(linkTo("run", "", {}, { files }));
  await expect(playground.card("Instance found")).toContainText("run show · main.als");
  await expect(playground.problems).toContainText("other.als:1:12");
  await expect(playground.results).not.toContainText("changed");

  await playground.setDepth(4);
  await expect(playground.results).not.toContainText("changed");
  await playground.setOption("Instances to show", "5");
  await expect(playground.results).toContainText("The options have changed");
  await playground.button("Run").click();
  await expect(playground.results).not.toContainText("changed");

  await playground.showFile("other.als");
  await page.locator(".cm-lintRange-error").hover();
  await expect(page.locator(".cm-tooltip-lint code").first()).toHaveText("Missing");
  await playground.button("File actions").press("Enter");
  await playground.button("Make main").click();
  await expect(playground.results).toContainText("The files have changed");
});

test("a long search names the command that it is at", async ({ playground }) => {
  const pigeons = "sig P { h: H } sig H {}\nrun easy {}\nrun hard { all x: H | lone h.x } for exactly 16 P, 15 H";
  await playground.visit(linkTo("run", pigeons, { symmetry: 0 }));
  await expect(playground.card("Searching")).toContainText("run hard · model.als");
  await playground.button("Stop").click();
});

test("a second repair takes the place of the first, and the keyboard undoes it", async ({ playground, page }) => {
  const marked = "// Mark the fault\nsig A { r: set A }\npred p { {#m#() no r} }\ncheck { p implies some A }\nrun p";
  await playground.visit(linkTo("repair", marked));
  await playground.button("Apply").click();
  await expect(playground.button("Undo")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+z");
  await playground.expectText(marked);

  await playground.button("Apply").click();
  const first = await playground.text();
  await playground.button("Next repair").click();
  await playground.button("Apply").click();
  expect([first, marked]).not.toContain(await playground.text());
  await playground.button("Undo").click();
  await playground.expectText(marked);

  // Typing over highlighted text must not bring an error on the console.
  await playground.select("Mark the");
  await page.keyboard.type("Find the");
  await expect(playground.editor).toContainText("Find the fault");
});
