import fc from "fast-check";
import { afterAll, expect, vi } from "vitest";
import { END_OF_TIME } from "@/lib/core/base/time";
import { pageOf, readCursor } from "@/lib/portal/db/paging";
import { BLOCK_SIZE } from "@/lib/portal/search/blocks";
import { exportBundle } from "@/tests/support/bundles";
import { evidenceRecord } from "@/tests/support/callers";
import { ask, held } from "@/tests/support/engine";
import { envelope, risky } from "@/tests/support/envelopes";
import { decide, startPortal } from "@/tests/support/portal";
import { fuzz } from "./fuzz";
import { byteEdits, editBytes, pick, place } from "./mutations";

const t = await startPortal();
afterAll(() => t.close());

const gate = await t.addGate();
for (const decision of ["approve", "deny", "approve", null, null, null]) {
  const hold = await held(
    t,
    gate,
    risky({ session: "one", ref: `table-${(await t.entries()).length}` }),
  );
  if (decision) await decide(t.admin, hold, decision);
  await ask(gate, envelope({ session: "one" }));
  await t.admin.post("/api/v1/tasks", { task: "Add a test for the date parser" });
}
await exportBundle(t.admin);
await exportBundle(t.admin);
// A search reads its cursor differently once a block is indexed.
for (let count = 0; count <= BLOCK_SIZE; count += 100) {
  await gate.evidence(...Array.from({ length: 100 }, () => evidenceRecord()));
}
await vi.waitUntil(() => t.portal.db.searchBlock.count(), { timeout: 60_000 });

const LISTS = [
  ...["", "status=pending", "status=closed", "status=approved&q=build", "q=b"].map(
    (query) => `/api/v1/inbox?${query}`,
  ),
  ...["", "q=delete", "q=d", "verdict=allow&rows=actions"].map(
    (query) => `/api/v1/decisions?${query}`,
  ),
  ...["oldest", "newest"].map(
    (order) => `/api/v1/gates/${gate.id}/agent-session/steps?session=one&order=${order}`,
  ),
  ...[
    "/api/v1/log/entries?",
    "/api/v1/attestations?",
    "/api/v1/tasks?",
    "/api/v1/deliveries?",
    "/v1/holds?",
  ],
];
const get = (list, query) => (list.startsWith("/v1") ? gate : t.admin).get(`${list}&${query}`);
const escaped = (bytes) => bytes.toString("hex").replace(/../g, "%$&").slice(0, 6000);

const EDGES = [
  0n,
  2n ** 31n,
  2n ** 31n * BigInt(BLOCK_SIZE),
  2n ** 32n,
  2n ** 53n,
  10n ** 18n,
  2n ** 63n,
];
const edge = fc
  .tuple(fc.constantFrom(...EDGES), fc.bigInt(-2n, 2n), fc.constantFrom(1n, 1n, -1n))
  .map(([near, offset, sign]) => sign * (near + offset));
const list = fc.noBias(fc.constantFrom(...LISTS));

fuzz(
  "a cursor reads back as the key that it was made from",
  { runs: 200, reaches: ["read"] },
  fc.array(fc.bigInt(0n, END_OF_TIME), { minLength: 1, maxLength: 2 }),
  (key) => {
    expect(readCursor(pageOf([key, key], 1, (row) => row).next_cursor, key.length)).toEqual(key);
    return "read";
  },
);

fuzz(
  "pages of any size join up to the list",
  { runs: 15, reaches: ["joined"] },
  fc.tuple(list, fc.integer({ min: 1, max: 4 })),
  async ([path, limit]) => {
    const { body: first } = await get(path, `limit=${limit}`);
    if (first.next_cursor === null) return "one page";
    const { body: second } = await get(path, `limit=${limit}&cursor=${first.next_cursor}`);
    const { body: both } = await get(path, `limit=${2 * limit}`);
    expect([...first.items, ...second.items]).toEqual(both.items);
    return "joined";
  },
);

const cursor = fc.oneof(
  fc.record({ parts: fc.array(edge, { minLength: 1, maxLength: 2 }) }),
  fc.record({ edits: byteEdits(["_", "-", "1", "e9", "0x", "٣", "."]) }),
);

fuzz(
  "any cursor gets a page, or a refusal that names it",
  { runs: 150, reaches: ["200", "422"] },
  fc.tuple(list, cursor),
  async ([path, { parts, edits }]) => {
    const bytes = parts
      ? Buffer.from(parts.join("_"))
      : editBytes((await get(path, "limit=1")).body.next_cursor ?? "1", edits);
    const { status, body } = await get(path, `limit=2&cursor=${escaped(bytes)}`);
    expect(status, JSON.stringify(body)).toBeLessThan(500);
    if (status !== 200) expect(body.detail).toContain("cursor");
    return status;
  },
);

const TIMES = [
  ...(await gate.feed()).map((row) => row.resolved_ts),
  "0000-01-01T00:00:00+23:59",
  "9999-12-31T23:59:60.9999999-23:59",
];

fuzz(
  "any since gets the feed, or a refusal that names it",
  { runs: 60, reaches: ["200", "422"] },
  fc.tuple(place, fc.option(byteEdits(["0", "9", "Z", "+01:00", "T", "."]))),
  async ([at, edits]) => {
    const { status, body } = await gate.get(
      `/api/v1/holds/resolutions?since=${escaped(editBytes(pick(TIMES, at), edits ?? []))}`,
    );
    expect(status, JSON.stringify(body)).toBeLessThan(500);
    if (status !== 200) expect(body.detail).toContain("since");
    return status;
  },
);
