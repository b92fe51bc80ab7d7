import { test as base, expect } from "@playwright/test";
import { Caller, holdRecord, TestGate, unique, withCommand } from "../../tests/support/callers";
import { Machine, READY } from "./program";

export { expect };

export const ADMIN = { email: "admin@example.test", password: "an admin's long password" };
export const ADMIN_SETTINGS = {
  HOLDPOINT_ADMIN_EMAIL: ADMIN.email,
  HOLDPOINT_ADMIN_PASSWORD: ADMIN.password,
};
export const PASSWORD = "a member's long password";
export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

/** Signs in over HTTP, as a script would. */
export async function signInOverHttp(url, { email, password }) {
  const cookiesOf = (response) =>
    response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
  const csrf = await fetch(`${url}/api/auth/csrf`);
  const body = new URLSearchParams({ ...(await csrf.json()), email, password });
  const reply = await fetch(`${url}/api/auth/callback/credentials`, {
    method: "POST",
    body,
    headers: { Cookie: cookiesOf(csrf).join("; ") },
    redirect: "manual",
  });
  const cookie = cookiesOf(reply).find((pair) => pair.startsWith("next-auth.session-token="));
  expect(cookie).toBeDefined();
  const [name, value] = cookie.split("=");
  return Object.assign(new Caller(url, { Cookie: cookie, Origin: url }), {
    email,
    cookie: { name, value, url },
  });
}

/** Invites a new member, and signs them in. */
export async function joinAs(admin, role) {
  const email = `${unique(role)}@example.test`;
  const { token } = (await admin.post("/api/v1/invitations", { email, role })).body;
  const { id } = (
    await new Caller(admin.url).post("/api/v1/invitations/accept", { token, password: PASSWORD })
  ).body;
  return Object.assign(await signInOverHttp(admin.url, { email, password: PASSWORD }), { id });
}

/** A new installation with only its admin. */
export async function startPortal(machine, settings = {}) {
  const server = machine.holdpoint(["serve"], {
    ...(await machine.newInstallation()),
    ...ADMIN_SETTINGS,
    ...settings,
  });
  const [, url] = await server.says(READY);
  return { url, server, admin: await signInOverHttp(url, ADMIN) };
}

export async function signInOnPage(page, { email, password }) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/**
 * An open page would notice the lost session and leave by itself, cutting short the test's next
 * step.
 */
export async function dropSession(page) {
  await page.goto("about:blank");
  await page.context().clearCookies();
}

export function decide(person, hold, decision, reason = "Checked") {
  return person.post(`/api/v1/inbox/${hold.id}/decision`, {
    decision,
    reason,
    digest: hold.digest,
  });
}

export const rowsOf = (page) => page.getByRole("list", { name: "Holds" }).getByRole("link");
export const detailOf = (page) => page.getByRole("region", { name: "Hold", exact: true });
export const barOf = (page) => page.getByRole("region", { name: "Decision" });

/**
 * Tests share one portal. Each has its own gate, which is revoked afterwards, so each starts with
 * an empty inbox.
 */
export const test = base.extend({
  /**
   * A file that counts what a bundle holds gives its own name here. Playwright then starts a new
   * worker, and so a new portal, where no other file's grants and holds reach into the bundle.
   */
  portalOf: ["every file", { scope: "worker", option: true }],

  portal: [
    async ({}, use) => {
      const machine = new Machine();
      await use(await startPortal(machine));
      await machine.close();
    },
    { scope: "worker" },
  ],

  async machine({}, use) {
    const machine = new Machine();
    await use(machine);
    await machine.close();
  },

  baseURL: ({ portal }, use) => use(portal.url),
  admin: ({ portal }, use) => use(portal.admin),

  /** Signed in as the admin. A script error or a refusal by the CSP fails the test. */
  async page({ page, admin }, use) {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()),
    );
    await page.context().addCookies([admin.cookie]);
    await use(page);
    expect(faults).toEqual([]);
  },

  async gate({ admin, portal }, use) {
    const name = unique("gate");
    const gate = Object.assign(
      new TestGate(portal.url, (await admin.post("/api/v1/gates", { name })).body),
      { name },
    );
    await use(gate);
    await admin.post(`/api/v1/gates/${gate.id}/revoke`);
  },

  /** Pushes a hold with this command, and returns it as the inbox lists it. */
  hold: ({ admin, gate }, use) =>
    use(async (command, fields = {}, parts = {}) => {
      const record = holdRecord({
        ...(command !== null && withCommand(command, parts)),
        ...fields,
      });
      expect(await gate.push("/api/v1/holds", [record])).toMatchObject({ status: 200 });
      return (await admin.get(`/api/v1/inbox?q=${record.hold_id}`)).body.items[0];
    }),

  addMember: ({ admin }, use) => use((role) => joinAs(admin, role)),
});
