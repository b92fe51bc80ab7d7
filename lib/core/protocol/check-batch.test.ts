import { describe, expect, it } from "vitest";
import { checkEvidenceBatch, checkHoldBatch } from "./check-batch";
import { envelopeHash } from "./envelope";

const TIME = "2026-12-25T06:00:00Z";
const COMMON = { decision_id: "d", rule: "r", envelope_hash: "ab".repeat(32) };
const HOLD = {
  ...COMMON,
  hold_id: "h",
  verb: "delete",
  target_environment: "production",
  created_ts: TIME,
};
const ACTION = { verb: "delete", target_environment: "production" };
const EVIDENCE = { ...COMMON, verdict: "allow", occurred_ts: TIME, action: ACTION };

const checkOne = (check, record) =>
  check({ text: JSON.stringify([record]), value: JSON.parse(JSON.stringify([record])) })[0];
const hold = (fields) => () => checkOne(checkHoldBatch, { ...HOLD, ...fields });
const evidence = (fields) => () => checkOne(checkEvidenceBatch, { ...EVIDENCE, ...fields });
const nulls = (...names) => Object.fromEntries(names.map((name) => [name, null]));

function enveloped(parts = {}) {
  const envelope = {
    agent: { id: "a", session_id: "s" },
    action: { verb: "delete", namespace: "shell" },
    target: { environment: "production" },
    ...parts,
  };
  return { envelope, envelope_hash: envelopeHash(envelope) };
}

describe("a record's fields", () => {
  it.each(Object.keys(HOLD))("a hold needs %s", (field) => {
    expect(hold({ [field]: undefined })).toThrow(`Record 0: ${field} is required.`);
    for (const value of ["", null, 7]) {
      expect(hold({ [field]: value })).toThrow(`Record 0: ${field} must`);
    }
  });

  it.each(Object.keys(EVIDENCE))("evidence needs %s", (field) => {
    expect(evidence({ [field]: undefined })).toThrow(`Record 0: ${field} is required.`);
    for (const value of ["", null, 7]) {
      expect(evidence({ [field]: value })).toThrow(`Record 0: ${field} must`);
    }
  });

  it("an optional field may be null", () => {
    expect(
      hold(
        nulls(
          "target_system",
          "magnitude_count",
          "agent_id",
          "reason",
          "expires_ts",
          "sig_alg",
          "envelope",
        ),
      ),
    ).not.toThrow();
    expect(
      evidence(nulls("magnitude", "agent_id", "traceparent", "sig_alg", "hold", "envelope")),
    ).not.toThrow();
    const hollow = {
      action: { ...ACTION, target_system: null },
      magnitude: { count: null },
      hold: { hold_id: "h", ...nulls("parent_decision_id", "resolution", "decided_by") },
    };
    expect(evidence(hollow)).not.toThrow();
  });

  it.each(["extra", "__proto__", "constructor"])(
    "the schema is closed to %s at every level",
    (key) => {
      const extra = { [key]: {} };
      expect(hold(extra)).toThrow(`Record 0: ${key} is not a known field.`);
      expect(evidence(extra)).toThrow(`Record 0: ${key} is not`);
      expect(evidence({ action: { ...ACTION, ...extra } })).toThrow(`action.${key} is not`);
      expect(evidence({ magnitude: extra })).toThrow(`magnitude.${key} is not`);
      expect(evidence({ hold: { hold_id: "h", ...extra } })).toThrow(`hold.${key} is not`);
      expect(
        evidence({ hold: { hold_id: "h", decided_by: { type: "human", id: "x", ...extra } } }),
      ).toThrow(`hold.decided_by.${key} is not`);
    },
  );

  it.each([
    [{ verdict: "approve" }, "verdict must be one of allow, deny, require_approval"],
    [{ action: { ...ACTION, verb: "drop" } }, "action.verb must be one of"],
    [{ sig_alg: "none" }, "sig_alg must be hmac-sha256"],
    [{ envelope_hash: "a".repeat(63) }, "envelope_hash must be 64 hex digits"],
    [{ envelope_hash: `${"a".repeat(64)}\n` }, "envelope_hash must be 64 hex digits"],
    [{ hold: {} }, "hold.hold_id is required"],
    [{ hold: { hold_id: "h", resolution: "denied" } }, "hold.resolution must be one of"],
    [
      { hold: { hold_id: "h", decided_by: { type: "robot", id: "x" } } },
      "hold.decided_by.type must be one of",
    ],
    [{ magnitude: { count: 1.5 } }, "magnitude.count must be an integer"],
  ])("%j is refused", (fields, sentence) => {
    expect(evidence(fields)).toThrow(sentence);
  });

  it("a hash in upper case is the same hash", () => {
    expect(hold({ envelope_hash: "AB".repeat(32) })().envelope_hash).toBe("ab".repeat(32));
  });
});

describe("a record's envelope", () => {
  it("is kept whole, unknown keys included", () => {
    const fields = enveloped({ vendor: { b: 1, a: "é" } });
    expect(JSON.parse(hold(fields)().envelope.text)).toEqual(fields.envelope);
  });

  it("must hash to envelope_hash", () => {
    for (const check of [hold, evidence]) {
      expect(check({ envelope: enveloped().envelope })).toThrow(
        "Record 0: envelope_hash does not match the envelope",
      );
    }
  });

  it.each([
    [{ agent: {} }, "envelope.agent.session_id is required"],
    [{ action: {} }, "envelope.action.verb is required"],
    [{ target: {} }, "envelope.target.environment is required"],
    [{ magnitude: { count: 0 } }, "envelope.magnitude.count must be at least 1"],
  ])("cannot have %j", (parts, sentence) => {
    expect(hold(enveloped(parts))).toThrow(sentence);
  });

  it.each([
    { verb: "read" },
    { target_environment: "dev" },
    { target_system: "other" },
    { magnitude_count: 2 },
    { agent_id: "b" },
  ])("must agree with a hold's %j", (flat) => {
    expect(hold({ ...enveloped(), ...flat })).toThrow(
      `Record 0: ${Object.keys(flat)[0]} does not agree with the envelope.`,
    );
  });

  it("must agree with evidence too", () => {
    expect(evidence({ ...enveloped(), action: { ...ACTION, verb: "read" } })).toThrow(
      "action.verb does not agree",
    );
    expect(
      evidence({ ...enveloped({ magnitude: { count: 500 } }), magnitude: { count: 1 } }),
    ).toThrow("magnitude.count does not agree");
  });

  it("agrees with what an engine would record for it, and with nothing milder", () => {
    const odd = enveloped({ action: { verb: "zap" }, target: { environment: "eu-west" } });
    expect(hold(odd)).not.toThrow();
    expect(hold({ ...odd, verb: "zap", target_environment: "eu-west" })).not.toThrow();
    expect(
      hold(enveloped({ action: { verb: "dropTable" }, target: { environment: " PROD" } })),
    ).not.toThrow();
    expect(hold({ ...odd, verb: "update" })).toThrow("verb does not agree");
    expect(hold({ ...odd, target_environment: "staging" })).toThrow(
      "target_environment does not agree",
    );
  });
});
