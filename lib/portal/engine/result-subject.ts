// Which action a result is about.
import { Refusal } from "@/lib/core/base/errors";
import { RULES } from "@/lib/core/protocol/base-pack";
import { invalidField } from "@/lib/core/protocol/check-input";
import type { EnvelopeSeal } from "@/lib/core/protocol/entries";
import type { LoggedResult } from "@/lib/core/protocol/result";
import type { ResultReport } from "@/lib/core/protocol/results-api";
import { UNGOVERNED } from "@/lib/core/protocol/ungoverned";
import type { Reader } from "@/lib/portal/db/platform";
import type { Caller } from "@/lib/portal/gates/authenticate-caller";
import { readEntries } from "@/lib/portal/log/read-entries";
import type { Decision, Hold } from "@/prisma/generated/client";
import { ownHolds } from "./wire-holds";

export interface Subject {
  names: Pick<LoggedResult, "hold" | "hold_id" | "decision_id" | "session" | "grant" | "about">;
  verb: string;
  envelopeHash: string;
  seal: EnvelopeSeal;
}

type Ids = Pick<ResultReport, "hold_id" | "decision_id">;

/** Another's action and a missing one get the same answer. */
export async function findSubject(reader: Reader, caller: Caller, ids: Ids): Promise<Subject> {
  const subject = await lookUp(reader, caller, ids);
  if (!subject) throw new Refusal("not_found", "There is no such hold or decision.");
  return subject;
}

async function lookUp(reader: Reader, caller: Caller, ids: Ids): Promise<Subject | null> {
  const { db } = reader;
  const { hold_id: holdId, decision_id: decisionId } = ids;
  const findHold = (where: Partial<Pick<Hold, "holdId" | "decisionId">>): Promise<Hold | null> =>
    db.hold.findFirst({ where: { ...ownHolds(caller), taskId: null, ...where } });
  const named = holdId ? await findHold({ holdId }) : null;
  if (holdId && !named) return null;
  if (!decisionId || named?.decisionId === decisionId) return named && ofHold(reader, named);

  const row = await db.decision.findFirst({ where: { gateId: caller.gate.id, decisionId } });
  if (row?.verdict === UNGOVERNED) return null;
  const decided = row && (await ofDecision(reader, caller, row));
  if (row && !decided) return null;
  const hold = await findHold(
    row?.holdId ? { holdId: row.holdId } : { decisionId: row?.parentDecisionId ?? decisionId },
  );
  // A gate with its own engine may send the result before its record of the spend.
  if (named && (row || hold) && hold?.id !== named.id) {
    throw invalidField(["decision_id"], "is not a decision about the hold that hold_id names");
  }
  if (row?.verdict === "deny") {
    return hold && isItsEnding(row, hold) ? ofHold(reader, hold) : decided;
  }
  if (decided?.names.grant) return decided;
  const held = hold ?? named;
  if (held) return ofHold(reader, held);
  if (row?.verdict !== "allow" || row.holdId !== null) return null;
  throw invalidField(
    ["decision_id"],
    "names an action that was allowed outright. Only one that was held, granted or denied has a result",
  );
}

/**
 * Whether a denial only told its caller how the hold had ended. Any other, such as that of a second
 * spend, is an action of its own, which must not borrow the hold's approval.
 */
function isItsEnding(denial: Decision, hold: Hold): boolean {
  if (denial.decisionId === hold.decisionId) return true;
  return (
    hold.status !== "approved" &&
    hold.closedIndex !== null &&
    hold.closedIndex < denial.entryIndex &&
    hold.envelopeHash === denial.envelopeHash &&
    denial.rule !== RULES.deniedBefore
  );
}

async function ofHold(reader: Reader, hold: Hold): Promise<Subject> {
  const entry = (await readEntries(reader, { index: hold.openedIndex }))[0]?.entry;
  if (entry?.type !== "hold.opened" || entry.data.hold !== hold.id) throw altered();
  const { hold_id, decision_id, session, envelope_hash, envelope } = entry.data;
  return {
    names: { hold: hold.id, hold_id, decision_id, session, grant: null, about: entry.index },
    verb: hold.verb,
    envelopeHash: envelope_hash,
    seal: envelope,
  };
}

/** Null if the caller is an agent, and another asked for it. */
async function ofDecision(
  reader: Reader,
  { agent }: Caller,
  row: Decision,
): Promise<Subject | null> {
  const entry = (await readEntries(reader, { index: row.entryIndex }))[0]?.entry;
  if (entry?.type !== "decision.made" && entry?.type !== "decision.received") throw altered();
  const made = entry.type === "decision.made" ? entry.data : null;
  if (agent && made?.agent !== agent.id) return null;
  const { decision_id, session, envelope_hash, envelope } = entry.data;
  const grant = made?.grant?.id ?? null;
  return {
    names: { hold: null, hold_id: null, decision_id, session, grant, about: entry.index },
    verb: row.verb,
    envelopeHash: envelope_hash,
    seal: envelope,
  };
}

function altered(): Refusal {
  return new Refusal("log_unverified", "This action's row in the database differs from the log.");
}
