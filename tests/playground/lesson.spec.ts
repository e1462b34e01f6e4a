import { expect, test } from "./playground";

test("the Alloy lesson can be followed to its end", async ({ playground, page, site }) => {
  const lesson = page.getByRole("region", { name: "Lesson" });
  const next = async (words: string) => {
    await playground.button("Next lesson step").click();
    await expect(lesson).toContainText(words);
  };
  await page.goto(site);
  await page.getByRole("region", { name: "Alloy examples" }).getByRole("button", { name: "Lesson" }).click();
  await expect(page).toHaveTitle(/^Mark the fault yourself/);

  await next("Press Run");
  await playground.button("Run").click();
  await expect(playground.results.getByRole("heading")).toHaveText(["Counterexample found", "Instance found"]);

  await next("Press Locate");
  await playground.button("Locate").click();
  await expect(playground.card("Suspects")).toContainText("requires.course");

  await next("press Mark");
  await playground.select("requires.course");
  await playground.button("Mark").click();
  await expect(playground.shaded).toHaveText("requires.course");
  await playground.button("Repair").click();
  await expect(playground.card("Repaired")).toBeVisible();

  await next("Press Apply");
  await playground.button("Apply").click();
  await playground.paste((await playground.text()).replace("for 4", "for 8"));
  await playground.button("Run").click();
  await expect(playground.results.getByRole("heading")).toHaveText(["No counterexample", "Instance found"]);

  await next("Press Mutants");
  const score = async () => {
    await playground.button("Mutants").click();
    await expect(playground.results).not.toContainText("has changed");
    return Number.parseFloat(await playground.card("Mutation score").getByRole("definition").first().innerText());
  };
  const before = await score();
  await playground.paste((await playground.text()).replace(/^check .*\n/m, ""));
  expect(await score()).toBeLessThan(before);

  await playground.button("Close the lesson").click();
  await expect(lesson).toHaveCount(0);
});

test("every engine has a lesson, whose links open examples", async ({ playground, page }) => {
  await playground.visit();
  const lesson = page.getByRole("region", { name: "Lesson" });
  for (const name of await playground.engineTabs.allInnerTexts()) {
    await playground.chooseEngine(name);
    await playground.button("Take the lesson").click();
    const steps = Number(/1 of (\d+)/.exec(await lesson.locator(".pager").innerText())?.[1]);
    expect(steps, name).toBeGreaterThan(2);
    for (let step = 0; step < steps; step++) {
      for (const example of await lesson.locator("[data-example]").all()) {
        await playground.append(" ");
        await example.click();
        await expect(page.getByText("Not edited"), name).toBeVisible();
      }
      await playground.button("Next lesson step").click();
      await expect(lesson).toContainText(`${((step + 1) % steps) + 1} of ${steps}`);
    }
  }
});
