import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const NEEDS_PORTAL = "bench/fuzz/cursors.test.ts";

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    // The limits only catch a hang. No test passes or fails by its speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    maxWorkers: 2,
    projects: [
      { extends: true, test: { name: "unit", include: ["lib/**/*.test.ts", "bench/fuzz/*.test.ts"], exclude: [NEEDS_PORTAL] } },
      { extends: true, test: { name: "database", include: ["tests/*.test.ts", NEEDS_PORTAL], globalSetup: "tests/support/global-setup.ts" } },
    ],
  },
});
