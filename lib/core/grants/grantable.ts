// Which calls can have a grant at all, and of what reach. It asks the pricer, as a scope must not.
import type { Action } from "@/lib/core/policy/read-action";
import { priceEnvelope } from "@/lib/core/pricing/price-envelope";
import { reportedPlace } from "@/lib/core/pricing/reported-place";
import { BOUNDLESS } from "@/lib/core/protocol/base-pack";
import { textAt, valueAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { Reach } from "@/lib/core/protocol/grant";
import { partsNotShown } from "@/lib/core/protocol/not-shown";
import { reportedFiles } from "@/lib/core/protocol/reported-files";
import { moneyWords } from "@/lib/core/wording/action-sentence";
import { argumentsOf, hasSuspect } from "@/lib/core/wording/other-arguments";
import { costOf } from "./risk";

/** Only `amount` counts towards a grant's money, so a sum under another name must not vary. */
const UNCOUNTED_MONEY = /\b(amounts?|cents|prices?|totals?)\b/;

/** Why no grant can come of this held action, or null. */
export function whyNotGrantable(envelope: ExactObject, action: Action): string | null {
  if (asksForPerson(action)) {
    return "Its caller asked for a person, or it could change the gate, so a person must see it each time.";
  }
  if (partsNotShown(envelope).length > 0) return "A part of this action cannot be shown.";
  if (runsUnseenCode(envelope, action)) {
    return "It runs a script that cannot be shown, and that could differ the next time.";
  }
  return hidesMoney(envelope, action) ? "The money that it moves cannot be read." : null;
}

/** The default comes first. A call has only those for which it also has a scope. */
export function reachesFor(envelope: ExactObject, action: Action): Reach[] {
  const isUnknown = textAt(envelope, "context", "danger_signature") === "unknown_tool";
  const isVague = isUnknown || textAt(envelope, "target", "ref") === null;
  const order: Reach[] = isVague ? ["tool", "target", "command"] : ["target", "command", "tool"];
  return order.filter((reach) => mayHaveReach(envelope, action, reach));
}

/**
 * A client leaves out a script's text until it is asked for details. The scope has the script's
 * hash, so the text is the one that the approver saw.
 */
export function mayBeCovered(envelope: ExactObject, action: Action, reach: Reach): boolean {
  const isWhole =
    partsNotShown(envelope).every(({ kind }) => kind === "files") &&
    reportedFiles(envelope).every(({ omitted }) => !omitted);
  const isPlain = isWhole && !asksForPerson(action) && !hidesMoney(envelope, action);
  return isPlain && mayHaveReach(envelope, action, reach);
}

/** A price has one worst part, behind which a statement or a secret's path could hide. */
function mayHaveReach(envelope: ExactObject, action: Action, reach: Reach): boolean {
  if (reach === "command") return true;
  const { effects = [], tool } = action;
  // The policy may know that a tool runs commands, where its names do not tell.
  if (tool?.logged.is === "like_bash" || hasUncountedAmount(envelope, action)) return false;
  if (reach === "target") return effects.every(({ origin }) => origin === undefined);
  const others = argumentsOf(envelope).filter(([key]) => key !== "amount");
  return effects.length === 0 && !hasSuspect(others, { key: UNCOUNTED_MONEY });
}

/** A wider scope leaves `amount` to the grant's money, which cannot bound one such as "all". */
function hasUncountedAmount(envelope: ExactObject, action: Action): boolean {
  return (valueAt(envelope, "params", "amount") ?? null) !== null && !costOf(action)?.amount;
}

/** A payment with no plain `amount`, such as a refund in full, could be of any size. */
function hidesMoney(envelope: ExactObject, action: Action): boolean {
  const { judged, correction, effects = [] } = action;
  const readings = [judged, correction?.described.judged, ...effects];
  const amount = costOf(action)?.amount ?? 0;
  const pays = readings.some((reading) => reading?.verb === "transact");
  return amount >= BOUNDLESS || (pays && (amount === 0 || moneyWords(envelope) === null));
}

function asksForPerson({ isRequested, correction }: Action): boolean {
  return isRequested || correction?.described.isRequested === true;
}

/** The signatures of code that is fetched or put together only when the command runs. */
const UNSEEN_CODE = /^unknown_(command|pipe|program|script|patch|sql|size|syntax)$/;

function runsUnseenCode(envelope: ExactObject, { effects = [] }: Action): boolean {
  if (effects.some(({ signature }) => UNSEEN_CODE.test(signature))) return true;
  // Our clients report the files that they find, and always the home folder.
  if (textAt(envelope, "context", "home") !== null) return false;
  const reported = new Set(reportedFiles(envelope).map(({ path }) => path));
  const wanted: string[] = [];
  const note = (path: string): null => {
    wanted.push(path);
    return null;
  };
  priceEnvelope(envelope, { ...reportedPlace(envelope), files: { read: note, bind: note } });
  return wanted.some((path) => !reported.has(path));
}
