import { defineConfig } from "@playwright/test";

const INSTALLS = "install.spec.ts";
const AGENTS = "claude-code.spec.ts";

export default defineConfig({
  testDir: "e2e",
  projects: [
    { name: "browser", testIgnore: [INSTALLS, AGENTS] },
    // Those of the browser tests that go another way on the embedded database.
    {
      name: "embedded",
      testMatch: /(backup|first-run|manual|reset-password|stopping|tampering)\.spec/,
    },
    // A git install downloads and builds everything first.
    { name: "install", testMatch: INSTALLS, timeout: 900_000 },
    // It downloads Claude Code, once.
    { name: "agents", testMatch: AGENTS },
  ],
  globalSetup: "./e2e/support/global-setup.ts",
  workers: 2,
  forbidOnly: true,
  // The limits only catch a hang. No test passes or fails by its speed.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.HOLDPOINT_CHROMIUM,
      args: [
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
});
