// An outage may leave thousands of ungoverned actions. Only those that the policy would have
// stopped are worth a message.
import type { Entry } from "@/lib/core/protocol/entries";
import type { Alert } from "./message";

export function ungovernedAlert({ type, data }: Entry<"action.ungoverned">): Alert | null {
  const { gate, agent, requester, record_id, session, would, reported } = data;
  if (would.verdict === "allow") return null;
  const { ran_at, fail_mode } = reported;
  const machine = requester ? `A machine of ${requester.email}` : "A gate's machine";
  const verdict = would.verdict === "deny" ? "denied" : "held";
  return {
    event: type,
    data: { gate, agent, record_id, would, reported: { ran_at, fail_mode } },
    title: `Reported to have run in an outage, though it would have been ${verdict}`,
    text:
      `${machine} says that it let an action run in the fail mode ${fail_mode}, while it could ` +
      `not reach the portal. No person saw it. The rule ${would.rule} would have ${verdict} it.`,
    source: agent ?? gate,
    members: requester ? [requester.id] : [],
    link: {
      text: "Open the session",
      path: `/app/gates/${gate}/session?${new URLSearchParams({ id: session })}`,
    },
  };
}
