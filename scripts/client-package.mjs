// Packs the SDK and the agent's commands as a small npm package, which the portal serves. It has
// the full package's name and layout, so `holdpoint/client` is imported alike from both.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, run } from "./run.mjs";

const FILES = ["dist/client", "dist/holdpoint.cjs", "dist/mcp-sdk.cjs", "LICENSE"];

/** @returns {void} */
export function packClient() {
  const { name, version, license, engines, exports } = JSON.parse(
    readFileSync(join(root, "package.json"), "utf8"),
  );
  const manifest = {
    name,
    version,
    description: "Holdpoint's SDK, and the commands for an agent's machine.",
    private: true,
    license,
    type: "module",
    engines,
    bin: { holdpoint: "dist/holdpoint.cjs" },
    exports,
  };
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-client-"));
  for (const path of FILES) cpSync(join(root, path), join(folder, path), { recursive: true });
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  // This may run within another npm command, whose settings these flags undo.
  const ownSettings = ["--dry-run=false", "--global=false", `--pack-destination=${folder}`];
  run("npm", ["pack", folder, "--offline", ...ownSettings], { quiet: true });
  cpSync(join(folder, `${name}-${version}.tgz`), join(root, "dist/holdpoint-client.tgz"));
  rmSync(folder, { recursive: true });
}
