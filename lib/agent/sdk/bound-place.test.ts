import { expect, test } from "vitest";
import { actionText, bindsPlace } from "@/lib/core/protocol/envelope";
import { viewAction } from "@/lib/core/wording/view-action";
import { wordAction } from "@/lib/core/wording/word-action";
import { Holdpoint } from "./holdpoint";

async function envelopeIn(name, call, settings) {
  const holdpoint = new Holdpoint({
    url: "http://127.0.0.1:1",
    token: "unused",
    environment: "production",
    agent: { namespace: "bot", session: "s" },
    cwd: `/srv/${name}`,
    ...settings,
  });
  const envelope = JSON.parse(JSON.stringify(await holdpoint.envelopeOf(call)));
  const facts = { hostname: name, repository: `acme/${name}`, branch: name, ci_run: name };
  return { ...envelope, context: { ...envelope.context, ...facts } };
}

async function isBound(call, settings) {
  const [here, there] = await Promise.all(["a", "b"].map((at) => envelopeIn(at, call, settings)));
  const differs = actionText(here) !== actionText(there);
  expect(viewAction(here, "strict").place_is_bound).toBe(differs);
  expect(wordAction(here).repository).toBe(differs ? "acme/a" : null);
  return differs;
}

test.each([
  ["create_refund", { order: "88213", amount: 64.5, currency: "EUR" }],
  ["purge_bucket", { bucket: "logs" }],
  ["send_email", { to: ["ana@example.com"], body: "Pay and/or call us, see example.com." }],
  ["mcp__crm__delete_contact", { id: 7, url: "https://crm.example.com/contacts/7" }],
  ["drop_table", { table: "public.invoices" }],
])("%s %j is the same action anywhere", async (tool, input) => {
  expect(await isBound({ tool, input })).toBe(false);
});

test.each([
  ["Bash", { command: "ls" }],
  ["delete_file", { name: "notes" }],
  ["removeDirectories", { names: ["old"] }],
  ["mcp__git__reset", { mode: "hard" }],
  ["run_tests", { suite: "all" }],
  ["purge", {}],
  ["purge", { filePaths: ["old"] }],
  ["purge", { options: { cwd: "old" } }],
  ["purge", { what: "old/reports" }],
  ["purge", { what: "old\\reports" }],
  ["purge", { what: ["report.txt"] }],
  ["purge", { what: "." }],
  ["purge", { what: ".env" }],
  ["purge", { "src/a.ts": true }],
  ["purge", { url: "http://localhost:3000/cache" }],
  ["purge", { note: "All of ./old" }],
  ["query", { sql: "COPY orders FROM 'orders.csv'" }],
])("%s %j is bound to its place", async (tool, input) => {
  expect(await isBound({ tool, input })).toBe(true);
});

test("a program may settle the doubt, but cannot free a command or a file tool", async () => {
  const free = (tool, input, more) => isBound({ tool, input, bindsPlace: false }, more);
  expect(await isBound({ tool: "purge", input: { name: "old" }, bindsPlace: true })).toBe(true);
  expect(await free("close_issue", { repo: "acme/shop", number: 4 })).toBe(false);
  expect(await free("Bash", { command: "ls" })).toBe(true);
  expect(await free("runner", { command: "ls" })).toBe(true);
  expect(await free("put", { path: "a" }, { toolMap: { put: "Write" } })).toBe(true);
});

test("whether the place is bound is itself part of the action", () => {
  const bound = { params: { order: "1" }, context: {} };
  const free = { ...bound, context: { binds_place: false } };
  expect(actionText(free)).not.toBe(actionText(bound));
  expect(bindsPlace({ ...free, params: { command: "rm -r old" } })).toBe(true);
});
