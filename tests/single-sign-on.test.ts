// Single sign-on without its pages, which are in e2e/single-sign-on.spec.ts.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { encode } from "next-auth/jwt";
import pg from "pg";
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from "vitest";
import { INVITATION_COOKIE, SSO_ALGORITHMS } from "@/lib/core/protocol/sso";
import { sessionSecret } from "@/lib/portal/http/session-cookie";
import { finishSso } from "@/lib/portal/http/sso-provider";
import { linkChat } from "@/lib/portal/people/chat-links";
import { checkPassword } from "@/lib/portal/people/check-password";
import { readClientSecret } from "@/lib/portal/people/configure-sso";
import { hashPassword } from "@/lib/portal/people/passwords";
import { readSso } from "@/lib/portal/people/read-sso";
import { resetPassword } from "@/lib/portal/people/reset-password";
import { personOfSession } from "@/lib/portal/people/sessions";
import { signInWithPasskey, signInWithPassword } from "@/lib/portal/people/sign-in";
import { enrolPasskey } from "./support/authenticator";
import { Caller, said, unique } from "./support/callers";
import { dump, tamper } from "./support/database-owner";
import { startProvider } from "./support/identity-provider";
import { postgresUrl } from "./support/installation";
import { checkEvents } from "./support/log";
import { ADMIN, PASSWORD, startPortal } from "./support/portal";
import { roundTrip } from "./support/sso-round-trip";

const VISITOR = { address: "127.0.0.1", userAgent: "test" };
const GROUPS = [
  { group: "devs", role: "developer" },
  { group: "admins", role: "admin" },
  { group: "sre", role: "reviewer", teams: ["platform"] },
  { group: "audit", role: "auditor" },
  { group: "sec", teams: ["security"] },
];

let t, provider, other;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  provider = await startProvider(t.portal.url);
  other = await startProvider(t.portal.url);
  for (const name of ["platform", "security", "by hand"]) {
    await t.admin.post("/api/v1/teams", { name });
  }
});
beforeEach(async () => expect(said(await configure())).toBe("200"));
afterEach(async () =>
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" }),
);
afterAll(() => Promise.all([t.close(), provider.close(), other.close()]));

const configure = (changes = {}, by = t.admin) =>
  by.post("/api/v1/sso", { ...provider.client, groups: GROUPS, ...changes });
const someone = (groups, more = {}) => ({
  issuer: provider.issuer,
  subject: unique("sub"),
  email: `${unique("sso")}@example.test`,
  isVerified: true,
  groups,
  ...more,
});
const statusOf = async (caller) => (await caller.get("/api/v1/status")).status;
const entriesAbout = async ({ id }) =>
  (await t.entries()).filter(({ data }) => data.member?.id === id);

/**
 * A signed-in caller, or the code of the failure. `browser` is whoever is signed in there already.
 */
async function signIn(identity, browser) {
  const outcome = await finishSso(t.portal, identity, VISITOR, browser?.headers.Cookie);
  if (outcome.page) return new URL(outcome.page).searchParams.get("error");
  const Cookie = `next-auth.session-token=${await encode({ token: outcome, secret: sessionSecret(t.portal) })}`;
  return Object.assign(
    new Caller(t.url, { Cookie, Origin: t.portal.url }),
    await personOfSession(t.portal, outcome.session),
  );
}

test("an absent groups claim refuses the sign-in, and changes nothing", async () => {
  const identity = someone(["sre"]);
  const session = await signIn(identity);
  const before = await t.entries();
  expect(await signIn({ ...identity, groups: "absent" })).toBe("sso_no_groups");
  expect(await t.entries()).toEqual(before);
  expect((await session.get("/api/v1/status")).body.member).toMatchObject({
    role: "reviewer",
    teams: ["platform"],
  });

  await configure({ groups: [] });
  expect(await signIn({ ...identity, groups: "absent" })).toMatchObject({ id: session.id });
});

test("a session from single sign-on lasts twelve hours, however often it is used", async () => {
  const session = await signIn(someone(["sre"]));
  const started = Date.now();
  onTestFinished(() => vi.useRealTimers());
  vi.useFakeTimers({ toFake: ["Date"], now: started + 11.9 * 3600_000 });
  expect(await statusOf(session)).toBe(200);
  vi.setSystemTime(started + 12 * 3600_000);
  expect([await statusOf(session), await statusOf(t.admin)]).toEqual([401, 200]);
});

describe("the settings", () => {
  test("the secret is never returned, logged or stored in the clear, and is kept only for the same client", async () => {
    const { client_secret } = provider.client;
    const saved = await configure({ client_secret: undefined, scopes: "openid email" });
    expect(saved.body).toMatchObject({
      redirect_uri: `${t.portal.url}/api/auth/callback/sso`,
      settings: { scopes: "openid email" },
      signed_in_by_sso: false,
    });
    expect(JSON.stringify(saved.body) + (await dump(t))).not.toContain(client_secret);
    const sso = await readSso(t.portal);
    expect([
      await readClientSecret(t.portal, sso),
      await readClientSecret(t.portal, { ...sso, issuer: other.issuer }),
    ]).toEqual([client_secret, null]);
    for (const change of [{ issuer: other.issuer }, { client_id: "another" }]) {
      expect(said(await configure({ ...change, client_secret: undefined }))).toMatch(
        /^422 .*client_secret must be given/,
      );
    }
  });

  test("bad settings are refused with their cause", async () => {
    const causes = [
      [{ issuer: `${provider.issuer}/` }, /names the issuer "http.*exactly so/],
      [{ issuer: `${provider.issuer}/realm` }, /answered with the status 404/],
      [{ issuer: `${provider.issuer}/?x=1` }, /no query/],
      [{ issuer: `${provider.issuer}/.well-known/openid-configuration` }, /only the part before/],
      [
        { client_secret: "a typo" },
        /^422 .*does not accept this client id and secret \(invalid_client\).*It said: client authentication failed/,
      ],
      [{ client_id: "another" }, /does not accept this client id and secret/],
      [{ scopes: "email" }, /must include openid/],
      [{ groups: [{ group: "a" }] }, /a role or a team/],
      [{ groups: [GROUPS[0], GROUPS[0]] }, /each group once/],
      [{ groups: [{ group: "a", teams: ["nowhere"] }] }, /no team "nowhere"/],
    ];
    for (const [change, cause] of causes) expect(said(await configure(change))).toMatch(cause);
    expect(said(await t.admin.post("/api/v1/teams/remove", { name: "security" }))).toMatch(
      /^409 in_use: The group "sec"/,
    );
  });

  test("a discovery document that cannot be used is named as the cause", async () => {
    let answer;
    const server = createServer((_, response) => answer(response)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const issuer = `http://127.0.0.1:${server.address().port}`;
    const document = (changes) => (response) =>
      response.end(
        JSON.stringify({
          issuer,
          authorization_endpoint: issuer,
          token_endpoint: issuer,
          jwks_uri: issuer,
          ...changes,
        }),
      );
    const causes = [
      [
        (response) =>
          response
            .writeHead(302, { Location: `${provider.issuer}/.well-known/openid-configuration` })
            .end(),
        /redirects are not followed/,
      ],
      [(response) => response.end("<html>"), /is not JSON/],
      [(response) => response.end(" ".repeat(300_000)), /too large/],
      [(response) => response.destroy(), /cannot be fetched/],
      [
        document({ token_endpoint: "http://id.example.test/token" }),
        /lacks a usable token_endpoint/,
      ],
      [document({ code_challenge_methods_supported: ["plain"] }), /PKCE/],
      [document({ id_token_signing_alg_values_supported: ["HS256"] }), /RS256/],
    ];
    for (const [respond, cause] of causes) {
      answer = respond;
      expect(said(await configure({ issuer }))).toMatch(cause);
    }
    server.close().closeAllConnections();
    expect((await readSso(t.portal)).issuer).toBe(provider.issuer);
  });

  test("a secret is checked in the way that the provider offers, and only an objection to the client refuses it", async () => {
    let error, sent;
    const server = createServer(async (request, response) => {
      if (request.method === "GET") {
        return response.end(
          JSON.stringify({
            issuer,
            authorization_endpoint: issuer,
            token_endpoint: issuer,
            jwks_uri: issuer,
            token_endpoint_auth_methods_supported: ["client_secret_post"],
          }),
        );
      }
      sent = {
        header: request.headers.authorization,
        secret: new URLSearchParams(await text(request)).get("client_secret"),
      };
      response.writeHead(401).end(JSON.stringify({ error }));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const issuer = `http://127.0.0.1:${server.address().port}`;
    const statuses = [];
    for (error of ["unauthorized_client", "invalid_grant"]) {
      statuses.push((await configure({ issuer, client_secret: "a b&ü" })).status);
    }
    server.close().closeAllConnections();
    expect([statuses, sent]).toEqual([[422, 200], { header: undefined, secret: "a b&ü" }]);
  });

  test("turning it off, or changing the provider, ends its sessions", async () => {
    const identity = someone(["sre"]);
    for (const leave of [() => t.admin.post("/api/v1/sso/remove"), () => configure(other.client)]) {
      await configure();
      const member = await signIn(identity);
      expect(said(await leave())).toBe("200");
      expect([await statusOf(member), await signIn(identity)]).toEqual([401, "sso_off"]);
    }
    expect(
      await signIn({ ...identity, issuer: other.issuer }),
      "the same subject elsewhere is someone else",
    ).toBe("sso_other_link");
  });
});

describe("the way to the provider and back", () => {
  function newAccount({ accounts }) {
    const subject = unique("sub");
    accounts.set(subject, { email: `${subject}@example.test`, groups: ["sre"] });
    return { subject };
  }

  async function signInWith(signing) {
    const signer = await startProvider(t.portal.url, signing);
    onTestFinished(signer.close);
    expect(said(await configure(signer.client))).toBe("200");
    return roundTrip(t.portal, newAccount(signer));
  }

  test.each(SSO_ALGORITHMS)(
    "a provider with only %s passes the check and signs in",
    async (algorithm) => {
      expect(await signInWith({ algorithm })).toEqual({ failure: null, logged: [] });
    },
  );

  test("the algorithm need not be the first on offer, but may not be keyed by the client secret", async () => {
    const offered = ["RS256", "PS256", "HS256"];
    expect(await signInWith({ algorithm: "PS256", offered })).toMatchObject({ failure: null });
    expect(await signInWith({ algorithm: "HS256", offered })).toMatchObject({
      failure: "OAuthCallback",
      logged: [{ description: expect.stringMatching(/signed with HS256.*use one of RS256/) }],
    });
  });

  test("the provider's description of an error is logged on one line, without what it was sent", async () => {
    const description = "AADSTS50105: The user is not assigned.\r\nTrace ID: 7";
    expect((await roundTrip(t.portal, { cancel: "1", description })).logged[0]).toEqual({
      description: "AADSTS50105: The user is not assigned. Trace ID: 7",
      message: "A single sign-on failed at the provider: access_denied",
    });

    provider.tokenFault.error = (sent) => ({
      error: "invalid_client",
      error_description: `Expired: ${provider.client.client_secret}\nin ${sent}`,
    });
    const { logged } = await roundTrip(t.portal, newAccount(provider));
    const refusal = said(await configure());
    provider.tokenFault.error = null;
    expect(logged).toEqual([
      {
        description: expect.stringMatching(
          /^Expired: \[masked\] in Basic \[masked\] .*code=\[masked\].*code_verifier=\[masked\]$/,
        ),
        message: "A single sign-on failed at the provider: invalid_client",
      },
    ]);
    expect(refusal).toContain("It said: Expired: [masked] in Basic [masked]");
  });
});

describe("who someone is", () => {
  test("someone new joins with the highest role of their groups, and is then known by subject alone", async () => {
    const identity = someone(["devs", "audit", "sre", "sec", "unmapped"]);
    const member = await signIn(identity);
    expect(member).toMatchObject({
      email: identity.email,
      role: "reviewer",
      teams: ["platform", "security"],
      via: { method: "sso" },
    });
    expect((await signIn({ ...identity, email: ADMIN.email })).id).toBe(member.id);
    expect((await entriesAbout(member)).map(({ type, actor }) => `${type} ${actor.id}`)).toEqual([
      "member.joined sso",
      "member.sso_linked sso",
      "member.teams_changed sso",
    ]);
    expect((await member.get("/api/v1/me/sign-in")).body).toMatchObject({
      password: false,
      sso: { linked: true },
    });
  });

  test("first sign-ins at once make one member", async () => {
    const identity = someone(["sre"]);
    const ids = (await Promise.all([1, 2, 3].map(() => signIn(identity)))).map(({ id }) => id);
    expect(ids).toEqual(Array(3).fill(expect.stringMatching(/^member_/)));
    expect(new Set(ids).size).toBe(1);
  });

  // The embedded database has one connection, so nothing can overtake a transaction there.
  test.runIf(postgresUrl).each([1, 2, 3, 4])(
    "a first sign-in that another overtakes at its read %i of the members finds the same member",
    async (position) => {
      const identity = someone(["sre"]);
      const { query } = pg.Client.prototype;
      let reads = 0;
      let overtaking;
      const spy = vi.spyOn(pg.Client.prototype, "query").mockImplementation(function (...sent) {
        const readsMembers = /FROM "public"."member" /.test(sent[0].text);
        if (!readsMembers || ++reads !== position) return query.apply(this, sent);
        overtaking = signIn(identity);
        return overtaking.then(() => query.apply(this, sent));
      });
      onTestFinished(() => spy.mockRestore());
      const overtaken = await signIn(identity);
      expect(overtaken.id ?? overtaken).toBe((await overtaking).id);
    },
  );

  test("someone new is refused without a role, an address or readable groups, and nothing is logged", async () => {
    const size = (await t.entries()).length;
    const strangers = [
      someone([]),
      someone(["sec", "Admins"]),
      someone(["sre"], { email: null }),
      someone(["sre"], { isVerified: false }),
      someone("unreadable"),
    ];
    expect(await Promise.all(strangers.map((identity) => signIn(identity)))).toEqual([
      "sso_no_role",
      "sso_no_role",
      "sso_no_email",
      "sso_unverified",
      "sso_bad_groups",
    ]);
    expect(await t.entries()).toHaveLength(size);
  });

  test("a member is linked by email only if it is verified and they have no other link", async () => {
    const { id, email } = await t.addMember("reviewer");
    for (const isVerified of [false, null]) {
      expect(await signIn(someone(["admins"], { email, isVerified }))).toBe("sso_unverified");
    }
    expect(await signIn(someone([], { email }))).toMatchObject({ id, role: "reviewer" });
    expect(await signIn(someone(["admins"], { email }))).toBe("sso_other_link");
  });

  test("an invitation admits its verified address with no group, for good, and a group overrules its role", async () => {
    const plain = someone([]);
    const grouped = someone(["devs"]);
    const { token } = (
      await t.admin.post("/api/v1/invitations", { email: plain.email, role: "auditor" })
    ).body;
    await t.admin.post("/api/v1/invitations", { email: grouped.email, role: "reviewer" });
    expect(await signIn({ ...plain, isVerified: null })).toBe("sso_use_invitation");
    expect([await signIn(plain), await signIn(plain), await signIn(grouped)]).toMatchObject([
      { role: "auditor" },
      { role: "auditor" },
      { role: "developer" },
    ]);
    expect(
      said(await t.anyone.post("/api/v1/invitations/accept", { token, password: PASSWORD })),
    ).toMatch(/^410/);
  });

  const invite = async ({ email }, role = "auditor") =>
    (await t.admin.post("/api/v1/invitations", { email, role })).body;
  const cameFrom = ({ token }) => ({ headers: { Cookie: `${INVITATION_COOKIE}=${token}` } });

  test.each([null, false])(
    "an invitation's link vouches for its address, once, where the provider says %s",
    async (isVerified) => {
      const identity = someone([], { isVerified });
      const link = cameFrom(await invite(identity));
      expect(await signIn(identity, link)).toMatchObject({
        email: identity.email,
        role: "auditor",
      });
      expect(await signIn({ ...identity, subject: "another" }, link)).toBe("sso_other_link");
    },
  );

  test("a link vouches for no member's address and no other invitation, and not once it has ended", async () => {
    const [own, invited] = [1, 2].map(() => someone([], { isVerified: null }));
    const member = await t.addMember("reviewer");
    const invitation = await invite(own);
    const replaced = await invite(invited, "admin");
    const current = await invite(invited, "admin");
    const link = cameFrom(invitation);
    expect([
      await signIn({ ...own, email: member.email }, link),
      await signIn({ ...own, email: invited.email, groups: ["devs"] }, link),
      await signIn(invited, cameFrom(replaced)),
      await signIn(invited, cameFrom({ token: "made-up" })),
      await signIn(someone([]), link),
    ]).toEqual(["sso_unverified", ...Array(3).fill("sso_use_invitation"), "sso_not_invited"]);
    for (const { token } of [invitation, current]) {
      expect(said(await t.anyone.post("/api/v1/invitations/lookup", { token }))).toBe("200");
    }
  });

  test("a signed-in member links any address, but only by asking, and never another member's identity", async () => {
    const member = await t.addMember("reviewer");
    const identity = someone([], { isVerified: null });
    const taken = someone(["devs"]);
    await signIn(taken);
    expect(await signIn(identity, member)).toBe("sso_no_role");
    await member.post("/api/v1/me/sso/link");
    expect(await signIn(taken, member)).toBe("sso_taken");
    expect(await signIn(identity, member), "the wish is used up").toBe("sso_no_role");
    await member.post("/api/v1/me/sso/link");
    const linked = await signIn(identity, member);
    expect((await entriesAbout(member)).at(-1)).toMatchObject({
      type: "member.sso_linked",
      actor: { id: member.id },
      data: { subject: identity.subject },
    });
    await linked.post("/api/v1/me/sso/link");
    expect(await signIn(someone([]), linked)).toBe("sso_other_link");
  });

  test("an admin's removal stands, under a new address or subject too, until a new invitation", async () => {
    const identity = someone(["sre"], { isVerified: null });
    await t.admin.post(`/api/v1/members/${(await signIn(identity)).id}/remove`);
    for (const change of [{}, { email: "renamed@example.test" }, { subject: "remade" }]) {
      expect(await signIn({ ...identity, ...change })).toBe("sso_removed");
    }
    await t.admin.post("/api/v1/invitations", { email: identity.email, role: "reviewer" });
    expect(await signIn(identity)).toMatchObject({ role: "reviewer" });
  });
});

describe("groups", () => {
  test("role and mapped teams follow at each sign-in, other teams stay, and agents go with the role", async () => {
    const identity = someone(["sre"]);
    const member = await signIn(identity);
    await t.admin.post(`/api/v1/members/${member.id}/teams`, { teams: ["by hand", "platform"] });
    await member.post(`/api/v1/gates/${(await t.addGate()).id}/registration-tokens`);
    expect(await signIn({ ...identity, groups: ["audit", "sec"] })).toMatchObject({
      role: "auditor",
      teams: ["by hand", "security"],
    });
    expect((await t.entries()).slice(-3)).toMatchObject([
      { type: "member.role_changed", actor: { id: "sso" } },
      { type: "registration_token.withdrawn" },
      { type: "member.teams_changed", actor: { id: "sso" } },
    ]);
  });

  test("losing every mapped role ends sessions, tokens, password and passkeys, until a group gives one again", async () => {
    const member = await t.addMember("reviewer");
    const identity = someone(["sre"], { email: member.email });
    const script = t.bearer(
      (await member.post("/api/v1/me/tokens", { name: "script", scopes: ["read"] })).body.token,
    );
    await enrolPasskey(member);
    const session = await signIn(identity);
    expect([await signIn({ ...identity, groups: "unreadable" }), await statusOf(session)]).toEqual([
      "sso_bad_groups",
      200,
    ]);
    expect(await signIn({ ...identity, groups: ["sec"] })).toBe("sso_lost_role");
    expect(await Promise.all([member, session, script].map(statusOf))).toEqual([401, 401, 401]);
    expect(await signInWithPassword(t.portal, member.email, PASSWORD, VISITOR)).toBeNull();
    expect(
      (await entriesAbout(member)).slice(-3).map(({ type, actor }) => `${type} ${actor.id}`),
    ).toEqual(["member.removed sso", "api_token.revoked sso", "passkey.removed sso"]);
    expect(await signIn(identity)).toMatchObject({ role: "reviewer" });
  });

  test("with no role mapped at all, members keep theirs", async () => {
    const identity = someone(["sre"]);
    await signIn(identity);
    await configure({ groups: [] });
    expect(await signIn(identity)).toMatchObject({ role: "reviewer", teams: ["platform"] });
  });

  test("while the log refuses to append, only an unchanged member gets in, and a lost role still ends sessions", async () => {
    const identity = someone(["sre"]);
    await signIn(identity);
    await tamper(t, "UPDATE log_head SET checkpoint = 'x' || checkpoint");
    const member = await signIn(identity);
    const outcomes = [
      await statusOf(member),
      await signIn({ ...identity, groups: ["admins"] }),
      await signIn(someone(["sre"])),
      await signIn({ ...identity, groups: [] }),
      await statusOf(member),
    ];
    await tamper(t, "UPDATE log_head SET checkpoint = substr(checkpoint, 2)");
    expect(outcomes).toEqual([
      200,
      "sso_not_recorded",
      "sso_not_recorded",
      "sso_not_recorded",
      401,
    ]);
  });
});

describe("the one admin", () => {
  const admin = (groups) => someone(groups, { subject: "admin", email: ADMIN.email });
  const signInAgain = async () => {
    t.admin = await t.signIn(ADMIN.email);
  };

  test("can require it only when signed in by it, which stops every other way in until a reset lifts it", async () => {
    const member = await t.addMember("reviewer");
    const passkey = await enrolPasskey(member);
    const { token } = (
      await t.admin.post("/api/v1/invitations", { email: "late@example.test", role: "auditor" })
    ).body;
    const bySso = await signIn(admin([]));
    expect(said(await configure({ required: true }))).toMatch(/^403 sso_required/);
    expect(said(await configure({ required: true, ...other.client }, bySso))).toMatch(
      /^403 sso_required/,
    );
    expect(said(await configure({ required: true }, bySso))).toBe("200");

    expect(
      await Promise.all([bySso, t.admin, member, await t.signIn(member.email)].map(statusOf)),
    ).toEqual([200, 401, 401, 401]);
    const { challenge } = (await t.anyone.post("/api/v1/passkeys/sign-in-options")).body;
    await expect(
      signInWithPasskey(t.portal, challenge, passkey.sign(challenge), VISITOR),
    ).rejects.toMatchObject({ code: "sso_required" });
    await expect(
      signInWithPassword(t.portal, member.email, PASSWORD, VISITOR),
    ).rejects.toMatchObject({ code: "sso_required" });
    expect(
      said(await t.anyone.post("/api/v1/invitations/accept", { token, password: PASSWORD })),
    ).toMatch(/^403 sso_required/);

    await checkPassword(t.portal, ADMIN.email, "a wrong guess", VISITOR.address);
    await t.portal.db.signInAttempts.updateMany({ data: { count: 1000 } });
    const hash = await hashPassword(PASSWORD);
    expect(await t.portal.log.commit((commit) => resetPassword(commit, ADMIN.email, hash))).toEqual(
      { liftedSso: true },
    );
    expect((await t.entries()).slice(-2)).toMatchObject([
      { type: "member.password_reset" },
      { type: "sso.configured", actor: { id: "cli" }, data: { required: false } },
    ]);
    expect(await Promise.all([bySso, member].map(statusOf))).toEqual([401, 401]);
    expect(await signInWithPassword(t.portal, ADMIN.email, PASSWORD, VISITOR)).toMatch(/^session_/);
    await signInAgain();
  });

  test("is never demoted or removed, but with no mapped role is refused", async () => {
    const session = await signIn(admin(["devs"]));
    expect(session.role).toBe("admin");
    const account = { workspace: "T0", user: "U0", name: "admin" };
    await t.portal.log.commit((commit) => linkChat(commit, session, account));
    expect([await signIn(admin([])), await statusOf(session)]).toEqual(["sso_lost_role", 401]);
    await signInAgain();
    expect((await t.admin.get("/api/v1/me/chat")).body.linked).toBe(null);
    expect((await t.admin.get("/api/v1/status")).body.member.role).toBe("admin");
  });
});
