import { Caller, holdRecord, TestGate } from "../tests/support/callers";
import { expect, test } from "./support/fixtures";

test("a wrong clock and a wrong key show on the open page, with their cause", async ({
  page,
  gate,
}) => {
  await page.goto("/app/gates");
  const row = page.getByRole("link", { name: gate.name });
  await expect(row).toContainText("Never heard from");
  await gate.push("/api/v1/holds", [], { timestamp: Math.floor(Date.now() / 1000) - 3600 });
  await expect(row).toContainText("check the gate's clock");
  await row.click();
  await gate.push("/api/v1/holds", [], { key: "00".repeat(32) });
  await expect(page.getByText("check the gate's signing key")).toBeVisible();
  await gate.push("/api/v1/holds", []);
  await expect(page.getByText("Last heard from")).toBeVisible();
});

test("gates with one name are told apart wherever an admin picks one", async ({
  page,
  gate,
  admin,
}) => {
  await admin.post("/api/v1/gates", { name: gate.name });
  const name = `${gate.name} (…${gate.id.slice(-6)})`;
  await page.goto("/app/gates");
  await page.getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText(name);
  await page.goto("/app/decisions");
  await expect(page.getByRole("option", { name, includeHidden: true })).toHaveAttribute(
    "value",
    gate.id,
  );
  await page.goto("/app/approval-rules");
  await page.getByRole("button", { name: "Add a rule" }).click();
  await expect(page.getByRole("checkbox", { name })).toBeVisible();
});

test("an agent connects, is listed with its own report, and is disconnected", async ({
  page,
  gate,
}) => {
  await page.goto(`/app/gates/${gate.id}`);
  await page.getByRole("button", { name: "Connect an agent" }).click();
  const [token] = /rfx_reg_\S+/.exec(
    await page.getByRole("group", { name: "Connect command" }).textContent(),
  );
  await page.getByRole("button", { name: "Done" }).click();
  const agent = new Caller(gate.url, { Authorization: `Bearer ${token}` });
  const credential = (await agent.post("/api/v1/agent/connect")).body.core_credential.token;
  await agent.post("/api/v1/agent/hello", { agent_kind: "openhands", verdict: "allow" });
  await expect(page.getByText("too old to report")).toBeVisible();
  await page.getByText("No report from doctor").click();
  await expect(page.getByText("openhands · allow")).toBeVisible();
  await page.getByRole("button", { name: "Disconnect" }).click();
  await page.getByRole("button", { name: "Revoke its credential" }).click();
  await expect(page.getByText("No agent is connected.")).toBeVisible();
  expect((await agent.post("/api/v1/agent/introspect", { token: credential })).body).toEqual({
    active: false,
  });
});

test("rotating shows new secrets once, and revoking withdraws the gate's holds", async ({
  page,
  gate,
  admin,
}) => {
  await page.goto(`/app/gates/${gate.id}`);
  await page.getByRole("button", { name: "Rotate secrets" }).click();
  await page.getByRole("button", { name: "Replace the secrets" }).click();
  const shown = (name) => page.getByRole("group", { name }).locator("code").textContent();
  const rotated = new TestGate(gate.url, {
    gate_token: await shown("Gate token"),
    evidence_signing_key: await shown("Signing key"),
  });
  await page.getByRole("button", { name: "Done" }).click();
  expect((await gate.push("/api/v1/holds", [])).status).toBe(401);
  expect((await rotated.push("/api/v1/holds", [holdRecord()])).status).toBe(200);
  await page.reload();
  await expect(page.getByText("1 pending hold")).toBeVisible();
  expect(await page.content()).not.toContain(rotated.secrets.gate_token);

  await page.getByRole("button", { name: "Revoke gate" }).click();
  await page.getByRole("button", { name: "Revoke for good" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Revoked");
  expect((await admin.get(`/api/v1/inbox?gate=${gate.id}`)).body.items).toMatchObject([
    { status: "withdrawn" },
  ]);
});

test("a new gate's dialog connects an agent, and still has the secrets afterwards", async ({
  page,
}) => {
  await page.goto("/app/gates");
  await page.getByRole("button", { name: "Register a gate" }).first().click();
  await page.getByLabel("Name").fill("For an agent");
  await page.getByRole("button", { name: "Register", exact: true }).click();
  const token = await page.getByRole("group", { name: "Gate token" }).locator("code").textContent();
  await page.getByRole("button", { name: "Connect an agent" }).click();
  await expect(page.getByRole("dialog")).toContainText("--agent");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("group", { name: "Gate token" }).locator("code")).toHaveText(token);
});

test("a portal that is reached at another address than its own says so at once", async ({
  page,
  portal,
  admin,
}) => {
  const other = portal.url.replace("localhost", "proxy.localhost");
  await page.context().addCookies([{ ...admin.cookie, url: other }]);
  await page.goto(`${other}/app/gates`);
  await expect(page.getByRole("main").getByRole("alert")).toContainText(`HOLDPOINT_URL=${other}`);
  await page.goto("/app/gates");
  await expect(page.getByRole("heading", { name: "Gates" })).toBeVisible();
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(0);
});
