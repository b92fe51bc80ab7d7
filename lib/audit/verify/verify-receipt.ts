import { caveats } from "@/lib/audit/present/not-proved";
import { counted } from "@/lib/core/base/numbers";
import { verifyInclusion } from "@/lib/core/crypto/merkle-proofs";
import { leafHash } from "@/lib/core/crypto/merkle-tree";
import { parseReceipt } from "@/lib/core/crypto/receipt";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";
import { grantNamedBy } from "@/lib/core/grants/audit/grant-ledger";
import type { Entry } from "@/lib/core/protocol/entries";
import { entrySentence } from "@/lib/core/wording/entry-sentence";
import { isCanonical, type ReadLine, readLogged, unknownFieldLimit } from "./read-logged";
import { parseJson } from "./read-text";
import { keyName, openTrusted, type TrustedHead } from "./trust";
import { Failed, NeedsNewerVerifier, type Passed, type Where } from "./verdict";

const MACHINES_WORD = /^(action\.|agent\.(surveyed|hook_))/;

export function verifyReceipt(
  text: string,
  file: string,
  keys: NoteVerifier[],
  passed: Passed,
): { head: TrustedHead; detail: string; limits: string[] } {
  const receipt = parseReceipt(text);
  if (!receipt) throw new Failed(`${file} starts like a receipt, but is damaged.`, { file });
  const { index, line, proof, checkpoint } = receipt;
  const where = { file, entry: index };
  const head = openTrusted(checkpoint, keys, `The checkpoint in ${file}`, file);
  passed(
    `The checkpoint, of a log of ${counted(head.size, "entry", "entries")}, is signed by ` +
      `${keyName(head.key)}.`,
  );
  const logged = verifyInclusion(leafHash(line), index, proof, head)
    ? readSigned(line, `The entry in ${file}`, where)
    : null;
  if (logged?.index !== index) {
    throw new Failed(
      `The entry in ${file} is not entry ${index} of the signed log. It or its proof was changed.`,
      where,
    );
  }
  passed(`The entry is number ${index} of that log, and is unchanged.`);
  const { entry, time, unknown, hasUnknownField } = logged;
  if (!entry) {
    throw new NeedsNewerVerifier(`Entry ${index} is in the signed log, but has ${unknown}`);
  }
  return {
    head,
    detail: `Entry ${index} of ${head.key.name}, at ${time}: ${entrySentence(entry, new Map())}`,
    limits: [...(hasUnknownField ? [unknownFieldLimit(index)] : []), ...limitsOf(entry)],
  };
}

/**
 * Unlike a bundle, a receipt names no version. So a signed entry of an unknown form may be a later
 * release's, and is no sign of damage.
 */
function readSigned(line: string, what: string, where: Where): ReadLine {
  try {
    return readLogged(line, what, where).logged;
  } catch (error) {
    if (!isCanonical(line, parseJson(line, what, where))) throw error;
    throw new NeedsNewerVerifier(`${what} is in the signed log, but has a form`);
  }
}

function limitsOf(entry: Entry): string[] {
  const vote = entry.type === "hold.voted" || entry.type === "hold.decided" ? entry.data : null;
  return [
    ...(vote?.passkey
      ? [
          "That a passkey signed it. That signature was not checked: " +
            "its public key is in another entry, so that takes a bundle.",
        ]
      : []),
    ...(vote
      ? [
          "That this person was entitled to decide, or which command they decided on. Those take a bundle.",
          caveats.person,
        ]
      : []),
    ...(grantNamedBy(entry)
      ? ["That the grant was rightly given, or what it covered. Those take a bundle."]
      : []),
    ...(entry.actor.type === "gate"
      ? ["That the gate told the truth. The log shows only what it sent, and when."]
      : []),
    ...(MACHINES_WORD.test(entry.type)
      ? ["That the machine told the truth. The log shows only what it reported, and when."]
      : []),
    "What happened before or after. A receipt has one entry, and an action's decision and its result are two.",
    caveats.otherHistory,
  ];
}
