// Marking a class, and the goals that are for marking only.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { AxeBuilder } from "@axe-core/playwright";
import { strToU8, zipSync } from "fflate";
import { commandLine } from "./commandLine";
import { answering, exam } from "./models";
import { expect, linkTo, linkToJob, test } from "./playground";

const teachersLink = (starter?: string) => linkTo("run", "", {}, { files: exam(starter) });
const answer = (body: string) => strToU8(answering(body));

/** All the text in a student's link, sealed or not. */
function unsealed(link: string) {
  const read = (text: string) => inflateSync(Buffer.from(text.slice(text.indexOf("v1/") + 3), "base64url")).toString();
  const files: { name: string; text: string }[] = JSON.parse(read(link)).files;
  return read(link) + read(files.find(({ name }) => name === "exercise.sealed")?.text ?? "");
}

test("a dropped zip gets the table of `grade`, its mistakes in groups, and a way to each answer", async ({
  playground,
  page,
}, info) => {
  const zip = zipSync({
    "week/=ann.als": answer("no iden & ^link"),
    "week/<img id=markup>/mine.als": answer("no iden & link"),
    "week/cé.zip": zipSync({ "main.als": answer("all n: Node | n not in n.link") }),
    "week/cut.zip": zipSync({ "main.als": answer("") }).slice(0, 50),
    "week/eve.als": answer("no link"),
    "week/typo.als": answer("no lnk"),
  });
  await playground.visit(teachersLink());
  await playground.drop("class.zip", zip);
  await expect(page.locator(".class > header").getByRole("status")).toHaveText("Solved: 1 of 6 submissions.");
  const marks = page.getByRole("region", { name: "Marks" });
  await expect(marks.getByRole("row", { name: "cut.zip" })).toContainText("cut off or damaged");
  await expect(marks.getByRole("row", { name: "<img id=markup>" })).toContainText("unsolved1/201");
  await expect(page.locator("#markup")).toHaveCount(0);

  const groups = page.getByRole("list", { name: "Groups" }).locator("> li");
  await expect(groups).toHaveText([
    /^2 answers.*no iden & link.*This passes.*\^link.*Should be rejected/s,
    /^1 answer.*Should be allowed/s,
  ]);
  await expect(groups.first().locator(".atom")).toHaveCount(2);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);

  const [saved] = await Promise.all([page.waitForEvent("download"), playground.button("Export CSV").click()]);
  writeFileSync(info.outputPath("class.zip"), zip);
  const native = commandLine(`smallscope grade '${teachersLink()}' class.zip || true`, info.outputDir);
  expect(native).toContain("\n'=ann.als,solved,2,2,1,1,\n");
  expect(readFileSync(await saved.path(), "utf8")).toBe(`\ufeff${native}`);

  await playground.button("eve.als").click();
  await expect(page).toHaveTitle("eve.als: No circles · smallscope");
  await expect(playground.editor).toContainText("no link");
  await expect(playground.card("Not solved yet")).toContainText("Should be allowed.");
  await expect(playground.button("classified: met")).toBeVisible();
  expect(unsealed(await playground.sharedLink())).not.toContain("classified");
  await page.goBack();
  await expect(playground.button("eve.als")).toBeFocused();
});

test("a folder and a class list are marked, and an answer that never ends holds up no other", async ({
  playground,
  page,
}, info) => {
  const program = (body: string) => `pred p(int).\n${body}\n% HIDDEN\n`;
  const job = (text: string) => ({ engine: "alpha", verb: "run", options: {}, files: [{ name: "main.apl", text }] });
  await playground.visit(linkToJob({ ...job(`${program("p(1).")}? p(2).\n`), limits: { timeout: 1 } }));
  await playground.button("Share").click();
  await playground.button("Mark a class").click();
  mkdirSync(info.outputPath("in/b"), { recursive: true });
  writeFileSync(info.outputPath("in/a.apl"), program("p(X) :- p(X)."));
  writeFileSync(info.outputPath("in/b/mine.apl"), program("p(2)."));
  await playground.choose("Folder", info.outputPath("in"));
  const rows = page.getByRole("region", { name: "Marks" }).locator("tbody tr");
  await expect(rows).toHaveText([/^a\.aplundecided/, /^bsolved/]);

  const list = `Name;Link\r\nC;${linkToJob(job(program("p(3).")))}\r\nD;\r\n`;
  await playground.drop("list.csv", strToU8(list));
  await expect(rows).toHaveText([/^Cunsolved/, /^Dinvalid.*this row has no link/]);
  await expect(page.getByRole("list", { name: "Groups" })).toContainText("p(3).");
  await playground.drop("class.zip", strToU8("no zip"));
  await expect(rows).toHaveText([/cut off or damaged/]);
});

test("the teacher is told of shortcuts, and lines for marking only stay out of the students' link", async ({
  playground,
  page,
}) => {
  await playground.visit(teachersLink("no iden & ^link"));
  await expect(page).toHaveTitle("No circles (teacher's copy) · smallscope");
  await expect(page.getByText("The starter meets every goal.")).toBeVisible();
  await expect(page.getByText("For marking only: classified")).toBeVisible();
  expect(unsealed(await playground.sharedLink())).toMatch(/^(?!.*classified).*check right/s);

  await playground.editor.getByText("right").click();
  await playground.button("Marking only").click();
  await expect(page.getByText("For marking only: right, classified")).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).toMatch(/version\W+2/);
  await playground.button("Try it as a student").click();
  await expect(playground.card("No errors")).toContainText("Its goals are checked only when it is marked.");
  await expect(page.getByRole("region", { name: "Task" })).toBeFocused();
});
