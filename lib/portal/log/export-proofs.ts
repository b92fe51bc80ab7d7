import { toBase64 } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { consistencyRanges } from "@/lib/core/crypto/merkle-proofs";
import { formatReceipt } from "@/lib/core/crypto/receipt";
import type { Portal } from "./log";
import { proveEntry } from "./prove";
import { readProof } from "./read-tree";

/** Checked before it is handed out, so that nobody files away a receipt that will not verify. */
export async function makeReceipt(portal: Portal, index: number): Promise<string> {
  const head = await portal.log.head();
  if (index >= head.size) {
    throw new Refusal("not_found", `The log has no entry ${index}; its last is ${head.size - 1}.`);
  }
  const { line, proof } = await proveEntry(portal, head, index);
  return formatReceipt({ line, index, proof, checkpoint: head.checkpoint });
}

export async function makeConsistencyProof(
  portal: Portal,
  from: number,
  to?: number,
): Promise<{ from: number; to: number; proof: string[] }> {
  const { size } = await portal.log.head();
  const end = to ?? size;
  if (end > size) {
    throw new Refusal("invalid_request", `to must be at most ${size}, the size of the log.`);
  }
  if (from > end) {
    throw new Refusal(
      "invalid_request",
      `from must be at most ${end}, the size that the proof leads to.`,
    );
  }
  return {
    from,
    to: end,
    proof: (await readProof(portal, consistencyRanges(from, end))).map(toBase64),
  };
}
