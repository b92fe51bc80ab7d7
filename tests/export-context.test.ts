import { expect, onTestFinished, test, vi } from "vitest";
import { checkInFull } from "@/lib/portal/log-check/check-log";
import { findContext } from "@/lib/portal/log-check/find-context";
import { liveThroughPeriod } from "./support/busy-period";
import { fateOf, granted, toolCalls } from "./support/grants";
import { checkEvents } from "./support/log";
import { startPortal } from "./support/portal";

test("wherever a period starts, its context has the holds that were open, and a busy tail needs no full check", async () => {
  const t = await startPortal();
  onTestFinished(() => t.close());
  const gate = await t.addGate();
  const call = toolCalls();
  await granted(t, gate, call(), { minutes: 15, reach: "tool" });
  const { size } = (await checkEvents(t.admin)).at(-1);
  expect(await fateOf(gate, call())).toBe("granted");
  await liveThroughPeriod(t);
  expect((await t.admin.get("/api/v1/log")).body.last_check.size).toBe(size);

  const events = checkInFull(t.portal, {});
  let step = await events.next();
  while (!step.done) step = await events.next();
  const { catalogue, record } = step.value;
  const holds = await t.portal.db.hold.findMany({ orderBy: { openedIndex: "asc" } });
  for (const { index: start, time: from } of (await t.entries()).slice(0, record.size)) {
    const { entries } = await findContext(
      t.portal,
      catalogue,
      { from, start, end: start },
      vi.fn(),
    );
    const open = holds.filter(
      ({ openedIndex, closedIndex }) => openedIndex < start && (closedIndex ?? start) >= start,
    );
    expect(entries.map(({ index }) => BigInt(index))).toEqual(
      expect.arrayContaining(open.map(({ openedIndex }) => openedIndex)),
    );
  }
});
