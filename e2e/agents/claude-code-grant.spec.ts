// Real Claude Code with no terminal, where its own permission check would refuse each of these calls.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decide, expect } from "../support/fixtures";
import { claudeCodeDriver } from "./support/claude-code-driver";
import { test } from "./support/fixtures";

test.use({ driver: claudeCodeDriver });

test("a grant carries claude -p through the same command again, and no other", async ({
  connect,
  agent,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  await connect();
  const again = "rm -rf ./old && echo ran >> runs.txt";
  const run = agent([again, again, again, "rm -rf ./src"].map(claudeCodeDriver.shell));
  const { id, digest } = await pendingHold();
  const approval = { decision: "approve", reason: "Stale", digest, grant: { minutes: 15 } };
  expect((await admin.post(`/api/v1/inbox/${id}/decision`, approval)).status).toBe(200);
  const other = await pendingHold();
  expect(other.summary).toBe("rm -rf ./src");
  await decide(admin, other, "deny");
  const { stdout } = await run;

  expect(readFileSync(join(laptop.project, "runs.txt"), "utf8")).toBe("ran\n".repeat(3));
  expect(model.toldAfter(0)).toContain("The approval came with a grant");
  expect(model.toldAfter(2)).toMatch(/under a grant from admin@example.test, until .*left: 98/);
  expect(stdout).toMatch(/"type":"system".*under a grant from admin@example.test/);
});
