import { root } from "./run.mjs";

/** @type {import("esbuild").BuildOptions} */
export const bundleOptions = {
  absWorkingDir: root,
  entryPoints: {
    cli: "lib/cli/main.ts",
    "embedded-child": "lib/portal/db/embedded-child.ts",
    "worker-thread": "lib/portal/server/worker-thread.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
};
