import { farFromRepair, faulty, marked, unmarked } from "./models";
import { expect, linkTo, linkToJob, test } from "./playground";

test("a correct model is told so, and its marks can be removed", async ({ playground }) => {
  await playground.visit(linkTo("repair", faulty("{#m#() no iden & ^link}")));
  await expect(playground.card("Already correct")).toBeVisible();
  await playground.button("Remove marks").click();
  await expect(playground.editor).not.toContainText("#m#");
});

test("an exhausted search gives its depth", async ({ playground }) => {
  await playground.visit(linkTo("repair", farFromRepair, { strategy: "beafix", depth: 1 }));
  await expect(playground.card("No repair within this depth")).toContainText(/\b1\b/);
  await expect(playground.button("Apply")).toHaveCount(0);
});

test("a mark that cannot matter is told apart from an exhausted search", async ({ playground }) => {
  await playground.visit(linkTo("repair", `${unmarked}\npred unused { {#m#() some Node} }`));
  await expect(playground.card("No repair at these marks")).toBeVisible();
});

test("a search that reaches its time limit has timed out", async ({ playground }) => {
  await playground.visit();
  await playground.paste(farFromRepair);
  await playground.setDepth(5);
  await playground.setOption("Strategy", "BeAFix's mutations");
  await playground.setOption("Time limit", "1 s");
  await playground.button("Repair").click();
  await expect(playground.card("Timed out")).toBeVisible();
});

test("no mark and no command each get their own message", async ({ playground }) => {
  await playground.visit(linkTo("repair", unmarked, { strategy: "beafix" }));
  await expect(playground.card("Error")).toContainText(/mark/);
  await playground.visit(linkTo("repair", "sig A {}\nfact { {#m#() some A} }"));
  await expect(playground.card("Error")).toContainText(/command/);
});

test("a repair cannot be applied to a text that has changed", async ({ playground }) => {
  await playground.visit(linkTo("repair", marked));
  await expect(playground.button("Apply")).toBeVisible();
  await playground.append("\n// later");
  await expect(playground.button("Apply")).toHaveCount(0);

  await playground.button("Search again").click();
  await playground.button("Apply").click();
  await expect(playground.editor).toContainText(/\^link.*later/);
  await playground.append("!");
  await expect(playground.button("Undo")).toHaveCount(0);
});

test("hints say where, then what kind of change, before the repair is shown", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste(marked);
  await playground.button("Options").click();
  await page.getByRole("checkbox", { name: "Give hints" }).check();
  await page.keyboard.press("Escape");
  await playground.button("Repair").click();
  const card = playground.card("Repaired");
  await expect(card.getByRole("listitem")).toHaveText([/acyclic.*line 2/]);
  await playground.button("Next hint").click();
  await expect(card.getByRole("listitem")).toHaveText([/acyclic/, /closure/]);
  await expect(card).not.toContainText("^");
  await playground.button("Show the repair").click();
  await expect(card.getByRole("insertion")).toHaveText("^");
});

test("a repair comes with a counterexample that it removes", async ({ playground }) => {
  await playground.visit(linkTo("repair", marked));
  await playground.results.getByText("A counterexample to NoCycle").click();
  await expect(playground.results.getByRole("img")).toContainText("Node$1");
});

const withModule = (main: string, rule: string) =>
  linkToJob({
    engine: "alloy",
    verb: "repair",
    options: {},
    files: [
      { name: "model.als", text: main },
      { name: "chain.als", text: `module chain\nsig Node { link: lone Node }\npred acyclic { ${rule} }` },
    ],
  });

test("a fault in an opened module is repaired there", async ({ playground }) => {
  const main = "open chain\nfact { some Node }\ncheck { acyclic iff no iden & ^link }";
  await playground.visit(withModule(main, "all n: Node | n not in n.link"));
  await expect(playground.card("Repaired")).toContainText("line 3 of chain.als");
  await playground.button("Apply").click();
  await expect(playground.editor).toHaveAccessibleName("Source of chain.als");
  await expect(playground.editor).toContainText("n not in n.^link");
  await playground.showFile("model.als");
  await playground.expectText(main);
  await playground.button("Run").click();
  await expect(playground.card("No counterexample")).toBeVisible();
});

test("a repair of two files is applied and undone as one", async ({ playground }) => {
  const checks = "check { linked iff link != none -> none }\ncheck { acyclic iff no iden & ^link }";
  const main = (test: string) => `open chain\npred linked { ${test} }\n${checks}`;
  await playground.visit(withModule(main("{#m#() no link}"), "{#m#() no iden & link}"));
  await playground.button("Apply").click();
  await playground.expectText(main("some link"));
  await playground.showFile("chain.als");
  await expect(playground.editor).toContainText("{ no iden & ^link }");
  await playground.button("Undo").click();
  await expect(playground.editor).toContainText("{#m#() no iden & link}");
  await expect(playground.button("Apply")).toBeVisible();
});

test("Run and Repair share one setting for overflow", async ({ playground, page }) => {
  const fits = "pred fits[n: Int] { {#m#() n > 0} }\ncheck { all n: Int | fits[n] implies plus[n, 1] > 1 }";
  await playground.visit(linkTo("repair", fits, { no_overflow: true }));
  await expect(playground.card("Already correct")).toBeVisible();
  await playground.button("Run").click();
  await expect(playground.card("No counterexample")).toBeVisible();

  await playground.button("Options").click();
  await page.getByRole("checkbox", { name: "Prevent integer overflow" }).uncheck();
  await page.keyboard.press("Escape");
  await playground.button("Run").click();
  await expect(playground.card("Counterexample found")).toBeVisible();
  await playground.button("Repair").click();
  await playground.button("Apply").click();
  await playground.button("Run").click();
  await expect(playground.card("No counterexample")).toBeVisible();
});

test("a misspelt oracle is an error that names it", async ({ playground }) => {
  for (const verb of ["repair", "locate", "mutants"]) {
    await playground.visit(linkTo(verb, unmarked, { oracle: ["NoCylce"] }));
    await expect(playground.card("Error")).toContainText("NoCylce");
  }
});

const SEATS = `sig Guest {}
sig Seat { var holder: set Guest }
pred take[g: Guest, s: Seat] {
  no holder.g
  holder' = holder + s->g
}
fact { no holder and always (holder' = holder or some g: Guest, s: Seat | take[g, s]) }
check Alone { always all s: Seat | lone s.holder } for 2 but 4 steps
`;

test("an answer to a question chooses between repairs, and can be kept", async ({ playground, page }) => {
  await playground.visit(linkTo("repair", SEATS));
  const card = playground.card("Repaired");
  await expect(card).toContainText("The condition no s.holder is added.");
  await expect(card.getByRole("region", { name: "Question" })).toContainText("Should this trace be allowed?");
  await playground.button("Yes").click();
  await expect(card.getByRole("figure").first()).toContainText("++");
  await page.getByRole("checkbox", { name: "Add my 1 answer" }).check();
  await expect(page.getByRole("checkbox", { name: "Add my 1 answer" })).toBeChecked();
  await playground.button("Apply").click();
  expect(await playground.text()).toMatch(/holder \+\+ s->g.*run example1/s);
});

test("a change that only silences the check is shown as rejected", async ({ playground }) => {
  const few = "sig N { r: set N }\npred few { no r.r }\ncheck { lone r implies few }";
  await playground.visit(linkTo("repair", few));
  await expect(playground.card("Only changes that silence the commands")).toContainText(/rejected: it changes few/);
  await expect(playground.button("Apply")).toHaveCount(0);
});
