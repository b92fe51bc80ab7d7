import { expect, test } from "vitest";
import { hookCommand, ownHooks, withHook, withoutHook } from "./hook-entries";

const COMMAND = hookCommand("openhands", "/usr/bin/node", "/home/o'neil x/holdpoint.cjs", null);
const THEIRS = { matcher: "terminal", hooks: [{ type: "command", command: "./audit.sh" }] };
const OURS = { matcher: "*", hooks: [{ type: "command", command: COMMAND, timeout: 960 }] };

test.each([
  [{}, { pre_tool_use: [OURS] }],
  [
    { stop: [THEIRS], pre_tool_use: [THEIRS] },
    { stop: [THEIRS], pre_tool_use: [THEIRS, OURS] },
  ],
  [{ PreToolUse: [THEIRS] }, { PreToolUse: [THEIRS, OURS] }],
  [{ hooks: { Stop: [THEIRS] } }, { hooks: { Stop: [THEIRS], PreToolUse: [OURS] } }],
  [{ hooks: { pre_tool_use: [THEIRS] } }, { hooks: { pre_tool_use: [THEIRS, OURS] } }],
])(
  "OpenHands's %j gets the hook in its own spelling, once, and gets back what it was",
  (before, after) => {
    const added = withHook(before, "openhands", COMMAND, "hooks.json");
    expect([
      added,
      withHook(added, "openhands", COMMAND, "hooks.json"),
      withoutHook(added, "openhands", "hooks.json"),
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
  const after = withHook(
    before,
    "claude-code",
    "/n /c/holdpoint.cjs hook claude-code || exit 2",
    "settings.json",
  );
  expect(after.hooks.PreToolUse[0]).toEqual(THEIRS);
  expect(ownHooks(after, "claude-code")).toMatchObject([
    { matcher: "*", hook: { timeout: 960, onFailure: "block" } },
  ]);
});

test("settings of another shape are refused by name", () => {
  expect(() => withHook({ hooks: [] }, "claude-code", COMMAND, "s.json")).toThrow(
    "In s.json, hooks must be an object",
  );
  expect(() => withHook({ hooks: { PreToolUse: "x" } }, "claude-code", COMMAND, "s.json")).toThrow(
    "PreToolUse must be a list",
  );
});
