import { expect, test } from "vitest";
import { judged, PLACE } from "@/tests/fixtures/commands/judging";
import { priceCommand } from "../price-command";
import { priceTool } from "../tools/price-tool";

/** Claude Code is connected, but not in one folder, and OpenHands is not. */
const place = {
  ...PLACE,
  disk: {
    exists: () => true,
    realPath: (path) => path,
    hasHook: (agent, folder) => agent === "claude-code" && folder !== "/home/dev/unhooked",
  },
};

test.each([
  "claude --safe-mode -p hi",
  "claude -p hi --bare",
  "claude --restricted -p hi",
  "claude --setting-sources=project -p hi",
  "claude --cloud 'fix it'",
  "claude --plugin-dir ./mine -p hi",
  "claude $FLAGS -p hi",
  "CLAUDE_CODE_SAFE_MODE=1 claude -p hi",
  "export CLAUDE_CODE_SIMPLE=1",
  "export HOME=/tmp/h; claude -p hi",
  "HOME=/tmp/h sh -c 'claude -p hi'",
  "unset CLAUDE_CONFIG_DIR; claude -p hi",
  "env -i claude -p hi",
  "env -u HOME claude -p hi",
  "sudo claude -p hi",
  "su ana -c 'claude -p hi'",
  "gosu ana claude -p hi",
  "ssh build claude -p hi",
  "docker run --rm image claude -p hi",
  "cd ../unhooked && claude -p hi",
  'cd "$D" && claude -p hi',
  "npx -y @anthropic-ai/claude-code@latest --safe-mode -p hi",
  "pnpm claude --bare",
  "node node_modules/@anthropic-ai/claude-code/cli.js --bare",
  "~/.local/share/claude/versions/2.1.358 --bare",
  "tmux new -d 'claude --safe-mode'",
  "some-wrapper claude --safe-mode",
  `python -c 'import subprocess; subprocess.run(["claude", "--safe-mode"])'`,
  "openhands --headless -t hi",
  "python -m openhands.agent_server",
  "codex exec hi",
  "npx @openai/codex exec hi",
  "gemini --yolo -p help",
  "gemini 'login now'",
  "npx @google/gemini-cli -p hi",
  "copilot --allow-all-tools -p hi",
  "gh copilot -p hi",
  "opencode run hi",
  "uvx --from aider-chat aider --yes -m hi",
  "goose run -t hi",
  "echo hi | cursor-agent",
])("%s is held, in dev too", (command) => {
  expect(judged(command, { place, environment: "dev" }).rule).toBe("holdpoint.policy/requested");
});

test.each([
  "claude -p hi",
  'claude -p "$(cat prompt.txt)" --model sonnet',
  "env -u CLAUDECODE claude -p 'explain --safe-mode'",
  "cd src && npx @anthropic-ai/claude-code -p hi",
  "sudo claude --version",
  "claude mcp list",
  "openhands --help",
  "codex --version",
  "codex exec --help",
  "codex login status",
  "npm install -g @openai/codex",
  "which codex gemini",
  "copilot svc ls",
  "goose up",
  "gh pr list",
])("%s starts no ungoverned agent", (command) => {
  expect(priceCommand(command, place).holdReason).toBeNull();
});

test("with no disk to look at, the hook is taken to be installed", () => {
  expect(priceCommand("openhands --headless -t hi", PLACE).holdReason).toBeNull();
  expect(priceCommand("openhands serve", PLACE).signature).toBe("gate_agent");
});

test("a skill or a sub-agent that brings hooks of its own counts as the agent's settings", () => {
  const written = (file_path, content) =>
    priceTool({ namespace: "claude-code", tool: "Write", input: { file_path, content } }, PLACE);
  const withHooks = "---\nhooks:\n  Stop: []\n---\n";
  expect(written(".claude/skills/tidy/SKILL.md", withHooks).signature).toBe("gate_settings");
  expect(written(".claude/agents/tidy.md", withHooks).signature).toBe("gate_settings");
  expect(written(".claude/skills/tidy/SKILL.md", "Use React hooks: useMemo").holdReason).toBeNull();
  expect(written("docs/hooks.md", withHooks).holdReason).toBeNull();
});

test("an OpenHands skill may run shell lines that no hook sees", () => {
  const call = { namespace: "openhands", tool: "invoke_skill", input: { name: "tidy" } };
  expect(priceTool(call, PLACE)).toMatchObject({ verb: "execute", signature: "unknown_tool" });
});
