import type { ListedGrant } from "@/lib/audit/report/v2/report-format";
import { counted, listed, number } from "@/lib/core/base/numbers";
import type { SampleCommands } from "@/lib/core/protocol/attestations-api";
import type { Reach } from "@/lib/core/protocol/grant";
import { actionSentence } from "@/lib/core/wording/action-sentence";
import { GRANT_END_WORDS } from "@/lib/core/wording/grant-ending";
import { barTable, type Block, type Medium, moment, quoted } from "./blocks";
import type { WordedReport } from "./word-report";

const GRANTS_ON_PAPER = 20;

const REACH_WORDS: Record<Reach, string> = {
  command: "The very command or call that was held",
  target: "The same operation on the same target",
  tool: "Any call of the same tool",
};

export function grantBlocks(
  { grants, scope }: WordedReport,
  commands: SampleCommands,
  medium: Medium,
): Block[] {
  if (!grants?.count) return [];
  const { count, given, uses, first } = grants;
  const shown = medium === "paper" ? first.slice(0, GRANTS_ON_PAPER) : first;
  const earlier = count > given ? `, ${number(count - given)} of them given before it` : "";
  const blocks: Block[] = [
    { kind: "section", text: "Grants", source: "recorded by the portal" },
    {
      kind: "paragraph",
      text:
        "Whoever approves a hold may also allow the same for a while: that is a grant. " +
        `The period has ${counted(count, "grant")}${earlier}. Grants allowed ` +
        `${counted(uses.total, "action")} in it. No person saw such an action, and none counts ` +
        "as approved by a person. decisions.csv names the grant of each.",
    },
  ];
  if (uses.total > 0) {
    blocks.push(
      barTable("How the verifier checks that an action was in scope", [
        ["Works its scope out again from the call", uses.recomputed],
        ["Compares the logged hashes, as a call is erased or withheld", uses.as_logged],
      ]),
    );
  }
  for (const [position, grant] of shown.entries()) {
    const givers = grant.givers.map(({ email }) => quoted(email));
    blocks.push(
      { kind: "heading", text: `${position + 1}. Given by ${listed(givers, "and")}` },
      { kind: "facts", rows: factsOf(grant, commands[grant.grant], scope.time_zone) },
    );
  }
  if (count > shown.length) {
    const text = `${counted(count - shown.length, "more grant")} in grants.csv.`;
    blocks.push({ kind: "paragraph", isNote: true, text });
  }
  return blocks;
}

function factsOf(
  grant: ListedGrant,
  sentence: SampleCommands[string] | undefined,
  timeZone: string,
): [string, string][] {
  const { gate_name, session, time, expires_at } = grant;
  const signers = grant.givers.flatMap(({ email, signed }) => (signed ? quoted(email) : []));
  const signed = signers.length > 0 ? `; signed with a passkey by ${listed(signers, "and")}` : "";
  return [
    ["Scope", scopeWords(grant, sentence)],
    ["For", `The session “${quoted(session, 80)}” at the gate “${quoted(gate_name, 60)}”`],
    ["Time", `${moment(time, timeZone)} until ${moment(expires_at, timeZone)}`],
    ["Uses", useWords(grant)],
    ["End", endWords(grant, timeZone)],
    ["Record", `Entry ${grant.entry}, from the hold of entry ${grant.opened_entry}${signed}`],
  ];
}

function scopeWords(
  { reach, action, opened_entry }: ListedGrant,
  sentence: SampleCommands[string] | undefined,
): string {
  if (sentence?.status === "kept") return sentence.text;
  const words = `${REACH_WORDS[reach]}: ${quoted(actionSentence(action))}.`;
  if (!sentence) return `${words} That call has the index ${opened_entry} in envelopes.jsonl.`;
  const why = sentence.status === "erased" ? "has been erased" : "may hold a secret";
  return `${words} That call ${why}, so it is not shown.`;
}

function useWords({ uses, money }: ListedGrant): string {
  const before = uses.before > 0 ? ` and ${number(uses.before)} before it` : "";
  const words = `${number(uses.in_period)} in the period${before}, of ${number(uses.allowed)} allowed`;
  if (!money) return words;
  const allowed = `${number(money.amount)} ${quoted(money.currency)}`.trim();
  return `${words}, for ${number(money.moved)} of ${allowed} in all`;
}

function endWords({ end }: ListedGrant, timeZone: string): string {
  if (!end) return "Still live at the end of the period";
  if (end.cause === "expired") return "Its time ran out";
  const when = `${moment(end.time, timeZone)} (entry ${end.entry})`;
  if (end.cause === "used_up") return `Used up at ${when}`;
  if (end.cause !== "revoked") return `Ended at ${when}, because ${GRANT_END_WORDS[end.cause]}`;
  const reason = end.reason ? `: “${quoted(end.reason, 240)}”` : "";
  return `Revoked by ${quoted(end.by ?? "")} at ${when}${reason}`;
}
