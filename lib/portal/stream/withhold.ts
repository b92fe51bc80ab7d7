// The log holds no commands, but people, gates and clients quote them in what they write. This goes
// by the names and shapes of values, so that it also covers a type of entry that is added later.
import { REMARKS } from "@/lib/core/secrets/mask-remarks";
import { PHRASE_RULE } from "@/lib/core/screening/screen-task";

export const WITHHELD = "[withheld]";

/** `why` is the portal's account of a command that it read. */
const FREE_TEXT = new Set([...REMARKS, "why"]);
/** The engine's reason for refusing a resubmission is a code. */
const REFUSAL_CODE = /^reeflex_hold_[a-z_]+$/;
/** Entries about these subjects are about no action, so their names and settings quote none. */
const ADMINISTRATION = new Set([
  "agent",
  "api_token",
  "approval_rule",
  "attestation",
  "channel",
  "connect_code",
  "gate",
  "invitation",
  "log",
  "member",
  "organisation",
  "passkey",
  "policy",
  "registration_token",
  "sso",
  "task_phrases",
  "team",
]);
/** What admins have named, within an entry about an action. */
const NAMED_BY_ADMINS = new Set(["approval_rules", "teams"]);

/** A copy of an entry's data that quotes no command or task, and the paths of what it lacks. */
export function withoutQuotedCommands(
  type: string,
  data: unknown,
): { data: unknown; withheld: string[] } {
  const withheld = new Set<string>();
  const isAboutAction = !ADMINISTRATION.has(type.split(".")[0] ?? "");

  function copy(value: unknown, path: string[]): unknown {
    if (Array.isArray(value)) return value.map((item) => copy(item, path));
    if (typeof value === "object" && value !== null) {
      const fields = Object.entries(value);
      return Object.fromEntries(fields.map(([key, item]) => [key, copy(item, [...path, key])]));
    }
    if (typeof value !== "string" || !mayQuote(value, path, isAboutAction)) return value;
    withheld.add(path.join("."));
    return WITHHELD;
  }

  return { data: copy(data, ["data"]), withheld: [...withheld] };
}

function mayQuote(text: string, path: string[], isAboutAction: boolean): boolean {
  if (text === "" || REFUSAL_CODE.test(text)) return false;
  if (path.some((key) => FREE_TEXT.has(key))) return true;
  if (!isAboutAction || path.some((key) => NAMED_BY_ADMINS.has(key))) return false;
  // A gate may send any words as its verb, rule or ids. A phrase's rule has the task's own words.
  return /\s/.test(text) || text.startsWith(PHRASE_RULE);
}
