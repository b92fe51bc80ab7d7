import { defineConfig } from "@playwright/test";
import { LEFT_OUT } from "./tests/slow-files.mjs";

const INSTALLS = "install.spec.ts";
const AGENTS = "e2e/agents/*.spec.ts";

/** Chromium heeds only the last --disable-features, so these repeat Playwright's own. */
const UPSETTING_FEATURES = [
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "ThirdPartyStoragePartitioning",
];

/** Each test gets a new window, for which these start renderers that no test ever sees. */
const COSTLY_FEATURES = [
  "InitialWebUI",
  "PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
  "WebUIReloadButton",
];

export default defineConfig({
  testDir: "e2e",
  projects: [
    { name: "browser", testIgnore: [INSTALLS, AGENTS, ...LEFT_OUT] },
    // Those of the browser tests that go another way on the embedded database.
    {
      name: "embedded",
      testMatch: /(backup|first-run|manual|reset-password|stopping|tampering)\.spec/,
    },
    // A git install downloads and builds everything first.
    { name: "install", testMatch: INSTALLS, timeout: 900_000 },
    // Real agents, which scripts/real-agents.mjs fetches first.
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
        "--disable-gpu",
        `--disable-features=${[...UPSETTING_FEATURES, ...COSTLY_FEATURES].join(",")}`,
      ],
    },
  },
});
