// Holds what reviewers, agents and pollers were told against each hold's entries.
import { groupBy } from "./check-records";

const ENDINGS = ["hold.decided", "hold.expired", "hold.withdrawn", "hold.resolved_at_gate"];

export function checkHolds(entries, ledger) {
  const byHold = (...types) => groupBy(entries, types, (data) => data.hold_id);
  const log = {
    openings: byHold("hold.opened"),
    endings: byHold(...ENDINGS),
    spends: byHold("hold.spent"),
    voidings: byHold("hold.voided"),
  };
  checkOpenings(log, ledger);
  checkOutcomes(log, ledger);
  checkVotes(log, ledger);
  checkSpends(log, ledger);
  for (const poller of ledger.pollers) checkPoller(entries, poller, ledger);
}

function checkOpenings({ openings }, ledger) {
  for (const { gate, hold_id, decision_id, expires_ts } of ledger.holds) {
    const [{ data } = {}] = openings.of(hold_id);
    if (
      data?.gate !== gate ||
      data.decision_id !== decision_id ||
      Date.parse(data.expires_at) !== Date.parse(expires_ts)
    ) {
      const told = JSON.stringify([gate, decision_id, expires_ts]);
      const logged = JSON.stringify(data && [data.gate, data.decision_id, data.expires_at]);
      ledger.fail(
        "stored",
        `The hold ${hold_id} was acknowledged as ${told}, and logged as ${logged}.`,
      );
    }
  }
  for (const [id, opened] of openings) {
    if (opened.length > 1) {
      ledger.fail("stored", `The hold ${id} was opened ${opened.length} times.`);
    }
  }
}

function checkOutcomes({ openings, endings, voidings }, ledger) {
  for (const [id, [{ data: opening }]] of openings) {
    const ended = endings.of(id);
    if (ended.length !== 1) ledger.fail("outcomes", `The hold ${id} has ${ended.length} outcomes.`);
    for (const entry of ended) {
      const { type, data } = entry;
      const time = entry.clock ?? entry.time;
      ledger.count(
        "work",
        `holds ${{ approve: "approved", deny: "denied" }[data.decision] ?? type.slice("hold.".length)}`,
      );
      if (type === "hold.decided" && time >= opening.expires_at) {
        ledger.fail("outcomes", `The hold ${id} was decided at ${time}, after its deadline.`);
      }
      if (type === "hold.expired" && time < opening.expires_at) {
        ledger.fail("outcomes", `The hold ${id} expired at ${time}, before its deadline.`);
      }
    }
  }
  for (const id of ledger.withdrawals) {
    if (endings.of(id)[0]?.data.decision === "approve" && !voidings.has(id)) {
      ledger.fail("outcomes", `The hold ${id} was withdrawn, and its approval still stands.`);
    }
  }
}

function checkVotes({ openings, endings }, ledger) {
  const cast = new Map(ledger.votes.map((vote) => [vote.reason, vote]));
  for (const { type, data } of [...endings.values()].flat()) {
    const vote = cast.get(data.reason);
    const isSame =
      vote?.hold_id === data.hold_id &&
      vote.decision === data.decision &&
      vote.email === data.person?.email;
    if (type === "hold.decided" && !isSame) {
      ledger.fail("outcomes", `The hold ${data.hold_id} has a decision that nobody made.`);
    }
  }
  for (const { hold_id, decision, reason, reply } of ledger.votes.filter((vote) => vote.reply)) {
    const isLogged = endings.of(hold_id).some(({ data }) => data.reason === reason);
    if (isLogged !== (reply.status === 200)) {
      ledger.fail(
        "outcomes",
        `A vote on ${hold_id} was answered ${reply.status}, and is ${isLogged ? "" : "not "}its outcome.`,
      );
    }
    if (reply.status === 409) {
      ledger.count(
        "work",
        /expired/.test(reply.body.detail) ? "votes refused as late" : "votes that lost a race",
      );
    } else if (reply.body.status !== { approve: "approved", deny: "denied" }[decision]) {
      ledger.fail(
        "outcomes",
        `A vote to ${decision} ${hold_id} was answered "${reply.body.status}".`,
      );
    } else if (ledger.wasLate(reply, openings.of(hold_id)[0]?.data.expires_at)) {
      ledger.fail("outcomes", `A vote on ${hold_id} was sent after the deadline, and accepted.`);
    }
  }
}

function checkSpends({ openings, endings, spends }, ledger) {
  for (const [id, spent] of spends) {
    const [ending] = endings.of(id);
    if (spent.length > 1) {
      ledger.fail("spending", `The approval of ${id} was spent ${spent.length} times.`);
    }
    if (ending?.data.decision !== "approve" || ending.index > spent[0].index) {
      ledger.fail("spending", `The hold ${id} was spent with no approval.`);
    }
    const spentAt = spent.at(-1).clock ?? spent.at(-1).time;
    if (spentAt >= openings.of(id)[0]?.data.expires_at) {
      ledger.fail("spending", `The approval of ${id} was spent at ${spentAt}, after its deadline.`);
    }
  }
  for (const reply of ledger.decisions.filter((decision) => decision.spends)) {
    const { spends: id, body } = reply;
    if (body.decision !== "allow") {
      if (body.reason === "reeflex_hold_consumed") ledger.count("work", "second spends refused");
      if (
        body.reason === "reeflex_hold_expired" &&
        endings.of(id)[0]?.data.decision === "approve"
      ) {
        ledger.count("work", "late spends refused");
      }
      continue;
    }
    ledger.count("work", "approvals spent");
    if (spends.of(id)[0]?.data.decision_id !== body.decision_id) {
      ledger.fail(
        "spending",
        `An agent was allowed to act on ${id}, and that is not the approval's one use.`,
      );
    }
    if (ledger.wasLate(reply, openings.of(id)[0]?.data.expires_at)) {
      ledger.fail("spending", `A spend of ${id} was sent after the deadline, and allowed.`);
    }
  }
}

function checkPoller(entries, { gate, rows }, ledger) {
  const own = entries.filter(({ data }) => data.gate === gate);
  const voided = new Set(
    own.filter(({ type }) => type === "hold.voided").map(({ data }) => data.hold_id),
  );
  const read = new Set(rows.map((row) => row.log_index));
  // A void approval leaves the feed, so a poller has it only if it asked in time.
  const isDue = ({ type, index, data }) =>
    type === "hold.voided" ||
    (ENDINGS.includes(type) && (!voided.has(data.hold_id) || read.has(index)));
  const due = own
    .filter(isDue)
    .map(({ index, time, data }) =>
      [index, time, data.hold_id, data.decision ?? "expired", data.person?.email].join(" "),
    );
  const seen = rows.map((row) =>
    [row.log_index, row.resolved_ts, row.hold_id, row.decision, row.decided_by?.id].join(" "),
  );
  const position = [...due, undefined].findIndex((outcome, at) => outcome !== seen[at]);
  if (position >= 0) {
    ledger.fail(
      "feed",
      `A poller saw ${seen.length} of ${due.length} outcomes. ` +
        `In place of "${due[position] ?? "no more"}" it saw "${seen[position] ?? "no more"}".`,
    );
  }
}
