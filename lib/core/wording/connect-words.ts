// What a machine says of itself when it connects. Nothing checks it, so it is worded as a claim.
import { findAgent } from "@/lib/core/agents/registry";
import { listed } from "@/lib/core/base/numbers";
import type { EntryData } from "@/lib/core/protocol/entries";

export function agentTitle(kind: string): string {
  return findAgent(kind)?.title ?? kind;
}

/** A sentence to append. */
export function claimOf(claimed: EntryData<"agent.connected">["claimed"]): string {
  if (!claimed) return "";
  return ` By its own word it is ${agentTitle(claimed.kind)} on “${claimed.machine}”.`;
}

export function askedBy({ claimed, same_address }: EntryData<"connect_code.refused">): string {
  const agents = listed(claimed.agents.map(agentTitle), "and");
  const claim = `By its own word it is “${claimed.machine}”, with ${agents}.`;
  if (same_address === null) return `from a machine whose network address a proxy hid. ${claim}`;
  const address = same_address ? "the same network address as" : "another network address than";
  return `from a machine at ${address} their browser. ${claim}`;
}
