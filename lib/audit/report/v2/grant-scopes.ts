// Works each scope's hash out again, as far as the bundle has the envelopes.
import type { Bytes } from "@/lib/core/base/bytes";
import { scopeHash, scopeOf } from "@/lib/core/grants/scope";
import type { Entry } from "@/lib/core/protocol/entries";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import { type Reach, reaches } from "@/lib/core/protocol/grant";
import type { KeptEnvelope } from "../version";

const UNDECIDED_ENDINGS = ["hold.expired", "hold.withdrawn", "hold.resolved_at_gate"];

export class GrantScopes {
  /** For each hold that could still give a grant. Hashes stand in for envelopes, to save memory. */
  readonly #holds = new Map<string, { salt: Bytes; hashes: Map<Reach, string> }>();
  /** `salt` is null if the bundle lacks the envelope of the grant's hold. */
  readonly #grants = new Map<string, { reach: Reach; salt: Bytes | null }>();

  /** Takes each entry that passed the other checks. Returns what is wrong with it, or null. */
  take(entry: Entry, kept: KeptEnvelope | null): string | null {
    const { type, data } = entry;
    if (type === "hold.opened" && kept) this.#open(data, kept);
    if (type === "hold.decided" && !data.grant) this.#holds.delete(data.hold);
    if ("hold" in data && data.hold && UNDECIDED_ENDINGS.includes(type)) {
      this.#holds.delete(data.hold);
    }
    if (type === "grant.given" && !this.#give(data)) {
      return `Entry ${entry.index} gives a grant for another scope than its hold's call has.`;
    }
    if (type === "decision.made" && kept && !this.#isInScope(data, kept)) {
      return `Entry ${entry.index} uses a grant for a call that lies outside its scope.`;
    }
    return null;
  }

  #open(
    { hold, gate, engine, session }: Entry<"hold.opened">["data"],
    { salt, text }: KeptEnvelope,
  ): void {
    if (!engine || session === null) return;
    const envelope = parseExact(text) as ExactObject;
    const hashes = new Map<Reach, string>();
    for (const reach of reaches) {
      const scope = scopeOf(envelope, reach, { gate, agent: engine.agent, session });
      if (scope !== null) hashes.set(reach, scopeHash(salt, scope));
    }
    this.#holds.set(hold, { salt, hashes });
  }

  /** Returns false if the hold's envelope gives another hash. */
  #give({ grant, hold, reach, scope_hash }: Entry<"grant.given">["data"]): boolean {
    const held = this.#holds.get(hold);
    this.#holds.delete(hold);
    this.#grants.set(grant, { reach, salt: held?.salt ?? null });
    return !held || held.hashes.get(reach) === scope_hash;
  }

  /** Even without the salt, a call shows whether it can have a scope of that reach. */
  #isInScope(data: Entry<"decision.made">["data"], { text }: KeptEnvelope): boolean {
    const grant = data.grant && this.#grants.get(data.grant.id);
    if (!grant) return true;
    const scope = scopeOf(parseExact(text) as ExactObject, grant.reach, data);
    if (scope === null) return false;
    return grant.salt === null || scopeHash(grant.salt, scope) === data.grant?.scope_hash;
  }
}
