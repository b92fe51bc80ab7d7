// Holds what gates sent, and were told, against the log.
import { DELETION_BUDGET } from "./gate-work";

export function groupBy(entries, types, keyOf) {
  const groups = new Map();
  for (const entry of entries) {
    if (types.includes(entry.type)) {
      groups.set(keyOf(entry.data), [...(groups.get(keyOf(entry.data)) ?? []), entry]);
    }
  }
  return Object.assign(groups, { of: (key) => groups.get(key) ?? [] });
}

export function checkEvidence(entries, ledger) {
  const logged = groupBy(
    entries,
    ["decision.received", "decision.amended", "decision.conflicted"],
    (data) => data.decision_id,
  );
  for (const { gate, records, replies } of ledger.batches) {
    const name = `The batch of ${records.length} that begins with ${records[0].decision_id}`;
    const found = records.map(({ decision_id }) => logged.of(decision_id));
    const isWhole = found.every(
      ([entry, again], position) =>
        !again &&
        entry?.data.gate === gate &&
        entry.data.envelope_hash === records[position].envelope_hash,
    );
    if (!isWhole && (replies.length > 0 || found.flat().length > 0)) {
      ledger.fail(
        "stored",
        `${name} was ${replies.length > 0 ? "acknowledged" : "sent"}, and has ${found.flat().length} entries.`,
      );
    }
    if (replies.reduce((count, { stored }) => count + stored, 0) > records.length) {
      ledger.fail("stored", `${name} was called new twice.`);
    }
    for (const { decision_id } of records) logged.delete(decision_id);
  }
  for (const id of logged.keys()) {
    ledger.fail("stored", `The log has the record ${id}, which nobody sent.`);
  }
}

export function checkDecisions(entries, ledger) {
  const [byId, bySession, byNonce] = ["decision_id", "session", "nonce_hash"].map((name) =>
    groupBy(entries, ["decision.made"], (data) => data[name]),
  );
  for (const { gate, session, status, body } of ledger.decisions) {
    if (status === 400) {
      if (!bySession.has(session)) {
        ledger.fail(
          "stored",
          `A nonce of the session ${session} was called used, and the log has no decision for it.`,
        );
      }
      continue;
    }
    const [entry, again] = byId.of(body.decision_id);
    const isSame =
      entry?.data.gate === gate &&
      entry.data.session === session &&
      entry.data.verdict === body.decision &&
      entry.data.rule === body.rule;
    if (!isSame || again) {
      ledger.fail(
        "stored",
        `The engine answered ${body.decision} as ${body.decision_id}, and the log has ${
          byId
            .of(body.decision_id)
            .map(({ data }) => data.verdict)
            .join(" and ") || "nothing"
        }.`,
      );
    }
  }
  // A call with a key has no nonce.
  byNonce.delete(null);
  for (const [nonce, made] of byNonce) {
    if (made.filter((entry) => !isResubmission(entry)).length > 1) {
      ledger.fail("stored", `The request with the nonce ${nonce} was decided twice.`);
    }
  }
  for (const [session, made] of bySession) {
    const deletions = made
      .filter((entry) => entry.data.verdict === "allow" && !isResubmission(entry))
      .reduce((count, { data }) => count + data.action.count, 0);
    if (deletions > DELETION_BUDGET) {
      ledger.fail("spending", `The session ${session} was allowed ${deletions} deletions.`);
    }
  }
}

function isResubmission({ data }) {
  return data.hold_id !== null && data.verdict !== "require_approval";
}
