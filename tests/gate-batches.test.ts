import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import canonicalize from "canonicalize";
import {
  detailOf,
  entriesOf,
  evidenceRecord,
  holdRecord,
  said,
  typesOf,
  withCommand,
} from "./support/callers";
import { decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const MIB = 1024 * 1024;
const nested = (levels) => (levels === 0 ? 1 : { a: nested(levels - 1) });

describe.each([
  ["/api/v1/holds", holdRecord, "created_ts"],
  ["/api/v1/evidence", evidenceRecord, "occurred_ts"],
])("%s", (path, record, timeField) => {
  const push = async (body) => said(await gate.push(path, body));
  const pushOne = (fields) => push(JSON.stringify([record(fields)]));

  test("the body is a bare array, which may be empty", async () => {
    expect((await gate.push(path, [])).body).toEqual({
      accepted: 0,
      stored: 0,
      duplicates: 0,
      total: 0,
    });
    for (const body of [record(), { records: [] }, "null"]) {
      expect(await push(body)).toBe("422 invalid_request: The body must be an array.");
    }
    for (const body of ["", "[{]"]) expect(await push(body)).toMatch(/^400 invalid_json/);
    expect(await push(Buffer.from([0x5b, 0x22, 0xff, 0x22, 0x5d]))).toMatch(/^422 .*UTF-8/);
  });

  test("one bad record refuses the whole batch, by index and field", async () => {
    expect(await push([record(), record(), record({ rule: "" })])).toBe(
      "422 invalid_request: Record 2: rule must not be empty.",
    );
    expect(await typesOf(t, gate)).toEqual([]);
  });

  test("a batch holds 1,000 records and no more", async () => {
    const records = Array.from({ length: 1001 }, () => record());
    expect(await push(records)).toMatch(/^413 too_large/);
    expect((await gate.push(path, records.slice(1))).body).toEqual({
      accepted: 1000,
      stored: 1000,
      duplicates: 0,
      total: 1000,
    });
  });

  test("a batch holds 4 MiB and no more", async () => {
    const body = canonicalize([record()]);
    expect(await push(body.padEnd(4 * MIB + 1))).toMatch(/^413 too_large: .*4 MiB/);
    expect(await push(body.padEnd(4 * MIB))).toBe("200");
  });

  test("an id holds 256 characters and no more, however many bytes they take", async () => {
    for (const character of ["x", "😀"]) {
      expect(
        await pushOne({ decision_id: character.repeat(256), agent_id: character.repeat(256) }),
      ).toBe("200");
      expect(await pushOne({ decision_id: character.repeat(257) })).toMatch(
        /^422 .*Record 0: decision_id must be at most 256/,
      );
    }
  });

  test("an envelope holds 1 MiB and no more", async () => {
    const room = MIB - canonicalize(withCommand("").envelope).length;
    expect(await pushOne(withCommand("é".padEnd(room - 1, "x")))).toBe("200");
    expect(await pushOne(withCommand("é".padEnd(room, "x")))).toMatch(
      /^422 .*Record 0: envelope is larger than 1 MiB/,
    );
  });

  test("an envelope is 32 levels deep and no more", async () => {
    expect(await pushOne(withCommand("ls", { params: nested(31) }))).toBe("200");
    expect(await pushOne(withCommand("ls", { params: nested(32) }))).toMatch(
      /^422 .*Record 0: envelope is nested deeper than 32/,
    );
    expect(await push("[".repeat(100_000) + "]".repeat(100_000))).toMatch(/^422 .*nested deeper/);
  });

  test("a leading byte order mark is ignored, whether or not it was signed", async () => {
    const body = canonicalize([record(withCommand("ls"))]);
    expect(await push(`\uFEFF${body}`)).toBe("200");
    expect(said(await gate.push(path, `\uFEFF${body}`, { signed: body }))).toBe("200");
  });

  test.each([
    ["\0", "U+0000"],
    ["\ud800", "lone surrogate"],
    ["\udc00", "lone surrogate"],
  ])("%j is refused wherever it stands", async (character, cause) => {
    for (const fields of [
      { rule: `a${character}` },
      { [character]: 1 },
      withCommand(character),
      withCommand("ls", { params: { [character]: 1 } }),
    ]) {
      const reply = await pushOne(fields);
      expect(reply).toMatch(/^422 invalid_request: Record 0/);
      expect(reply).toContain(cause);
    }
  });

  test("a time may have any offset or fraction, but needs an offset", async () => {
    for (const time of [
      "2026-12-25T07:00:00+01:00",
      "2026-12-25T06:00:00.123456789Z",
      "0001-01-01T00:00:00+23:59",
      "9999-12-31T23:59:59-23:59",
    ]) {
      expect(await pushOne({ [timeField]: time })).toBe("200");
    }
    for (const time of ["2026-12-25T06:00:00", "2026-12-25", "2026-02-30T06:00:00Z", 1798178400]) {
      expect(await pushOne({ [timeField]: time })).toMatch(`Record 0: ${timeField} must be`);
    }
    expect(said(await t.admin.get(`/api/v1/decisions?gate=${gate.id}`))).toBe("200");
  });

  test("a count that cannot be kept exactly is refused", async () => {
    const counted =
      record === holdRecord ? { magnitude_count: "N" } : { magnitude: { count: "N" } };
    const pushCount = (text) => push(JSON.stringify([record(counted)]).replace('"N"', text));
    for (const text of ["0", "2147483648", "9007199254740991"]) {
      expect(await pushCount(text)).toBe("200");
    }
    for (const text of ["-1", "1.5", "9007199254740993", "1".repeat(30), "1e400", '"1"', "true"]) {
      expect(await pushCount(text)).toMatch(/^422 .*Record 0: magnitude.count must be/);
    }
    expect((await entriesOf(t, gate)).map((entry) => entry.data.reported.count)).toEqual([
      0, 2147483648, 9007199254740991,
    ]);
  });
});

test("a reason holds 8,192 characters and no more", async () => {
  expect(said(await gate.holds(holdRecord({ reason: "é".repeat(8192) })))).toBe("200");
  expect(said(await gate.holds(holdRecord({ reason: "é".repeat(8193) })))).toMatch(
    /^422 .*reason must be at most 8192/,
  );
  expect(said(await gate.withdraw({ hold_id: "h", reason: "é".repeat(8193) }))).toMatch(
    /^422 .*reason must be at most 8192/,
  );
});

test("a body sent in chunks, with no length, meets the same limit", async () => {
  const body = ReadableStream.from([Buffer.alloc(4 * MIB, " "), Buffer.from("[]")]);
  const response = await fetch(`${t.url}/api/v1/holds/acks`, {
    method: "POST",
    body,
    duplex: "half",
    headers: gate.headers,
  });
  expect([response.status, (await response.json()).code]).toEqual([413, "too_large"]);
});

test("a reviewer sees a huge number as it was sent", async () => {
  await gate.push(
    "/api/v1/holds",
    JSON.stringify([holdRecord(withCommand("pay", { params: { account: "N" } }))]).replace(
      '"N"',
      "12345678901234567890",
    ),
  );
  const [hold] = (await t.admin.get(`/api/v1/inbox?gate=${gate.id}`)).body.items;
  expect((await detailOf(t, hold)).action.arguments).toEqual([
    { name: "account", value: [{ kind: "text", text: "12345678901234567890" }] },
  ]);
});

describe("the same hold_id again", () => {
  test("is a duplicate that changes nothing, with or without its envelope, also after a decision", async () => {
    const record = holdRecord(withCommand("rm -rf a"));
    const hold = await t.openHold(gate, record);
    const repeats = [
      record,
      { ...record, envelope: null },
      { ...record, reason: "Other words", expires_ts: null },
    ];
    expect((await gate.holds(...repeats)).body).toEqual({
      accepted: 0,
      stored: 0,
      duplicates: 3,
      total: 3,
    });
    await decide(t.admin, hold, "deny");
    expect((await gate.holds(record, holdRecord())).body).toEqual({
      accepted: 1,
      stored: 1,
      duplicates: 1,
      total: 2,
    });
    expect(await detailOf(t, hold)).toMatchObject({
      status: "denied",
      digest: hold.digest,
      expires_at: hold.expires_at,
      gate_reason: null,
    });
  });

  test("opens one hold, within a batch and across requests that race", async () => {
    const record = holdRecord();
    const replies = await Promise.all(Array.from({ length: 6 }, () => gate.holds(record, record)));
    expect(replies.map((reply) => reply.body.stored).sort()).toEqual([0, 0, 0, 0, 0, 1]);
    expect(await typesOf(t, gate)).toEqual(["hold.opened"]);
  });

  test.each([
    ["decision_id", { decision_id: "other" }],
    ["envelope_hash", { envelope_hash: "cd".repeat(32), envelope: null }],
    ["envelope", withCommand("rm -rf /")],
  ])(
    "with another %s refuses the batch, so that one approval never releases a second action",
    async (field, change) => {
      const record = holdRecord(withCommand("rm -rf a"));
      expect(said(await gate.holds(record, { ...record, ...change }))).toMatch(
        `422 hold_conflict: Record 1: ${field} differs`,
      );
      await gate.holds(record);
      expect(said(await gate.holds(holdRecord(), { ...record, ...change }))).toMatch(
        `422 hold_conflict: Record 1: ${field} differs`,
      );
      expect(await typesOf(t, gate)).toEqual(["hold.opened"]);
    },
  );

  test("from another gate is another hold", async () => {
    const other = await t.addGate();
    await decide(t.admin, await t.openHold(gate, holdRecord({ hold_id: "h-777" })), "approve");
    expect(await t.openHold(other, holdRecord({ hold_id: "h-777" }))).toMatchObject({
      status: "pending",
    });
    expect(await other.feed({ hold_id: "h-777" })).toEqual([]);
  });
});

test("a refused batch does not take down those that commit beside it", async () => {
  const record = holdRecord();
  await gate.holds(record);
  const replies = await Promise.all(
    Array.from({ length: 8 }, (_, n) =>
      gate.holds(holdRecord(), n % 2 ? { ...record, decision_id: "other" } : record),
    ),
  );
  expect(replies.map((reply) => reply.status)).toEqual([200, 422, 200, 422, 200, 422, 200, 422]);
  expect(await typesOf(t, gate)).toHaveLength(5);
});
