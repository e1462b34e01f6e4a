// The package that `VSIX` names, in code-server, with the program that `SMALLSCOPE` names.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "@playwright/test";

const STAFF = `check Leads { hierarchy implies all p: Person | some top: p.*boss | no top.boss }
sig Person { boss: lone Person }
pred hierarchy { all p: Person | p not in p.boss }
`;

/** On this machine alone, and with nothing of the user's own. */
async function startEditor(path: (name: string) => string) {
  const settings = {
    "smallscope.repairTimeout": 200,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": true,
    // The editor's own extensions go by these, and not by code-server's flags.
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": false,
    "json.schemaDownload.enable": false,
    "npm.fetchOnlinePackageInfo": false,
    "git.enabled": false,
  };
  const files = {
    "data/User/settings.json": JSON.stringify(settings),
    "data/Machine/settings.json": JSON.stringify({ "smallscope.path": process.env.SMALLSCOPE }),
    "models/staff.als": STAFF,
    config: "auth: none",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
  }
  const own = ["--config", path("config"), "--user-data-dir", path("data"), "--extensions-dir", path("extensions")];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: path("share") };
  execFileSync("code-server", [...own, "--install-extension", process.env.VSIX ?? ""], { env });
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const server = spawn("code-server", [...own, ...quiet, "--bind-addr", "127.0.0.1:0"], { env, detached: true });
  for (let output = ""; ; output += (await once(server.stdout, "data"))[0]) {
    const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(output)?.[0];
    if (address) return { address, server };
  }
}

test("a lens shows a counterexample, and a quick fix repairs the model", async ({ page }, info) => {
  const { address, server } = await startEditor((name) => info.outputPath(name));
  try {
    // The second name is of no host: the editor's service worker answers it with a panel's files.
    await page.route(
      ({ hostname }) => hostname !== "127.0.0.1" && !hostname.endsWith("vscode-resource.vscode-cdn.net"),
      (route) => route.abort(),
    );
    await page.goto(`${address}?folder=${info.outputPath("models")}`);
    await page.getByRole("treeitem", { name: "staff.als" }).dblclick();
    // A lens is drawn anew while the editor starts, and a click on the old one is lost.
    await expect(async () => {
      await page.locator(".codelens-decoration").getByText("Run").click();
      await expect(page.getByRole("tab", { name: /^Results of/ })).toBeVisible({ timeout: 5000 });
    }).toPass({ timeout: 180_000 });

    const viewer = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await expect(viewer.getByRole("heading", { name: "check Leads" })).toBeVisible();
    await expect(viewer.locator(".atom").first()).toContainText("Person");
    await viewer.getByRole("button", { name: "Find another" }).click();
    await expect(viewer.getByText("Found 2 counterexamples.")).toBeVisible();
    await viewer.getByRole("button", { name: "Theme" }).click();
    await viewer.locator(".theme select").first().selectOption({ index: 1 });
    await expect(() => expect(readFileSync(info.outputPath("models/staff.thm"), "utf8")).toContain("Person")).toPass();
    await page.screenshot({ path: info.outputPath("counterexample.png") });

    await page.locator(".view-lines").getByText("Leads").click();
    await page.keyboard.press("ControlOrMeta+.");
    await expect(page.getByText(/^Repair: write/).first()).toBeVisible();
    await page.screenshot({ path: info.outputPath("repairs.png") });
    await page.keyboard.press("Enter");
    await expect(page.locator(".view-lines")).toContainText("p.^boss");
  } finally {
    // With its whole group, as the program may be a script that passes on no signal.
    process.kill(-Number(server.pid));
  }
});
