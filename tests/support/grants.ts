// Gives and uses grants on a test portal.
import { succeeded, unique } from "./callers";
import { ask, held } from "./engine";
import { BROAD, envelope } from "./envelopes";

/** Returns a maker of calls in one new session, which are held as those of an unknown tool are. */
export function toolCalls(usual = {}) {
  const session = unique("s");
  const tool = { verb: "execute", ability: "ops/mcp__acme__frobnicate", ...BROAD };
  return (fields = {}) =>
    envelope({ ...tool, session, params: { item: unique("i") }, ...usual, ...fields });
}

export function approveWithGrant(person, { id, digest }, grant = { minutes: 15 }, more = {}) {
  const body = { decision: "approve", reason: "Checked", digest, grant, ...more };
  return person.post(`/api/v1/inbox/${id}/decision`, body);
}

/** Has `sent` held and then approved with a grant, which it returns. */
export async function granted(t, caller, sent, wish, person = t.admin) {
  return (await succeeded(approveWithGrant(person, await held(t, caller, sent), wish))).grant;
}

/** "granted", "held", or the verdict. */
export async function fateOf(caller, sent) {
  const { decision, grant } = await ask(caller, sent);
  if (grant) return "granted";
  return decision === "require_approval" ? "held" : decision;
}
