// Written from the protocol and not with the product's own client, so that the two cannot share a
// mistake.
import assert from "node:assert/strict";
import { createHash, createHmac, randomBytes } from "node:crypto";
import canonicalize from "canonicalize";

export function unique(prefix) {
  return `${prefix}-${randomBytes(6).toString("hex")}`;
}

export class Caller {
  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
  }

  get(path, options) {
    return this.request("GET", path, options);
  }

  post(path, body = {}, options = {}) {
    return this.request("POST", path, { body: JSON.stringify(body), ...options });
  }

  /** A header set to null is left out. */
  async request(method, path, { body, headers = {}, signal } = {}) {
    const sent = Object.entries({
      "Content-Type": "application/json",
      ...this.headers,
      ...headers,
    }).filter(([, value]) => value !== null);
    const response = await fetch(this.url + path, {
      method,
      body,
      headers: sent,
      signal,
      redirect: "manual",
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type") === "application/json" && text !== "";
    return {
      status: response.status,
      headers: response.headers,
      body: isJson ? JSON.parse(text) : text,
    };
  }
}

export class TestGate extends Caller {
  constructor(url, secrets) {
    super(url, { Authorization: `Bearer ${secrets.gate_token}` });
    this.id = secrets.id;
    this.secrets = secrets;
  }

  /** `records` may also be the body's exact text or bytes. */
  push(
    path,
    records,
    {
      timestamp = Math.floor(Date.now() / 1000),
      signed,
      key = this.secrets.evidence_signing_key,
      headers,
    } = {},
  ) {
    const body =
      typeof records === "string" || Buffer.isBuffer(records) ? records : canonicalize(records);
    const signature = createHmac("sha256", Buffer.from(key, "hex"))
      .update(`${timestamp}.\n`)
      .update(signed ?? body)
      .digest("hex");
    return this.request("POST", path, {
      body,
      headers: {
        "X-Reeflex-Timestamp": String(timestamp),
        "X-Reeflex-Signature": `hmac-sha256=${signature}`,
        ...headers,
      },
    });
  }

  holds(...records) {
    return this.push("/api/v1/holds", records);
  }

  evidence(...records) {
    return this.push("/api/v1/evidence", records);
  }

  withdraw(...records) {
    return this.push("/api/v1/holds/withdrawals", records);
  }

  async feed(query = {}) {
    return (await this.get(`/api/v1/holds/resolutions?${new URLSearchParams(query)}`)).body;
  }
}

/**
 * A reply in one line, such as "404 not_found: There is no such hold.", so that one pattern checks
 * status, code and cause.
 */
export function said({ status, body }) {
  return body.code ? `${status} ${body.code}: ${body.detail}` : String(status);
}

/** The body of a reply that must be a success. */
export async function succeeded(asked) {
  const reply = await asked;
  assert(reply.status < 300, said(reply));
  return reply.body;
}

/** The log's entries about one gate, oldest first, after its registration. */
export async function entriesOf(t, gate) {
  const rows = await t.portal.db.logEntry.findMany({
    where: { line: { contains: gate.id }, type: { not: "gate.registered" } },
    orderBy: { index: "asc" },
  });
  return rows.map((row) => JSON.parse(row.line));
}

export async function typesOf(t, gate) {
  return (await entriesOf(t, gate)).map((entry) => entry.type);
}

export async function detailOf(t, hold) {
  return (await t.admin.get(`/api/v1/inbox/${hold.id}`)).body;
}

/**
 * A hold that was stored as pending and is about to expire. On a machine too slow for the margin,
 * the margin grows.
 */
export async function openShortHold(t, gate, fields = {}, seconds = 0.2) {
  const record = holdRecord({ ...fields, expires_ts: inSeconds(seconds) });
  await gate.holds(record);
  const row = await t.portal.db.hold.findFirstOrThrow({
    where: { gateId: gate.id, holdId: record.hold_id },
  });
  if (row.status !== "pending") return openShortHold(t, gate, fields, seconds * 2);
  return {
    id: row.id,
    digest: row.digest,
    hold_id: record.hold_id,
    isOverdue: () => Date.now() > Date.parse(record.expires_ts),
  };
}

export function inSeconds(seconds) {
  return new Date(Date.now() + seconds * 1000).toISOString();
}

export function holdRecord(fields = {}) {
  return {
    hold_id: unique("h"),
    decision_id: unique("d"),
    verb: "delete",
    target_environment: "production",
    rule: "reeflex.policy/irreversible_broad_prod",
    envelope_hash: "ab".repeat(32),
    created_ts: inSeconds(0),
    expires_ts: inSeconds(3600),
    ...fields,
  };
}

export function evidenceRecord(fields = {}) {
  return {
    decision_id: unique("d"),
    verdict: "allow",
    rule: "reeflex.policy/default_allow",
    envelope_hash: "ab".repeat(32),
    occurred_ts: inSeconds(0),
    action: { verb: "delete", target_environment: "production" },
    ...fields,
  };
}

/** The record of the decision that opened `held`, with what the gate says became of it. */
export function evidenceOf(held, hold = {}, fields = {}) {
  const { decision_id, envelope_hash, rule, hold_id } = held;
  return evidenceRecord({
    decision_id,
    envelope_hash,
    rule,
    verdict: "require_approval",
    hold: { hold_id, ...hold },
    ...fields,
  });
}

/** The fields that make a hold or evidence record carry a command. */
export function withCommand(command, parts = {}) {
  const envelope = {
    reeflex_version: "0.1",
    agent: { id: "agent:test", session_id: "test:1" },
    action: { namespace: "shell", verb: "delete", ability: "shell/terminal" },
    target: { environment: "production" },
    magnitude: { count: 1 },
    axes: { reversibility: "irreversible", blast_radius: "broad", externality: "internal" },
    params: {},
    context: { command_preview: command },
    ...parts,
  };
  const { action, axes, magnitude, target } = envelope;
  const ascii = canonicalize({ action, axes, magnitude, target }).replace(
    /[^\x20-\x7e]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return { envelope, envelope_hash: createHash("sha256").update(ascii).digest("hex") };
}
