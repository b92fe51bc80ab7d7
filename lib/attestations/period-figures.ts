import { Refusal } from "@/lib/base/errors";
import { formatTime, knownTime } from "@/lib/base/time";
import type { Portal } from "@/lib/evidence/log";
import { indexAtTime } from "@/lib/evidence/read-entries";
import type { PeriodFigures } from "@/lib/protocol/attestations-api";
import { countRows } from "@/lib/search/count-rows";

/** A quick look before exporting. It counts the tables' rows, where the report counts the entries. */
export async function readPeriodFigures(
  portal: Portal,
  period: { from: string; to: string },
): Promise<PeriodFigures> {
  if (knownTime(period.from) >= knownTime(period.to))
    throw new Refusal("invalid_request", "to must be later than from.");
  const { size } = await portal.log.head();
  const [start, end] = [
    await indexAtTime(portal, size, formatTime(knownTime(period.from))),
    await indexAtTime(portal, size, formatTime(knownTime(period.to))),
  ];
  const { allow, deny, require_approval, opened, ...ended } = await countRows(portal, start, end);
  return {
    entries: end - start,
    decisions: { allow, deny, require_approval },
    holds_opened: opened,
    holds_ended: ended,
  };
}
