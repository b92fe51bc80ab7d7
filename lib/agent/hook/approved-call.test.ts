import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { claudeCode } from "@/lib/core/agents/claude-code";
import { forgetApprovedCall, noteApprovedCall, takeApprovedCall } from "./approved-call";

const folder = mkdtempSync(join(tmpdir(), "approved-"));
beforeAll(() => void vi.stubEnv("XDG_CONFIG_HOME", folder));
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

const call = (tool_input) =>
  claudeCode.hook.ownPrompt.identify({ session_id: "s", cwd: "/a", tool_name: "Bash", tool_input });

test("calls that overlap each keep their own grant, once", async () => {
  const [one, other, unapproved] = ["rm a", "rm b", "rm c"].map((command) => call({ command }));
  await noteApprovedCall(one);
  await forgetApprovedCall(other);
  await noteApprovedCall(other);
  await forgetApprovedCall(unapproved);
  const grants = [];
  for (const event of [unapproved, one, other, one]) grants.push(await takeApprovedCall(event));
  expect(grants).toEqual([false, true, true, false]);
});

test("a note that met no prompt does not pass to the same call, made again", async () => {
  await noteApprovedCall(call({ command: "rm d", timeout: 1 }));
  await forgetApprovedCall(call({ timeout: 1, command: "rm d" }));
  expect(await takeApprovedCall(call({ command: "rm d", timeout: 1 }))).toBe(false);
});
