import { anyOf } from "@/lib/core/base/patterns";
import type { ExactJson, ExactObject } from "@/lib/core/protocol/exact-json";
import { argumentsOf, hasSuspect } from "./other-arguments";

const RECIPIENT_KEYS = ["to", "cc", "bcc", "recipient", "recipients", "channel"];
const LIKE_A_RECIPIENT = anyOf([
  /\b(to|cc|dest|hosts?|href|targets?|ur[il]s?)\b/,
  /bcc|recipient|receiver|channel|destination|endpoint|webhook|forward|audience/,
  /(mails?|address(es)?|phones?|phone numbers?)$/,
]);
/** A mail address, a URL or a telephone number. */
const ADDRESS = /[^\s@]@[^\s@]|[a-z]:\/\/|^\+\d[\d ().-]{6}/i;
/** The longest mail address. */
const SHORT_TEXT = 320;

/**
 * All of a send's recipients or none, since naming some would pass for naming all. `target` is the
 * one that the gate named.
 */
export function recipientsOf(envelope: ExactObject, target: string | null): string[] {
  const all = argumentsOf(envelope);
  const listed = RECIPIENT_KEYS.flatMap((key) => all.filter(([name]) => name.toLowerCase() === key))
    .flatMap(([, value]): ExactJson[] | ExactJson => value ?? [])
    .filter((recipient) => recipient !== "");
  if (!listed.every((recipient) => typeof recipient === "string")) return [];
  // A target that is not among them may be one more, or only a name for them.
  if (target !== null && listed.length > 0 && !listed.includes(target)) return [];
  const recipients = target !== null && listed.length === 0 ? [target] : listed;
  const others = all.filter(([name]) => !RECIPIENT_KEYS.includes(name.toLowerCase()));
  return hasSuspect(others, { key: LIKE_A_RECIPIENT, isSuspectText: isAddress, said: recipients })
    ? []
    : recipients;
}

/**
 * A long text is a message, which may well mention an address, unless it starts as a list of them
 * does.
 */
function isAddress(value: string): boolean {
  const text = value.trim();
  return ADDRESS.test(
    text.length <= SHORT_TEXT ? text : text.slice(0, SHORT_TEXT).replace(/\s[^]*/, ""),
  );
}
