import { createHash, createPublicKey, verify } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { holdRecord, TestGate } from "../tests/support/callers";
import { ADMIN, ADMIN_SETTINGS, barOf, detailOf, expect, rowsOf, signInOverHttp, test } from "./support/fixtures";
import { READY } from "./support/program";

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path(), "utf8");
}

/** Follows RFC 9162, section 2.1.3.2, and uses nothing of the product's. */
function entryOfReceipt(receipt, verifierKey) {
  const hash = (...parts) => parts.reduce((sum, part) => sum.update(part), createHash("sha256")).digest();
  const [header, body, signature] = receipt.split("\n\n");
  const [, extra, index, ...proof] = header.split("\n");
  const x = Buffer.from(verifierKey.split("+").slice(2).join("+"), "base64").subarray(1).toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  expect(verify(null, Buffer.from(`${body}\n`), key, Buffer.from(signature.split(" ")[2], "base64").subarray(4))).toBe(true);
  const line = Buffer.from(extra.slice("extra ".length), "base64");
  const [, size, root] = body.split("\n");
  let [node, place, last] = [hash("\0", line), Number(index.split(" ")[1]), size - 1];
  for (const sibling of proof.map((text) => Buffer.from(text, "base64"))) {
    while (place % 2 === 0 && place === last && place > 0) [place, last] = [place >> 1, last >> 1];
    node = place % 2 === 1 ? hash("\x01", sibling, node) : hash("\x01", node, sibling);
    [place, last] = [place >> 1, last >> 1];
  }
  expect(node.toString("base64")).toBe(root);
  return JSON.parse(line);
}

test("a newcomer goes from npm start to an approved hold and a receipt that verifies", async ({ page, machine }) => {
  const server = machine.shell("npm start", await machine.newInstallation());
  const [, link] = await server.says(/one-time link: (\S+)/);
  expect((await fetch(link)).status, "a scanner's fetch uses nothing up").toBe(200);

  await page.goto(link);
  await page.getByLabel("Email").fill("First@Example.test");
  await page.getByLabel("Password").fill("a first long password");
  await page.getByRole("button", { name: "Create admin" }).click();
  await expect(page.getByRole("heading", { name: "No gate is connected" }).last()).toBeVisible();

  await page.getByRole("link", { name: "Register a gate" }).click();
  await page.getByLabel("Name").fill("My laptop");
  await page.getByRole("button", { name: "Register", exact: true }).click();
  const commandIn = (name) => page.getByRole("group", { name }).locator("code").textContent();
  const connected = await machine.shell(await commandIn("Connect command")).ended;
  expect(connected).toMatchObject({ code: 0, stderr: "" });
  const file = join(machine.home, ".config/holdpoint/credentials.json");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const { gate_token, evidence_signing_key } = JSON.parse(readFileSync(file, "utf8"));
  expect(gate_token).toBe(await commandIn("Gate token"));
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();

  const sender = machine.shell(await commandIn("Command that sends a hold"));
  await page.getByRole("link", { name: "Go to the inbox" }).click();
  await expect(detailOf(page).locator("pre")).toHaveText("rm -rf /srv/example/uploads");
  await page.keyboard.press("a");
  await page.getByLabel("Reason for approving").fill("Only a sample");
  await page.keyboard.press("Control+Enter");
  expect(await sender.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Approved by first@example.test .*Only a sample\n$/) });

  const receipt = await downloaded(page, barOf(page).getByRole("button", { name: "Receipt" }));
  await page.getByRole("link", { name: "Attest" }).click();
  const key = await downloaded(page, page.getByRole("button", { name: "Download the key" }));
  expect(entryOfReceipt(receipt, key)).toMatchObject({ type: "hold.decided", data: { decision: "approve", reason: "Only a sample", person: { email: "first@example.test" } } });
  await page.getByRole("button", { name: "Check the whole chain" }).click();
  await expect(page.getByText("Intact.")).toBeVisible();

  await page.goto(link);
  await expect(page.getByRole("heading", { name: "already set up" })).toBeVisible();
  await server.stop();
  for (const secret of [gate_token, evidence_signing_key, "a first long password"]) expect(server.stdout + server.stderr + connected.stdout).not.toContain(secret);
});

test("holds, sessions and a waiting sender outlive kill -9, and the open inbox says when it is cut off", async ({ page, machine }) => {
  const settings = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  const server = machine.holdpoint(["serve"], settings);
  const [, url] = await server.says(READY);
  const admin = await signInOverHttp(url, ADMIN);
  const gate = new TestGate(url, (await admin.post("/api/v1/gates", { name: "Gate" })).body);
  await gate.push("/api/v1/holds", [holdRecord()]);
  const sender = machine.holdpoint(["send-hold", "shutdown now"], { HOLDPOINT_URL: url, HOLDPOINT_TOKEN: gate.secrets.gate_token, HOLDPOINT_EVIDENCE_SIGNING_KEY: gate.secrets.evidence_signing_key });
  await page.context().addCookies([admin.cookie]);
  await page.goto(`${url}/app/holds`);
  await expect(rowsOf(page)).toHaveCount(2);
  const before = (await admin.get("/api/v1/inbox?status=pending")).body;

  await server.stop("SIGKILL");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("The server cannot be reached");
  await sender.says(/Still trying/);
  await machine.holdpoint(["serve"], { ...settings, PORT: new URL(url).port }).says(READY);

  expect((await admin.get("/api/v1/inbox?status=pending")).body).toEqual(before);
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(0);
  await expect(detailOf(page).locator("pre")).toHaveText("shutdown now");
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason for approving").fill("After the restart");
  await page.keyboard.press("Control+Enter");
  expect(await sender.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("After the restart") });
});

test("a busy port and a bad setting each get one sentence", async ({ machine, portal }) => {
  const { port } = new URL(portal.url);
  const settings = await machine.newInstallation();
  const endOf = (PORT) => machine.holdpoint(["serve"], { ...settings, PORT }).ended.then(({ code, stderr }) => ({ code, ...JSON.parse(stderr) }));
  expect(await endOf(port)).toMatchObject({ code: 2, level: "fatal", msg: `Port ${port} is already in use: stop what is using it, or set PORT to another.` });
  expect(await endOf("eighty")).toMatchObject({ code: 2, level: "fatal", msg: 'PORT must be a whole number from 0 to 65535, not "eighty".' });
});

test("the demo is marked as one, has holds, ignores a real database and leaves nothing behind", async ({ page, machine }) => {
  const demo = machine.shell("npm run demo", { PORT: "0", DATABASE_URL: "not a database" });
  const [, url] = await demo.says(READY);
  const [, dataDir] = await demo.says(/embedded database in (\S+)…/);
  await page.goto(url);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(rowsOf(page).nth(4)).toBeVisible();
  await expect(page.getByRole("complementary", { name: "Demo" })).toContainText("simulated");
  expect(existsSync(dataDir)).toBe(true);
  await demo.stop();
  expect(existsSync(dataDir)).toBe(false);
});
