import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { exportBundle } from "../tests/support/bundles";
import { inSeconds } from "../tests/support/callers";
import { startMailbox } from "../tests/support/mailbox";
import {
  barOf,
  decide,
  detailOf,
  dropSession,
  expect,
  PASSWORD,
  PHONE,
  rowsOf,
  signInOnPage,
  test,
} from "./support/fixtures";
import { enrolOnPage } from "./support/passkeys";
import { root } from "./support/program";

test.use({ portalOf: "quorum" });

const addRule = (admin, gate, rule) =>
  admin.post("/api/v1/approval-rules", { name: "Strict", match: { gate: gate.id }, ...rule });

test("a production hold mails two reviewers, both approve with passkeys, the gate sees one approval, and the bundle proves both signatures offline", async ({
  page,
  browser,
  portal,
  admin,
  gate,
  hold,
  addMember,
  machine,
}) => {
  test.slow();
  const from = inSeconds(0);
  const mailbox = await startMailbox();
  const channel = (await admin.post("/api/v1/channels", mailbox.channel)).body;
  const reviewers = [];
  await admin.post("/api/v1/teams", { name: "on call" });
  for (const screen of [{}, PHONE]) {
    const member = await addMember("reviewer");
    await admin.post(`/api/v1/members/${member.id}/teams`, { teams: ["on call"] });
    const context = await browser.newContext({ baseURL: portal.url, ...screen });
    await context.addCookies([member.cookie]);
    const own = await context.newPage();
    await enrolOnPage(own);
    reviewers.push({ ...member, page: own });
  }

  await page.goto("/app/approval-rules");
  await page.getByRole("button", { name: "Add a rule" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name", { exact: true }).fill("Two for production");
  for (const label of [
    "production",
    gate.name,
    "on call",
    "Each approval must be signed with a passkey",
  ]) {
    await dialog.getByLabel(label, { exact: true }).check();
  }
  await dialog.getByLabel("How many people").fill("2");
  const ids = dialog.getByLabel("The ids of those rules");
  await ids.fill("gate-money-budget");
  await dialog.getByLabel("irreversible_broad_prod").check();
  await expect(ids).toHaveValue("gate-money-budget, reeflex.policy/irreversible_broad_prod");
  await expect(dialog).toContainText("Did you mean holdpoint.policy/gate_money_budget?");
  await ids.fill("x".repeat(5000));
  await dialog.getByRole("button", { name: "Save the rule" }).click();
  await expect(dialog.getByRole("alert")).toContainText(
    "In “The ids of those rules”, entry 1 must",
  );
  await ids.clear();
  await dialog.getByRole("button", { name: "Save the rule" }).click();
  await expect(
    page.getByText(
      `Any action in production from “${gate.name}”: 2 people from on call must approve with a passkey.`,
    ),
  ).toBeVisible();

  const held = await hold("terraform destroy -auto-approve");
  await page.goto(`/app/holds?hold=${held.id}`);
  await expect(barOf(page)).toContainText(
    "Not yours to decide. Only members of on call may decide this hold.",
  );
  for (const [position, { email, page: own }] of reviewers.entries()) {
    await expect.poll(() => mailbox.to(email, held.id).length).toBe(1);
    const [{ text }] = mailbox.to(email, held.id);
    expect(text).not.toContain("terraform");
    await dropSession(own);
    await own.goto(/http\S+\/app\/holds\S+/.exec(text)[0]);
    await signInOnPage(own, { email, password: PASSWORD });
    await expect(detailOf(own)).toContainText("terraform destroy -auto-approve");
    await expect(barOf(own)).toContainText(`${position} of 2 approvals`);
    expect(await gate.feed()).toEqual([]);
    await barOf(own).getByRole("button", { name: "Approve" }).click();
    await own.getByRole("button", { name: "Confirmed with the owner" }).click();
    await own.getByRole("button", { name: "Approve deletion in production" }).click();
    await expect(barOf(page)).toContainText(
      position === 0
        ? `1 of 2 approvals, by ${email}`
        : `Approved by ${reviewers[0].email} and ${email}`,
    );
  }
  expect(await gate.feed()).toMatchObject([
    { hold_id: held.hold_id, decision: "approve", decided_by: { id: reviewers[1].email } },
  ]);
  expect(mailbox.to(admin.email, held.id)).toEqual([]);
  await admin.post(`/api/v1/channels/${channel.id}/remove`);
  await Promise.all([mailbox.close(), ...reviewers.map(({ page: own }) => own.context().close())]);

  const bundle = join(machine.home, "bundle.zip");
  const key = (await admin.get("/api/v1/log/key")).body;
  writeFileSync(bundle, (await exportBundle(admin, { from })).zip);
  expect(await machine.holdpoint(["verify", bundle, "--key", key]).ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Each passkey signature (2)"),
  });
  await page.goto(pathToFileURL(join(root, "dist/verifier.html")).href);
  await page.getByLabel("The bundle or receipt").setInputFiles(bundle);
  await page.getByLabel("The verifier key").fill(key);
  await page.getByRole("button", { name: "Verify" }).click();
  await expect(page.getByText("Each passkey signature (2)")).toBeVisible();
});

test("a burst is reviewed as one explicit set, with one reason and one tap, and a latecomer is not in it", async ({
  page,
  admin,
  gate,
  hold,
  addMember,
}) => {
  await addRule(admin, gate, { require_passkey: true });
  await page.context().addCookies([(await addMember("reviewer")).cookie]);
  const authenticator = await enrolOnPage(page);
  const burst = [];
  for (let number = 0; number < 26; number += 1) {
    burst.push(await hold(`rm -rf /srv/tenant-${number}/`));
  }
  await page.goto("/app/holds");
  await page.getByRole("button", { name: "Decide several at once" }).click();
  await page.getByRole("button", { name: "Pick all 26" }).click();
  const late = await hold("rm -rf /srv/late");
  await expect(rowsOf(page)).toHaveCount(27);
  await page.getByRole("button", { name: "Review 26" }).click();
  const set = page.getByRole("region", { name: "Set" });
  await set
    .getByRole("article")
    .filter({ hasText: "tenant-25/" })
    .getByRole("button", { name: "Leave out" })
    .click();
  await expect(set.locator("pre")).toHaveText(burst.slice(0, 25).map(({ summary }) => summary));

  await page.keyboard.press("a");
  await page.getByLabel("Reason").fill("Tenants confirmed as closed");
  await authenticator.setUserVerified(false);
  await page.keyboard.press("Control+Enter");
  await expect(barOf(page)).toContainText("The passkey did not sign, so nothing was decided.");
  await authenticator.setUserVerified(true);
  await decide(admin, burst[3], "deny", "Still active");
  const signatures = async () => (await authenticator.credentials())[0].signCount;
  const before = await signatures();
  await page.getByRole("button", { name: "Approve 24 actions" }).click();
  await expect(page.getByRole("heading", { name: "Recorded for 24 of 25 holds" })).toBeVisible();
  await expect(
    page.getByRole("region", { name: "Result" }).getByRole("listitem").first(),
  ).toContainText(/tenant-3\/.*Denied by admin@example.test · /);
  expect([
    await signatures(),
    (await gate.feed()).filter(({ decision }) => decision === "approve").length,
  ]).toEqual([before + 1, 24]);
  await page.getByRole("button", { name: "Back to the inbox" }).click();
  await expect(rowsOf(page)).toHaveText([/tenant-25/, new RegExp(late.summary)]);
});

test("a vote takes a hold out of Mine, and the page says why a button is unavailable", async ({
  page,
  admin,
  gate,
  hold,
}) => {
  await addRule(admin, gate, {
    match: { gate: gate.id, system: "postgres" },
    approvals: 2,
    exclude_requester: true,
  });
  await addRule(admin, gate, { match: { gate: gate.id, system: "shell" }, require_passkey: true });
  const forPasskey = await hold("rm x");
  await page.goto(`/app/holds?hold=${forPasskey.id}`);
  await expect(barOf(page)).toContainText("needs each approval to be signed with a passkey");
  await expect(barOf(page).getByRole("button", { name: "Approve" })).toBeDisabled();
  await decide(admin, forPasskey, "deny");

  await hold(null, { target_system: "postgres" });
  await page.goto("/app/holds?mine=true");
  await expect(detailOf(page)).toContainText("the portal does not know who that is");
  await page.getByRole("button", { name: "Add a comment" }).click();
  await page.getByLabel("Comment").fill("<b>dad</b> asked");
  await page.getByRole("button", { name: "Post the comment" }).click();
  await expect(detailOf(page).getByRole("blockquote")).toContainText("<b>dad</b> asked");
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason").fill("Fine by me");
  await page.keyboard.press("Control+Enter");
  await expect(barOf(page)).toContainText(
    "You have approved this hold. It waits for someone else.",
  );
  await expect(page.getByText("Nothing waits for you").first()).toBeVisible();
  await page.getByRole("button", { name: "Pending", exact: true }).click();
  await expect(rowsOf(page)).toHaveText([/1 of 2/]);
});

test("an admin erases a command, and the pages say what was erased", async ({ page, hold }) => {
  const command = "mail -s Erase someone@example.test";
  const [held] = [await hold(command), await hold(command)];
  await page.goto(`/app/holds?hold=${held.id}`);
  await page.getByRole("button", { name: "Erase the command" }).click();
  await expect(page.getByRole("dialog")).toContainText(/This erases 2 copies.*2 pending holds/);
  await page.getByLabel("Why").fill("Personal data");
  await page.getByRole("button", { name: "Erase it for good" }).click();
  await expect(detailOf(page)).toContainText(/It was erased on .*, on request, with 1 other copy/);
  await expect(page.getByRole("main")).not.toContainText("someone@example.test");
  await page.goto("/app/retention");
  await expect(page.getByText("erased the commands of 2 entries: “Personal data”")).toBeVisible();
  await page.getByRole("button", { name: "Change" }).click();
  await page.getByLabel("Days").fill("30");
  await expect(page.getByRole("dialog")).toContainText("under six months");
});
