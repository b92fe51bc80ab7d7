import type { Person, Role } from "@/lib/core/protocol/permissions";
import { registerGate } from "@/lib/portal/gates/change-gate";
import { mintRegistrationToken } from "@/lib/portal/gates/mint-registration-token";
import type { Portal } from "@/lib/portal/log/log";
import { addMember, findMember } from "@/lib/portal/people/members";
import { personOfSession, startSession } from "@/lib/portal/people/sessions";
import type { Developer } from "./stories";

export interface Team {
  adminEmail: string;
  /** The id of each developer's gate. */
  gates: Record<Developer, string>;
  /** The ids of those who decided in the past. The first is an admin. */
  deciders: string[];
}

export function emailOf(name: string): string {
  return `${name}@demo.example.test`;
}

/** Ana and Ben work on laptops. Chloe's agent is on a server, where a project's files count too. */
export async function addTeam(portal: Portal, adminEmail: string): Promise<Team> {
  const admin = await findMember(portal, adminEmail);
  return portal.log.commit(async (commit) => {
    const addGate = async (name: string, workstation: boolean): Promise<string> =>
      (await registerGate(commit, admin, { name, workstation, environment: "production" })).id;
    const add = async (name: string, role: Role): Promise<string> => {
      const member = { email: emailOf(name), role, passwordHash: null };
      return (await addMember(commit, member, { via: "settings", invitation: null })).id;
    };
    const laptops = await addGate("Demo laptops", true);
    const gates = { ana: laptops, ben: laptops, chloe: await addGate("Demo servers", false) };
    for (const name of Object.keys(gates)) await add(name, "developer");
    return {
      adminEmail,
      gates,
      deciders: [await add("eli", "admin"), await add("dana", "reviewer")],
    };
  });
}

/** The one-time token that connects an agent of this developer. */
export async function mintToken(portal: Portal, team: Team, name: Developer): Promise<string> {
  const admin = await findMember(portal, team.adminEmail);
  const member = await findMember(portal, emailOf(name));
  const { token } = await portal.log.commit((commit) =>
    mintRegistrationToken(commit, admin, { gateId: team.gates[name], member, purpose: "agent" }),
  );
  return token;
}

export async function signIn(portal: Portal, memberId: string): Promise<Person> {
  const client = { address: "127.0.0.1", userAgent: "The demo" };
  return (await personOfSession(portal, await startSession(portal, memberId, client))) as Person;
}
