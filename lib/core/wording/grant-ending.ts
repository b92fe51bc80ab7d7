import type { EntryData } from "@/lib/core/protocol/entries";
import type { GrantEndCause } from "@/lib/core/protocol/grant";

export const GRANT_END_WORDS: Record<Exclude<GrantEndCause, "revoked">, string> = {
  denial: "a reviewer denied an action in its scope",
  pause: "its agent was paused",
  restore: "the database was restored from a backup",
  clock: "the portal's clock was set back",
  credential: "its agent's credential ended",
  gate: "its gate was revoked",
  erasure: "its hold's command was erased",
  giver: "someone who gave it lost the right, or the passkey or token that they gave it with",
  rule: "a newer rule forbids it, or asks more of its action",
};

/** `grant` is how the sentence names it, in lower case. */
export function grantEndingWords(
  { cause, reason }: EntryData<"grant.ended">,
  actor: string,
  grant: string,
): string {
  if (cause === "revoked") return `${actor} revoked ${grant}${reason ? `: “${reason}”` : "."}`;
  return `The portal ended ${grant}, because ${GRANT_END_WORDS[cause]}.`;
}
