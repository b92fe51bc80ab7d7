// Builds what runs on an agent's machine: the one-file client, and the SDK with its declarations.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { root, runNode } from "./run.mjs";

/** @type {import("esbuild").BuildOptions} */
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  logLevel: "warning",
};

/** @returns {Promise<void>} */
export async function buildClientFiles() {
  await writeOneFile();
  await (
    await import("esbuild")
  ).build({
    ...shared,
    entryPoints: ["lib/agent/sdk/index.ts"],
    outfile: "dist/client/index.js",
    format: "esm",
    external: ["unbash"],
  });
  writeDeclarations();
}

/**
 * lib/cli/agent/one-file-head.ts says why the client's code is one line, in a comment.
 * @returns {Promise<void>}
 */
async function writeOneFile() {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  // A real import() would start the module loader, which CommonJS is chosen to avoid. A template
  // may hold a line break.
  const supported = { "dynamic-import": false, "template-literal": false };
  const code = (
    await commonJs("lib/cli/agent/one-file.ts", {
      minify: true,
      supported,
      legalComments: "none",
      define: { HOLDPOINT_VERSION: JSON.stringify(version) },
    })
  ).trim();
  const line = code.replace(
    /[^\0-\x7f]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  if (/[\r\n]/.test(line)) throw new Error("The client's code must be one line.");
  const head = await commonJs("lib/cli/agent/one-file-head.ts", {
    define: { HOLDPOINT_BUILD: JSON.stringify(createHash("sha256").update(line).digest("hex")) },
  });
  const notice = `/* Holdpoint's client ${version}, Apache-2.0. It includes:\n\n${["commander", "unbash"].map(licenceOf).join("\n")}*/`;
  writeFileSync(
    join(root, "dist/holdpoint.cjs"),
    `#!/usr/bin/env node\n${head}${notice}\n//(function(require,saveCache){${line}})\n`,
  );
}

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 * @returns {Promise<string>}
 */
async function commonJs(entry, options) {
  const { outputFiles = [] } = await (
    await import("esbuild")
  ).build({ ...shared, ...options, entryPoints: [entry], format: "cjs", write: false });
  return outputFiles[0]?.text ?? "";
}

/**
 * @param {string} name
 * @returns {string}
 */
function licenceOf(name) {
  return `${name}\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8")}`;
}

/**
 * A user's compiler knows no `@/`, and under Node's rules wants an extension.
 * @returns {void}
 */
function writeDeclarations() {
  runNode([
    join(root, "node_modules/typescript/bin/tsc"),
    "--project",
    "lib/agent/sdk/tsconfig.declarations.json",
  ]);
  const folder = join(root, "dist/client/types");
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((one) =>
    one.endsWith(".d.ts"),
  )) {
    const file = join(folder, name);
    const pathOf = (/** @type {string} */ path) =>
      path.startsWith("@/lib/")
        ? `./${relative(dirname(file), join(folder, path.slice("@/lib/".length)))}`
        : path;
    writeFileSync(
      file,
      readFileSync(file, "utf8").replace(
        /(?<=from ")(@\/|\.)[^"]*/g,
        (path) => `${pathOf(path)}.js`,
      ),
    );
  }
}
