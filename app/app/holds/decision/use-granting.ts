import { useState } from "react";
import type { GrantOffer, GrantWish, OfferedScope } from "@/lib/core/protocol/grants-api";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";

export interface GrantChoice {
  minutes: number;
  reach: OfferedScope["reach"];
}

/** A hold with a chosen grant, and the waiting holds that it would cover. */
export interface CoveredSet {
  from: string;
  ids: string[];
  grant: GrantChoice;
}

export interface Granting {
  offer: GrantOffer;
  /** Null unless the reviewer has chosen a grant, and it is still on offer. */
  chosen: { minutes: number; scope: OfferedScope } | null;
  /** What the decision sends. It names the very scope that was shown. */
  wish: GrantWish | undefined;
  choose(choice: GrantChoice | null): void;
}

/** Null until `hold` is known. A scope that leaves the offer gives way to none, never another. */
export function useGranting(hold: HoldDetail | undefined, first?: GrantChoice): Granting | null {
  const [choice, choose] = useState(first ?? null);
  if (!hold) return null;
  const offer = hold.grant_offer;
  const none = { offer, chosen: null, wish: undefined, choose };
  if (!choice || "refused" in offer) return none;
  const scope = offer.scopes.find(({ reach }) => reach === choice.reach);
  if (!scope) return none;
  return {
    offer,
    chosen: { minutes: choice.minutes, scope },
    wish: { ...choice, uses: offer.uses, scope_hash: scope.scope_hash },
    choose,
  };
}
