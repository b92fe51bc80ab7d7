import { connectAgent, risky } from "../tests/support/envelopes";
import { barOf, decide, detailOf, expect, rowsOf, test } from "./support/fixtures";
import { expectSound } from "./support/soundness";

test("open pages show a result as it arrives, and warn of one that nobody allowed", async ({
  page,
  admin,
  gate,
}) => {
  const agent = await connectAgent(gate, admin);
  const running = (command) => risky({ session: "results", params: { command } });
  const open = async (command, decision) => {
    const { hold_id } = (await agent.post("/v1/decide", running(command))).body;
    const [hold] = (await admin.get(`/api/v1/inbox?q=${hold_id}`)).body.items;
    await decide(admin, hold, decision);
    return hold;
  };
  const report = ({ hold_id }, more) =>
    agent.post("/v1/results", { hold_id, status: "succeeded", ...more });

  const approved = await open("rm -rf /srv/cache", "approve");
  await page.goto(`/app/holds?status=closed&gate=${gate.id}&hold=${approved.id}`);
  await expect(rowsOf(page)).toContainText("Not used yet");
  const approval = { present: true, hold_id: approved.hold_id };
  await agent.post("/v1/decide", { ...running("rm -rf /srv/cache"), approval });
  await expect(rowsOf(page)).toContainText("Used, and no result was reported");
  await expect(barOf(page)).toContainText("No result was reported.");
  await report(approved, { status: "failed", exit_code: 2, duration_ms: 840 });
  await expect(detailOf(page)).toContainText("Failed · exit code 2 · 840 ms");
  await expect(rowsOf(page)).toContainText("Reported: failed, exit code 2");
  await expect(barOf(page)).not.toContainText("No result");

  await report(approved, { envelope: running("rm -rf '/srv/<b>all</b>'") });
  await expect(detailOf(page).getByRole("alert")).toContainText("not what was approved");
  await expect(detailOf(page)).toContainText(/What ran instead.*\/srv\/<b>all<\/b>/);
  await expectSound(page);

  const denied = await open("rm -rf /srv/uploads", "deny");
  await page.goto(`/app/decisions?gate=${gate.id}`);
  const rows = page.getByRole("list", { name: "Decisions" }).getByRole("listitem");
  await expect(rows).toHaveCount(2);
  await report(denied);
  await expect(rows.first()).toContainText("Reported: it ran, despite the denial");
  await rows.last().locator("summary").click();
  await expect(rows.last()).toContainText(/failed with exit code 2.*What ran instead.*<b>all/);
  await expectSound(page);

  await page.goto(`/app/gates/${gate.id}/session?id=results`);
  await expect(rows).toHaveCount(3);
  await expect(page.getByText("Its reports differ")).toHaveCount(1);
});
