// Fresh, pinned copies of the coding agents that the tests drive. None is a dependency of Holdpoint.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.mjs";

const MACHINE = `${process.platform}-${process.arch}`;

/**
 * Install scripts are not run, so `program` is the file that they would have copied.
 * @type {Record<string, { package: string, version: string, program: string }>}
 */
export const PINNED_AGENTS = {
  "claude-code": {
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: `@anthropic-ai/claude-code-${MACHINE}/claude`,
  },
  codex: { package: "@openai/codex", version: "0.177.4", program: ".bin/codex" },
  copilot: { package: "@github/copilot", version: "1.0.102", program: ".bin/copilot" },
  gemini: { package: "@google/gemini-cli", version: "0.72.0", program: ".bin/gemini" },
  opencode: {
    package: "opencode-ai",
    version: "1.19.5",
    program: `opencode-${MACHINE}/bin/opencode`,
  },
};

/**
 * @param {string} name
 * @returns {string}
 */
function folderOf(name) {
  const within = process.env.HOLDPOINT_TEST_AGENTS || join(root, "node_modules/.cache");
  return join(within, `${name}-${PINNED_AGENTS[name]?.version}`);
}

/**
 * @param {string} name
 * @returns {string} The path of its program, once `installAgents` has run.
 */
export function programOf(name) {
  return join(folderOf(name), "node_modules", PINNED_AGENTS[name]?.program ?? "");
}

/** @returns {void} */
export function installAgents() {
  for (const [name, pinned] of Object.entries(PINNED_AGENTS)) {
    const folder = folderOf(name);
    if (existsSync(folder)) continue;
    console.log(`Fetching ${pinned.package} ${pinned.version}…`);
    // A download that breaks off must not pass for a whole one next time.
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    writeFileSync(join(partial, "package.json"), "{}");
    const flags = ["--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"];
    run("npm", ["install", ...flags, `${pinned.package}@${pinned.version}`], { quiet: true });
    renameSync(partial, folder);
  }
}
