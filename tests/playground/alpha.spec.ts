import { AxeBuilder } from "@axe-core/playwright";
import { expect, linkToJob, test } from "./playground";

const numbers = `nat : type. z : nat. s : nat -> nat.
pred even(nat).
even(z).
even(s(s(N))) :- even(N).
? even(N).
#check "small" 9 : even(N) => N = z.`;

function link(verb: string, text: string, options = {}, others: object[] = []) {
  return linkToJob({ engine: "alpha", verb, options, files: [{ name: "main.apl", text }, ...others] });
}

test("a derivation leads to the planted bug, and the checks pass once it is mended", async ({ playground, page }) => {
  await playground.visit();
  await playground.chooseEngine("αProlog");
  await playground.open("Examples", "A lambda calculus with a planted bug");
  await playground.button("Check all").click();
  const card = playground.card("Counterexample found");
  await expect(card).toContainText("preservation");
  await expect(card.getByRole("region", { name: "The conclusion fails" })).toContainText("no clause fits");
  await expect(playground.card("No counterexample")).toHaveCount(3);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  // The link selects the whole clause, so typing replaces it.
  await card.getByRole("region", { name: "The hypotheses hold" }).getByRole("button").first().click();
  await page.keyboard.insertText("typeof(G,app(F,A),T) :- typeof(G,F,arrow(S,T)), typeof(G,A,S).");
  await playground.button("Check all").click();
  await expect(playground.card("No counterexample")).toHaveCount(4);
});

test("a counterexample is a proof tree, and Repair mends the rule", async ({ playground, page }) => {
  const faulty = `${numbers.replace("s(s(N))", "s(s(M))").replace(/#check.*/, "")}
#check "apart" 5 : even(N), even(s(N)) => false.`;
  await playground.visit(link("check", faulty));
  await playground.button("Proof tree").click();
  await expect(page.getByRole("figure", { name: "Proof tree: The hypotheses hold" })).toContainText("even(z)");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  const repairOnly = async (names: string) => {
    await playground.button("Options").click();
    await page.getByLabel("Change only").fill(names);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Escape");
    await playground.button("Repair").click();
  };
  await repairOnly("odd");
  await expect(page.locator(".results")).toContainText("No predicate or function odd has a clause.");
  await repairOnly("even");
  await expect(playground.card("Repaired")).toContainText("even(s(s(N))) :- even(N).");
  await playground.button("Apply").click();
  await playground.button("Mutants").click();
  await expect(playground.card("Mutants")).toContainText(/notice \d+ of \d+ mutants/);
});

test("rules and reduction graphs are drawn, and saved as LaTeX", async ({ playground, page }) => {
  await playground.visit(link("rules", `${numbers}\npred step(nat,nat).\nstep(s(N),N).`));
  await expect(page.getByRole("figure", { name: "Rules of even" }).locator(".premises")).toHaveText(["", "even(N)"]);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await playground.button("Graph").click();
  await page.getByRole("textbox", { name: "Term" }).fill("s(s(z))");
  await playground.button("Draw the reductions").click();
  await expect(playground.card("Reduction graph").locator("svg text")).toContainText(["s(s(z))", "s(z)", "z"]);
  const saved = page.waitForEvent("download");
  await playground.button("LaTeX").click();
  expect((await saved).suggestedFilename()).toBe("graph.tex");
});

test("each query and check has a button, Next finds more, and a link repeats that", async ({ playground }) => {
  await playground.visit(link("run", numbers));
  await playground.button("Next answer").click();
  await expect(playground.card("Yes").locator("pre")).toHaveText("N = s(s(z))");
  await playground.button("Previous answer").click();
  await expect(playground.card("Yes").locator("pre")).toHaveText("N = z");

  await playground.button("Run check small").click();
  const values = playground.card("Counterexample found").locator("pre");
  await expect(values).toHaveText("N = s(s(z))");
  await playground.button("Next counterexample").click();
  await expect(values).toHaveText("N = s(s(s(s(z))))");
  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(values).toHaveText("N = s(s(s(s(z))))");

  await playground.button("Run query even(N)").click();
  await expect(playground.card("Yes").locator("pre")).toHaveText("N = z");
});

test("type errors show as one types, and goals can be asked", async ({ playground, page }) => {
  await playground.visit(link("run", '#use "numbers.apl".', {}, [{ name: "numbers.apl", text: numbers }]));
  const goal = page.getByRole("textbox", { name: "Goal" });
  await goal.fill("even(s(z))");
  await goal.press("Enter");
  await expect(playground.card("No")).toBeVisible();
  await goal.fill('X = "<b>bold</b>"');
  await playground.button("Ask").click();
  await expect(playground.card("Yes").locator("pre")).toHaveText('X = "<b>bold</b>"');
  await playground.append("\neven([]).");
  await expect(playground.problems).toContainText("expected type nat, but this list has type [_]");
});

test("a long search shows its depth and cases, and can be stopped", async ({ playground }) => {
  const trees = "t : type. l : t. n : (t,t) -> t. pred p(t). p(l). p(n(A,B)) :- p(A), p(B).";
  await playground.visit(link("check", `${trees}\n#check "endless" 100 : p(T) => p(T).`, { samples: 0 }));
  const figures = playground.card("Searching").getByRole("definition");
  await expect(figures).toHaveText([/^\d\d of 100$/, /^[1-9][\d,.]+[KM]?$/]);
  await playground.button("Stop").click();
  await expect(playground.card("Stopped")).toContainText(/searched completely up to depth \d\d/);
});

test("deep terms do not overflow the stack, and a loop ends at the memory budget", async ({ playground }) => {
  const deep = `nat : type. z : nat. s : nat -> nat.
pred deep(int,nat). deep(0,z) :- !. deep(N,s(M)) :- K is N - 1, deep(K,M).
pred loop. loop :- loop.
? deep(300000,M), deep(300000,N), a\\M = a\\N.
? X = ${"s(".repeat(490)}z${")".repeat(490)}.
? loop.
`;
  const job = { engine: "alpha", verb: "run", options: {}, files: [{ name: "main.apl", text: deep }] };
  await playground.visit(linkToJob({ ...job, limits: { memory_mb: 200 } }));
  await expect(playground.results.getByRole("heading")).toHaveText(["Yes", "Yes", "Undecided"]);
  await expect(playground.card("Undecided")).toContainText("memory budget of 200 MiB");
});

test("every tab is a part of the program, and an untested check is no success", async ({ playground }) => {
  const more = '#check "zero" 3 : even(N) => N = z.\n#check "one" 3 : even(s(z)) => even(z).';
  const definitions = numbers.slice(0, numbers.indexOf("?"));
  await playground.visit(link("check", definitions, {}, [{ name: "checks.apl", text: more }]));
  await expect(playground.card("Counterexample found")).toContainText("N = s(s(z))");
  await expect(playground.card("Nothing tested")).toHaveAttribute("data-tone", "undecided");
});

test("Next says when there is no more, and leaves the other cards", async ({ playground }) => {
  const checks = '#check "one" 3 : even(N) => N = s(s(z)).\n#check "fine" 3 : even(N) => even(N).';
  const finite = "nat : type. z : nat. s : nat -> nat.\npred even(nat).\neven(z).\neven(s(s(z))).\n";
  await playground.visit(link("check", finite + checks));
  await playground.button("Next counterexample").click();
  await expect(playground.card("Counterexample found")).toContainText("No further counterexample was found.");
  await expect(playground.button("Next counterexample")).toBeDisabled();
  await expect(playground.card("No counterexample")).toBeVisible();
});
