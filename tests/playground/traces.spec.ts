import { readFileSync } from "node:fs";
import { expect, linkToJob, type Playground, test } from "./playground";

const SMALL = {
  engine: "traces",
  verb: "experiment",
  options: { runs: { loops: 1 }, tries: 1 },
  files: [{ name: "all.hsf", text: "@lifeline{a;b} @message{m;n} loopW(seq(a -- m -> b, b -- n -> a))" }],
};

async function openExample(playground: Playground, title: string) {
  await playground.visit();
  await playground.chooseEngine("Traces");
  if (!title.startsWith("Checkout")) await playground.open("Examples", title);
  await expect(diagramOf(playground).getByRole("img").first()).toBeVisible();
}

function diagramOf({ page }: Playground) {
  return page.getByRole("region", { name: "Diagram" });
}

async function downloaded(playground: Playground, button: string) {
  const [download] = await Promise.all([playground.page.waitForEvent("download"), playground.button(button).click()]);
  return readFileSync(await download.path(), "utf8");
}

test("a pass shows its run, and a failure its events, in the editor too", async ({ playground, page }) => {
  await openExample(playground, "Checkout");
  await playground.button("Analyse").click();
  await expect(playground.card("Pass").getByRole("row")).toHaveCount(1 + 8);
  await expect(playground.card("WeakPass").getByRole("cell", { name: "(bank!declined)" })).toBeVisible();
  await expect(playground.card("Fail").locator("mark")).toHaveText(["shop?declined", "shop!receipt"]);
  await expect(playground.card("Fail")).toContainText("the model allows shop!sorry");
  await playground.card("Fail").getByRole("button").click();
  await expect(playground.editor).toHaveAccessibleName("Source of unpaid.htf");
  expect((await playground.shaded.allTextContents()).join("")).toBe("shop?declined . shop!receipt");

  await playground.paste("{ [shop] shop?declined . shop!sorry }");
  await expect(page.getByRole("button", { name: "unpaid.htf WeakPass slice" })).toBeVisible();
  await expect(playground.shaded).toHaveCount(0);
});

test("the diagram follows the text, outlasts a typo, and can be saved", async ({ playground }) => {
  await openExample(playground, "Checkout");
  await playground.paste("loopP(bank -- paid -> shop)");
  await expect(diagramOf(playground).locator(".picture text")).toHaveText(["paid", "loopP", "shop", "bank"]);
  expect(await downloaded(playground, "PlantUML")).toContain("p2 ->> p1 : paid");
  await playground.paste("loopP(bank -- piad -> shop)");
  await expect(playground.problems).toContainText("the message piad is not declared");
  expect(await downloaded(playground, "SVG")).toContain(">paid</text>");
});

test("logs in two files are one multi-trace", async ({ playground }) => {
  await openExample(playground, "Two-phase commit: CSV and JSON logs");
  await playground.button("Analyse").click();
  await expect(playground.card("Fail").locator("mark")).toHaveText(["left!no", "right?commit"]);
});

test("lines become events as the mapping is edited, and a failure shows on the diagram", async ({ playground }) => {
  await openExample(playground, "Sign-in: a rotated text log, one session at a time");
  const diagram = diagramOf(playground);
  const signedIn = diagram.getByRole("row", { name: /Signed in/ });
  await expect(signedIn).toContainText("gate: welcome");
  await expect(diagram.locator(".blamed")).toHaveCount(2);
  await diagram.getByRole("button", { name: "1 session Fail" }).click();
  await expect(diagram.locator(".blamed").first()).toBeInViewport();
  await expect(playground.editor).toHaveAccessibleName("Source of gate.log");
  await expect(playground.shaded.last()).toContainText("gate[411]: Starting shell");

  const mapping = readFileSync(new URL("../../examples/traces/sign-in/map.toml", import.meta.url), "utf8");
  await playground.showFile("map.toml");
  await playground.paste(mapping.replace("'Signed in'", "'Logged in'"));
  await expect(signedIn).toContainText("no pattern matches");
  await playground.paste(mapping.replace('"welcome"', '"hello"'));
  await expect(signedIn).toContainText("gate: hello not in the model");
});

test("logs alone get a draft, and whole logs show what they lack", async ({ playground, page }) => {
  const rows = ["a,send,ask,1", "b,recv,ask,1", "a,send,ask,2", "b,recv,ask,2"];
  const log = (rows: string[]) => ["lifeline,direction,message,user", ...rows].join("\n");
  const files = [
    { name: "run.csv", text: log(rows) },
    { name: "map.toml", text: 'by = "user"\nwhole = true' },
  ];
  await playground.visit(linkToJob({ engine: "traces", verb: "analyze", options: {}, files }));
  await playground.button("Draft a diagram").click();
  await expect(playground.editor).toContainText("a->>b: ask");
  await expect(page.getByRole("button", { name: "2 sessions Pass" })).toBeVisible();

  await playground.showFile("run.csv");
  await playground.paste(log(rows.slice(0, 3)));
  await playground.button("Analyse").click();
  await expect(playground.card("Fail")).toContainText("No log has what is due next, such as b?ask");
  await expect(playground.card("Fail").getByRole("button")).toHaveText("a!ask in run.csv, line 4");
});

test("a README that is opened with logs is their model", async ({ playground, page }) => {
  const files = {
    "README.md": "# Shop\n\n```mermaid\nsequenceDiagram\n  a->>b: ask\n```\n",
    "run.csv": "lifeline,direction,message\na,send,ask\nb,recv,ask\n",
  };
  await playground.visit();
  await playground.button("Open").click();
  await playground.choose(
    "From disk",
    Object.entries(files).map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })),
  );
  await expect(page.getByRole("button", { name: "run.csv Pass" })).toBeVisible();
});

test("a link keeps the method", async ({ playground, page }) => {
  await openExample(playground, "Sensors: where a bounded simulation gives up");
  await playground.button("Analyse").click();
  await expect(playground.card("WeakPass")).toBeVisible();
  await page.getByRole("combobox", { name: "Method" }).selectOption({ label: "simulate.hcf" });
  await playground.visit(new URL(await playground.copyLink()).hash);
  await expect(playground.card("WeakFail")).toContainText("bounds do not reach that run");
});

test("the experiment fills in its plot, and exports it", async ({ playground }) => {
  await openExample(playground, "Relay: the slice experiment");
  await playground.button("Experiment").click();
  await expect(playground.results.getByRole("heading", { name: /so far$/ })).toBeVisible({ timeout: 60_000 });
  const card = playground.card("22,596 multi-traces");
  await expect(card.getByRole("row", { name: /^SLIC 16 5,814 0 / })).toBeVisible({ timeout: 120_000 });
  expect((await downloaded(playground, "exact.csv")).trimEnd().split("\n")).toHaveLength(1 + 22_596);
  expect(await downloaded(playground, "plot.svg")).toContain("Fail: 9562");
});

test("a click on a point opens its multi-trace", async ({ playground, page }) => {
  await playground.visit(linkToJob(SMALL));
  const plot = playground.results.getByRole("article").filter({ hasNotText: "so far" }).locator(".plot svg");
  await plot.scrollIntoViewIfNeeded();
  const point = await plot.evaluate((svg: SVGSVGElement) => {
    const passes = [...svg.querySelectorAll<SVGPathElement>('path[stroke-linecap="round"]')].at(-1);
    const [x, y] = passes?.getAttribute("d")?.match(/\d+/g)?.map(Number) ?? [];
    return new DOMPoint(x, y).matrixTransform(svg.getScreenCTM() ?? undefined).toJSON();
  });
  await page.mouse.click(point.x, point.y);
  await expect(playground.editor).toHaveAccessibleName("Source of t1.htf");
  await expect(playground.card("Pass")).toContainText("t1.htf");
});

test("methods and earlier tables are plotted together, and their names stay text", async ({ playground }) => {
  const files = [
    ...SMALL.files,
    { name: "strict.hcf", text: "@analyze_option{ analysis_kind = accept }" },
    ...["<b>old.csv", "exact.csv"].map((name) => ({
      name,
      text: "name;kind;verdict;trace_length;hibou_time_median\nt1;ACPT;Pass;4;0.5\n",
    })),
  ];
  await playground.visit(
    linkToJob({ ...SMALL, files, options: { ...SMALL.options, methods: ["exact", "strict.hcf"] } }),
  );
  await expect(playground.results.locator("caption")).toHaveText(["exact", "strict", "<b>old", "exact (saved)"]);
  await expect(playground.problems).toHaveCount(0);
});

test("a fault in the model is shown once, not for each part of the experiment", async ({ playground }) => {
  await playground.visit(linkToJob({ ...SMALL, files: [{ name: "all.hsf", text: "@lifeline{a} a -- m -> |" }] }));
  await expect(playground.card("Error")).toContainText("is not declared");
});

test("no tab is left out: a log is read whatever its name, and a second model is a fault", async ({ playground }) => {
  const files = [
    { name: "m.hif", text: "alt(a -- m -> b, a -- n -> b)" },
    { name: "s.hsf", text: "@lifeline{a;b} @message{m;n}" },
    { name: "a.csv", text: "lifeline,direction,message\na,send,m" },
    { name: "b.txt", text: '{"lifeline":"b","direction":"in","message":"n"}' },
  ];
  const options = { inputs: { model: "m.hif", traces: [{ name: "a.csv", logs: ["a.csv"] }] } };
  await playground.visit(linkToJob({ engine: "traces", verb: "analyze", options, files }));
  await expect(playground.card("WeakPass")).toContainText("No log has an event of b");
  await playground.button("Analyse").click();
  await expect(playground.card("Fail").locator("mark")).toHaveText(["a!m", "b?n"]);

  const withTwoModels = [...files, { name: "other.hif", text: "o" }];
  await playground.visit(linkToJob({ engine: "traces", verb: "analyze", options: {}, files: withTwoModels }));
  await expect(playground.card("Error")).toContainText("there are two models");
});

test("the columns of a log with other headers can be named", async ({ playground, page }) => {
  const files = [
    { name: "m.hif", text: "a -- m -> b" },
    { name: "s.hsf", text: "@lifeline{a;b} @message{m}" },
    { name: "a.csv", text: "who,way,what\na,send,m\nb,receive,m" },
  ];
  await playground.visit(linkToJob({ engine: "traces", verb: "analyze", options: {}, files }));
  await expect(playground.card("Error")).toBeVisible();
  await playground.button("Options").click();
  await page.getByRole("textbox", { name: "Columns" }).fill("who, way, what");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await playground.button("Analyse").click();
  await expect(playground.card("Pass")).toBeVisible();
});
