import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { viewAction } from "@/lib/core/wording/view-action";
import type { Reader } from "@/lib/portal/db/platform";
import { readEnvelope } from "@/lib/portal/envelopes/read-envelopes";
import type { StoredEntry } from "@/lib/portal/log/read-entries";

/** From the sealed envelopes beside a hold's results, and not from their search copies. */
export async function viewWhatRan(
  reader: Reader,
  history: StoredEntry[],
): Promise<HoldDetail["ran"]> {
  const views: HoldDetail["ran"] = [];
  for (const { index, entry } of history) {
    if (entry?.type !== "action.reported") continue;
    const kept = await readEnvelope(reader, index, entry.data.envelope);
    if (kept.state !== "kept") continue;
    views.push({ log_index: index, action: viewAction(kept.value, "strict") });
  }
  return views;
}
