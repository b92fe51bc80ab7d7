import { textAt } from "@/lib/core/protocol/envelope";
import { type ExactObject, isExactObject } from "@/lib/core/protocol/exact-json";
import { INCIDENTAL } from "@/lib/core/protocol/shown-arguments";
import { findSecrets, maskText } from "@/lib/core/secrets/find-secrets";
import { OMITTED } from "@/lib/core/protocol/shorten-envelope";
import { summaryKeyOf } from "@/lib/portal/envelopes/copy-key";
import { type Described, describeEnvelope } from "@/lib/portal/envelopes/keep-envelopes";
import { readableEnvelope } from "@/lib/portal/envelopes/read-envelopes";
import type { PlainEnvelope } from "@/prisma/generated/client";

const FILE_CONTENTS = /^(?:content|file_text|new_str(?:ing)?|new_source|edits)$/;

/** What lists and search get for a row of release 1, which masked fewer secrets. */
export function describeAgain(row: PlainEnvelope): Described {
  const envelope = readableEnvelope(row.body);
  const omitted = envelope[OMITTED];
  if (!Array.isArray(omitted)) return describeEnvelope(envelope);
  // An allowed action was described whole and then kept in part, so only its old summary still has
  // such things as its query or its recipients.
  const described = describeEnvelope(
    omitted.includes("context.tool") ? withTool(envelope) : envelope,
  );
  if (described.hasCommand) return described;
  const kept = { summary: masked(row.summary), target: row.target && masked(row.target) };
  const lost = omitted
    .flatMap((name) => (typeof name === "string" ? (/^params\.(.*)/s.exec(name)?.[1] ?? []) : []))
    .filter((name) => !INCIDENTAL.has(name));
  if (lost.length === 0) return { ...described, ...kept };
  // Nothing is left of what a write wrote, so it is no copy of another write to the same file.
  const addsNothing = kept.summary === described.summary && kept.target === described.target;
  const isWrite = addsNothing && lost.some((name) => FILE_CONTENTS.test(name));
  if (isWrite) return { ...described, ...kept, copyKey: null };
  // A headline or a sum that was made from some of the arguments might be wrong.
  const unworded = { headline: null, operation: null, money: null };
  return { ...described, ...kept, ...unworded, copyKey: summaryKeyOf(kept) };
}

function masked(text: string): string {
  return maskText(text, findSecrets(text, "strict", "prose"));
}

/** The tool's name is also the end of the action's ability. */
function withTool(envelope: ExactObject): ExactObject {
  const tool = textAt(envelope, "action", "ability")?.replace(/^[^/]*\//, "") ?? null;
  const context = isExactObject(envelope.context) ? envelope.context : {};
  return { ...envelope, context: { ...context, tool } };
}
