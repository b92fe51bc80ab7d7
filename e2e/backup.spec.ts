import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { holdRecord, TestGate } from "../tests/support/callers";
import {
  ADMIN,
  ADMIN_SETTINGS,
  expect,
  signInOnPage,
  signInOverHttp,
  test,
} from "./support/fixtures";
import { READY } from "./support/program";

test("an operator backs up a running portal and restores it, and an admin signs in and acknowledges that", async ({
  page,
  machine,
}) => {
  const first = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  const second = await machine.untouchedInstallation();
  const file = join(machine.home, "backup.gz");
  const server = machine.holdpoint(["serve"], first);
  const [, url] = await server.says(READY);
  const admin = await signInOverHttp(url, ADMIN);
  const addGate = async (name) =>
    new TestGate(url, (await admin.post("/api/v1/gates", { name })).body);
  const gate = await addGate("Builds");
  const leaked = await addGate("Leaked");
  await gate.holds(holdRecord());
  const refused = await machine.holdpoint(["backup", file], first).ended;
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("add --unencrypted") });
  const passphraseFile = join(machine.home, "passphrase");
  writeFileSync(passphraseFile, "correct horse battery staple\n");
  first.HOLDPOINT_BACKUP_PASSPHRASE_FILE = passphraseFile;
  expect(await machine.holdpoint(["backup", file], first).ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("5 entries"),
  });
  expect(await machine.holdpoint(["backup", file], first).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already exists"),
  });
  await server.stop();

  expect(await machine.holdpoint(["restore", file], first).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Nothing was restored"),
  });
  const locked = await machine.holdpoint(["restore", file], second).ended;
  expect(locked).toMatchObject({ code: 2, stderr: expect.stringContaining("to a passphrase") });
  second.HOLDPOINT_BACKUP_PASSPHRASE_FILE = passphraseFile;
  expect(await machine.holdpoint(["restore", file], second).ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /Intact: the 5 entries[^]*before anyone else can reach the portal/,
    ),
  });
  await machine.holdpoint(["serve"], { ...second, PORT: new URL(url).port }).says(READY);
  expect((await gate.holds(holdRecord())).status).toBe(503);

  await page.context().clearCookies();
  await page.goto(`${url}/signin`);
  await signInOnPage(page, ADMIN);
  await expect(page.getByRole("main").getByRole("alert").first()).toContainText(
    "was restored from a backup",
  );
  await page.getByRole("link", { name: "See what to do" }).click();
  await expect(page.getByText("Intact.")).toBeVisible();
  await expect(page.getByText("It last passed at")).toBeVisible();
  await page.getByRole("button", { name: "Acknowledge the restore" }).click();
  await page.getByLabel("What happened").fill("The disk failed");
  await page.getByLabel("Leaked").check();
  await page.getByRole("button", { name: "Acknowledge and end" }).click();
  await expect(page.getByText("Nothing can be recorded")).toHaveCount(0);
  expect(await gate.feed()).toMatchObject([{ decision: "expired" }]);
  expect([
    (await gate.holds(holdRecord())).status,
    (await leaked.holds(holdRecord())).status,
  ]).toEqual([200, 401]);
});

test("an admin who has forgotten the backup's password gets in from the command line, which acknowledges the restore", async ({
  machine,
}) => {
  const first = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  const second = await machine.untouchedInstallation();
  const file = join(machine.home, "backup.gz");
  const server = machine.holdpoint(["serve"], first);
  const [, url] = await server.says(READY);
  const admin = await signInOverHttp(url, ADMIN);
  const gate = new TestGate(url, (await admin.post("/api/v1/gates", { name: "Builds" })).body);
  await gate.holds(holdRecord());
  await server.stop();
  await machine.holdpoint(["backup", file, "--unencrypted"], first).ended;
  await machine.holdpoint(["restore", file], second).ended;

  const reset = (settings, email, ...flags) =>
    machine.holdpoint(["reset-password", email, ...flags], settings).ended;
  const flag = ["--acknowledge-restore", "The disk failed"];
  expect(await reset(first, ADMIN.email, ...flag)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no restore to acknowledge"),
  });
  expect(await reset(second, "nobody@example.test", ...flag)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not a member"),
  });
  expect(await reset(second, ADMIN.email)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("add --acknowledge-restore"),
  });
  const password = (await reset(second, ADMIN.email, ...flag)).stdout.trim();

  await machine.holdpoint(["serve"], { ...second, PORT: new URL(url).port }).says(READY);
  expect((await admin.get("/api/v1/log/entries")).status).toBe(401);
  const { items } = (
    await (
      await signInOverHttp(url, { email: ADMIN.email, password })
    ).get("/api/v1/log/entries?limit=3")
  ).body;
  expect(items.map(({ type }) => type)).toEqual([
    "member.password_reset",
    "hold.withdrawn",
    "log.restore_acknowledged",
  ]);
  expect(await gate.feed()).toMatchObject([{ decision: "expired" }]);
});
