import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportBundle, linesOf } from "../tests/support/bundles";
import { inSeconds } from "../tests/support/callers";
import { connectAgent, risky } from "../tests/support/envelopes";
import { Laptop } from "../tests/support/laptop";
import { barOf, decide, detailOf, expect, PHONE, rowsOf, test as base } from "./support/fixtures";
import { enrolOnPage } from "./support/passkeys";
import { expectSound } from "./support/soundness";

const test = base.extend({
  /** Asks the real hook, as Claude Code does. */
  async call({ gate, admin }, use) {
    const laptop = new Laptop();
    await laptop.connect("claude-code", gate, admin);
    await use((tool, input, options) => laptop.call("claude-code", tool, input, options));
    laptop.close();
  },
  /** Opens a hold with the engine, and returns it as the inbox lists it. */
  async held({ gate, admin }, use) {
    const agent = await connectAgent(gate, admin);
    await use(async (action) => {
      const { hold_id } = (await agent.post("/v1/decide", action)).body;
      return (await admin.get(`/api/v1/inbox?q=${hold_id}`)).body.items[0];
    });
  },
});

test.use({ portalOf: "granting" });

const TOOL = "mcp__warehouse__reconcile";
const button = (within, name) => within.getByRole("button", { name, exact: true });
const grantOn = (page) => page.getByRole("group", { name: "The grant" });
const grantsOf = async (admin, gate) =>
  (await admin.get(`/api/v1/grants?status=all&gate=${gate.id}`)).body.items;
const answerOf = ({ stdout }) => JSON.parse(stdout).hookSpecificOutput;

test("one grant carries an agent through twenty calls of an unknown MCP tool, a call outside it still waits, and the bundle proves both offline", async ({
  page,
  admin,
  gate,
  call,
  machine,
}) => {
  test.slow();
  const from = inSeconds(0);
  await page.goto("/app/holds");
  const first = call(TOOL, { site: "leeds" });
  await expect(detailOf(page)).toContainText("leeds", { timeout: 30_000 });

  await page.keyboard.press("a");
  await expect(barOf(page).getByRole("button", { pressed: true })).toHaveCount(0);
  await page.keyboard.type("It only recounts");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await expect(grantOn(page)).toContainText(
    /in this session, the agent may call .*reconcile with any arguments.*100 times.*15 minutes/,
  );
  await expectSound(page);
  await page.keyboard.press("Control+Enter");
  expect(answerOf(await first).additionalContext).toMatch(
    /admin@example.test approved.*came with a grant that allows the same, until/,
  );
  await expect(barOf(page)).toContainText("100 of 100 uses left");

  for (let use = 1; use <= 20; use++) {
    expect(answerOf(await call(TOOL, { site: `site ${use}` }))).toMatchObject({
      permissionDecision: "allow",
      additionalContext: expect.stringMatching(
        `under a grant from admin@example.test, until .*uses left: ${100 - use}`,
      ),
    });
  }
  await expect(barOf(page)).toContainText("80 of 100 uses left");

  const outside = call("mcp__warehouse__rebalance", { site: "leeds" });
  await rowsOf(page).filter({ hasText: "rebalance" }).click();
  await expect(detailOf(page)).toContainText("Under a grant");
  await button(barOf(page), "Approve").click();
  await expect(button(page, "15 minutes")).toHaveAttribute("aria-pressed", "false");
  const [waiting] = (await admin.get(`/api/v1/inbox?gate=${gate.id}&status=pending`)).body.items;
  await decide(admin, waiting, "deny");
  expect((await outside).code).toBe(2);

  await page.getByRole("link", { name: "1 live grant" }).click();
  await page.getByRole("link", { name: "See its uses" }).first().click();
  await expect(page.getByText(/^Use \d+ /)).toHaveCount(20);
  await expect(page.getByText("site: site 20")).toBeVisible();
  await button(page, "Revoke").click();
  await button(page, "Revoke now").click();
  await expect(page.getByText("admin@example.test revoked it.")).toBeVisible();
  const afterwards = call(TOOL, { site: "york" });
  await page.goto(`/app/decisions?gate=${gate.id}`);
  const decisions = page.getByRole("list", { name: "Decisions" }).getByRole("listitem");
  await expect(decisions.first()).toContainText(/^Held.*Pending/, { timeout: 30_000 });
  await expect(decisions.filter({ hasText: "Under a grant" })).toHaveCount(20);
  await expect(decisions.filter({ hasText: "Approved" })).toHaveCount(1);
  await admin.post(`/api/v1/gates/${gate.id}/revoke`);
  expect((await afterwards).code).toBe(2);

  const { zip, files } = await exportBundle(admin, { from });
  const bundle = join(machine.home, "bundle.zip");
  writeFileSync(bundle, zip);
  const key = (await admin.get("/api/v1/log/key")).body.trim();
  const verified = await machine.holdpoint(["verify", bundle, "--key", key]).ended;
  expect(verified.code, verified.stdout).toBe(0);
  expect(verified.stdout).toMatch(/Each action under a grant \(20\).*\(20 worked out again/s);
  const [grant] = await grantsOf(admin, gate);
  const made = linesOf(files["entries.jsonl"])
    .map((line) => JSON.parse(line))
    .filter(({ type, data }) => type === "decision.made" && data.gate === gate.id);
  expect(made.map(({ data }) => data.grant ?? data.verdict)).toEqual([
    "require_approval",
    "allow",
    ...Array.from({ length: 20 }, (_, at) => ({
      id: grant.id,
      scope_hash: grant.scope_hash,
      use: at + 1,
    })),
    "require_approval",
    "require_approval",
  ]);
});

test("a grant does not answer the agent's own prompt for a call that cannot be shown whole", async ({
  page,
  admin,
  gate,
  call,
}) => {
  await page.goto("/app/holds");
  const first = call(TOOL, { note: "short" });
  await button(barOf(page), "Approve").click({ timeout: 30_000 });
  await button(page, "Expected for this task").click();
  await button(page, "An hour").click();
  await button(page, "Approve and give the grant").click();
  await first;
  await expect(rowsOf(page)).toHaveCount(0);

  const long = call(TOOL, { note: "x".repeat(2 ** 21) });
  await rowsOf(page).click({ timeout: 30_000 });
  await button(barOf(page), "Approve").click();
  await expect(barOf(page)).toContainText("No grant can be given. A part of this action cannot");
  await button(page, "Expected for this task").click();
  await page.keyboard.press("Control+Enter");
  expect(answerOf(await long).permissionDecision).toBeUndefined();
  expect(await grantsOf(admin, gate)).toMatchObject([{ status: "live", used: 0 }]);
});

test("with a quorum and passkeys, a grant arises only if both give it, and a rule can forbid it", async ({
  page,
  admin,
  gate,
  held,
  addMember,
}) => {
  const [one, other] = [await addMember("reviewer"), await addMember("reviewer")];
  const rule = { name: "Two", match: { gate: gate.id }, approvals: 2 };
  await admin.post("/api/v1/approval-rules", rule);
  await page.context().addCookies([other.cookie]);
  await enrolOnPage(page);

  async function approveAfter(grant, length) {
    const hold = await held(risky({ session: `${length} ${grant?.minutes}` }));
    const vote = { decision: "approve", reason: "Checked", digest: hold.digest, grant };
    await one.post(`/api/v1/inbox/${hold.id}/decision`, vote);
    await page.goto(`/app/holds?hold=${hold.id}`);
    await expect(barOf(page)).toContainText(
      `${one.email} would also allow the same for 15 minutes`,
    );
    await button(barOf(page), "Approve").click();
    await expect(barOf(page).getByRole("button", { pressed: true })).toHaveCount(0);
    if (length) await button(page, length).click();
    await button(page, "Expected for this task").click();
    await page.getByLabel("Sign it with my passkey").check();
    await page.keyboard.press("Control+Enter");
  }

  await approveAfter({ minutes: 15 }, null);
  await expect(barOf(page)).toContainText("No grant arose");
  await approveAfter({ minutes: 15 }, "This session");
  await expect(barOf(page)).toContainText(/under a grant.*1[45] min left/);
  expect(await grantsOf(admin, gate)).toMatchObject([{ given_by: [one.email, other.email] }]);

  await page.context().addCookies([admin.cookie]);
  await page.goto("/app/approval-rules");
  await button(page.getByRole("listitem").filter({ hasText: gate.name }), "Edit").click();
  await page.getByLabel("Forbid grants").check();
  await button(page, "Save the rule").click();
  await expect(page.getByText("No grant may be given.")).toBeVisible();
  await page.goto(`/app/grants?gate=${gate.id}`);
  await expect(page.getByText("because a newer rule forbids it")).toBeVisible();
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the waiting holds that a grant covers are shown whole, and decided with it though the reply is lost", async ({
    page,
    admin,
    gate,
    held,
  }) => {
    const purge = (bucket) => ({
      ...risky({ session: "burst", params: { bucket } }),
      action: { verb: "delete", ability: "storage/purge" },
      target: { environment: "production" },
    });
    const holds = [];
    for (const bucket of ["logs", "thumbnails", "invoices"]) holds.push(await held(purge(bucket)));
    await page.goto(`/app/holds?hold=${holds[0].id}`);
    await button(barOf(page), "Approve").tap();
    await button(page, "Expected for this task").tap();
    await button(page, "This session").tap();
    await expect(grantOn(page)).toContainText(
      /at most 8 hours.*2 holds like it.*thumbnails.*invoices/,
    );
    await expect(button(page, "Approve and give the grant")).toBeInViewport({ ratio: 1 });
    await expectSound(page);

    await button(page, "Review together").tap();
    const members = page.getByRole("region", { name: "Set" }).getByRole("article");
    await expect(members).toContainText(["logs", "thumbnails", "invoices"]);
    await button(members.last(), "Leave out").tap();
    await page.route("**/api/v1/inbox-decisions", async (route) => {
      await route.fetch();
      await route.abort();
    });
    await button(page, "Approve 2 and give the grant").tap();
    await expect(page.getByRole("region", { name: "Result" })).toContainText(
      /Recorded for 2 of 2 holds.*under a grant/,
      { timeout: 15_000 },
    );
    const pending = (await admin.get(`/api/v1/inbox?gate=${gate.id}&status=pending`)).body.items;
    expect(pending).toMatchObject([{ id: holds[2].id }]);
    expect(await grantsOf(admin, gate)).toMatchObject([{ hold: holds[0].id, reach: "tool" }]);
  });
});
