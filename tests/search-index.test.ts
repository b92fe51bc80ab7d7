import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BLOCK_SIZE } from "@/lib/portal/search/blocks";
import { indexBlocks } from "@/lib/portal/search/index-blocks";
import { evidenceOf, evidenceRecord, holdRecord, inSeconds, withCommand } from "./support/callers";
import { tamper } from "./support/database-owner";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";

const COMMANDS = [
  "kubectl delete pvc logs-0",
  "npm test -- cart",
  "aws s3api DeleteBucket größe",
  "psql -c 'DELETE FROM 订单'",
  "rm -rf /srv/100%_done",
  'echo "it\'s a\\b & (c|d)"',
];
const WORDS = [
  "kubectl",
  "kube",
  "DELETE",
  "logs-0",
  "npm",
  "cart",
  "bucket",
  "größe",
  "订单",
  "单",
  "100%_done",
  "it's",
  "a\\b",
  "(c|d)",
  "worker-1",
  "deny",
  "nowhere",
];

let t, gates;
const index = () => indexBlocks(t.portal, new AbortController().signal);
const unindexed = async () => (await t.admin.get("/api/v1/log")).body.unindexed_entries;
const fillBlock = (gate) =>
  gate.evidence(...Array.from({ length: BLOCK_SIZE }, () => evidenceRecord()));

async function found(list, query) {
  const ids = [];
  for (let cursor = ""; cursor !== null;) {
    const { body } = await t.admin.get(
      `/api/v1/${list}?${new URLSearchParams({ limit: 40, ...query, cursor })}`,
    );
    ids.push(...body.items.map((item) => item.decision_id));
    cursor = body.next_cursor;
  }
  return ids;
}

beforeAll(async () => {
  t = await startPortal({ timedWork: false });
  gates = [await t.addGate(), await t.addGate()];
  for (let round = 0; round < 6; round += 1) {
    const gate = gates[round % 2];
    const record = (_, number) =>
      evidenceRecord({
        verdict: number % 7 ? "allow" : "deny",
        ...(number % 5
          ? { agent_id: `worker-${number % 13}` }
          : withCommand(COMMANDS[(round + number / 5) % 6])),
      });
    expect((await gate.evidence(...Array.from({ length: 130 }, record))).status).toBe(200);
    const holds = COMMANDS.map((command) => holdRecord(withCommand(command)));
    await gate.holds(...holds.slice(1));
    await gate.withdraw(...holds.slice(2).map(({ hold_id }) => ({ hold_id })));
    await decide(t.admin, await t.openHold(gate, holds[0]), round % 2 ? "approve" : "deny");
    await gate.evidence(evidenceOf(holds[0]));
  }
});
afterAll(() => t.close());

test("searches and period figures are the same with the index as without it", async () => {
  const q = fc.subarray(WORDS, { maxLength: 2 }).map((words) => words.join(" "));
  const gate = fc.constantFrom("", gates[1].id);
  const searches = [
    ...WORDS.map((word) => ["decisions", { q: word }]),
    ...fc
      .sample(fc.record({ q, gate, verdict: fc.constantFrom("deny", "require_approval") }), {
        seed: 8,
        numRuns: 15,
      })
      .map((query) => ["decisions", query]),
    ...fc
      .sample(
        fc.record({ q, gate, status: fc.constantFrom("", "closed", "approved", "withdrawn") }),
        { seed: 8, numRuns: 25 },
      )
      .map((query) => ["inbox", query]),
  ];
  const times = (await t.entries()).map((entry) => entry.time);
  const periods = [
    [times[0], inSeconds(60)],
    [times[BLOCK_SIZE], times[2 * BLOCK_SIZE]],
    [times[10], times[3 * BLOCK_SIZE + 1]],
    [times[300], times[400]],
  ];
  const readAll = async () => {
    const results = [];
    for (const [list, query] of searches) {
      results.push({ list, query, ids: await found(list, query) });
    }
    for (const [from, to] of periods) {
      results.push((await t.admin.get(`/api/v1/log/figures?from=${from}&to=${to}`)).body);
    }
    return results;
  };

  expect(await unindexed()).toBe(times.length);
  const scanned = await readAll();
  await index();
  expect(await unindexed()).toBe(times.length - 3 * BLOCK_SIZE);
  expect(await readAll()).toEqual(scanned);
  expect(scanned.filter(({ ids }) => ids?.length > 0).length).toBeGreaterThan(searches.length / 2);
  expect(scanned.at(-4)).toMatchObject({
    decisions: { allow: 666, deny: 114, require_approval: 6 },
    holds_opened: 36,
    holds_ended: { approved: 3, denied: 3, withdrawn: 24 },
  });
});

test("an erased command leaves the index at once, with the words of its hold and its decision", async () => {
  const record = holdRecord(withCommand("dropdb zanzibar"));
  const hold = await t.openHold(gates[0], record);
  await fillBlock(gates[0]);
  await decide(t.admin, hold, "deny");
  await fillBlock(gates[0]);
  await gates[0].evidence(evidenceOf(record));
  await fillBlock(gates[0]);
  await index();
  const blocksWithWord = async () =>
    (
      await t.portal.db
        .$queryRaw`SELECT number FROM search_block WHERE words::text LIKE '%zanzibar%'`
    ).length;
  expect([
    await blocksWithWord(),
    await found("inbox", { q: "zanzibar" }),
    await found("decisions", { q: "zanzibar" }),
  ]).toEqual([2, [record.decision_id], [record.decision_id]]);

  await t.admin.post("/api/v1/erasures", { entry: hold.opened_index, reason: "Asked for" });
  expect([await blocksWithWord(), await found("inbox", { q: record.hold_id })]).toEqual([
    0,
    [record.decision_id],
  ]);
  await index();
  expect([await blocksWithWord(), await found("decisions", { q: "zanzibar" })]).toEqual([0, []]);
});

test("a decision is found by the command of a hold that came after it was indexed", async () => {
  const record = holdRecord(withCommand("dropdb timbuktu"));
  await gates[0].evidence(evidenceOf(record));
  await fillBlock(gates[0]);
  await index();
  await gates[0].holds(record);
  expect(await found("decisions", { q: "timbuktu" })).toEqual([record.decision_id]);
});

test.each([
  ["blanked words", "UPDATE search_block SET words = '' WHERE number = 1"],
  ["a changed count", "UPDATE search_block SET counts[2] = 0 WHERE number = 1"],
  ["counts taken away", "UPDATE search_block SET counts = NULL WHERE number = 1"],
  ["a missing block", "DELETE FROM search_block WHERE number = 1"],
])("the whole check finds %s in the index, and has it built again", async (_, statement) => {
  const result = async () => (await checkEvents(t.admin)).at(-1);
  const denials = await found("decisions", { verdict: "deny" });
  await index();
  await tamper(t, statement);
  expect(await result()).toMatchObject({
    status: "broken",
    detail: expect.stringContaining("search index of entries 256 to 511"),
  });
  expect(await found("decisions", { verdict: "deny" })).toEqual(denials);
  await index();
  expect((await result()).status).toBe("intact");
});
