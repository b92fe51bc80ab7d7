import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { ADDRESS_HEADER, authOptionsFor } from "@/lib/portal/http/auth-options";
import { setPassword } from "@/lib/portal/people/change-member";
import { checkPassword } from "@/lib/portal/people/check-password";
import { hashPassword } from "@/lib/portal/people/passwords";
import { personOfSession } from "@/lib/portal/people/sessions";
import { refusal } from "./support/log";
import { ADMIN, PASSWORD, startPortal } from "./support/portal";

const NEW_PASSWORD = "a new and longer password";
const HERE = "192.0.2.1";
const THERE = "192.0.2.2";

let t, auth;
beforeAll(async () => {
  t = await startPortal();
  auth = authOptionsFor(t.portal);
});
afterEach(async () => {
  vi.useRealTimers();
  await t.portal.db.signInAttempts.deleteMany();
});
afterAll(() => t.close());

const authorize = (fields, address = HERE) =>
  auth.providers[0].authorize(fields, {
    headers: { [ADDRESS_HEADER]: address, "user-agent": "A browser" },
  });
const outcomeOf = (fields, address) =>
  authorize(fields, address).then(
    (user) => (user ? "signed in" : "wrong"),
    ({ message }) => message,
  );
const statusOf = async (person) => (await person.get("/api/v1/status")).status;
const changePassword = (person, current_password, new_password = NEW_PASSWORD) =>
  person.post("/api/v1/me/password", { current_password, new_password });

/** One real guess, counted `times` over, since each costs a slow hash. */
async function guess(times, email, address) {
  expect(await checkPassword(t.portal, email, "a wrong guess", address)).toBeNull();
  await t.portal.db.signInAttempts.updateMany({ data: { count: { multiply: times } } });
}

describe("a session", () => {
  test("starts with the right password, in any case of the email, and its cookie holds only its id until sign-out", async () => {
    const user = await authorize({
      email: ` ${ADMIN.email.toUpperCase()} `,
      password: ADMIN.password,
    });
    const token = await auth.callbacks.jwt({ token: { name: "more" }, user });
    expect(token).toEqual({ session: user.id });
    expect(await auth.callbacks.jwt({ token })).toMatchObject({
      session: user.id,
      email: ADMIN.email,
    });
    expect((await t.admin.get("/api/v1/me/sessions")).body.items).toMatchObject([
      { id: user.id, current: false, address: HERE, user_agent: "A browser" },
      { current: true },
    ]);
    await auth.events.signOut({ token });
    await expect(auth.callbacks.jwt({ token })).rejects.toThrow("ended");
  });

  test("does not start with anything else, and an unknown email looks like a wrong password", async () => {
    const changes = [
      { password: undefined },
      { password: "" },
      { password: [ADMIN.password] },
      { email: "no@example.test" },
      { email: "a\0@b" },
    ];
    const attempts = [undefined, {}, ...changes.map((change) => ({ ...ADMIN, ...change }))];
    expect(await Promise.all(attempts.map((fields) => outcomeOf(fields)))).toEqual(
      attempts.map(() => "wrong"),
    );
  });

  test("can be ended from another of its owner's, and by nobody else", async () => {
    const laptop = await t.addMember("auditor");
    const phone = await t.signIn(laptop.email);
    const { id } = (await phone.get("/api/v1/me/sessions")).body.items.find(
      ({ current }) => current,
    );
    expect(await t.admin.post(`/api/v1/me/sessions/${id}/revoke`)).toMatchObject(
      refusal(404, "not_found"),
    );
    expect(await statusOf(phone)).toBe(200);
    await laptop.post(`/api/v1/me/sessions/${id}/revoke`);
    expect([await statusOf(phone), await statusOf(laptop)]).toEqual([401, 200]);
  });

  test("lasts fourteen days, however often it is used", async () => {
    const session = await t.signIn(ADMIN.email);
    const started = Date.now();
    vi.useFakeTimers({ toFake: ["Date"], now: started + 13.9 * 86_400_000 });
    expect(await statusOf(session)).toBe(200);
    vi.setSystemTime(started + 14 * 86_400_000);
    expect(await statusOf(session)).toBe(401);
  });
});

describe("changing a password", () => {
  test("needs the current one, ends every other session, and is logged", async () => {
    const member = await t.addMember("reviewer");
    const { email } = member;
    const other = await t.signIn(email);
    expect(await changePassword(member, "not the password")).toMatchObject(
      refusal(403, "wrong_password"),
    );
    expect(await changePassword(member, PASSWORD, "short")).toMatchObject(
      refusal(422, "invalid_request"),
    );
    expect(await statusOf(other)).toBe(200);
    expect((await changePassword(member, PASSWORD)).status).toBe(200);
    expect([await statusOf(member), await statusOf(other), await statusOf(t.admin)]).toEqual([
      200, 401, 200,
    ]);
    expect(
      await Promise.all([PASSWORD, NEW_PASSWORD].map((password) => outcomeOf({ email, password }))),
    ).toEqual(["wrong", "signed in"]);
    expect((await t.entries()).at(-1)).toMatchObject({
      type: "member.password_changed",
      data: { member: { email } },
    });
  });

  test("leaves no session to a sign-in with the old one that was under way", async () => {
    const member = await t.addMember("reviewer");
    const { id } = (await member.get("/api/v1/me/sessions")).body.items[0];
    const person = await personOfSession(t.portal, id);
    const passwordHash = await hashPassword(NEW_PASSWORD);
    const signingIn = outcomeOf({ email: member.email, password: PASSWORD });
    // Once the attempt is counted the old hash is read, and the change falls within the slow
    // comparison. Any other order must end the same.
    await expect.poll(() => t.portal.db.signInAttempts.count()).toBe(3);
    await t.portal.log.commit((commit) => setPassword(commit, person, passwordHash));
    await signingIn;
    expect((await member.get("/api/v1/me/sessions")).body.items).toMatchObject([{ id }]);
  });
});

describe("guessing", () => {
  test("gets ten tries, also when sent at once, after which even the right password waits, but only at that address", async () => {
    const outcomes = await Promise.all(
      Array.from({ length: 13 }, () => outcomeOf({ ...ADMIN, password: "a wrong guess" })),
    );
    expect(outcomes.sort()).toEqual([...Array(3).fill("rate_limited"), ...Array(10).fill("wrong")]);
    expect([await outcomeOf(ADMIN, HERE), await outcomeOf(ADMIN, THERE)]).toEqual([
      "rate_limited",
      "signed in",
    ]);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 15 * 60_000 });
    expect(await outcomeOf(ADMIN, HERE)).toBe("signed in");
  });

  test("is limited alike for an email that is no member's", async () => {
    await guess(10, "no@example.test", HERE);
    expect(await outcomeOf({ ...ADMIN, email: "no@example.test" })).toBe("rate_limited");
  });

  test("is limited for one account from many addresses", async () => {
    await guess(100, ADMIN.email, THERE);
    expect(await outcomeOf(ADMIN, HERE)).toBe("rate_limited");
  });

  test("is limited for many accounts from one address", async () => {
    await guess(200, "no@example.test", HERE);
    expect([await outcomeOf(ADMIN, HERE), await outcomeOf(ADMIN, THERE)]).toEqual([
      "rate_limited",
      "signed in",
    ]);
  });

  test("through the password form is limited too, whatever address the client claims", async () => {
    await guess(10, ADMIN.email, "127.0.0.1");
    const body = { current_password: ADMIN.password, new_password: NEW_PASSWORD };
    const reply = await t.admin.post("/api/v1/me/password", body, {
      headers: { "X-Forwarded-For": THERE },
    });
    expect(reply).toMatchObject(refusal(429, "rate_limited"));
    expect(Number(reply.headers.get("retry-after"))).toBeGreaterThan(0);
  });

  test("is not what right passwords count as, even a burst of them that is partly turned away", async () => {
    await guess(9, ADMIN.email, HERE);
    const outcomes = await Promise.all(Array.from({ length: 4 }, () => outcomeOf(ADMIN)));
    expect(outcomes).toContain("signed in");
    expect(await outcomeOf(ADMIN)).toBe("signed in");
  });
});
