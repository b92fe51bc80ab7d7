import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { detailOf, succeeded } from "./support/callers";
import { approveWithGrant } from "./support/grants";
import { Laptop } from "./support/laptop";
import { pendingHolds } from "./support/pending";
import { startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

// The hook only prices these calls. Nothing runs them.
const edit = (file_path, new_string) => ({ file_path, old_string: "a", new_string });

test.each([
  {
    tool: "Bash",
    first: { command: "bash reset.sh", description: "Reset" },
    same: { command: "bash reset.sh", description: "Reset again", timeout: 9000 },
    other: { command: "bash reset.sh" },
    sentence: /may run “bash reset\.sh” from .*, with the same 1 file behind it, up to 100 times/,
  },
  {
    tool: "Edit",
    first: edit("/etc/sudoers", "b"),
    same: edit("/etc/sudoers", "c"),
    other: edit("/etc/passwd", "c"),
    sentence: /may call Edit on \/etc\/sudoers from .*, changing only the content/,
  },
  {
    tool: "mcp__acme__frobnicate",
    first: { widget: 1 },
    same: { widget: 2, note: "Another one" },
    other: { widget: 2, sql: "select 1" },
    sentence: /may call mcp__acme__frobnicate with any arguments/,
  },
])("Claude Code's $tool is offered a scope, and is then covered", async (example) => {
  const laptop = new Laptop();
  onTestFinished(() => laptop.close());
  const gate = await t.addGate({ workstation: true });
  await laptop.connect("claude-code", gate, t.admin);
  const call = (input, env) => laptop.call("claude-code", example.tool, input, { env });
  laptop.write("shop/reset.sh", "kubectl delete namespace demo\n");

  const waiting = call(example.first);
  const [hold] = await pendingHolds(t, gate);
  const { grant_offer } = await detailOf(t, hold);
  expect(grant_offer.scopes?.[0].sentence ?? grant_offer.refused).toMatch(example.sentence);
  const { grant } = await succeeded(approveWithGrant(t.admin, hold));
  expect((await waiting).code).toBe(0);

  const noWait = { HOLDPOINT_MAX_WAIT: "0" };
  expect((await call(example.same, noWait)).code).toBe(0);
  laptop.write("shop/reset.sh", "kubectl delete namespace shop\n");
  expect((await call(example.other, noWait)).code).toBe(2);
  expect((await t.admin.get(`/api/v1/grants/${grant.id}`)).body.used).toBe(1);
});
