// Marks a class in the built site, in Chromium: the time, the longest task and the memory.
// Usage: CHROMIUM=/path/to/chromium node benchmarks/marking.mjs TEACHERS.als CLASS.zip, as marking.py does.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { deflateSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { preview } from "vite";

const SAMPLE_MS = 100;

const [exercise, zip] = process.argv.slice(2);
const job = {
  engine: "alloy",
  verb: "outline",
  files: [{ name: basename(exercise), text: readFileSync(exercise, "utf8") }],
};
const server = await preview({ logLevel: "silent", preview: { host: "127.0.0.1", port: 0 } });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage({ serviceWorkers: "block" });
await page.goto(`${server.resolvedUrls.local[0]}#v1/${deflateSync(JSON.stringify(job)).toString("base64url")}`);
await page.getByRole("button", { name: "Share" }).click();
await page.getByRole("button", { name: "Mark a class" }).click();
const chooser = page.locator(".class input[type=file]").first();
await chooser.waitFor({ state: "attached" });
await page.evaluate(() => {
  window.tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: "longtask" });
});

// The tab's process holds its workers too.
const session = await browser.newBrowserCDPSession();
const tabs = async () =>
  (await session.send("SystemInfo.getProcessInfo")).processInfo.filter(({ type }) => type === "renderer");
const cpuSeconds = async () => (await tabs()).reduce((sum, { cpuTime }) => sum + cpuTime, 0);
const peakMegabytes = ({ id }) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1] / 1000;
const until = (selector) =>
  page.waitForFunction((wanted) => document.querySelector(wanted), selector, { polling: SAMPLE_MS, timeout: 0 });

const cpuAtStart = await cpuSeconds();
const start = performance.now();
await chooser.setInputFiles(zip);
await until('.class[aria-busy="false"]');
const seconds = (performance.now() - start) / 1000;
const cpu = (await cpuSeconds()) - cpuAtStart;
await page.waitForFunction(() => !document.body.textContent.includes("Looking for a repair"), null, {
  polling: SAMPLE_MS,
  timeout: 0,
});
const longest = Math.max(0, ...(await page.evaluate(() => tasks.map(({ duration }) => duration))));
const cells = [
  basename(zip),
  await page.locator(".class > header p").innerText(),
  `${seconds.toFixed(1)} s`,
  `${cpu.toFixed(1)} s`,
  longest > 0 ? `${longest} ms` : "under 50 ms",
  `${Math.round(Math.max(...(await tabs()).map(peakMegabytes)))} MB`,
];
console.log(`| ${cells.join(" | ")} |`);
await browser.close();
await server.close();
