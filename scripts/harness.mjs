// Builds the product, then runs one of the TypeScript programs in bench/ with the remaining
// arguments.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { prepare } from "./prepare.mjs";
import { root } from "./run.mjs";

const [entry = ""] = process.argv.splice(2, 1);
const outfile = join(root, "node_modules/.cache/holdpoint", entry.replace(/\.ts$/, ".mjs"));
await prepare({ pages: true });
await (
  await import("esbuild")
).build({
  absWorkingDir: root,
  entryPoints: [entry],
  outfile,
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
  sourcemap: "inline",
  logLevel: "warning",
});
process.chdir(root);
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile).href);
