import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { passkeyProblem } from "@/lib/portal/people/passkey-site";
import { forgetOldSessions, personOfSession } from "@/lib/portal/people/sessions";
import { signInWithPasskey } from "@/lib/portal/people/sign-in";
import { Authenticator, enrolPasskey } from "./support/authenticator";
import { said } from "./support/callers";
import { startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
afterAll(() => t.close());
afterEach(() => vi.restoreAllMocks());

const VISITOR = { address: "127.0.0.1", userAgent: "test" };
const WRONG = [
  { origin: "https://elsewhere.example.test" },
  { rpId: "elsewhere.example.test" },
  { userVerified: false },
];

const enrolChallenge = async (person) =>
  (await person.post("/api/v1/me/passkeys/options")).body.challenge;
const signInChallenge = async () =>
  (await t.anyone.post("/api/v1/passkeys/sign-in-options")).body.challenge;
const add = (person, made) => person.post("/api/v1/me/passkeys", { name: "Laptop", ...made });

async function signIn(passkey, overrides) {
  const challenge = await signInChallenge();
  return signInWithPasskey(t.portal, challenge, passkey.sign(challenge, overrides), VISITOR);
}

test("the options ask for a discoverable passkey that verifies its user", async () => {
  const member = await t.addMember("developer");
  const passkey = await enrolPasskey(member);
  const { body } = await member.post("/api/v1/me/passkeys/options");
  expect(body).toMatchObject({
    rp: { id: "localhost" },
    attestation: "none",
    authenticatorSelection: { residentKey: "required", userVerification: "required" },
    excludeCredentials: [{ id: passkey.credential }],
  });
});

test.each(["ES256", "RS256", "EdDSA"])(
  "a passkey with %s is logged with its key, and signs in",
  async (algorithm) => {
    const member = await t.addMember("reviewer");
    const passkey = await enrolPasskey(member, { algorithm, name: "Phone" });
    expect((await t.entries()).at(-1)).toMatchObject({
      type: "passkey.enrolled",
      data: {
        member: { id: member.id },
        name: "Phone",
        credential: passkey.credential,
        public_key: passkey.publicKey,
        rp_id: "localhost",
        web_origin: t.portal.url,
      },
    });
    expect(await personOfSession(t.portal, await signIn(passkey))).toMatchObject({
      id: member.id,
      via: { method: "passkey_sign_in" },
    });
    expect((await member.get("/api/v1/me/passkeys")).body.items).toMatchObject([
      { id: passkey.id, last_used_at: expect.any(String) },
    ]);
  },
);

test("enrolment refuses another site, no user verification, another algorithm, another's challenge and nonsense", async () => {
  const member = await t.addMember("reviewer");
  const key = new Authenticator(t.portal.url);
  const challenge = await enrolChallenge(member);
  const bad = [
    ...[...WRONG, { type: "webauthn.get" }].map((overrides) => key.create(challenge, overrides)),
    new Authenticator(t.portal.url, { algorithm: "ES384" }).create(challenge),
    new Authenticator(t.portal.url, { credential: "A".repeat(1400) }).create(challenge),
    key.create(await enrolChallenge(t.admin)),
    key.create(await signInChallenge()),
    { ...key.create(challenge), attestation_object: "AAAA" },
    { ...key.create(challenge), challenge: "AAAA" },
  ];
  for (const made of bad) expect(said(await add(member, made))).toMatch(/^403 invalid_passkey/);
  expect(said(await add(member, key.create(challenge)))).toBe("201");
  expect(said(await add(member, new Authenticator(t.portal.url).create(challenge)))).toMatch(
    /^403 invalid_passkey: .*already used/,
  );
});

test("a credential's id is enrolled once ever, by anyone", async () => {
  const member = await t.addMember("reviewer");
  const other = await t.addMember("reviewer");
  const { id, credential } = await enrolPasskey(member);
  await member.post(`/api/v1/me/passkeys/${id}/remove`);
  for (const person of [member, other]) {
    expect(
      said(
        await add(
          person,
          new Authenticator(t.portal.url, { credential }).create(await enrolChallenge(person)),
        ),
      ),
    ).toMatch(/^409 already_exists/);
  }
});

test("sign-in refuses another site, no user verification, another key and a challenge made for enrolment", async () => {
  const member = await t.addMember("reviewer");
  const passkey = await enrolPasskey(member);
  for (const overrides of [...WRONG, { type: "webauthn.create" }]) {
    expect(await signIn(passkey, overrides)).toBeNull();
  }
  expect(
    await signIn(new Authenticator(t.portal.url, { credential: passkey.credential })),
  ).toBeNull();
  const challenge = await enrolChallenge(member);
  expect(await signInWithPasskey(t.portal, challenge, passkey.sign(challenge), VISITOR)).toBeNull();
});

test("a challenge signs in once however it is spelt, and only an answered one is stored", async () => {
  const passkey = await enrolPasskey(await t.addMember("reviewer"));
  const stored = await t.portal.db.spentChallenge.count();
  const [challenge] = await Promise.all([1, 2, 3].map(signInChallenge));
  const sessions = await Promise.all(
    [challenge, challenge, `${challenge}=`].map((text) =>
      signInWithPasskey(t.portal, text, passkey.sign(challenge), VISITOR),
    ),
  );
  expect(sessions.filter(Boolean)).toHaveLength(1);
  expect(await t.portal.db.spentChallenge.count()).toBe(stored + 1);
});

test("a challenge expires, and spent ones are forgotten after that", async () => {
  const passkey = await enrolPasskey(await t.addMember("reviewer"));
  const challenge = await signInChallenge();
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 25 * 3600_000);
  expect(await signInWithPasskey(t.portal, challenge, passkey.sign(challenge), VISITOR)).toBeNull();
  await forgetOldSessions(t.portal);
  expect(await t.portal.db.spentChallenge.count()).toBe(0);
});

test.each([
  [
    "its owner removes it",
    (member, passkey) => member.post(`/api/v1/me/passkeys/${passkey.id}/remove`),
    "requested",
  ],
  [
    "an admin removes it",
    (member) => t.admin.post(`/api/v1/members/${member.id}/passkeys/remove`),
    "requested",
  ],
  [
    "its owner is removed",
    (member) => t.admin.post(`/api/v1/members/${member.id}/remove`),
    "member_removed",
  ],
])("a passkey and the sessions that it began end when %s", async (_, remove, cause) => {
  const member = await t.addMember("reviewer");
  const passkey = await enrolPasskey(member);
  const session = await signIn(passkey);
  expect(said(await t.admin.post(`/api/v1/me/passkeys/${passkey.id}/remove`))).toMatch(/^404/);
  expect(said(await remove(member, passkey))).toBe("200");
  expect((await t.entries()).at(-1)).toMatchObject({
    type: "passkey.removed",
    data: { passkey: passkey.id, credential: passkey.credential, cause },
  });
  expect([await signIn(passkey), await personOfSession(t.portal, session)]).toEqual([null, null]);
});

test("an address at which browsers refuse passkeys is named as the cause", () => {
  expect(["http://localhost:3000", "https://holdpoint.example.test"].map(passkeyProblem)).toEqual([
    null,
    null,
  ]);
  for (const url of ["http://127.0.0.1:3000", "https://[::1]"]) {
    expect(passkeyProblem(url)).toMatch(/IP address .* Set HOLDPOINT_URL/);
  }
  expect(passkeyProblem("http://holdpoint.example.test")).toMatch(/need https/);
});
