/*
 * A receipt is a c2sp.org/tlog-proof@v1 file:
 *
 *   c2sp.org/tlog-proof@v1
 *   extra <base64 of the entry's line>
 *   index <n>
 *   <the inclusion proof, one base64 hash a line, from the leaf's sibling upward>
 *   <empty line>
 *   <the checkpoint>
 */
import { type Bytes, fromBase64, fromUtf8, toBase64, utf8 } from "@/lib/core/base/bytes";

export const RECEIPT_HEADER = "c2sp.org/tlog-proof@v1";

export interface Receipt {
  line: string;
  index: number;
  proof: Bytes[];
  checkpoint: string;
}

export function formatReceipt({ line, index, proof, checkpoint }: Receipt): string {
  const header = [RECEIPT_HEADER, `extra ${toBase64(utf8(line))}`, `index ${index}`];
  return [...header, ...proof.map(toBase64), "", checkpoint].join("\n");
}

export function parseReceipt(text: string): Receipt | null {
  const split = text.indexOf("\n\n");
  const [header, extra = "", position = "", ...hashes] = text.slice(0, split).split("\n");
  const bytes = extra.startsWith("extra ") ? fromBase64(extra.slice("extra ".length)) : null;
  const line = bytes && fromUtf8(bytes);
  const index = /^index (0|[1-9]\d{0,14})$/.exec(position)?.[1];
  const proof = hashes.map(fromBase64).filter((hash) => hash !== null);
  if (split < 0 || header !== RECEIPT_HEADER || !line || !index || proof.length !== hashes.length) {
    return null;
  }
  return { line, index: Number(index), proof, checkpoint: text.slice(split + 2) };
}
