// Whether what ran is what was asked. A spend is compared more strictly, since it comes before the
// run. A run may delete its files, edit its script or change the branch, and so change its price.
import { bindsPlace, commandOf, envelopeHash, placeOf, textAt } from "@/lib/core/protocol/envelope";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { shortenEnvelope } from "@/lib/core/protocol/shorten-envelope";
import { finderFor, maskEnvelope } from "@/lib/core/secrets/envelope-secrets";

/** `kept` may be the short, masked form that is kept of an action that nobody had to review. */
export function isSameAction(kept: ExactObject, ran: ExactObject): boolean {
  const asked = requestText(kept);
  return (
    asked === requestText(ran) ||
    asked === requestText(maskEnvelope(shortenEnvelope(ran), finderFor(ran)))
  );
}

/** Where a program describes its own action, that description is part of what it asks. */
function requestText(envelope: ExactObject): string {
  const isPriced =
    commandOf(envelope) !== null || textAt(envelope, "context", "danger_signature") !== null;
  const folder = placeOf(envelope).find(({ name }) => name === "Folder");
  return compactJson([
    isPriced ? textAt(envelope, "action", "ability") : envelopeHash(envelope),
    textAt(envelope, "target", "environment"),
    envelope.params ?? {},
    commandOf(envelope),
    bindsPlace(envelope) ? (folder?.value ?? null) : null,
  ]);
}
