import { findAgent } from "@/lib/core/agents/registry";
import { UNNAMED_AGENT } from "@/lib/core/protocol/base-pack";
import { MCP_NAMESPACE } from "@/lib/core/protocol/mcp-proxy";
import { quotedName } from "./headline/show-name";
import { codeSegments, segmentsToText } from "./segments";

export interface Asker {
  /** From `personNames`. The portal knows them by the credential that asked. */
  person: string | null;
  system: string | null;
  agentId: string | null;
  gateName: string;
  repository: string | null;
}

/** "Ana's Claude Code, in acme/shop" */
export function askerWords({ person, system, agentId, gateName, repository }: Asker): string {
  const agent = agentName(system, agentId);
  const where = repository ? `, in ${repository}` : "";
  if (person) return `${person}'s ${agent ?? "agent"}${where}`;
  return `${agent ?? "An agent"} on ${gateName}${where}`;
}

/** By member id. An address stands whole unless its first part is a word that only one member has. */
export function personNames(members: { id: string; email: string }[]): Map<string, string> {
  const firstPart = (email: string): string => email.slice(0, email.lastIndexOf("@")).toLowerCase();
  const owners = new Map<string, Set<string>>();
  for (const { email } of members) {
    owners.set(firstPart(email), (owners.get(firstPart(email)) ?? new Set<string>()).add(email));
  }
  return new Map(
    members.map(({ id, email }) => {
      const part = firstPart(email);
      const isName = /^[a-z]{2,}$/.test(part) && owners.get(part)?.size === 1;
      return [id, isName ? part.charAt(0).toUpperCase() + part.slice(1) : email];
    }),
  );
}

/** Our clients' ids are `agent:<kind>/<role>/<session>`, of which only the kind is a name. */
function agentName(system: string | null, agentId: string | null): string | null {
  const known = findAgent(system ?? undefined);
  if (known) return known.title;
  const isOurs = system !== null && agentId?.startsWith(`agent:${system}/`);
  if (isOurs && system === UNNAMED_AGENT) return null;
  if (isOurs && system === MCP_NAMESPACE) return "MCP client";
  if (isOurs && system === "python") return "Python agent";
  const name = isOurs ? system : agentId?.replace(/^agent:/, "");
  return name ? quotedName(segmentsToText(codeSegments(name, []))) : null;
}
