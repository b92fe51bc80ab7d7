import { startReceiver, ALLOW_PRIVATE } from "../tests/support/receiver";
import {
  ADMIN,
  ADMIN_SETTINGS,
  decide,
  expect,
  signInOverHttp,
  startPortal,
  test,
} from "./support/fixtures";
import { READY } from "./support/program";

const recordsOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function accessOf(person, scopes = ["read"]) {
  const { token } = (await person.post("/api/v1/me/tokens", { name: "SIEM", scopes })).body;
  return { HOLDPOINT_URL: person.url, HOLDPOINT_API_TOKEN: token };
}

test("holdpoint log prints inert JSON lines, with commands only when asked", async ({
  machine,
  admin,
  hold,
}) => {
  const held = await hold("dropdb zebra \u009b2J");
  await decide(admin, held, "deny", "Not zebra \u202e");
  const access = await accessOf(admin);
  const log = (...args) => machine.holdpoint(["log", ...args], access).ended;
  const from = ["--from", String(held.opened_index)];

  const plain = await log(...from);
  expect(recordsOf(plain)[0]).toMatchObject({ index: held.opened_index, type: "hold.opened" });
  expect(plain.stdout).not.toContain("zebra");
  const full = await log(...from, "--commands");
  expect(recordsOf(full)[0].command).toBe("dropdb zebra \u009b2J");
  expect(full.stdout).toMatch(/^[\n\x20-\x7e]+$/);

  for (const wrong of ["-1", "999999999"]) {
    expect(await log("--from", wrong)).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^--from must/),
    });
  }
  const piped = `sh -c '{ bin/holdpoint.mjs log --follow; echo "ended $?" >&2; } | true'`;
  expect((await machine.shell(piped, access).ended).stderr).toBe("ended 0\n");
});

test("holdpoint log --follow outlasts a restart, and stops when the log is another", async ({
  machine,
}) => {
  const settings = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  const first = machine.holdpoint(["serve"], settings);
  const [, url] = await first.says(READY);
  const samePort = { PORT: new URL(url).port };
  const admin = await signInOverHttp(url, ADMIN);
  const follower = machine.holdpoint(["log", "--follow"], await accessOf(admin));
  await follower.says(/api_token.created/);
  const backup = `${machine.home}/backup.gz`;
  const saved = await machine.holdpoint(["backup", backup, "--unencrypted"], settings).ended;
  expect(saved.code).toBe(0);

  await first.stop("SIGKILL");
  await follower.says(/Waiting at entry/);
  const second = machine.holdpoint(["serve"], { ...settings, ...samePort });
  await second.says(READY);
  await admin.post("/api/v1/teams", { name: "after" });
  await follower.says(/created the team after/);
  const { head } = (await admin.get("/api/v1/log")).body;
  expect(recordsOf(follower).map(({ index }) => index)).toEqual([...Array(head.size).keys()]);

  await second.stop();
  const restored = { ...(await machine.untouchedInstallation()), ...samePort };
  expect((await machine.holdpoint(["restore", backup], restored).ended).code).toBe(0);
  await machine.holdpoint(["serve"], restored).says(READY);
  await follower.says(/not yet acknowledged/);
  const body = { reason: "A drill", keep_tokens: true };
  const again = await signInOverHttp(url, ADMIN);
  expect((await again.post("/api/v1/log/acknowledge-restore", body)).status).toBe(200);
  expect(await follower.ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("The log has changed"),
  });
});

test("an admin adds a stream, and sees how far behind it is and why", async ({ machine, page }) => {
  const { url, admin } = await startPortal(machine, ALLOW_PRIVATE);
  let status = 401;
  const receiver = await startReceiver(() => ({ status, body: "{}" }));
  await page.context().addCookies([admin.cookie]);
  await page.goto(`${url}/app/notifications`);
  await page.getByRole("button", { name: "Add a channel" }).click();
  await page.getByRole("button", { name: /OpenTelemetry/ }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("URL", { exact: true }).fill(receiver.url);
  await dialog.getByLabel("Send headers").check();
  await dialog.getByLabel("Headers", { exact: true }).fill("Authorization: Bearer one");
  await expect(dialog.getByRole("checkbox")).toHaveCount(2);
  await dialog.getByRole("button", { name: "Add channel" }).click();
  await expect(page.getByText(/answered 401 .* from entry 0/)).toBeVisible({ timeout: 20_000 });
  await expect(page.getByText(/\d+ entries behind/)).toBeVisible();

  status = 200;
  await page.getByRole("button", { name: "Edit" }).click();
  await expect(dialog.getByLabel("Send the whole log again")).toBeVisible();
  await expect(dialog.getByLabel("Start from")).toHaveCount(0);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Up to date")).toBeVisible({ timeout: 20_000 });
  expect(receiver.requests.at(-1).headers.authorization).toBe("Bearer one");
  await receiver.close();
});
