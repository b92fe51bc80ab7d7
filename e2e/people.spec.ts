import { Caller, unique } from "../tests/support/callers";
import {
  ADMIN,
  barOf,
  detailOf,
  dropSession,
  expect,
  PASSWORD,
  signInOnPage,
  test,
} from "./support/fixtures";
import { addAuthenticator, enrolOnPage } from "./support/passkeys";

test("a link to a hold opens it after signing in, decides nothing, and cannot lead elsewhere", async ({
  page,
  hold,
  gate,
  portal,
}) => {
  const { id } = await hold("rm linked");
  await dropSession(page);
  await page.goto(`${portal.url.replace("localhost", "127.0.0.1")}/app/holds?hold=${id}`);
  await signInOnPage(page, { ...ADMIN, password: "not the password" });
  await expect(page.getByText("do not match")).toBeVisible();
  await signInOnPage(page, ADMIN);
  await expect(detailOf(page).locator("pre")).toHaveText("rm linked");
  expect(await gate.feed()).toEqual([]);

  await page.goto("/signin?callbackUrl=//localhost:1/app/decisions");
  await signInOnPage(page, ADMIN);
  await expect(page).toHaveURL(new RegExp(`^${portal.url}/app/holds`));
});

test("an invitation survives a preview, works once, and gives an auditor a page that only reads", async ({
  page,
  hold,
}) => {
  await hold("rm audited");
  const email = `${unique("auditor")}@example.test`;
  await page.goto("/app/members");
  await page.getByRole("button", { name: "Invite a member" }).click();
  await page.getByLabel("Email").fill(email);
  await page.getByRole("radio", { name: "Auditor" }).check();
  await page.getByRole("button", { name: "Make the link" }).click();
  const link = await page.getByRole("dialog").locator("code").textContent();

  await dropSession(page);
  await page.goto(link);
  await expect(page.getByLabel("Email")).toHaveValue(email);
  await page.reload();
  await page.getByLabel("Choose a password").fill(PASSWORD);
  await page.getByRole("button", { name: "Join" }).click();
  await expect(barOf(page)).toContainText("Not yours to decide");
  await page.keyboard.press("a");
  await expect(page.getByRole("textbox")).toHaveCount(0);
  await page.goto(link);
  await expect(page.getByText("already used")).toBeVisible();
});

test("a member who is demoted or removed with the page open loses it at once", async ({
  page,
  admin,
  addMember,
  hold,
  gate,
}) => {
  const member = await addMember("reviewer");
  await hold("rm demoted");
  await page.context().addCookies([member.cookie]);
  let refusal;
  await page.route("**/decision", async (route) => {
    await admin.post(`/api/v1/members/${member.id}/role`, { role: "auditor" });
    const response = await route.fetch();
    refusal = await response.text();
    // The page reloads on the demotion, and may by now have dropped this request.
    await route.fulfill({ response }).catch(() => {});
  });
  await page.goto("/app/holds");
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason for approving").fill("Just in time");
  await page.keyboard.press("Control+Enter");
  await expect.poll(() => refusal).toContain("The role auditor may not");
  await expect(barOf(page)).toContainText("Not yours to decide");
  expect(await gate.feed()).toEqual([]);

  await admin.post(`/api/v1/members/${member.id}/remove`);
  await expect(page.getByText("Your session has ended")).toBeVisible();
});

test("an admin changes a role and removes a member, but is not offered their own removal", async ({
  page,
  addMember,
}) => {
  const member = await addMember("reviewer");
  await page.goto("/app/members");
  await expect(page.getByRole("listitem").filter({ hasText: "(you)" })).toContainText(
    "The last admin cannot be removed",
  );
  const row = page.getByRole("listitem").filter({ hasText: member.email });
  await row.getByRole("button", { name: "Change role" }).click();
  await page.getByRole("radio", { name: "Auditor" }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await expect
    .poll(async () => (await member.get("/api/v1/status")).body.member.role)
    .toBe("auditor");
  await row.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("button", { name: "Remove member" }).click();
  await expect(row).toHaveCount(0);
  expect((await member.get("/api/v1/status")).status).toBe(401);
});

test("a member makes and revokes an API token, changes their password, and signs out for good", async ({
  page,
  addMember,
  portal,
}) => {
  const member = await addMember("reviewer");
  await page.context().addCookies([member.cookie]);
  await page.goto("/app/account");
  await page.getByRole("button", { name: "New token" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Dashboard");
  await page.getByRole("button", { name: "Make the token" }).click();
  const script = new Caller(portal.url, {
    Authorization: `Bearer ${await page.getByRole("dialog").locator("code").textContent()}`,
  });
  await page.getByRole("button", { name: "Done" }).click();
  expect((await script.get("/api/v1/inbox")).status).toBe(200);
  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("button", { name: "Revoke token" }).click();
  await expect(page.getByText("You have no API tokens")).toBeVisible();
  expect((await script.get("/api/v1/inbox")).status).toBe(401);

  await page.getByRole("button", { name: "Change password" }).click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another long password");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Changed.")).toBeVisible();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  expect((await member.get("/api/v1/inbox")).status, "a copy of the cookie is dead too").toBe(401);
  await signInOnPage(page, { email: member.email, password: "another long password" });
  await expect(page.getByRole("heading", { name: "Holds" })).toBeVisible();
});

test("a member adds a passkey and signs in with it, until an admin clears it", async ({
  page,
  addMember,
  admin,
  portal,
}) => {
  const member = await addMember("reviewer");
  await page.context().addCookies([member.cookie]);
  const authenticator = await enrolOnPage(page, "Work laptop");
  expect(await authenticator.credentials()).toMatchObject([
    { isResidentCredential: true, rpId: "localhost" },
  ]);
  await page.getByRole("button", { name: "Add a passkey" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.getByText("This device already has a passkey")).toBeVisible();

  const usePasskey = async () => {
    await dropSession(page);
    await page.goto("/signin?callbackUrl=/app/account");
    await page.getByRole("button", { name: "Use a passkey" }).click();
  };
  await usePasskey();
  await expect(page).toHaveURL(`${portal.url}/app/account`);
  await expect(page.getByRole("listitem").filter({ hasText: "This one" })).toContainText(
    "with a passkey",
  );

  await page.context().addCookies([admin.cookie]);
  await page.goto("/app/members");
  const row = page.getByRole("listitem").filter({ hasText: member.email });
  await expect(row).toContainText("signs in with a password or 1 passkey");
  await row.getByRole("button", { name: "Clear passkeys" }).click();
  await page.getByRole("button", { name: "Remove 1 passkey" }).click();
  await expect(row).not.toContainText("passkey");
  await usePasskey();
  await expect(page.getByText("That passkey does not work here")).toBeVisible();
});

test("a device with no passkey is told so", async ({ page }) => {
  await addAuthenticator(page);
  await page.goto("/signin");
  await page.getByRole("button", { name: "Use a passkey" }).click();
  await expect(page.getByText("No passkey was used")).toBeVisible();
});

test("an admin makes a team, puts a member in it, and removes it", async ({ page, addMember }) => {
  const member = await addMember("reviewer");
  const team = unique("team");
  await page.goto("/app/members");
  await page.getByRole("button", { name: "New team" }).click();
  await page.getByLabel("Name", { exact: true }).fill(team.toUpperCase());
  await page.getByRole("button", { name: "Make the team" }).click();
  const row = page.getByRole("listitem").filter({ hasText: member.email });
  await row.getByRole("button", { name: "Teams" }).click();
  await page.getByRole("checkbox", { name: team }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await page
    .getByRole("listitem")
    .filter({ hasText: team })
    .filter({ hasText: "1 member" })
    .getByRole("button", { name: "Remove" })
    .click();
  await expect(row).toContainText(team);
  await page.getByRole("button", { name: "Remove team" }).click();
  await expect(page.getByText(team)).toHaveCount(0);
});

test("a developer connects an agent and makes a token, and their pages ask for nothing that is forbidden", async ({
  page,
  addMember,
  gate,
}) => {
  const forbidden = [];
  page.on("response", (response) => response.status() === 403 && forbidden.push(response.url()));
  await page.context().addCookies([(await addMember("developer")).cookie]);
  await page.goto("/app/gates");
  await page.getByRole("link", { name: gate.name }).click();
  await page.getByRole("button", { name: "Connect an agent" }).click();
  await expect(page.getByRole("group", { name: "Connect command" })).toContainText("rfx_reg_");
  await expect(page.getByText("Recent refusals")).toHaveCount(0);
  await page.goto("/app/account");
  await page.getByRole("button", { name: "New token" }).click();
  await expect(page.getByRole("radio")).toHaveCount(2);
  await expect(page.getByRole("radio", { name: /^(Read|Submit tasks)/ })).toHaveCount(2);
  await page.getByLabel("Name", { exact: true }).fill("Mine");
  await page.getByRole("button", { name: "Make the token" }).click();
  await expect(page.getByRole("dialog").locator("code")).toContainText("hp_");
  expect(forbidden).toEqual([]);
});

test("pages carry a strict CSP with a fresh nonce, and cannot be framed", async ({ page }) => {
  const first = (await page.goto("/app/holds")).headers();
  const second = (await page.goto("/signin")).headers();
  expect(first["content-security-policy"]).toMatch(
    /default-src 'none'.*frame-ancestors 'none'.*script-src 'self' 'nonce-/,
  );
  expect(first["content-security-policy"]).not.toContain("unsafe");
  expect(first["content-security-policy"]).not.toBe(second["content-security-policy"]);
  expect(first["x-frame-options"]).toBe("DENY");
});
