import fc from "fast-check";
import { expect } from "vitest";
import { formatReceipt, parseReceipt, RECEIPT_HEADER } from "@/lib/core/crypto/receipt";
import { asFile } from "@/tests/support/bundles";
import { fuzz } from "./fuzz";
import { changedEntry, ENTRIES, rechain, verdictOn } from "./kept-bundle";
import { byteEdits, editBytes, editValue, valueEdits } from "./mutations";

const { receiptOf } = rechain(ENTRIES);
const position = fc.noBias(fc.nat(ENTRIES.length - 1));
const check = (content) => verdictOn(asFile(content, "receipt"));

const SAVED = {
  plain: (text) => text,
  windows: (text) => text.replaceAll("\n", "\r\n"),
  powershell: (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
};
const edits = byteEdits([
  `${RECEIPT_HEADER}\n`,
  "extra ",
  "index 1\n",
  `${"A".repeat(43)}=\n`,
  "— witness AAAAAAAA\n",
  "PK",
]);

fuzz(
  "a changed receipt says the same or fails",
  { runs: 400, reaches: ["verified", "failed"] },
  fc.tuple(position, fc.constantFrom(...Object.keys(SAVED)), edits),
  async ([at, saved, changes]) => {
    const original = formatReceipt(receiptOf(at));
    const bytes = editBytes(SAVED[saved](original), changes);
    const parsed = parseReceipt(String(bytes));
    if (parsed) expect(formatReceipt(parsed)).toBe(String(bytes));
    const verdict = await check(bytes);
    if (verdict.status === "verified") expect(verdict).toEqual(await check(original));
    return verdict.status;
  },
);

const otherEntry = fc.tuple(
  position,
  fc.constantFrom("line", "index", "proof"),
  position,
  valueEdits,
);
fuzz(
  "a receipt with another's part, or a changed entry, fails",
  { runs: 150, reaches: ["failed"] },
  otherEntry,
  async ([at, part, other, changes]) => {
    const original = receiptOf(at);
    const changed = {
      ...original,
      [part]:
        part === "line"
          ? JSON.stringify(editValue(ENTRIES[at], changes, ENTRIES))
          : receiptOf(other)[part],
    };
    const { status } = await check(formatReceipt(changed));
    expect(status).toBe(formatReceipt(changed) === formatReceipt(original) ? "verified" : "failed");
    return status;
  },
);

fuzz(
  "any entry that the key signed gets a verdict",
  { runs: 150, reaches: ["verified", "failed"] },
  changedEntry,
  async ({ at, entry }) => {
    const entries = [...ENTRIES.slice(0, at), entry];
    return (await check(formatReceipt(rechain(entries).receiptOf(at)))).status;
  },
);
