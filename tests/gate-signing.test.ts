import canonicalize from "canonicalize";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { checkSignature } from "@/lib/portal/gates/check-signature";
import vectors from "./fixtures/signing.json";
import {
  evidenceRecord,
  holdRecord,
  said,
  TestGate,
  typesOf,
  withCommand,
} from "./support/callers";
import { startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const seconds = () => Math.floor(Date.now() / 1000);

describe("requests made by the real OpenHands client", () => {
  const check = ({ body, signature }, skew = 0) => {
    const request = {
      timestamp: String(vectors.timestamp),
      signature,
      body: Buffer.from(body),
      otherForms: () => [],
    };
    return () =>
      checkSignature(
        request,
        Buffer.from(vectors.signing_key, "hex"),
        BigInt(vectors.timestamp + skew) * 1_000_000n,
      );
  };

  test.each(vectors.requests)(
    "the signature of $path verifies, and covers the whole body",
    (request) => {
      expect(check(request)).not.toThrow();
      expect(check({ ...request, body: `${request.body} ` })).toThrow("does not match");
    },
  );

  test.each([300, -300])("a clock may be off by %i seconds, and not one more", (skew) => {
    expect(check(vectors.requests[0], skew)).not.toThrow();
    expect(check(vectors.requests[0], skew + Math.sign(skew))).toThrow(
      skew > 0 ? "301 seconds behind" : "301 seconds ahead",
    );
  });

  test("their bodies are accepted over HTTP, and the text in them is kept", async () => {
    for (const { path, body } of vectors.requests) {
      const total = JSON.parse(body).length;
      expect(await gate.push(path, body)).toMatchObject({
        status: 200,
        body: { accepted: total, stored: total, duplicates: 0, total },
      });
    }
    const [hold] = (await t.admin.get(`/api/v1/inbox?gate=${gate.id}`)).body.items;
    expect((await t.admin.get(`/api/v1/inbox/${hold.id}`)).body.gate_reason).toBe(
      "Löschen in Produktion – 要確認 😀\nsecond line",
    );
  });

  test.each(vectors.envelope_hashes)(
    "the envelope that hashes to $envelope_hash is accepted",
    async (fields) => {
      expect(said(await gate.holds(holdRecord(fields)))).toBe("200");
    },
  );
});

describe("what a signature covers", () => {
  test("the raw bytes, or else their canonical form", async () => {
    const records = [holdRecord({ reason: "Löschen 😀" })];
    const pretty = JSON.stringify(records, null, 2).replace("ö", "\\u00f6");
    expect(said(await gate.push("/api/v1/holds", pretty))).toBe("200");
    expect(said(await gate.push("/api/v1/holds", pretty, { signed: canonicalize(records) }))).toBe(
      "200",
    );
    expect(
      said(
        await gate.push("/api/v1/holds", pretty.replace("delete", "read"), {
          signed: canonicalize(records),
        }),
      ),
    ).toMatch(/^401 invalid_signature/);
  });

  test.each(["ls", String.raw`printf '\u0000'`])(
    "the canonical form keeps a number's spelling, beside the command %s",
    async (command) => {
      const records = [
        holdRecord(withCommand(command, { params: { account: "BIG", share: "ONE" } })),
      ];
      const spelled = (text) =>
        text.replace('"BIG"', "12345678901234567890").replace('"ONE"', "1.0");
      expect(
        said(
          await gate.push("/api/v1/holds", spelled(JSON.stringify(records, null, 2)), {
            signed: spelled(canonicalize(records)),
          }),
        ),
      ).toBe("200");
    },
  );

  test("a well signed body that cannot be stored is refused for that, and not with a 401", async () => {
    const records = [holdRecord({ reason: "a\0b" })];
    expect(
      said(
        await gate.push("/api/v1/holds", JSON.stringify(records, null, 2), {
          signed: canonicalize(records),
        }),
      ),
    ).toMatch(/^422 .*U\+0000/);
  });
});

describe.each([
  ["/api/v1/holds", holdRecord],
  ["/api/v1/evidence", evidenceRecord],
  ["/api/v1/holds/withdrawals", () => ({ hold_id: "h-1" })],
])("%s", (path, record) => {
  test("every 401 names its cause, and stores nothing", async () => {
    const other = await t.addGate();
    const causes = [
      [{ headers: { Authorization: null } }, /missing_token: .*Authorization/],
      [
        { headers: { Authorization: `Basic ${gate.secrets.gate_token}` } },
        /missing_token: .*bearer/,
      ],
      [
        { headers: { Authorization: `Bearer rfx_gate_${"A".repeat(43)}` } },
        /invalid_token: .*not known/,
      ],
      [
        { headers: { Authorization: `Bearer ${gate.secrets.evidence_signing_key}` } },
        /invalid_token: .*starts with rfx_gate_/,
      ],
      [{ headers: { "X-Reeflex-Timestamp": null } }, /missing_signature: .*X-Reeflex-Timestamp/],
      [{ headers: { "X-Reeflex-Signature": null } }, /missing_signature: .*X-Reeflex-Signature/],
      [{ timestamp: new Date().toISOString() }, /invalid_timestamp: .*whole number/],
      [
        { timestamp: seconds() - 3600 },
        /stale_timestamp: .*behind the server's time, \d{4}-\d\d-\d\dT/,
      ],
      [{ timestamp: seconds() + 3600 }, /stale_timestamp: .*ahead of the server's time/],
      [{ timestamp: Date.now() }, /stale_timestamp/],
      [
        { timestamp: seconds() - 10, headers: { "X-Reeflex-Timestamp": String(seconds()) } },
        /invalid_signature: .*does not match/,
      ],
      [
        { headers: { "X-Reeflex-Signature": "ab".repeat(32) } },
        /invalid_signature: .*hmac-sha256=/,
      ],
      [
        { headers: { "X-Reeflex-Signature": `hmac-sha256=${"AB".repeat(32)}` } },
        /invalid_signature: .*lower-case/,
      ],
      [{ key: other.secrets.evidence_signing_key }, /invalid_signature: .*signing key/],
      [
        { key: Buffer.from(gate.secrets.evidence_signing_key).toString("hex") },
        /invalid_signature/,
      ],
      [{ signed: "[]" }, /invalid_signature/],
    ];
    for (const [options, cause] of causes) {
      expect(said(await gate.push(path, [record()], options))).toMatch(
        new RegExp(`^401 ${cause.source}`),
      );
    }
    expect(await typesOf(t, gate)).toEqual([]);
    expect(said(await gate.push(path, [record()]))).toBe("200");
  });
});

describe("each credential works only on its own routes", () => {
  test("no other credential pushes or reads a gate's records", async () => {
    const mint = async () =>
      (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body.token;
    const agent = (await t.bearer(await mint()).post("/api/v1/agent/connect")).body.core_credential
      .token;
    const personal = (await t.admin.post("/api/v1/me/tokens", { name: "script", scopes: ["read"] }))
      .body.token;
    for (const token of [await mint(), agent, personal]) {
      const caller = new TestGate(t.url, { ...gate.secrets, gate_token: token });
      for (const reply of [
        await caller.holds(),
        await caller.evidence(),
        await caller.get("/api/v1/holds/resolutions"),
      ]) {
        expect(said(reply)).toMatch(/^401 invalid_token/);
      }
    }
    expect(said(await t.admin.get("/api/v1/holds/resolutions"))).toMatch(/^401 missing_token/);
  });

  test("nothing that a gate or an agent holds can decide a hold", async () => {
    const hold = await t.openHold(gate, holdRecord());
    const { token } = (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
    const agent = (await t.bearer(token).post("/api/v1/agent/connect")).body.core_credential.token;
    for (const caller of [gate, t.bearer(token), t.bearer(agent)]) {
      expect(
        said(
          await caller.post(`/api/v1/inbox/${hold.id}/decision`, {
            decision: "approve",
            reason: "Mine",
            digest: hold.digest,
          }),
        ),
      ).toMatch(/^401/);
    }
    expect(await gate.feed()).toEqual([]);
  });
});
