import { Refusal } from "@/lib/core/base/errors";
import type { DecidedCommand } from "@/lib/core/protocol/inbox-api";
import { onlyOwn, type Person } from "@/lib/core/protocol/permissions";
import { argumentsLine } from "@/lib/core/wording/arguments-line";
import { viewAction } from "@/lib/core/wording/view-action";
import type { Reader } from "@/lib/portal/db/platform";
import { type KeptEnvelope, readEnvelope } from "@/lib/portal/envelopes/read-envelopes";
import { decisionItemsOf } from "@/lib/portal/holds/decision-items";
import { verifyHold } from "@/lib/portal/holds/verify-hold";
import type { Portal } from "@/lib/portal/log/log";
import { readEntries } from "@/lib/portal/log/read-entries";

/** A list has only a command's start, and what made it dangerous may come later. */
export async function readDecidedCommand(
  { log, orgId }: Portal,
  person: Person,
  entryIndex: number,
): Promise<DecidedCommand> {
  const ran = await log.snapshot((reader) => readWhatRan(reader, person, entryIndex));
  const envelope =
    ran ??
    (await log.snapshot(async (reader) => {
      const row = await reader.db.decision.findFirst({
        where: { orgId, entryIndex, requesterId: onlyOwn(person) },
      });
      if (!row) throw new Refusal("not_found", "There is no such decision.");
      const own = await readOwnEnvelope(reader, entryIndex);
      if (own.state !== "none") return own;
      const [item] = await decisionItemsOf(reader, [row]);
      return item?.hold ? (await verifyHold(reader, log, item.hold.id)).envelope : own;
    }));
  if (envelope.state === "altered") {
    throw new Refusal(
      "record_altered",
      "What is stored of this command differs from the log. Run the check on the Attest page.",
    );
  }
  return {
    command: envelope.state === "kept" ? viewAction(envelope.value, "strict").command : null,
    arguments: ran?.state === "kept" ? argumentsLine(ran.value) : null,
  };
}

/** Null unless the entry is a result, of an action that this person may see. */
async function readWhatRan(
  reader: Reader,
  person: Person,
  index: number,
): Promise<KeptEnvelope | null> {
  const entry = (await readEntries(reader, { index }))[0]?.entry;
  if (entry?.type !== "action.reported") return null;
  const { gate: gateId, decision_id: decisionId, envelope } = entry.data;
  const where = { gateId, decisionId, requesterId: onlyOwn(person) };
  if (!(await reader.db.decision.findFirst({ where }))) return null;
  return readEnvelope(reader, index, envelope);
}

async function readOwnEnvelope(reader: Reader, index: number): Promise<KeptEnvelope> {
  const entry = (await readEntries(reader, { index }))[0]?.entry;
  if (
    entry?.type !== "decision.made" &&
    entry?.type !== "decision.received" &&
    entry?.type !== "action.ungoverned"
  ) {
    return { state: "altered" };
  }
  return readEnvelope(reader, index, entry.data.envelope);
}
