// Holds what the callers with a key were told against the log. Each key has a session of its own.
import { groupBy } from "./check-records";

export function checkKeys(entries, ledger) {
  const openings = groupBy(entries, ["hold.opened"], (data) => data.session);
  const decisions = groupBy(entries, ["decision.made"], (data) => data.session);
  for (const { gate, session, replies } of ledger.keyed) {
    const fail = (what) => ledger.fail("keys", `The key of ${session} ${what}.`);
    const logged = (verdict) =>
      decisions.of(session).filter(({ data }) => data.verdict === verdict);
    const opened = openings.of(session);
    const asked = logged("require_approval").length;
    if (opened.length !== 1 || asked !== 1) {
      fail(`has ${opened.length} holds, and was logged as held ${asked} times`);
    }
    const opening = opened[0]?.data;
    const stray = replies.find(({ body }) => opening?.gate !== gate || !describes(body, opening));
    if (stray) {
      fail(`was answered ${JSON.stringify(stray.body)}, and opened ${JSON.stringify(opening)}`);
    }
    const allowed = replies.filter(({ body }) => body.decision === "allow");
    if (allowed.length > 1 || logged("allow").length > 1) fail("was allowed more than once");
    if (allowed.some(({ spend }) => !spend)) fail("was allowed when it only asked");
    const later = replies.filter(({ sentAt }) => sentAt > (allowed[0]?.answeredAt ?? Infinity));
    if (later.some(({ body }) => body.hold_status !== "consumed")) {
      fail("was not called used after its use");
    }
    ledger.count("work", "keyed calls allowed", allowed.length);
    ledger.count(
      "work",
      "used keys refused",
      replies.filter(({ body }) => body.decision === "deny" && body.hold_status === "consumed")
        .length,
    );
  }
}

/**
 * Only a reply that says "held" repeats the opening's decision. The others are decisions of their
 * own, and even a first reply may be one, since setting the clocks back ends a hold at once.
 */
function describes({ decision, decision_id, hold_id, expires_ts }, opening) {
  return (
    hold_id === opening.hold_id &&
    Date.parse(expires_ts) === Date.parse(opening.expires_at) &&
    (decision !== "require_approval" || decision_id === opening.decision_id)
  );
}
