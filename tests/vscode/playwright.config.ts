import { defineConfig } from "@playwright/test";
import playground from "../playground/playwright.config";

export default defineConfig({
  outputDir: "../../target/playwright-vscode",
  reporter: playground.reporter,
  forbidOnly: true,
  timeout: 900_000,
  expect: { timeout: 120_000 },
  // The editor serves its panels through a service worker.
  use: { ...playground.use, actionTimeout: 180_000, serviceWorkers: "allow" },
});
