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
  use: { viewport: { width: 1280, height: 900 }, screenshot: "only-on-failure" },
  projects: [
    {
      name: "chromium",
      testIgnore: "firefox.spec.ts",
      use: {
        permissions: ["clipboard-read", "clipboard-write"],
        serviceWorkers: "block",
        launchOptions: { executablePath: process.env.CHROMIUM },
      },
    },
    {
      name: "firefox",
      testMatch: process.env.FIREFOX ? "firefox.spec.ts" : [],
      fullyParallel: false,
      // This channel drives an ordinary Firefox, over WebDriver BiDi.
      use: { browserName: "firefox", channel: "moz-firefox", launchOptions: { executablePath: process.env.FIREFOX } },
    },
  ],
});
