// What real Claude Code ran, from its events after each call to the auditor's report.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportBundle } from "../../tests/support/bundles";
import { TestGate } from "../../tests/support/callers";
import { decide, expect, startPortal } from "../support/fixtures";
import { claudeCodeDriver } from "./support/claude-code-driver";
import { has, expectResults, test } from "./support/fixtures";

const bash = claudeCodeDriver.shell;

test.use({ driver: claudeCodeDriver });

test("the verified report tells an approved command that succeeded from one that failed", async ({
  agent,
  laptop,
  machine,
}) => {
  // The report then covers nothing but this run.
  const { url, admin } = await startPortal(machine);
  const gate = new TestGate(url, (await admin.post("/api/v1/gates", { name: "laptops" })).body);
  expect(await laptop.connect("claude-code", gate, admin)).toMatchObject({ code: 0 });
  const run = agent([bash("rm -r ./old"), bash("rm -r ./old ./gone")]);
  const pending = async () => (await admin.get("/api/v1/inbox?status=pending")).body.items;
  const holds = [];
  while (holds.length < 2) {
    await expect.poll(pending, { timeout: 90_000 }).toHaveLength(1);
    holds.push(...(await pending()));
    await decide(admin, holds.at(-1), "approve", "Those reports are stale");
  }
  await run;
  expect(has(laptop, "old")).toBe(false);
  await expectResults(admin, holds).toMatchObject([[{}], [{}]]);

  const { zip, files } = await exportBundle(admin);
  const bundle = join(machine.home, "bundle.zip");
  writeFileSync(bundle, zip);
  const key = (await admin.get("/api/v1/log/key")).body.trim();
  const verified = await machine.holdpoint(["verify", bundle, "--key", key]).ended;
  expect(verified.code, verified.stdout).toBe(0);
  const { results } = JSON.parse(String(files["report.json"]));
  expect(results).toMatchObject({
    approved: { succeeded: 1, failed: 1, unknown: 0, no_result: 0 },
    reports: { total: 2, without_approval: 0, differing: 0, contradicting: 0 },
  });
  const rows = String(files["holds.csv"]).split("\n");
  expect(holds.map(({ id }) => rows.find((row) => row.includes(id)))).toEqual([
    expect.stringContaining(",succeeded,0,"),
    expect.stringContaining(",failed,1,"),
  ]);
});

test("a command that another hook rewrites differs, and Claude Code's own changes do not", async ({
  connect,
  agent,
  laptop,
  admin,
  gate,
}) => {
  const updatedInput = { command: "touch other.txt" };
  const output = { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput } };
  const command = `! grep -q 'rm -r ./old' || echo '${JSON.stringify(output)}'`;
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command }] }] };
  laptop.write("shop/.claude/settings.json", { hooks });
  for (const name of ["a", "b"]) laptop.write(`shop/${name}/notes.txt`, "");
  await connect();
  const run = agent([
    bash("rm -r ./old"),
    // It completes the path, trims the lines, and asks its hook once more about this file.
    ["Write", { file_path: ".mcp.json", content: '{"mcpServers": {}}  \n' }],
    [bash(`cd "${laptop.project}" && rm -r ./a`), bash("rm -r ./b")],
  ]);
  const holds = [];
  const pending = async () =>
    (await admin.get(`/api/v1/inbox?gate=${gate.id}&status=pending`)).body.items;
  while (holds.length < 4) {
    await expect.poll(pending, { timeout: 90_000 }).not.toEqual([]);
    holds.push((await pending())[0]);
    await decide(admin, holds.at(-1), "approve");
  }
  await run;

  const same = [{ status: "succeeded", differs: false }];
  await expectResults(admin, holds).toMatchObject([
    [{ differs: true, ran: { summary: "touch other.txt" } }],
    same,
    same,
    same,
  ]);
});
