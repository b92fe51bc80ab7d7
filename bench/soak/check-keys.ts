// Holds what the callers with a key were told against the log. Each key has a session of its own.
import { groupBy } from "./check-records";

export function checkKeys(entries, ledger) {
  const openings = groupBy(entries, ["hold.opened"], (data) => data.session);
  const decisions = groupBy(entries, ["decision.made"], (data) => data.session);
  for (const { session, replies } of ledger.keyed) {
    const fail = (what) => ledger.fail("keys", `The key of ${session} ${what}.`);
    const logged = (verdict) =>
      decisions.of(session).filter(({ data }) => data.verdict === verdict);
    const opened = openings.of(session);
    const asked = logged("require_approval").length;
    if (opened.length !== 1 || asked !== 1) {
      fail(`has ${opened.length} holds, and was logged as held ${asked} times`);
    }
    if (replies.some(({ body }) => body.hold_id !== opened[0]?.data.hold_id)) {
      fail("was answered with another hold");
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
