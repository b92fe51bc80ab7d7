// Real Claude Code, as a fresh copy that knows nothing of this machine's settings or keys.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./program";

const VERSION = "2.1.358";
/** The package @anthropic-ai/claude-code only copies the program out of one of these. */
const PACKAGE = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;

/** Returns the program's path. It is fetched once, and is no dependency of Holdpoint's. */
export function installClaudeCode() {
  const folder = join(root, "node_modules/.cache", `claude-code-${VERSION}`);
  if (!existsSync(folder)) {
    // A download that breaks off must not pass for a whole one next time.
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    writeFileSync(join(partial, "package.json"), "{}");
    const flags = ["--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"];
    execFileSync("npm", ["install", ...flags, `@anthropic-ai/claude-code@${VERSION}`]);
    renameSync(partial, folder);
  }
  return join(folder, "node_modules", PACKAGE, "claude");
}

/** Its whole environment, beside `PATH` and `HOME`. */
export function offlineSettings(modelUrl) {
  return {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "not-a-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    ENABLE_TOOL_SEARCH: "false",
    // Whatever it still sends elsewhere ends at the scripted model, which is no proxy.
    HTTP_PROXY: modelUrl,
    HTTPS_PROXY: modelUrl,
    NO_PROXY: "127.0.0.1,localhost",
  };
}
