// Which gates take connect codes. None does until an admin says so.
import { userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Commit } from "@/lib/portal/log/commit";
import { defineSetting } from "@/lib/portal/log/read-settings";
import { withdrawRegistrationTokens } from "./end-access";

/** Their ids. A revoked gate may be among them. */
export const CODE_GATES = defineSetting(["gate.codes_set"], (entries): ReadonlySet<string> => {
  const gates = new Set<string>();
  for (const { data } of entries) {
    if (data.enabled) gates.add(data.gate);
    else gates.delete(data.gate);
  }
  return gates;
});

/** Agents that have connected stay. A machine that is confirmed, but not yet connected, is shut out. */
export async function setCodes(
  commit: Commit,
  by: Person,
  { id, name }: { id: string; name: string },
  enabled: boolean,
): Promise<void> {
  commit.append("gate.codes_set", userActor(by), { gate: id, name, enabled });
  if (enabled) return;
  const fromCodes = { gateId: id, machine: { not: null } };
  await withdrawRegistrationTokens(commit, userActor(by), fromCodes, "requested");
}
