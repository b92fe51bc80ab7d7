// Holds what the callers under a grant were told against the log. Each grant has its own session.
import { groupBy } from "./check-records";
import { GRANT_USES } from "./grant-work";

export function checkGrants(entries, ledger) {
  const given = groupBy(entries, ["grant.given"], (data) => data.session);
  const ended = groupBy(entries, ["grant.ended"], (data) => data.grant);
  const decisions = groupBy(entries, ["decision.made"], (data) => data.session);
  for (const { session, replies, revokedAt } of ledger.grants) {
    const fail = (what) => ledger.fail("grants", `The grant of ${session} ${what}.`);
    const [grant, again] = given.of(session);
    const [ending, endedAgain] = ended.of(grant?.data.grant);
    if (again || endedAgain) fail("was given or ended twice");
    const uses = decisions.of(session).filter(({ data }) => data.verdict === "allow");
    if (uses.length > GRANT_USES) fail(`was used ${uses.length} times`);
    for (const [position, { index, time, clock = time, data }] of uses.entries()) {
      const isInOrder = data.grant?.id === grant?.data.grant && data.grant?.use === position + 1;
      const isLive = index < (ending?.index ?? Infinity) && clock < grant?.data.expires_at;
      if (!isInOrder || !isLive) fail(`did not cover entry ${index}`);
    }
    const allowed = replies.filter(({ body }) => body.decision === "allow");
    if (allowed.some(({ isOutside }) => isOutside)) fail("allowed a worse action");
    if (allowed.some(({ sentAt }) => sentAt > revokedAt)) fail("was used after it was revoked");
    ledger.count("work", "grants used up in a race", Number(uses.length === GRANT_USES));
    ledger.count("work", "grants revoked", Number(ending?.data.cause === "revoked"));
  }
}
