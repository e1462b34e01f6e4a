import { expect, linkTo, type Playground, test } from "./playground";

const files = [
  { name: "main.als", text: "open people\nopen util/boolean\nrun { some Person.friends and isTrue[True] }" },
  { name: "people.als", text: "module people\nsig Person { friends: set Person, pet: Pet }\nsig Pet { food: Int }" },
];

const NOTES = "---\ntitle: Pets\n---\nA pet is some animal.\n```alloy\nsig Pet {}\nrun { some Pet }\n```";

/** The help is fetched when the editor is first used. */
async function openWithHelp(playground: Playground, files: object[]) {
  await playground.visit(linkTo("run", "", {}, { files }));
  await expect(playground.card("Instance found")).toBeVisible();
  await playground.editor.focus();
  await expect(playground.editor).toHaveAttribute("aria-autocomplete", "list");
}

async function middleOf({ editor }: Playground, word: string) {
  return editor.evaluate((content, word) => {
    const [walker, range] = [document.createTreeWalker(content, NodeFilter.SHOW_TEXT), document.createRange()];
    while (walker.nextNode() && !walker.currentNode.textContent?.includes(word));
    const start = walker.currentNode.textContent?.indexOf(word) ?? 0;
    range.setStart(walker.currentNode, start);
    range.setEnd(walker.currentNode, start + word.length);
    const { x, y, width, height } = range.getBoundingClientRect();
    return [x + width / 2, y + height / 2] as const;
  }, word);
}

test("a name shows its type, and leads to its declaration in another file", async ({ playground, page }) => {
  await openWithHelp(playground, files);
  const point = await middleOf(playground, "friends");
  await page.mouse.move(...point);
  await expect(page.getByRole("tooltip")).toContainText("sig Person { friends: set Person }");
  await expect(page.getByRole("tooltip")).toContainText("Type: people/Person -> people/Person");

  await page.keyboard.down("ControlOrMeta");
  await page.mouse.click(...point);
  await page.keyboard.up("ControlOrMeta");
  await expect(playground.editor).toHaveAccessibleName("Source of people.als");
  await expect(playground.editor).toBeFocused();
  await page.keyboard.insertText("pals");
  expect(await playground.text()).toContain("{ pals: set Person");
});

test("the keyboard does the same, and the library is named", async ({ playground, page }) => {
  await openWithHelp(playground, files);
  await playground.select("isTrue");
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("tooltip")).toContainText("From util/boolean");
  await page.keyboard.press("ControlOrMeta+b");
  await expect(playground.notice).toContainText("pred isTrue[b: Bool] is in the built-in module util/boolean");
});

test("completion follows types in an unfinished paragraph, and leaves Enter alone", async ({ playground, page }) => {
  await openWithHelp(playground, files);
  const options = page.getByRole("listbox", { name: "Completions" }).locator(".cm-completionLabel");
  await playground.append("\nfact { all p: Person | some p.pet");
  await page.keyboard.type(".");
  await expect(options.first()).toHaveText("food");
  await expect(options.filter({ hasText: "friends" })).toHaveCount(0);
  await expect(async () => {
    await page.keyboard.press("ArrowDown");
    await expect(page.getByRole("option", { name: /^food/, selected: true })).toBeVisible({ timeout: 200 });
  }).toPass();
  await page.keyboard.press("Tab");
  await page.keyboard.type(" and no Pet");
  await expect(options.first()).toHaveText("Pet");
  await page.keyboard.press("Enter");
  expect(await playground.text()).toMatch(/some p\.pet\.food and no Pet\n\s*$/);
});

test("in Markdown only the fences are Alloy", async ({ playground, page }) => {
  await openWithHelp(playground, [{ name: "pets.md", text: NOTES }]);
  await expect(playground.editor.getByText("some", { exact: true })).toHaveCount(1);
  await playground.select("some Pet");
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("tooltip")).toContainText("sig Pet");
});

test("a rename reaches every tab, unless it would change the model", async ({ playground, page }) => {
  await openWithHelp(playground, files);
  const renameTo = async (name: string) => {
    await playground.select("friends");
    await page.keyboard.press("F2");
    await expect(page.getByLabel("New name")).toHaveValue("friends");
    await page.getByLabel("New name").fill(name);
    await page.keyboard.press("Enter");
  };
  await renameTo("pet");
  await expect(playground.notice).toContainText("already has a field");
  await renameTo("pals");
  await expect(playground.notice).toContainText("Renamed in main.als, people.als.");
  expect(await playground.text()).toContain("Person.pals and");

  await playground.select("pals");
  await page.keyboard.press("Shift+F12");
  await expect(page.getByLabel("2 references")).toBeFocused();
  await page.getByRole("option", { name: /people.als:2.*pals: set Person/ }).click();
  await expect(playground.editor).toHaveAccessibleName("Source of people.als");
});

test("errors and the list of paragraphs survive a syntax error", async ({ playground, page }) => {
  await openWithHelp(playground, [{ name: "m.als", text: "sig A {}\nrun { some A }" }]);
  await playground.append("\nfact { some ( }\npred late { no Typo }");
  await expect(playground.editor.locator(".cm-lintRange-error")).toHaveText(["}", "Typo"]);
  await page.keyboard.press("ControlOrMeta+Shift+o");
  await expect(page.getByLabel("Go to").getByRole("option")).toHaveText([/^A/, /^run\$1/, /^fact/, /^late/]);
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await expect(playground.editor).toBeFocused();
  await page.keyboard.insertText("early");
  expect(await playground.text()).toContain("pred early {");
});
