import { z } from "zod";
import { textAt } from "./envelope";
import type { ExactObject } from "./exact-json";
import { opaqueId } from "./fields";

/**
 * The parts of an Action Envelope that must be right. It may hold anything else, and all of it is
 * kept.
 */
export const envelopeSchema = z.looseObject({
  agent: z.looseObject({ id: z.string().nullish(), session_id: z.string().min(1) }),
  action: z.looseObject({ verb: z.string().min(1), namespace: z.string().nullish() }),
  target: z.looseObject({ environment: z.string().min(1) }),
  magnitude: z.looseObject({ count: z.int().min(1).nullish() }).nullish(),
});

/** Null for one too long to go into the log. */
export function sessionOf(envelope: ExactObject): string | null {
  return opaqueId.safeParse(textAt(envelope, "agent", "session_id")).data ?? null;
}
