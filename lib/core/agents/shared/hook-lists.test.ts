import { expect, test } from "vitest";
import { claudeCode } from "../claude-code";
import { openHands } from "../openhands";

const COMMAND = "/usr/bin/node '/home/o neil/holdpoint.cjs' hook openhands";
const fileOf = (settings) => ({ path: "s.json", text: JSON.stringify(settings) });
const withHook = (settings, agent, command = COMMAND) =>
  JSON.parse(agent.settings.install(fileOf(settings), { command, timeoutSeconds: 960 }));

const THEIRS = { matcher: "terminal", hooks: [{ type: "command", command: "./audit.sh" }] };
const OURS = {
  matcher: "*",
  hooks: [{ type: "command", command: `${COMMAND} || exit 2`, timeout: 960 }],
};
const AFTER = [{ matcher: "*", hooks: [expect.objectContaining({ timeout: 15 })] }];

test.each([
  [{}, { pre_tool_use: [OURS], post_tool_use: AFTER }],
  [
    { stop: [THEIRS], pre_tool_use: [THEIRS] },
    { stop: [THEIRS], pre_tool_use: [THEIRS, OURS], post_tool_use: AFTER },
  ],
  [
    { PreToolUse: [THEIRS], PostToolUse: [THEIRS] },
    { PreToolUse: [THEIRS, OURS], PostToolUse: [THEIRS, ...AFTER] },
  ],
  [
    { hooks: { Stop: [THEIRS] } },
    { hooks: { Stop: [THEIRS], PreToolUse: [OURS], PostToolUse: AFTER } },
  ],
  [
    { hooks: { pre_tool_use: [THEIRS] } },
    { hooks: { pre_tool_use: [THEIRS, OURS], PostToolUse: AFTER } },
  ],
])(
  "OpenHands's %j gets the hook in its own spelling, once, and gets back what it was",
  (before, after) => {
    const added = withHook(before, openHands);
    expect([
      added,
      withHook(added, openHands),
      JSON.parse(openHands.settings.uninstall(fileOf(added))),
    ]).toEqual([after, after, before]);
  },
);

test("an earlier hook of ours is replaced, and one that shared its entry stays", () => {
  const before = {
    model: "x",
    hooks: {
      PreToolUse: [
        {
          ...THEIRS,
          hooks: [...THEIRS.hooks, { command: "holdpoint hook claude-code", timeout: 5 }],
        },
      ],
    },
  };
  const after = withHook(before, claudeCode, "/n /c/holdpoint.cjs hook claude-code");
  expect(after.hooks.PreToolUse[0]).toEqual(THEIRS);
  expect(after.hooks.PreToolUse.slice(1)).toMatchObject([
    { matcher: "*", hooks: [{ timeout: 960, onFailure: "block" }] },
  ]);
});

test("settings of another shape are refused by name", () => {
  expect(() => withHook({ hooks: [] }, claudeCode)).toThrow("In s.json, hooks must be an object");
  expect(() => withHook({ hooks: { PreToolUse: "x" } }, claudeCode)).toThrow(
    "PreToolUse must be a list",
  );
});
