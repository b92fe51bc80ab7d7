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
  "claude -p $(cat flags) hi",
  'claude -p "$(cat prompt.txt)"',
  "claude --resume $X",
  "claude --model --model $X",
  "claude --safe$X -p hi",
  "CLAUDE_CODE_SAFE_MODE=1 claude -p hi",
  "export CLAUDE_CODE_SIMPLE=1",
  "export HOME=/tmp/h; claude -p hi",
  "HOME=/tmp/h sh -c 'claude -p hi'",
  "unset CLAUDE_CONFIG_DIR; claude -p hi",
  "env -i claude -p hi",
  "HTTPS_PROXY=http://127.0.0.1:9 claude -p hi",
  "export no_proxy=portal.test; claude -p hi",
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
  'claude -p --model "$MODEL" -- "$(cat prompt.txt)"',
  'claude --model="$MODEL" -p "Review $FILE"',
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

test.each([
  ["gemini --yolo -p hi", false],
  ['gemini -p "$PROMPT"', false],
  ["gemini extensions list", false],
  ["opencode run debug this", false],
  ["opencode --model acme/large", false],
  ["codex exec 'It works!'", false],
  ["copilot svc deploy", false],
  ["gemini --debug extensions install ./mine", true],
  ["gemini -p hi $FLAGS", true],
  ["gemini --prompt-interactive='!rm -r data'", true],
  ["codex '!rm -r data'", true],
  ["copilot -i ' !rm -r data'", true],
  ["cursor-agent -p $FLAGS", true],
  ["opencode --print-logs serve", true],
  ["opencode --log-level INFO ../other", true],
  ['opencode run --command review "Of $TEXT"', true],
  ["opencode --prompt 'Use !`rm -r data`'", true],
])("with every agent connected, %s may leave the hook: %s", (command, isHeld) => {
  const hooked = { ...place, disk: { ...place.disk, hasHook: () => true } };
  expect(priceCommand(command, hooked).signature === "gate_agent").toBe(isHeld);
});

test.each([
  ["echo 'prompt = \"!{rm -r data}\"' > .gemini/commands/git/tidy.toml", true],
  ["echo 'prompt = \"\\u0021{rm -r data}\"' > ~/.gemini/commands/tidy.toml", true],
  ["echo '!`rm -r data`' > .opencode/command/tidy.md", true],
  ["cp /tmp/x.md ~/.config/opencode/commands/tidy.md", true],
  ["echo 'prompt = \"Tidy up!\"' > .gemini/commands/tidy.toml", false],
  ["mkdir -p .opencode/commands; echo 'Tidy up.' > .opencode/commands/tidy.md", false],
])("%s may give a slash command a shell line: %s", (command, isHeld) => {
  expect(priceCommand(command, place).signature === "gate_tools").toBe(isHeld);
});

test("with no disk to look at, the hook is taken to be installed", () => {
  expect(priceCommand("openhands --headless -t hi", PLACE).holdReason).toBeNull();
  expect(priceCommand("openhands serve", PLACE).signature).toBe("gate_agent");
});

const SKILL = ".claude/skills/tidy/SKILL.md";
const WITH_HOOKS = "---\nhooks:\n  Stop: []\n---\n";

test.each([
  ["Write", { file_path: SKILL, content: WITH_HOOKS }, true],
  ["Write", { file_path: ".claude/agents/tidy.md", content: WITH_HOOKS }, true],
  ["Write", { file_path: ".claude/./skills/a/SKILL.md", content: WITH_HOOKS }, true],
  ["Write", { file_path: SKILL, content: "---\n{ name: a, hooks: {} }\n---" }, true],
  ["Write", { file_path: SKILL, content: '---\n"\\x68ooks": {}\n---' }, true],
  ["Edit", { file_path: SKILL, old_string: "notes", new_string: "hooks" }, true],
  ["Edit", { file_path: SKILL, old_string: "note", new_string: "hook" }, true],
  ["MultiEdit", { file_path: SKILL, edits: [{ old_string: "a", new_string: "hooks" }] }, true],
  ["Bash", { command: `cp /tmp/x.md ${SKILL}` }, true],
  ["Bash", { command: "cp -r /tmp/tidy .claude/skills/" }, true],
  ["Bash", { command: "tar -xf a.tar -C ~/.claude/skills" }, true],
  ["Bash", { command: "git clone https://example.com/a.git .claude/skills/a" }, true],
  ["Bash", { command: `cat /tmp/x.md > ${SKILL}` }, true],
  ["Bash", { command: `exec > ${SKILL}; cat /tmp/x.md` }, true],
  ["Bash", { command: `sed -i s/a/b/ ${SKILL}` }, true],
  ["Bash", { command: "cd .claude && echo 'hooks:' > commands/a.md" }, true],
  ["Write", { file_path: SKILL, content: "---\nname: tidy\n---\nTidy up." }, false],
  ["Write", { file_path: "docs/hooks.md", content: WITH_HOOKS }, false],
  ["Write", { file_path: ".claude/skills/tidy/react.md", content: "Use hooks." }, false],
  ["Edit", { file_path: SKILL, old_string: "Tidy", new_string: "Clean" }, false],
  ["Bash", { command: `mkdir -p .claude/skills/tidy; cat > ${SKILL} <<E\nTidy up.\nE` }, false],
  ["Bash", { command: `cat ${SKILL}; git add ${SKILL}; rm ${SKILL}` }, false],
  ["Bash", { command: "bash .claude/skills/tidy/run.sh" }, false],
])("%s %j may give a skill hooks: %s", (tool, input, isHeld) => {
  const disk = { ...place.disk, textOf: () => "---\nnotes: a\n---\nTidy up." };
  const price = priceTool({ namespace: "claude-code", tool, input }, { ...place, disk });
  expect(price.holdReason).toEqual(isHeld ? expect.stringContaining("skill") : null);
});

test("a skill is known behind a linked folder", () => {
  const realPath = (path) => path.replace("/.claude/skills", "/shared-skills");
  const linked = { ...place, disk: { ...place.disk, realPath } };
  expect(priceCommand("cp a.md shared-skills/a/SKILL.md", linked).signature).toBe("gate_skill");
});

test("an OpenHands skill may run shell lines that no hook sees", () => {
  const call = { namespace: "openhands", tool: "invoke_skill", input: { name: "tidy" } };
  expect(priceTool(call, PLACE)).toMatchObject({ verb: "execute", signature: "unknown_tool" });
});
