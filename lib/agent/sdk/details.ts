// What only a reviewer needs. It takes time to gather and is private, so it is sent only for an
// action that the engine has said it would hold.
import { measureImpact } from "@/lib/agent/impact/measure-impact";
import { limits } from "@/lib/core/protocol/limits";
import { fullReport } from "./bound-files";
import { UNSTORABLE } from "@/lib/core/pricing/tools/call-envelope";
import type { PricedCall } from "./priced-call";
import { isRecord, jsonOf } from "./json";
import { promptDetail } from "./prompt-detail";
import type { Envelope } from "./wire";

/** Gives the value of one key of `context`, or null if it has nothing to add. */
export type DetailSource = (priced: PricedCall, envelope: Envelope) => unknown;

/** By their keys in `context`. If not all fit in the envelope, the earlier ones are kept. */
const SOURCES: Record<string, DetailSource> = {
  impact: (priced) => measureImpact(priced),
  prompt: promptDetail,
  files: (priced, envelope) => (envelope.context?.files ? fullReport(priced, envelope) : null),
};

/** A request adds its `meta` and `approval` to the envelope. */
const MOST_BYTES = limits.envelopeBytes - 4096;

/** A source that fails, or whose value does not fit, is left out. The hold matters more. */
export async function addDetails(
  envelope: Envelope,
  priced: PricedCall,
  sources: Record<string, DetailSource> = SOURCES,
): Promise<Envelope> {
  let detailed = envelope;
  for (const [key, source] of Object.entries(sources)) {
    try {
      const value = await source(priced, envelope);
      if (value === null || value === undefined) continue;
      const larger = { ...detailed, context: { ...detailed.context, [key]: storable(value) } };
      if (Buffer.byteLength(jsonOf(larger)) <= MOST_BYTES) detailed = larger;
    } catch {
      continue;
    }
  }
  return detailed;
}

/** The portal would refuse the whole envelope for one character that it cannot store. */
function storable(value: unknown): unknown {
  if (typeof value === "string") return value.replace(UNSTORABLE, "\ufffd");
  if (Array.isArray(value)) return value.map(storable);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, storable(member)]));
}
