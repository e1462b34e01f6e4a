import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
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

test("thirty atoms are drawn apart, and six hundred fall back to tables", async ({ playground, page }) => {
  const tree =
    "sig N { up: lone N } run { no iden & ^up and one N - up.N and all n: N | #up.n < 4 } for 6 Int, exactly";
  await playground.visit(linkTo("run", `${tree} 30 N`));
  await expect(page.locator(".atom")).toHaveCount(30);
  await expect(page.locator(".edge")).toHaveCount(29);
  expect(new Set(await boxes(page)).size).toBe(30);
  await page.screenshot({ path: test.info().outputPath("thirty-atoms.png") });

  await playground.visit(linkTo("run", "sig N {} run {} for exactly 600 N"));
  await expect(playground.results).toContainText("too large to draw");
  await expect(playground.results.getByRole("cell")).toContainText("N$599");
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

async function frameOf(element: Locator) {
  const frame = await element.boundingBox();
  if (!frame) throw new Error("It is not on the page.");
  return { ...frame, x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
}

async function drag(page: Page, from: { x: number; y: number }, dx: number, dy: number) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x + dx, from.y + dy, { steps: 3 });
  await page.mouse.up();
}

const near = (x: number, y: number) => ({ x: expect.closeTo(x, -0.5), y: expect.closeTo(y, -0.5) });

test("a graph pans and zooms, and an atom is dragged with its edges", async ({ playground, page }) => {
  await playground.visit(linkTo("run", relay));
  const ann = page.locator(".atom", { hasText: "Ann$0" });
  const bob = page.locator(".atom", { hasText: "Bob$0" });
  const edges = () => page.locator(".edge").evaluateAll((all) => all.map((edge) => edge.getAttribute("d")));
  await expect(ann).toBeVisible();
  const start = await frameOf(ann);
  const bobsStart = await frameOf(bob);
  const routes = await edges();

  await drag(page, start, -90, 20);
  await expect.poll(() => frameOf(ann)).toMatchObject(near(start.x - 90, start.y + 20));
  expect(await frameOf(bob)).toMatchObject(near(bobsStart.x, bobsStart.y));
  expect((await edges()).filter((route) => !routes.includes(route))).toHaveLength(2);
  await playground.button("Undo dragging").click();
  await expect.poll(edges).toEqual(routes);

  await page.mouse.move(start.x, start.y);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect.poll(async () => (await frameOf(ann)).width / start.width).toBeCloseTo(1.5, 1);
  expect(await frameOf(ann)).toMatchObject(near(start.x, start.y));
  await drag(page, { x: start.x + 120, y: start.y }, 30, 10);
  await expect.poll(() => frameOf(ann)).toMatchObject(near(start.x + 30, start.y + 10));
  await page.locator(".graph").press("ArrowRight");
  await expect.poll(() => frameOf(ann)).toMatchObject(near(start.x - 30, start.y + 10));
  await playground.button("Zoom to fit").click();
  await expect
    .poll(() => frameOf(ann))
    .toMatchObject({ ...near(start.x, start.y), width: expect.closeTo(start.width, 0) });
});

/** A tree with three children to a node, and a chain through its atoms. */
function savedTree(size: number) {
  const atom = (index: number) => `<atom label="N$${index}"/>`;
  const indices = Array.from({ length: size }, (_, index) => index);
  const field = (name: string, pairs: number[][]) => `<field label="${name}" ID="${name}" parentID="1">
    ${pairs.map((pair) => `<tuple>${pair.map(atom).join("")}</tuple>`).join("")}
    <types><type ID="1"/><type ID="1"/></types></field>`;
  const up = indices.slice(1).map((index) => [index, Math.floor((index - 1) / 3)]);
  const next = indices.slice(1).map((index) => [index - 1, index]);
  return `<alloy><instance bitwidth="4" maxseq="4" command="Run tree"><sig label="univ" ID="0" builtin="yes"/>
    <sig label="this/N" ID="1" parentID="0">${indices.map(atom).join("")}</sig>${field("up", up)}${field("next", next)}
    </instance></alloy>`;
}

test("three hundred atoms are drawn, and none covers another", async ({ playground, page }) => {
  await playground.visit(linkTo("show", "", {}, { files: [{ name: "tree.xml", text: savedTree(300) }] }));
  await expect(page.locator(".atom")).toHaveCount(300);
  await expect(page.locator(".edge")).toHaveCount(598);
  const covered = await page.locator(".atom rect").evaluateAll((all) => {
    const frames = all.map((box) => box.getBoundingClientRect());
    const meet = (a: DOMRect, b: DOMRect) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return frames.filter((one) => frames.some((other) => one !== other && meet(one, other))).length;
  });
  expect(covered).toBe(0);
  await page.screenshot({ path: test.info().outputPath("three-hundred-atoms.png") });
});

const jobs = `sig Job {}
one sig Clerk {}
var sig done in Job {}
fun finishing: Clerk -> Job { Clerk -> (done' - done) }
fact { no done and always done in done' }
check Idle { always all j: Job | j not in done } for 1`;

test("a trace shows its events and witnesses, and opens again from its XML", async ({ playground, page }) => {
  const expectTrace = async () => {
    await expect(playground.results.locator(".graph")).toContainText("$finishing");
    await playground.button("Next state").click();
    await expect(page.locator(".atom")).toHaveText(["Job$0done$Idle_j", "Clerk$0"]);
    await expect(page.locator(".edge")).toHaveCount(0);
  };
  await playground.visit(linkTo("run", jobs));
  await expectTrace();
  const saving = page.waitForEvent("download");
  await page.getByRole("combobox", { name: "Save the instance" }).selectOption("Alloy XML");
  const buffer = readFileSync(await (await saving).path());

  await playground.button("Open").click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), playground.button("From disk").click()]);
  await chooser.setFiles({ name: "idle.xml", mimeType: "text/xml", buffer });
  await expect(playground.card("Saved instance")).toContainText("Check Idle");
  await expectTrace();
  await page.getByRole("textbox", { name: "Expression to evaluate" }).fill("$Idle_j & done");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "Values" })).toContainText("{Job$0}");
  await expect(playground.problems).toHaveCount(0);
});

test("the metamodel has parents above their children", async ({ playground, page }) => {
  await playground.visit(linkTo("run", relay));
  await playground.button("Metamodel").click();
  const card = playground.card("Metamodel");
  await expect(card.locator(".atom")).toHaveText(["Leg", "Runnerabstract", "Annone", "Bobone"]);
  await expect(card.getByRole("img")).toContainText("coach: lone Runner");
  const parent = await frameOf(card.locator(".atom", { hasText: "Runner" }));
  expect((await frameOf(card.locator(".atom", { hasText: "Ann" }))).y).toBeGreaterThan(parent.y);
  await page.screenshot({ path: test.info().outputPath("metamodel.png") });
});
