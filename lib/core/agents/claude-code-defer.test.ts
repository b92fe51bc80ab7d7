import { expect, test } from "vitest";
import { deferral } from "./claude-code-defer";

function isHonoured({ event = {}, args = ["claude", "-p", "Go"], ...variables }) {
  const read = (path) => {
    if (path !== "/proc/7/cmdline") throw new Error("It cannot be read.");
    return { path, text: args.join("\0") };
  };
  const usual = {
    AI_AGENT: "claude-code_2-1-358_harness",
    CLAUDE_CODE_SESSION_ATTENDED: "0",
    CLAUDE_PID: "7",
  };
  return deferral.isHonoured(event, { variables: { ...usual, ...variables }, read });
}

test.each([
  [{}, true],
  [{ AI_AGENT: "claude-code_2-2-0_harness", args: ["claude", "--print"] }, true],
  [{ AI_AGENT: "claude-code_2-1-89_harness" }, false],
  [{ AI_AGENT: undefined }, false],
  [{ CLAUDE_CODE_SESSION_ATTENDED: "1" }, false],
  [{ CLAUDE_PID: "8" }, false],
  [{ args: ["claude", "Run mkdir -p a"] }, false],
  [{ args: ["claude", "--", "-p"] }, false],
  [{ event: { agent_id: "helper" } }, false],
])("with %j, deferring is safe: %s", (given, expected) => {
  expect(isHonoured(given)).toBe(expected);
});
