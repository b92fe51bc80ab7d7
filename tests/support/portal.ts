import { encode } from "next-auth/jwt";
import { expect } from "vitest";
import { readSettings } from "@/lib/portal/config/settings";
import { sessionSecret } from "@/lib/portal/http/session-cookie";
import { findMember } from "@/lib/portal/people/members";
import { startSession } from "@/lib/portal/people/sessions";
import { signInWithPassword } from "@/lib/portal/people/sign-in";
import { startServer } from "@/lib/portal/server/start-server";
import { Caller, TestGate, unique } from "./callers";
import { migratedInstallation } from "./installation";

export const ADMIN = { email: "admin@example.test", password: "an admin's long password" };
export const PASSWORD = "a member's long password";
const CHEAP_PASSWORDS = [4, 1, 1];

/**
 * The real server on a loopback port, without its pages. Pass an earlier portal's `variables` to
 * start the same installation again. Signing in goes through Next, so here a session is made
 * directly, with a check of the password if one is given.
 */
export async function startPortal({
  variables = null,
  settings = {},
  timedWork = true,
  notifyTimes = {},
  slack = null,
} = {}) {
  const installation = variables ?? (await migratedInstallation());
  const usual = {
    PORT: "0",
    HOLDPOINT_LOG_LEVEL: process.env.HOLDPOINT_LOG_LEVEL ?? "silent",
    HOLDPOINT_ADMIN_EMAIL: ADMIN.email,
    HOLDPOINT_ADMIN_PASSWORD: ADMIN.password,
  };
  const read = readSettings({ ...usual, ...installation, ...settings });
  const server = await startServer(
    {
      ...read,
      passwordCost: CHEAP_PASSWORDS,
      // With no stand-in there is no address, so that no test can reach Slack itself.
      slackApiUrl: slack?.apiUrl ?? "",
      notifyTimes: { ...read.notifyTimes, ...notifyTimes },
    },
    { pages: null, timedWork, progress() {}, lost() {} },
  );
  const { portal } = server;
  const url = `http://localhost:${server.address.port}`;
  const anyone = new Caller(url);

  async function signIn(email, password) {
    const visitor = { address: "127.0.0.1", userAgent: "test" };
    const session = await (password
      ? signInWithPassword(portal, email, password, visitor)
      : startSession(portal, (await findMember(portal, email)).id, visitor));
    const cookie = `next-auth.session-token=${await encode({ token: { session }, secret: sessionSecret(portal) })}`;
    return new Caller(url, { Cookie: cookie, Origin: portal.url });
  }

  let closing;
  const t = {
    url,
    portal,
    variables: installation,
    anyone,
    admin: await signIn(ADMIN.email).catch(() => null),
    signIn,
    close() {
      closing ??= server.close();
      return closing;
    },
    bearer: (token) => new Caller(url, { Authorization: `Bearer ${token}` }),

    async addMember(role) {
      const email = `${unique(role)}@example.test`;
      const invitation = await t.admin.post("/api/v1/invitations", { email, role });
      const joined = await anyone.post("/api/v1/invitations/accept", {
        token: invitation.body.token,
        password: PASSWORD,
      });
      expect(joined.status).toBe(200);
      return Object.assign(await signIn(email), { id: joined.body.id, email });
    },

    async addGate(body = {}) {
      const created = await t.admin.post("/api/v1/gates", { name: unique("gate"), ...body });
      expect(created.status).toBe(201);
      return new TestGate(url, created.body);
    },

    /** Pushes a hold and returns it as the inbox lists it. */
    async openHold(gate, record) {
      expect(await gate.push("/api/v1/holds", [record])).toMatchObject({ status: 200 });
      const { body } = await t.admin.get(
        `/api/v1/inbox?${new URLSearchParams({ gate: gate.id, q: record.hold_id })}`,
      );
      return body.items.find((item) => item.hold_id === record.hold_id);
    },

    /** Every entry of the log, parsed, oldest first. */
    async entries() {
      return (await portal.db.logEntry.findMany({ orderBy: { index: "asc" } })).map((row) =>
        JSON.parse(row.line),
      );
    },
  };
  return t;
}

export function decide(person, hold, decision, reason = "Checked") {
  return person.post(`/api/v1/inbox/${hold.id}/decision`, {
    decision,
    reason,
    digest: hold.digest,
  });
}
