// The allowing rule that stands for a row of holds, and what an admin must know to judge it.
import { groupBy } from "@/lib/core/base/group-by";
import { number } from "@/lib/core/base/numbers";
import { isCustomRule, RULES } from "@/lib/core/protocol/base-pack";
import type { Suggestion } from "@/lib/core/protocol/insights-api";
import type { CountedHold } from "./read-holds";

export interface Scope {
  /** Completes "Allows …". */
  what: string;
  /** The start of the rule's id. */
  name: string;
  /** All must hold. Null if nothing that a rule reads picks the row out. */
  conditions: string[] | null;
  note: string;
}

const LONGEST_CONDITION = 4096;
const LONGEST_NAME = 200;

const GRAVE = 'reversibility == "irreversible" && environment == "production"';
const BROAD = `${GRAVE} && blast_radius == "broad"`;
const ASSUMED = 'guessed.exists(axis, axis in ["reversibility", "blast_radius", "environment"])';

/** The rules that a condition can restate exactly. */
const RESTATED = new Map<string, string[]>([
  [RULES.broad, [BROAD, `!${ASSUMED}`]],
  [RULES.unclassified, [BROAD, ASSUMED]],
]);

/** The rules that read what a condition cannot, each with the setting that changes it alone. */
const TUNED = new Map<string, { setting: string; conditions: string[] }>([
  [RULES.deletions, { setting: "the budget for deletions", conditions: [] }],
  [RULES.cumulative, { setting: "the budgets", conditions: [] }],
  [RULES.gateMoney, { setting: "the gate’s limit on money", conditions: [] }],
  [RULES.protectedPath, { setting: "the protected paths", conditions: [GRAVE] }],
  [
    RULES.authority,
    { setting: "the authority words", conditions: ['environment == "production"'] },
  ],
]);

/** A CEL string of plain ASCII, so that no name can end it or hide a character in it. */
export function celString(text: string): string {
  const escaped = text.replace(/["\\]|[^ -~]/gu, (character) => {
    if (character === '"' || character === "\\") return `\\${character}`;
    const code = (character.codePointAt(0) as number).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
  return `"${escaped}"`;
}

export function shortened(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME).toWellFormed()}…` : name;
}

/** `calls` are the tools and verbs that the rule was seen to hold. */
export function scopeOfRule(rule: string, calls: { tool: string; verb: string }[]): Scope {
  const named = { what: `what ${rule} holds`, name: rule.slice(rule.indexOf("/") + 1) };
  const tuned = TUNED.get(rule);
  if (!tuned) {
    const note = "It switches this rule off, and lifts the budgets for the same actions.";
    return { ...named, conditions: RESTATED.get(rule) ?? null, note };
  }
  const pairs = new Set(
    calls.map(({ tool, verb }) => `(ability == ${celString(tool)} && verb == ${celString(verb)})`),
  );
  const conditions = [`(${[...pairs].join(" || ")})`, ...tuned.conditions, `!(${BROAD})`];
  return {
    ...named,
    conditions: pairs.size > 0 ? conditions : null,
    note:
      "No condition can single out this reason. The draft keeps to the tools and verbs that were " +
      "held, and to actions that are not broad, but lifts their other built-in holds too. " +
      `Changing ${tuned.setting} is narrower.`,
  };
}

/** `gateLabel` is given if the row is about one gate. */
export function suggestRule(
  { what, name, conditions, note }: Scope,
  holds: CountedHold[],
  gateLabel: string | null,
): Suggestion {
  const firm = groupBy(holds, whyFirm);
  const isLiftable = firm.delete(null);
  const notes = [...firm].map(
    ([why, { length }]) =>
      `An allowing rule cannot lift ${number(length)} of these ${number(holds.length)}: ${why}`,
  );
  if (!isLiftable) return { rule: null, notes };
  const ofGate = gateLabel === null ? [] : [`gate == ${celString(gateLabel)}`];
  const when = conditions && [...conditions, ...ofGate].join(" && ");
  if (when === null || when.length > LONGEST_CONDITION) {
    const why = when === null ? "their tools are not known" : "its condition would be too long";
    return { rule: null, notes: [...notes, `No rule is drafted, since ${why}.`] };
  }
  const slug = name.toLowerCase().replace(/[^a-z0-9]+/g, "_");
  const rule = {
    id: `allow_${slug}`.slice(0, 56).replace(/_$/, ""),
    effect: "allow" as const,
    description: `Allows ${shortened(what)}${gateLabel === null ? "" : `, on ${shortened(gateLabel)}`}.`,
    when,
  };
  return { rule, notes: [note, ...denialNotes(holds), ...notes] };
}

/** The strongest reason against a draft, which its replay does not show. */
function denialNotes(holds: CountedHold[]): string[] {
  const denied = holds.filter((hold) => hold.outcome === "denied" && whyFirm(hold) === null);
  if (denied.length === 0) return [];
  return [
    `People denied ${number(denied.length)} of these ${number(holds.length)}. ` +
      "With this rule, nobody would have been asked about those.",
  ];
}

/** Why no allowing rule lifts this hold, or null. It follows `isFirm` in the judge. */
function whyFirm({ matched }: CountedHold): string | null {
  if (matched === null) return "a gate sent them, and this policy did not decide them.";
  if (matched.includes(RULES.requested)) {
    return "the caller asked for a person, or the action touches the gate.";
  }
  if (matched.includes(RULES.systemic)) return "they may affect a whole production system.";
  const other = matched.find((rule) => !RESTATED.has(rule) && !TUNED.has(rule));
  if (other === undefined) return null;
  return isCustomRule(other)
    ? `your own rule ${other} holds them, so change that one.`
    : `${other} outranks it.`;
}
