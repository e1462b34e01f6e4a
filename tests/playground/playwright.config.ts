import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../../target/playwright",
  reporter: "list",
  forbidOnly: true,
  fullyParallel: true,
  workers: "100%",
  // These only bound a test that has already failed, so they are generous enough for a busy machine.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1280, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
