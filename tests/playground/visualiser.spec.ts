import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, linkTo, test } from "./playground";

const relay = `open util/ordering[Leg]
sig Leg { holder: Runner }
abstract sig Runner { coach: lone Runner }
one sig Ann, Bob extends Runner {}
run { coach = Ann -> Bob and holder = first -> Ann + last -> Bob } for 2`;

const boxes = (page: Page) =>
  page
    .locator(".atom rect")
    .evaluateAll((all) => all.map((box) => `${box.getAttribute("x")},${box.getAttribute("y")}`));

test("a projection shows one atom at a time, and nothing moves", async ({ playground, page }) => {
  await playground.visit(linkTo("run", relay));
  await playground.button("Theme").click();
  await page.getByRole("checkbox", { name: "Project over Leg" }).check();
  await expect(page.locator(".atom")).toHaveText(["Ann$0holder", "Bob$0"]);
  await expect(page.locator(".atom rect").first()).toHaveAttribute("height", "46");
  const before = await boxes(page);
  await playground.button("Next Leg").click();
  await expect(page.locator(".atom")).toHaveText(["Ann$0", "Bob$0holder"]);
  expect(await boxes(page)).toEqual(before);
  await expect(playground.results).not.toContainText("has changed");
});

test("what is hidden and styled is kept in a link", async ({ playground, page }) => {
  await playground.visit(linkTo("run", relay));
  await playground.button("Theme").click();
  await page.getByRole("checkbox", { name: "Show Leg", exact: true }).uncheck();
  await page.getByRole("checkbox", { name: "Runner.coach as label" }).check();
  await page.getByRole("combobox", { name: "Colour of Runner", exact: true }).selectOption("Red");
  await page.getByRole("combobox", { name: "Colour of Bob" }).selectOption("Blue");

  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(page.locator('.atom[data-colour="Red"]')).toHaveText(["Ann$0coach: Bob$0"]);
  await expect(page.locator('.atom[data-colour="Blue"]')).toHaveText(["Bob$0"]);
  await expect(page.locator(".atom, .edge")).toHaveCount(2);
});

test("a theme in the Analyzer's form applies, and a broken one says so", async ({ playground, page }) => {
  const theme = `<?xml version="1.0"?>
    <alloy><view nodetheme="Martha"><projection> <type name="Leg"/> </projection><defaultnode/>
    <node shape="Hexagon"> <type name="Ann"/> <type name="Bob"/> </node>
    <node color="Green" showlabel="no"> <set name="holder" type="Runner"/> </node>
    <edge style="Dashed" label="&lt;b>trains"> <relation name="coach"> <type name="Runner"/> <type name="Runner"/> </relation> </edge>
    </view></alloy>`;
  const files = [
    { name: "relay.als", text: relay },
    { name: "relay.thm", text: theme },
  ];
  await playground.visit(linkTo("run", "", {}, { files }));
  await expect(page.locator('.atom[data-colour="Green"]')).toHaveText(["Ann$0"]);
  await expect(page.locator('.edge[data-line="Dashed"]')).toHaveCount(1);
  await expect(playground.results.getByRole("img")).toContainText("<b>trains");
  await playground.button("Theme").click();
  await page.getByRole("combobox", { name: "Shape of Bob" }).selectOption("Box");
  await expect(page.locator(".atom:has(path)")).toHaveText(["Ann$0"]);

  await playground.showFile("relay.thm");
  await playground.paste("<other/>");
  await expect(playground.results).toContainText("relay.thm is not a theme");
  await expect(page.locator(".atom")).toHaveCount(4);
});

test("an instance is given as text, and its graph as a file", async ({ playground, page }) => {
  await playground.visit(linkTo("run", relay));
  await expect(page.locator(".atom")).toHaveCount(4);
  const [file] = await Promise.all([page.waitForEvent("download"), playground.button("Download as SVG").click()]);
  const svg = readFileSync(await file.path(), "utf8");
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg".*<rect [^>]*fill="rgb.*>Ann\$0</);
  expect(svg).not.toMatch(/var\(|class=/);
  await playground.button("Text").click();
  await expect(playground.results).toContainText("Runner<:coach={Ann$0->Bob$0}");
});

test("thirty atoms are drawn apart, and a hundred fall back to tables", async ({ playground, page }) => {
  const tree =
    "sig N { up: lone N } run { no iden & ^up and one N - up.N and all n: N | #up.n < 4 } for 6 Int, exactly";
  await playground.visit(linkTo("run", `${tree} 30 N`));
  await expect(page.locator(".atom")).toHaveCount(30);
  await expect(page.locator(".edge")).toHaveCount(29);
  expect(new Set(await boxes(page)).size).toBe(30);
  await page.screenshot({ path: test.info().outputPath("thirty-atoms.png") });

  await playground.visit(linkTo("run", "sig N {} run {} for exactly 100 N"));
  await expect(playground.results).toContainText("too large to draw");
  await expect(playground.results.getByRole("cell")).toContainText("N$99");
});

test("each field and each signature has its own style, and a projected number is no atom", async ({
  playground,
  page,
}) => {
  const model = `one sig Child extends Parent {} sig Parent { f, g: set Other } one sig Other {} one sig Time { n: Int }
    run { Parent = Child and some f & g and Time.n = 3 }`;
  const edge = (colour: string, name: string) =>
    `<edge color="${colour}"><relation name="${name}"><type name="Parent"/></relation></edge>`;
  const theme = `<alloy><view><projection><type name="Time"/></projection>${edge("Red", "f")}${edge("Blue", "g")}
    <node color="Red"><type name="Parent"/></node><node color="Green"><type name="Child"/></node></view></alloy>`;
  const files = [
    { name: "m.als", text: model },
    { name: "m.thm", text: theme },
  ];
  await playground.visit(linkTo("run", "", {}, { files }));
  await expect(page.locator(".atom")).toHaveText(["Child$0", "Other$0"]);
  await expect(page.locator(".atom").first()).toHaveAttribute("data-colour", "Green");
  await expect(page.locator('.edge[data-colour="Red"], .edge[data-colour="Blue"]')).toHaveCount(2);
  await expect(playground.results.locator(".listing")).toHaveText("n: 3");
});
