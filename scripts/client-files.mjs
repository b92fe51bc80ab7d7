// Builds what runs on an agent's machine: the one-file client, and the SDK with its declarations.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { root, runNode } from "./run.mjs";

/**
 * jsonc-parser's formatter is not used, but would stay, and build its tables before every tool call.
 * @type {import("esbuild").Plugin}
 */
const WITHOUT_FORMATTER = {
  name: "without-formatter",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/(impl\/)?(edit|format|string-intern)$/ }, ({ path, resolveDir }) =>
      resolveDir.includes("jsonc-parser")
        ? { path: join(resolveDir, `${path}.js`), sideEffects: false }
        : null,
    ),
};

/** @returns {Promise<void>} */
export async function buildClientFiles() {
  await writeOneFile(await writeMcpSdk());
  await bundle({
    entryPoints: ["lib/agent/sdk/index.ts"],
    outfile: "dist/client/index.js",
    format: "esm",
    footer: { js: ["jsonc-parser", "smol-toml", "unbash"].map(licenceComment).join("\n") },
  });
  writeDeclarations();
}

/**
 * The official MCP SDK is a file of its own, which only `holdpoint mcp` loads.
 * @returns {Promise<string>} Its SHA-256, which the client pins.
 */
async function writeMcpSdk() {
  const outfile = join(root, "dist/mcp-sdk.cjs");
  const { metafile } = await bundle({
    entryPoints: ["lib/agent/mcp/sdk.ts"],
    outfile,
    format: "cjs",
    metafile: true,
    banner: {
      js: "// The parts of the MCP SDK that Holdpoint uses. Their licences are at the end.",
    },
  });
  const packages = Object.keys(metafile?.inputs ?? {}).flatMap(
    (path) => /(?<=^node_modules\/)(.*\/node_modules\/)?(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const licences = [...new Set(packages)].sort().map(licenceComment);
  const code = inAscii([readFileSync(outfile, "utf8"), ...licences, ""].join("\n"));
  writeFileSync(outfile, code);
  return createHash("sha256").update(code).digest("hex");
}

/**
 * People review this file before they put it on every laptop, so it is not minified.
 *
 * All of it stands within one pair of parentheses, so a copy that was cut short is a syntax error.
 * It could otherwise exit 0, which an agent takes for "allowed".
 * @param {string} mcpSdkHash
 * @returns {Promise<void>}
 */
async function writeOneFile(mcpSdkHash) {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const outfile = join(root, "dist/holdpoint.cjs");
  const opening = [
    "#!/usr/bin/env node",
    "(function () {",
    `// Holdpoint's client ${version}, under the Apache License 2.0.`,
    "//",
    "// A comment before each part names its source file, and a part is set up when first needed.",
    "// The program starts at the last one, lib/cli/agent/one-file.ts. After that come the licences",
    "// of the packages that it includes.",
  ];
  const closing = [
    "",
    ...["commander", "jsonc-parser", "smol-toml", "unbash"].map(licenceComment),
    "}());",
  ];
  await bundle({
    entryPoints: ["lib/cli/agent/one-file.ts"],
    outfile,
    format: "cjs",
    supported: {
      // A real import() would start the module loader, which CommonJS is chosen to avoid.
      "dynamic-import": false,
      // Node builds the Unicode tables of a literal as it reads the file, used or not.
      "regexp-sticky-and-unicode-flags": false,
    },
    define: {
      HOLDPOINT_VERSION: JSON.stringify(version),
      MCP_SDK_SHA256: JSON.stringify(mcpSdkHash),
    },
    banner: { js: opening.join("\n") },
    footer: { js: closing.join("\n") },
  });
  writeFileSync(outfile, inAscii(readFileSync(outfile, "utf8")));
}

/**
 * Node reads an ASCII file faster, and no character in it can hide from a reviewer. esbuild escapes
 * most already. The rest are in comments, strings and patterns, where an escape means the same.
 * @param {string} code
 * @returns {string}
 */
function inAscii(code) {
  return code.replace(
    /[^\t\n -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * @param {import("esbuild").BuildOptions} options
 * @returns {Promise<import("esbuild").BuildResult>}
 */
async function bundle(options) {
  const { build } = await import("esbuild");
  return build({
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    target: "node20",
    // Its CommonJS build hides its imports from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    plugins: [WITHOUT_FORMATTER],
    logLevel: "warning",
    ...options,
  });
}

/**
 * @param {string} name
 * @returns {string}
 */
function licenceComment(name) {
  const folder = join(root, "node_modules", name);
  const { version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((one) => /^LICENSE(\.md)?$/.test(one)) ?? "LICENSE";
  const licence = readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n");
  return `/* ${name} ${version}\n\n${licence}*/`;
}

/** @returns {void} */
function writeDeclarations() {
  runNode([
    join(root, "node_modules/typescript/bin/tsc"),
    "--project",
    "lib/agent/sdk/tsconfig.declarations.json",
  ]);
  const folder = join(root, "dist/client/types");
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (name.endsWith(".d.ts")) makeImportsRelative(join(folder, name), folder);
  }
}

/**
 * A user's compiler knows no `@/`, and under Node's rules wants an extension.
 * @param {string} file
 * @param {string} lib The folder that stands for `@/lib`.
 * @returns {void}
 */
function makeImportsRelative(file, lib) {
  const toLib = relative(dirname(file), lib);
  const text = readFileSync(file, "utf8")
    .replaceAll('from "@/lib/', `from "./${toLib}/`)
    .replace(/(?<=from ")\.[^"]*/g, "$&.js");
  writeFileSync(file, text);
}
