import type { GrantOffer, GrantWish } from "@/lib/core/protocol/grants-api";
import type { DecidedHold } from "@/lib/core/protocol/deciding-api";
import { withLocalTimes } from "@/lib/core/system/local-times";
import { grantLengthWords } from "@/lib/core/wording/grant-length";

/** The line to read before confirming, and the wish that names that very scope, if there is one. */
export function offeredGrant(
  offer: GrantOffer | undefined,
  minutes: number,
): { line: string; wish?: GrantWish } {
  if (!offer) return { line: "No grant can be given. This portal knows nothing of grants." };
  if ("refused" in offer) return { line: `No grant can be given. ${offer.refused}` };
  const [scope] = offer.scopes;
  if (!scope) return { line: "No grant can be given." };
  return {
    line: `Grant: ${scope.sentence} It lasts for ${grantLengthWords(minutes)}, unless revoked.`,
    wish: { minutes, uses: offer.uses, reach: scope.reach, scope_hash: scope.scope_hash },
  };
}

export function grantResultLine({ grant, status }: DecidedHold, url: string): string {
  if (grant) {
    const until = withLocalTimes(grant.expires_at);
    return `The grant lasts until ${until}. To revoke it: ${url}/app/grants/${grant.id}`;
  }
  return status === "pending"
    ? "The grant arises only if every other approver gives it too."
    : "No grant arose: one needs every approver to give the same.";
}
