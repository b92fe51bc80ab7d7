import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.mjs";

/**
 * Builds dist/verifier.html: the same verifier as the command's, in one file. It is not minified,
 * so that an auditor can read it.
 * @returns {Promise<void>}
 */
export async function buildVerifierPage() {
  /** @type {import("esbuild").Plugin} */
  const browserPrimitives = {
    name: "browser-primitives",
    setup: (build) =>
      build.onResolve({ filter: /\/primitives$/ }, () => ({
        path: join(root, "lib/core/crypto/primitives.browser.ts"),
      })),
  };
  const { outputFiles } = await (
    await import("esbuild")
  ).build({
    absWorkingDir: root,
    entryPoints: ["lib/audit/verify/page/main.ts"],
    bundle: true,
    format: "iife",
    target: "es2022",
    write: false,
    logLevel: "error",
    plugins: [browserPrimitives],
  });
  const script = outputFiles[0]?.text ?? "";
  const hash = `sha256-${createHash("sha256").update(script).digest("base64")}`;
  const page = readFileSync(join(root, "lib/audit/verify/page/page.html"), "utf8");
  writeFileSync(
    join(root, "dist/verifier.html"),
    page.replace("%SCRIPT_HASH%", hash).replace("%SCRIPT%", () => script),
  );
}
