// What the holder of the log's key could do: write another history, and sign it.
import canonicalize from "canonicalize";
import { FIRST_PREV } from "@/lib/core/protocol/entries";
import { entryHash, rootOf } from "./auditor";
import { joinLines, linesOf, resign, signHead, zip } from "./bundles";

export const parsedLines = (file) => linesOf(file).map((line) => JSON.parse(line));

/**
 * `files` are a bundle of the whole log. `edit` changes its entries and its envelopes' lines in
 * place. The report is left as it is, since the rules are checked before it.
 */
export function forgeLog(files, signer, edit) {
  const entries = parsedLines(files["entries.jsonl"]);
  const envelopes = parsedLines(files["envelopes.jsonl"]);
  edit(entries, envelopes);

  const lines = [];
  const digests = new Map();
  let prev = FIRST_PREV;
  for (const entry of entries) {
    const { type, data } = entry;
    if (data.digest) data.digest = digests.get(data.hold);
    lines.push(canonicalize({ ...entry, prev }));
    prev = entryHash(lines.at(-1)).toString("hex");
    if (type === "hold.opened") digests.set(data.hold, prev);
  }
  const forged = {
    "entries.jsonl": joinLines(lines),
    "envelopes.jsonl": joinLines(envelopes.map((line) => JSON.stringify(line))),
    checkpoint: signHead({ size: lines.length, root: rootOf(lines) }, signer),
  };
  return zip(resign({ ...files, ...forged }, signer));
}
