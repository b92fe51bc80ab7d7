import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { encryptAccess } from "@/lib/portal/notify/access";
import { greetingName } from "@/lib/portal/notify/channels/smtp";
import { webhook } from "@/lib/portal/notify/channels/webhook";
import { holdRecord, said, unique } from "./support/callers";
import { ownCertificate } from "./support/certificate";
import { addChannel, addHook, addMail, NOTIFYING, settled, SHORT_TIMES } from "./support/notified";
import { PASSWORD, ADMIN, startPortal } from "./support/portal";
import { pushSubscriber, startReceiver } from "./support/receiver";

let t;
beforeAll(async () => {
  t = await startPortal(NOTIFYING);
});
afterAll(() => t.close());

const listed = async ({ id }) =>
  (await t.admin.get("/api/v1/channels")).body.items.find((item) => item.id === id);
const withLogin = {
  allowInsecureAuth: true,
  authOptional: false,
  onAuth: ({ username, password }, _, done) =>
    password === "right password"
      ? done(null, { user: username })
      : done(new Error(`No ${password}`)),
};

test("a URL alone makes a webhook, which can be tested, changed and removed, and each change is logged", async () => {
  const hook = await addHook(t);
  const { host } = new URL(hook.url);
  expect(await listed(hook)).toMatchObject({
    type: "webhook",
    name: host,
    destination: host,
    catch_all: true,
    include_command: false,
    daily_checkpoint: false,
    last_delivery: null,
  });
  expect((await hook.change({ name: "Pager", catch_all: false })).body).toEqual({
    id: hook.id,
    secret: null,
  });
  expect(await hook.test()).toEqual({ delivered: true, error: null });
  expect(
    new Webhook(hook.secret).verify(hook.requests[0].text, hook.requests[0].headers),
  ).toMatchObject({ type: "channel.test" });

  const { secret } = (await hook.change({ new_secret: true })).body;
  await hook.test();
  expect(new Webhook(secret).verify(hook.requests[1].text, hook.requests[1].headers).type).toBe(
    "channel.test",
  );
  expect(await listed(hook)).toMatchObject({
    name: "Pager",
    catch_all: false,
    last_delivery: { kind: "test", status: "sent" },
  });

  expect(said(await hook.change({ type: "slack" }))).toMatch(/^422 .*type must be webhook/);
  expect([said(await hook.remove()), (await hook.remove()).status]).toEqual(["200", 404]);
  expect(
    (await t.entries()).filter(({ data }) => data.channel === hook.id).map(({ type }) => type),
  ).toEqual(["channel.saved", "channel.saved", "channel.saved", "channel.removed"]);
  const first = (await t.admin.get(`/api/v1/deliveries?channel=${hook.id}&limit=1`)).body;
  const second = (
    await t.admin.get(`/api/v1/deliveries?channel=${hook.id}&limit=1&cursor=${first.next_cursor}`)
  ).body;
  expect([...first.items, ...second.items]).toEqual(await hook.history());
});

test("a replaced secret signs beside the new one for a day, through other changes", async () => {
  const hook = await addHook(t);
  const replace = async () => (await hook.change({ new_secret: true })).body.secret;
  const secrets = [hook.secret, await replace(), await replace()];
  await hook.change({ name: "Pager" });
  const accepted = async () => {
    await hook.test();
    const { text, headers } = hook.requests.at(-1);
    const at = new Date(headers["webhook-timestamp"] * 1000);
    const signatureBy = (secret) => new Webhook(secret).sign(headers["webhook-id"], at, text);
    const signatures = headers["webhook-signature"].split(" ");
    return secrets.map((secret) => signatures.includes(signatureBy(secret)));
  };
  expect(await accepted()).toEqual([true, true, true]);
  const [{ text, headers }] = hook.requests;
  expect(new Webhook(hook.secret).verify(text, headers).type).toBe("channel.test");

  const dayBefore = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 24 * 3_600_000);
  const access = webhook.accessFrom({ new_secret: true }, { url: hook.url, secret: secrets[2] });
  dayBefore.mockRestore();
  await t.portal.db.channel.update({
    where: { id: hook.id },
    data: { encryptedAccess: encryptAccess(t.portal, hook.id, access) },
  });
  secrets.push(access.secret);
  expect(await accepted()).toEqual([false, false, false, true]);
});

test.each([
  [{ type: "pigeon" }, "type must be one of smtp, slack_app, slack, teams, webhook, push"],
  [{ type: "webhook" }, "url is required"],
  [{ type: "webhook", url: "ftp://127.0.0.1/" }, "url must be an http or https URL"],
  [{ type: "slack", url: "http://user:word@127.0.0.1/" }, "no user name or password"],
  [{ type: "smtp", host: "127.0.0.1:25", from: "a@example.test" }, "host must be a host name"],
  [
    { type: "smtp", host: "127.0.0.1", from: "a@example.test\r\nBcc: b@example.test" },
    "from must be an email address",
  ],
  [
    { type: "smtp", host: "127.0.0.1", from: "a@example.test", username: "a" },
    "password is required",
  ],
])("%j is refused", async (body, cause) => {
  expect(said(await t.admin.post("/api/v1/channels", body))).toMatch(new RegExp(`^422 .*${cause}`));
});

test("no secret is listed, logged or stored in the clear, even when the other side echoes it", async () => {
  const hook = await addHook(t, {}, ({ path }) => ({ status: 404, body: `Cannot POST ${path}` }));
  const mail = await addMail(
    t,
    { username: "a-token-as-user", password: "wrong password" },
    withLogin,
  );
  const results = [await hook.test(), await mail.test()];
  expect(results.map(({ error }) => error)).toEqual([
    "The endpoint answered 404 Not Found.",
    "The mail server refused the login (535).",
  ]);
  const { db } = t.portal;
  const seen = [
    (await t.admin.get("/api/v1/channels")).body,
    await t.entries(),
    await db.channel.findMany(),
    await db.delivery.findMany(),
  ];
  const text = JSON.stringify(seen, (_, value) =>
    typeof value === "bigint" ? String(value) : value,
  );
  for (const secret of [
    hook.secret.slice(6),
    new URL(hook.url).pathname,
    "a-token-as-user",
    "wrong password",
  ]) {
    expect(text).not.toContain(secret);
  }
});

test("a redirect is not followed, and an endless reply is cut off", async () => {
  const elsewhere = await startReceiver();
  onTestFinished(elsewhere.close);
  const moved = await addHook(t, {}, () => ({ status: 307, headers: { Location: elsewhere.url } }));
  expect((await moved.test()).error).toBe(
    "The endpoint answered 307 Temporary Redirect. Redirects are not followed.",
  );
  expect(elsewhere.requests).toEqual([]);
  const endless = await addHook(t, {}, () => (response) => response.write("x".repeat(100_000)));
  expect((await endless.test()).delivered).toBe(true);
});

test("Slack's error is explained", async () => {
  const slack = await addHook(t, { type: "slack" }, () => ({
    status: 410,
    body: "channel_is_archived",
  }));
  expect(slack.secret).toBeNull();
  expect((await slack.test()).error).toBe(
    "Slack answered 410 channel_is_archived: the channel is archived.",
  );
});

test("without the setting, only mail may go to a loopback address, however that is spelt", async () => {
  const guarded = await startPortal({ notifyTimes: SHORT_TIMES });
  onTestFinished(guarded.close);
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]) {
    for (const type of ["webhook", "slack"]) {
      const channel = await addChannel(guarded, {
        type,
        url: receiver.url.replace("127.0.0.1", host),
      });
      expect((await channel.test()).error).toContain("HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS=true");
    }
  }
  expect(
    said(await guarded.admin.post("/api/v1/me/devices", pushSubscriber(receiver.url).subscription)),
  ).toMatch(/^422 .*https/);
  await guarded.admin.post(
    "/api/v1/me/devices",
    pushSubscriber(receiver.url.replace("http://127.0.0.1", "https://localhost")).subscription,
  );
  const mail = await addMail(guarded);
  await guarded.openHold(await guarded.addGate(), holdRecord());
  await settled(guarded);
  const { items } = (await guarded.admin.get("/api/v1/deliveries?status=failed")).body;
  expect(
    items.filter(({ kind, error }) => kind === "opened" && error.includes("private or loopback")),
  ).toHaveLength(11);
  expect([receiver.requests.length, mail.messages.length]).toEqual([0, 1]);
});

describe("a mail server", () => {
  test("is greeted with a domain, never an address", async () => {
    const names = [];
    const onMailFrom = (_, session, done) => done(void names.push(session.hostNameAppearsAs));
    await (await addMail(t, {}, { onMailFrom })).test();
    expect(names).toEqual(["example.test"]);
    const urls = ["https://hp.acme.test", "http://localhost:3000", "http://[::1]", "http://hp"];
    expect(urls.map((url) => greetingName(url, "from.test"))).toEqual([
      "hp.acme.test",
      ...Array(3).fill("from.test"),
    ]);
  });

  test("that takes three connections is never sent a fourth", async () => {
    const waiting = [];
    let isOpen = false;
    const onMailFrom = (_, __, done) => (isOpen ? done() : waiting.push(done));
    const mail = await addMail(t, {}, { maxClients: 3, onMailFrom });
    const tests = Promise.all(Array.from({ length: 8 }, mail.test));
    await expect.poll(() => waiting).toHaveLength(3);
    isOpen = true;
    for (const done of waiting) done();
    expect(await tests).toEqual(Array(8).fill({ delivered: true, error: null }));
  });

  test.each(["starttls", "tls"])(
    "is reached by %s, and only if its certificate is trusted",
    async (security) => {
      const own = ownCertificate();
      const mail = await addMail(
        t,
        { security, username: "portal", password: "right password" },
        { ...withLogin, ...own, secure: security === "tls" },
      );
      expect((await mail.test()).error).toContain("certificate is not trusted");
      await mail.change({ certificate: own.cert, password: "right password" });
      expect(await mail.test()).toEqual({ delivered: true, error: null });
      expect(mail.messages).toMatchObject([
        { secure: true, user: "portal", recipients: [ADMIN.email] },
      ]);
    },
  );

  test("that lacks STARTTLS gets nothing in the clear", async () => {
    const mail = await addMail(t, { security: "starttls" });
    expect((await mail.test()).error).toContain("does not offer STARTTLS");
    await mail.change({ security: "tls" });
    expect((await mail.test()).error).toContain("TLS could not be begun");
    expect(mail.messages).toEqual([]);
  });

  test("keeps its password through a change, unless that would send it elsewhere", async () => {
    const mail = await addMail(t, { username: "portal", password: "right password" }, withLogin);
    await mail.change({ name: "Relay" });
    expect((await mail.test()).delivered).toBe(true);
    expect(said(await mail.change({ host: "localhost" }))).toMatch(
      /^422 .*password must be given again/,
    );
    await mail.change({ username: null });
    expect((await mail.test()).error).toContain("asks for a login");
    expect(said(await t.admin.post("/api/v1/channels", mail.channel))).toMatch(
      /^409 already_exists/,
    );
  });
});

describe("an invitation", () => {
  const invite = async ({ admin } = t) => {
    const email = `${unique("new")}@example.test`;
    const { body } = await admin.post("/api/v1/invitations", { email, role: "auditor" });
    return { email, ...body };
  };

  test("is only a link while there is no mail server", async () => {
    expect(await invite()).toMatchObject({
      url: expect.stringContaining("/invite#"),
      mailed: false,
      mail_error: null,
    });
  });

  test("is mailed with a link that works, and the history keeps no copy", async () => {
    const mail = await addMail(t);
    const { email, url, token, ...reply } = await invite();
    expect(reply).toMatchObject({ mailed: true, mail_error: null });
    expect(mail.to(email, url)).toMatchObject([
      { text: expect.stringContaining(`${ADMIN.email} invites you to Holdpoint as an auditor.`) },
    ]);
    expect(await mail.history()).toMatchObject([
      { kind: "invitation", recipient: email, status: "sent" },
    ]);
    expect(JSON.stringify(await mail.history())).not.toContain(token);
    expect(
      (await t.anyone.post("/api/v1/invitations/accept", { token, password: PASSWORD })).status,
    ).toBe(200);
  });

  test("still gives its link when the mail server never answers", async () => {
    const impatient = await startPortal({ notifyTimes: { invitationMs: 50 } });
    onTestFinished(impatient.close);
    await addMail(impatient, {}, { onConnect() {} });
    expect(await invite(impatient)).toMatchObject({
      url: expect.stringContaining("/invite#"),
      mailed: false,
      mail_error: "No answer came in time.",
    });
  });
});
