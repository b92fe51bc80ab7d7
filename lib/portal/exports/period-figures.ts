import { Refusal } from "@/lib/core/base/errors";
import { formatTime, knownTime } from "@/lib/core/base/time";
import type { PeriodFigures } from "@/lib/core/protocol/attestations-api";
import type { Portal } from "@/lib/portal/log/log";
import { indexAtTime } from "@/lib/portal/log/read-entries";
import { countRows } from "@/lib/portal/search/count-rows";

/**
 * A quick look before exporting. It counts the tables' rows, where the report counts the entries.
 */
export async function readPeriodFigures(
  portal: Portal,
  period: { from: string; to: string },
): Promise<PeriodFigures> {
  if (knownTime(period.from) >= knownTime(period.to)) {
    throw new Refusal("invalid_request", "to must be later than from.");
  }
  const { size } = await portal.log.head();
  const start = await indexAtTime(portal, size, formatTime(knownTime(period.from)));
  const end = await indexAtTime(portal, size, formatTime(knownTime(period.to)));
  const { allow, deny, require_approval, opened, ...ended } = await countRows(portal, start, end);
  return {
    entries: end - start,
    decisions: { allow, deny, require_approval },
    holds_opened: opened,
    holds_ended: ended,
  };
}
