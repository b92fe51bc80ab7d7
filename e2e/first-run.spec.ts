import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { holdRecord, TestGate } from "../tests/support/callers";
import { reachFirstApproval } from "./support/first-approval";
import {
  ADMIN,
  ADMIN_SETTINGS,
  barOf,
  detailOf,
  expect,
  rowsOf,
  signInOverHttp,
  test,
} from "./support/fixtures";
import { READY } from "./support/program";

test("a newcomer goes from npm start to an approved hold and a receipt that verifies", async ({
  page,
  machine,
}) => {
  await reachFirstApproval(
    page,
    machine,
    machine.shell("npm start", await machine.untouchedInstallation()),
  );
});

test("holds, sessions and a waiting sender outlive kill -9, and the open inbox says when it is cut off", async ({
  page,
  machine,
}) => {
  const settings = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  const server = machine.holdpoint(["serve"], settings);
  const [, url] = await server.says(READY);
  const admin = await signInOverHttp(url, ADMIN);
  const gate = new TestGate(url, (await admin.post("/api/v1/gates", { name: "Gate" })).body);
  await gate.push("/api/v1/holds", [holdRecord()]);
  const sender = machine.holdpoint(["send-hold", "shutdown now"], {
    HOLDPOINT_URL: url,
    HOLDPOINT_TOKEN: gate.secrets.gate_token,
    HOLDPOINT_EVIDENCE_SIGNING_KEY: gate.secrets.evidence_signing_key,
  });
  await page.context().addCookies([admin.cookie]);
  await page.goto(`${url}/app/holds`);
  await expect(rowsOf(page)).toHaveCount(2);
  const before = (await admin.get("/api/v1/inbox?status=pending")).body;

  await server.stop("SIGKILL");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    "The server cannot be reached",
  );
  await sender.says(/Still trying/);
  await machine.holdpoint(["serve"], { ...settings, PORT: new URL(url).port }).says(READY);

  expect((await admin.get("/api/v1/inbox?status=pending")).body).toEqual(before);
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(0);
  await expect(detailOf(page).locator("pre")).toHaveText("shutdown now");
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason for approving").fill("After the restart");
  await page.keyboard.press("Control+Enter");
  expect(await sender.ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("After the restart"),
  });
});

test("a busy port and a bad setting each get one sentence", async ({ machine, portal }) => {
  const { port } = new URL(portal.url);
  const settings = await machine.newInstallation();
  const endOf = (PORT) =>
    machine
      .holdpoint(["serve"], { ...settings, PORT })
      .ended.then(({ code, stderr }) => ({ code, ...JSON.parse(stderr) }));
  expect(await endOf(port)).toMatchObject({
    code: 2,
    level: "fatal",
    msg: `Port ${port} is already in use: stop what is using it, or set PORT to another.`,
  });
  expect(await endOf("eighty")).toMatchObject({
    code: 2,
    level: "fatal",
    msg: 'PORT must be a whole number from 0 to 65535, not "eighty".',
  });
});

test("the demo is marked as one, has the real hook's holds, ignores a real database and leaves nothing behind", async ({
  page,
  machine,
}) => {
  const demo = machine.shell("npm run demo", { PORT: "0", DATABASE_URL: "not a database" });
  const [, url] = await demo.says(READY);
  const [, dataDir] = await demo.says(/embedded database in (\S+)…/);
  await page.goto(url);
  await page.getByRole("button", { name: "Sign in" }).click();
  const row = (text) => rowsOf(page).filter({ hasText: text });
  await expect(row("reconcile")).toBeVisible({ timeout: 40_000 });
  await expect(rowsOf(page)).toHaveCount(8);
  await expect(row("Force-push main, dropping 3 commits")).toContainText("Ana's Claude Code");
  await expect(row("Delete the Kubernetes namespace billing")).toContainText("prod-eu");
  await expect(page.getByRole("complementary", { name: "Demo" })).toContainText("made up");
  await page.getByRole("link", { name: "1 live grant" }).click();
  await expect(page.getByRole("main")).toContainText(/recount.*97 of 100 uses left/);
  await page.goto(`${url}/app/insights`);
  await expect(page.getByRole("slider")).toHaveCount(4);
  await expect(page.getByText("What enforcing would have cost Demo servers")).toBeVisible();
  await page.goto(`${url}/app/holds?status=closed`);
  await expect(row("Reported: succeeded").first()).toBeVisible();
  await expect(row("Reported: failed").first()).toBeVisible();
  await page.goto(`${url}/app/agents`);
  await expect(page.getByText("hook in place")).toHaveCount(6);
  await expect(page.getByText("Installed there and not governed: Codex.")).toBeVisible();
  expect(existsSync(dataDir)).toBe(true);
  await demo.stop();
  expect(existsSync(dirname(dataDir))).toBe(false);
});
