import { readFileSync, writeFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { AxeBuilder } from "@axe-core/playwright";
import { commandLine } from "./commandLine";
import { expect, type Playground, test } from "./playground";

const ALLOY4FUN_MODEL = `sig Node { link: set Node }
pred loopFree {
  some link
}
//SECRET
pred intended { all n: Node | n not in n.link }
//SECRET
check loopFreeIsRight { loopFree iff intended }
`;

const MARKUP = "<img src=x onerror=alert(1)>";

async function expectAccessible({ page }: Playground) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
}

async function replace(playground: Playground, old: string, text: string) {
  await playground.editor.getByText(old).first().click();
  await playground.page.keyboard.press("End");
  await playground.page.keyboard.press("Shift+Home");
  await playground.page.keyboard.press("Backspace");
  await playground.page.keyboard.insertText(text);
}

async function linkForStudents(playground: Playground) {
  await playground.button("Copy link for students").click();
  await expect(playground.button("Copied")).toBeVisible();
  const link = await playground.page.evaluate(() => navigator.clipboard.readText());
  return link.slice(link.indexOf("#"));
}

test("an exercise goes from the teacher to the student and on to a grade", async ({ playground, page }, info) => {
  await playground.visit();
  await playground.chooseEngine("Alloy");
  await playground.paste(ALLOY4FUN_MODEL);
  await playground.button("Share").click();
  await playground.button("Make an exercise").click();
  await page.getByLabel("Title").fill("No loops");
  await page.getByLabel("Task").fill(`Forbid loops in \`link\`. ${MARKUP}`);
  for (const [index, hint] of ["A loop is a pair.", "Think of `iden`."].entries()) {
    await playground.button("Add a hint").click();
    await page.getByLabel(`Hint ${index + 1}`, { exact: true }).fill(hint);
  }
  await playground.editor.press("ControlOrMeta+Home");
  await playground.button("Lock").click();
  await playground.expectText(`// LOCKED\n${ALLOY4FUN_MODEL.replace("\n", "\n// OPEN\n")}`);
  await expect(page.getByText("Goals: loopFreeIsRight")).toBeVisible();
  await expect(page.getByText("concealed, not secret")).toBeVisible();
  await expectAccessible(playground);
  const exercise = await linkForStudents(playground);

  await page.evaluate(() => localStorage.clear());
  await playground.visit(exercise);
  const task = page.getByRole("region", { name: "Task" });
  await expect(page).toHaveTitle("No loops · smallscope");
  await expect(task).toContainText(`Forbid loops in link. ${MARKUP}`);
  await expect(page.getByRole("navigation", { name: "Files" }).getByRole("button")).toHaveCount(1);
  await expect(playground.card("Not solved yet")).toContainText("Should be rejected.");
  await expect(playground.card("Counterexample found")).toBeVisible();
  const given = await playground.text();
  expect(given).not.toContain("intended");

  await playground.editor.press("ControlOrMeta+a");
  await page.keyboard.press("Backspace");
  await playground.expectText(given);
  await playground.button("Hint 1 of 2").click();
  await expect(task.getByRole("listitem")).toHaveText(["A loop is a pair."]);

  await replace(playground, "some", "no link");
  await playground.button("Check my answer").click();
  await expect(playground.card("Not solved yet")).toContainText("Should be allowed.");
  await playground.button("Hint for my answer").click();
  await expect(playground.card("Not solved yet").getByRole("listitem").last()).toContainText("loopFree");
  await expectAccessible(playground);
  const wrong = await playground.copyLink();

  await playground.editor.getByText("no", { exact: true }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" & iden");
  await page.reload();
  await playground.button("Check my answer").click();
  await expect(playground.card("Solved")).toBeVisible();
  writeFileSync(info.outputPath("links.csv"), `name,link\n=first,${wrong}\nsecond,${await playground.copyLink()}\n`);

  const table = commandLine(`smallscope grade '${exercise}' links.csv`, info.outputDir);
  expect(table.split("\n")).toEqual([
    "submission,verdict,met,goals,loopFreeIsRight,remark",
    "'=first,unsolved,0,1,0,",
    "second,solved,1,1,1,",
    "",
  ]);
});

test("Share on a teacher's copy gives the students', unless the teacher's is asked for", async ({
  playground,
  page,
}) => {
  const filesOf = (link: string): { name: string; text: string }[] =>
    JSON.parse(inflateSync(Buffer.from(link.slice(link.indexOf("#v1/") + 4), "base64url")).toString()).files;
  await playground.visit();
  await playground.chooseEngine("Alloy");
  await playground.paste(ALLOY4FUN_MODEL);
  const ofModel = filesOf(await playground.copyLink());
  expect(ofModel.map(({ name }) => name)).toContain("exercise.sealed");
  expect(JSON.stringify(ofModel)).not.toContain("intended");

  await playground.button("Share").click();
  await playground.button("Make an exercise").click();
  await expect(playground.button("Copy link for students")).toBeEnabled();
  expect(JSON.stringify(filesOf(await playground.copyLink()))).not.toContain("intended");

  await playground.button("Share").click();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Case file", exact: true }).click();
  expect(readFileSync(await (await download).path(), "utf8")).not.toContain("intended");
  await expectAccessible(playground);
  await page.getByLabel("Which copy").selectOption({ label: "The teacher's, with nothing hidden" });
  const link = page.getByLabel("Link", { exact: true });
  await expect(link).toHaveValue(/#v1/);
  expect(filesOf(await link.inputValue())[0]?.text).toBe(ALLOY4FUN_MODEL);
});

test("an answer that leaves no instance is shown one that it should allow", async ({ playground, page }) => {
  await playground.visit();
  await playground.chooseEngine("Alloy");
  await playground.paste("sig Node { link: set Node }\nfact {\n  some Node\n}\n// HIDDEN\ncheck { no link & iden }");
  const link = await playground.copyLink();
  await playground.visit(link.slice(link.indexOf("#")));
  await replace(playground, "some", "no link");
  await playground.button("Check my answer").click();
  await expect(playground.card("Not solved yet")).toContainText("Should be allowed.");
  await expect(page.getByText("leave no instance in which link is not empty")).toBeVisible();
});

test("lines that the teacher hides are in no result", async ({ playground, page }) => {
  await playground.visit();
  await playground.chooseEngine("Threads");
  await playground.paste("int x;\nvoid set_thread() {\nx = 1;\n}\nvoid main() { set_thread(); assert(x != 1); }");
  await playground.button("Share").click();
  await playground.button("Make an exercise").click();
  await playground.editor.press("ControlOrMeta+End");
  await playground.button("Hide").click();
  await playground.visit(await linkForStudents(playground));
  await expect(playground.card("A schedule fails")).toContainText("(hidden)");
  await expect(page.getByText("x != 1")).toHaveCount(0);
  await replace(playground, "1", "x = 2;");
  await playground.button("Check my answer").click();
  await expect(playground.card("Solved")).toBeVisible();
});

test("every engine has an example, with the teacher's copy behind it", async ({ playground, page, site }) => {
  await page.goto(site);
  await expect(playground.button("Exercise")).toHaveCount(await playground.engineTabs.count());
  for (const button of await playground.button("Exercise").all()) {
    await button.click();
    await expect(playground.card("Not solved yet")).toContainText(/Should be (allowed|rejected)/);
    await expect(page.getByText("No problems")).toBeVisible();
    await playground.button("Back").click();
    await expect(playground.button("Copy link for students")).toBeEnabled();
    await playground.button("smallscope").click();
  }
});
