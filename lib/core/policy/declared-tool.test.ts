import { expect, test } from "vitest";
import { envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { NOTHING_USED } from "./budgets";
import { unknownToolName } from "./declared-tool";
import { DEFAULT_POLICY } from "./default-policy";
import { judge } from "./judge";
import { readAction } from "./read-action";

const ODD = "mcp__acme__frob";
const HELD = "require_approval";

async function envelopeOf(tool, input, { toolMap, ...more } = {}) {
  const call = { namespace: "claude-code", tool, input, ...more };
  const agent = { namespace: call.namespace, session: "s" };
  const price = priceTool(call, PLACE, { toolMap });
  const sent = await envelopeOfCall(call, price, agent, "production", {
    place: PLACE,
    context: {},
  });
  return parseExact(JSON.stringify(sent));
}

async function judged(is, tool, input, more) {
  const policy = { ...DEFAULT_POLICY, tools: [{ name: tool, is }] };
  const gate = { environment: null, workstation: true };
  const action = readAction(await envelopeOf(tool, input, more), gate, { policy });
  return { ...judge(policy, action, { pause: null, used: NOTHING_USED, custom: [] }), action };
}

test.each([
  ["only_reads", ODD, {}, "allow read"],
  ["changes", ODD, {}, "allow update"],
  ["sends", ODD, {}, "allow emit"],
  ["destroys", ODD, {}, `${HELD} delete`],
  ["destroys", "mcp__acme__get_and_forget", {}, `${HELD} delete`],
  ["destroys", ODD, { path: "notes.txt" }, `${HELD} delete`],
  ["only_reads", ODD, { cypher: "MATCH (c) DETACH DELETE c" }, `${HELD} delete`],
  ["destroys", "mcp__acme__drop_database", {}, "deny delete"],
  ["changes", "mcp__acme__delete_cache", {}, "allow update"],
  ["only_reads", ODD, { sql: "SELECT 1" }, "allow read"],
  ["only_reads", ODD, { sql: "DROP TABLE a" }, `${HELD} delete`],
  ["only_reads", ODD, { command: "rm -rf /" }, "deny delete"],
  ["only_reads", ODD, { action: "delete" }, `${HELD} delete`],
  ["only_reads", ODD, { path: "~/.config/holdpoint/credentials.json" }, `${HELD} update`],
  ["only_reads", ODD, { sql2: "\0; DROP TABLE a" }, `${HELD} execute`],
  ["like_bash", "runner", { command: "ls" }, "allow read"],
  ["like_bash", "runner", { command: "rm -r /srv/x" }, `${HELD} delete`],
  ["like_bash", "runner", { script: "ls" }, `${HELD} execute`],
  ["like_write", "saver", { path: "/etc/sudoers" }, `${HELD} update`],
  ["only_reads", "Bash", { command: "git push --force" }, `${HELD} emit`],
  ["destroys", "Read", { file_path: "a.txt" }, "allow read"],
])("%s, said of %s with %j", async (is, tool, input, expected) => {
  const { verdict, action } = await judged(is, tool, input);
  expect(`${verdict} ${action.judged.verb}`).toBe(expected);
});

test("the policy outranks a toolMap and a server's hints, but no request for a person", async () => {
  const verdicts = await Promise.all([
    judged("destroys", "runner", {}, { toolMap: { runner: "think" } }),
    judged("only_reads", ODD, {}, { annotations: { destructiveHint: true } }),
    judged("only_reads", ODD, {}, { holdReason: "Please look." }),
  ]);
  expect(verdicts.map(({ verdict }) => verdict)).toEqual([HELD, "allow", HELD]);
});

test("only a milder reading is marked as one", async () => {
  const lowered = await judged("only_reads", ODD, {});
  expect(lowered.action.tool.logged).toEqual({ name: ODD, is: "only_reads", milder: true });
  expect(lowered.reason).toContain("this tool only reads, which is milder than its description");
  expect((await judged("destroys", ODD, {})).action.tool.logged.milder).toBe(false);
});

test("an admin is offered only an unknown tool that is not built in", async () => {
  const tools = [ODD, "runner", "mcp__acme__delete_user", "PowerShell"];
  const sent = await Promise.all(tools.map((tool) => envelopeOf(tool, {})));
  expect(sent.map((one) => unknownToolName(one))).toEqual([ODD, "claude-code/runner", null, null]);
});
