import { unmarked } from "./models";
import { expect, linkTo, test } from "./playground";

const family = `abstract sig Person { parent: lone Person }
one sig Ann, Bob extends Person {}
run Family { parent = Ann -> Bob }
run Nobody { no Person }`;

test("a run shows its instance as a graph and as tables", async ({ playground }) => {
  await playground.visit(linkTo("run", family));
  await expect(playground.results.getByRole("heading")).toHaveText(["Instance found", "No instance"]);
  const card = playground.card("Instance found");
  await expect(card.locator(".atom")).toHaveText(["Ann$0", "Bob$0"]);
  await expect(card.locator(".edge")).toHaveCount(1);
  await playground.button("Tables").click();
  await expect(card.getByRole("table", { name: "parent" }).locator("th, td")).toHaveText(["Ann$0", "Bob$0"]);
});

test("one command can be checked alone, and a link repeats just that", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste(unmarked);
  await page.getByRole("combobox", { name: "Command" }).selectOption("check NoCycle");
  await playground.button("Check").click();
  await expect(playground.results.getByRole("heading")).toHaveText(["Counterexample found"]);

  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(playground.results.getByRole("heading")).toHaveText(["Counterexample found"]);
  await expect(playground.button("Check")).toBeVisible();
});

test("the chosen command stays chosen as the text around it changes", async ({ playground, page }) => {
  const choice = page.getByRole("combobox", { name: "Command" });
  const runOn = async (...commands: string[]) => {
    await playground.paste(["sig A {}", ...commands].join("\n"));
    await playground.editor.press("ControlOrMeta+Enter");
  };
  const verdicts = playground.results.getByRole("heading");
  await playground.visit(linkTo("run", "sig A {}\nrun { some A }\ncheck { no A }", { command: "1" }));
  await expect(choice).toHaveValue("1");

  await runOn("check { A in A }", "run { some A }", "check { no A }");
  await expect(playground.card("Counterexample found")).toContainText("check$3");
  await runOn("check { A in A }", "run { some A }", "check { no A } for 0");
  await expect(playground.card("No counterexample")).toContainText("check$3");
  await runOn("check { A in A }", "run { some A }", "check Empty { no A }");
  await expect(playground.card("Counterexample found")).toContainText("Empty");
  await runOn("check Empty { no A } for 0", "check { A in A }", "run { some A }", "run { some A - A }");
  await expect(verdicts).toHaveText(["No counterexample"]);
  await expect(choice).toHaveValue("0");

  await runOn("check { A in A }", "run { some A }");
  await expect(verdicts).toHaveText(["No counterexample", "Instance found"]);
  await expect(choice).toHaveValue("");
});

test("several instances can be paged through", async ({ playground }) => {
  await playground.visit();
  await playground.paste("lone sig A {}\nrun {}");
  await playground.setOption("Instances to show", "5");
  await playground.button("Run").click();
  await expect(playground.results).toContainText("1 of 2");
  await playground.button("Tables").click();
  const first = await playground.results.getByRole("cell").innerText();
  await playground.button("Next instance").click();
  await expect(playground.results.getByRole("cell")).toHaveText(first === "empty" ? "A$0" : "empty");
});

test("a syntax error is reported at its place", async ({ playground }) => {
  await playground.visit(linkTo("run", "sig A {}\nfact { some A + }\nrun {}"));
  await expect(playground.card("Error")).toContainText("2:17");
});

test("a higher-order quantifier gets its own message", async ({ playground }) => {
  await playground.visit(linkTo("run", "sig A {}\nrun { all r: A -> A | some r or no r }"));
  await expect(playground.results.getByRole("article").filter({ hasText: /higher-order/i })).toBeVisible();
});

test("a scope too large for memory gets its own message", async ({ playground }) => {
  await playground.visit(linkTo("run", "sig A { r: A -> A -> A }\nrun { some r } for 150"));
  await expect(playground.card("Undecided")).toContainText("memory budget");
});

test("the deepest nesting allowed fits the worker's stack", async ({ playground }) => {
  const nested = (depth: number) => `sig A {}\nrun { some ${"(A + ".repeat(depth)}A${")".repeat(depth)} }`;
  await playground.visit(linkTo("run", nested(200)));
  await expect(playground.card("Instance found")).toBeVisible();
  await playground.visit(linkTo("run", nested(5000)));
  await expect(playground.card("Error")).toContainText(/nest/);
});
