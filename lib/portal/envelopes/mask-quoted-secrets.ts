import { maskRemark } from "@/lib/core/secrets/mask-remarks";
import type { Reader } from "@/lib/portal/db/platform";
import { readableEnvelope, withEnvelopes } from "./read-envelopes";

/** Masks a remark's copies of any secret in the commands that are kept beside these entries. */
export async function maskQuotedSecrets(
  reader: Reader,
  entryIndexes: bigint[],
  remark: string,
): Promise<string> {
  // A passkey signs the result, so it must not depend on the order in which holds were named.
  const entries = entryIndexes.map((index) => ({ index: Number(index) }));
  entries.sort((one, other) => one.index - other.index);
  let masked = remark;
  for await (const [, kept] of withEnvelopes(reader, entries)) {
    if (typeof kept !== "string") masked = maskRemark(masked, readableEnvelope(kept.body));
  }
  return masked;
}
