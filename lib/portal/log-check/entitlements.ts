import {
  type Entry,
  type EntryData,
  type EntryType,
  SINGLE_SIGN_ON,
} from "@/lib/core/protocol/entries";
import { type Permission, type Role, roleMay } from "@/lib/core/protocol/permissions";
import { Broken } from "./broken";

const GRANTS: EntryType[] = [
  "invitation.created",
  "member.role_changed",
  "member.teams_changed",
  "member.removed",
  "team.created",
  "team.removed",
  "sso.configured",
  "sso.removed",
];

/**
 * A row can be changed, used and put back, so each use of a role is held against what the log said
 * at that moment.
 */
export class Entitlements {
  readonly #members = new Map<string, { email: string; role: Role }>();
  readonly #invitations = new Map<string, { email: string; role: Role }>();
  #sso: EntryData<"sso.configured"> | null = null;

  /** Takes every entry, in order. */
  replay(entry: Entry): void {
    const { index, actor, type, data } = entry;
    if (type === "hold.decided" && !this.#may(data.person.id, data.person.email, data.decision)) {
      throw new Broken(
        index,
        `Entry ${index} is a decision by someone whom the log does not show as an admin or reviewer at that point.`,
      );
    }
    // Otherwise a borrowed role could be used to grant a lasting one.
    if (
      GRANTS.includes(type) &&
      actor.type === "user" &&
      !this.#may(actor.id, actor.name, "manage_members")
    ) {
      throw new Broken(
        index,
        `Entry ${index} is a change of access by someone whom the log does not show as an admin at that point.`,
      );
    }
    if (
      type === "passkey.enrolled" &&
      (actor.id !== data.member.id || this.#members.get(actor.id)?.email !== data.member.email)
    ) {
      throw new Broken(
        index,
        `Entry ${index} adds a passkey for someone whom the log does not show as the member who added it.`,
      );
    }
    if (
      actor.type === SINGLE_SIGN_ON.type &&
      actor.id === SINGLE_SIGN_ON.id &&
      !this.#followsFromSso(entry)
    ) {
      throw new Broken(
        index,
        `Entry ${index} is a change by single sign-on that its settings at that point do not give.`,
      );
    }
    if (type === "sso.configured" || type === "sso.removed") {
      this.#sso = type === "sso.configured" ? data : null;
    }
    if (type === "member.joined" && data.invitation !== null) {
      const invited = this.#invitations.get(data.invitation);
      if (invited?.email !== data.member.email || invited.role !== data.role) {
        throw new Broken(
          index,
          `Entry ${index} admits a member whom no open invitation names in that role.`,
        );
      }
      this.#invitations.delete(data.invitation);
    }
    if (type === "invitation.created") {
      this.#invitations.set(data.invitation, { email: data.email, role: data.role });
    }
    if (type === "invitation.withdrawn") this.#invitations.delete(data.invitation);
    if (type === "member.joined") {
      this.#members.set(data.member.id, { email: data.member.email, role: data.role });
    }
    if (type === "member.role_changed") {
      this.#members.set(data.member.id, { email: data.member.email, role: data.to });
    }
    if (type === "member.removed") this.#members.delete(data.member.id);
  }

  /** Which groups someone had is not logged, so this asks only whether some group could give it. */
  #followsFromSso({ type, data }: Entry): boolean {
    if (!this.#sso) return false;
    const { issuer, groups } = this.#sso;
    if (type === "member.sso_linked") return data.issuer === issuer;
    if (type === "member.joined") {
      return data.invitation !== null || groups.some(({ role }) => role === data.role);
    }
    if (type === "member.role_changed") return groups.some(({ role }) => role === data.to);
    if (type === "member.teams_changed") {
      return data.to.every(
        (team) => data.from.includes(team) || groups.some(({ teams }) => teams.includes(team)),
      );
    }
    return true;
  }

  #may(id: string, email: string | undefined, permission: Permission): boolean {
    const member = this.#members.get(id);
    return member !== undefined && member.email === email && roleMay(member.role, permission);
  }
}
