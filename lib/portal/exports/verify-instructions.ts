import type { WordedReport } from "@/lib/audit/present/word-report";
import { keyName } from "@/lib/audit/verify/trust";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";

const WIDTH = 76;

/**
 * VERIFY.txt. It names the key without giving it, so that nobody is tempted to check the bundle
 * with a key from inside it.
 */
export function verifyInstructions({ scope, not_proved }: WordedReport, key: NoteVerifier): string {
  return `HOLDPOINT ATTESTATION

Log:     ${scope.origin}
From:    ${scope.from}
Up to:   ${scope.to} (not included)

Start with report.pdf. Believe it only once the bundle has verified.


HOW TO CHECK IT

1. Get the log's verifier key by another way than this bundle. A copy that
   you saved earlier is best. Otherwise ask the portal's operator, who can
   copy it from the Attest page. It is one line, and starts

     ${keyName(key)}+

2. Get the verifier. It is part of Holdpoint, which is open source, and it
   is left out of this bundle on purpose: take your own copy of the
   project, not one from the portal being audited. In its folder, with
   Node 20.19 or later, run

     ./bin/holdpoint.mjs verify <this bundle> --key <the key, or its file>

   The first run installs and builds; checking needs no account or network.
   It exits 0 if it verified, 1 if it failed, and 2 if it could not check.
   Only 0 is a pass.
   That build also writes dist/verifier.html, which does the same in a
   browser, offline.

3. If you have the bundle before this one, or a checkpoint that you kept,
   add --after <that file>. That shows that history was not rewritten since.

4. The verifier works out every figure and finding again, but the wording
   in this bundle is only signed. Add --report to read the report in your
   own verifier's words.

Do not save over the files: a spreadsheet that saves a CSV file changes it.


THE FILES

report.pdf        the report; it is signed, but cannot be regenerated
report.json       its figures and findings; the verifier regenerates it
decisions.csv     every decision, made here or reported by a gate; regenerated
holds.csv         every hold that was open in the period; regenerated
grants.csv        every grant that was live in the period; regenerated
results.csv       every result that a machine reported; regenerated
ungoverned.csv    every action reported to have run in an outage; regenerated
agents.csv        every agent that was connected in the period; regenerated
tasks.csv         every task that was screened; regenerated
findings.csv      every finding; regenerated, apart from the wording in
                  title, detail and what_to_do
entries.jsonl     every entry of the period, and one on each side of it;
                  it starts earlier if the period uses an earlier grant
context.jsonl     earlier entries that the period depends on, with proofs
envelopes.jsonl   the command or task of each action that was held, denied
                  or under a grant, or that ran when it should not have,
                  unless withheld or erased; a hold's index is
                  opened_entry in holds.csv
checkpoint        the signed head of the log's tree
proof.json        what joins these entries to all earlier ones
attestation.json  the signature over the SHA-256 of every other file


WHAT IT DOES NOT PROVE

${not_proved.map((limit) => `- ${wrap(limit).join("\n  ")}`).join("\n")}
`;
}

function wrap(text: string): string[] {
  return text.match(new RegExp(`\\S.{0,${WIDTH - 3}}(?=\\s|$)`, "g")) ?? [];
}
