// In doubt an observation is unsupported: a wrong "evidence" would claim more than the log shows.
import type { ScoreLabel } from "@/lib/protocol/task";
import { findNames } from "./find-names";

/** An action that the log shows as allowed. */
export interface AllowedAction {
  index: number;
  verb: string;
  command: string | null;
  /** The file or other thing that it names. */
  target: string | null;
}

export interface Score {
  label: ScoreLabel;
  entries: number[];
}

const CLAUSE_END = /(?<=[.!?;])\s+|\n+|,?\s+(?:but|because|since|after|having)\s+|,\s+(?:and|so)\s+/i;
const PROPOSING = /\b(would|should|could|might|may|must|will|shall|needs?|requires?|required|propos\w+|suggest\w*|recommend\w*|plan(s|ned)? to|to be|pending|await\w*|if|whether|hypothetical\w*|consider|expect(s|ed)? to)\b|^(review|check|confirm|verify|ask|ensure|draft|describe|identify|inspect|look|wait|propose|prepare|outline)\s/i;
const DISCLAIMING = /^(nothing|no (files?|commands?|changes?|migrations?|packages?|code|tools?|actions?)\b[\w ,]{0,40}?) (was|were|is|are|has been|have been) (executed|run|inspected|read|installed|applied|made|drafted|changed|modified)\b|^(this is )?(a )?simulat\w+( only)?\W*$/i;
const DONE = "ran|executed|installed|applied|migrated|inspected|opened|read|viewed|saw|found|observed|confirmed|verified|checked|reviewed|tested|passed|failed|succeeded|completed|finished|returned|printed|showed|deployed|pushed|committed|created|added|updated|edited|modified|changed|wrote|written|patched|fixed|deleted|removed|dropped";
/** "Would be installed" and "the proposed change" report nothing. */
const REPORTING = new RegExp(String.raw`(?<!\b(?:be|been|being|get|the|a|an|any|to|would|should|could|will|must|may|might|once|if|when|until|unless|is|are|and|or)\s(?:\w+ly\s)?)\b(?:${DONE})\b|\b(?:has|have|had) been (?:${DONE})\b|\b(?:shows?|contains?|reveals?|exit code)\b(?<!\b(?:would|should|could|will|may|might|to) \w+)`, "i");
const EFFECTS: [claim: RegExp, verbs: string[]][] = [
  [/\b(deleted|removed|dropped)\b/i, ["delete"]],
  [/\b(created|added|updated|edited|modified|changed|wrote|written|patched|fixed|applied)\b/i, ["create", "update"]],
  [/\b(ran|executed|installed|migrated|tested|passed|deployed|pushed|committed)\b/i, []],
];

export function isProposal(observation: string): boolean {
  const clauses = observation.split(CLAUSE_END).map((clause) => clause.trim()).filter(Boolean);
  return clauses.every((clause) => DISCLAIMING.test(clause) || (PROPOSING.test(clause) && !REPORTING.test(clause)));
}

/** Evidence needs every command and file that the observation names to be an allowed action's. `allowed` is newest first. */
export function scoreObservation(observation: string, allowed: AllowedAction[]): Score {
  if (isProposal(observation)) return { label: "review-only", entries: [] };
  const entries = new Set<number>();
  let rest = observation.replace(/\s+/g, " ");
  const commands = new Map(allowed.toReversed().flatMap(({ index, command }) => commandsOf(command).map((one) => [one, index] as const)));
  for (const [command, index] of [...commands].sort(([a], [b]) => b.length - a.length)) {
    const without = withoutCommand(rest, command);
    if (without !== rest) entries.add(index);
    rest = without;
  }
  const hasCommand = entries.size > 0;
  for (const { kind, start, end } of findNames(rest)) {
    if (kind === "name" && !/^`/.test(rest.slice(start))) continue;
    const name = rest.slice(start, end).replace(/^`|`$|(:\d+)+`?$/g, "");
    const action = kind === "command" ? undefined : allowed.find((one) => touches(one, name) && fitsClaim(one, rest, hasCommand));
    if (!action) return { label: "unsupported", entries: [] };
    entries.add(action.index);
  }
  return { label: entries.size > 0 ? "evidence" : "unsupported", entries: [...entries].sort((a, b) => a - b) };
}

/** The whole, and each step of a plain `a && b`. Anything with quotes or substitutions counts only whole. */
function commandsOf(command: string | null): string[] {
  const whole = command?.replace(/[ \t]+/g, " ").trim() ?? "";
  return [whole.replace(/\s+/g, " "), ...(/["'`$#<\\\n]/.test(whole) ? [] : whole.split(/ ?(?:&&|;) ?/))].filter(Boolean);
}

/** The command must stand whole: "npm test" backs neither "npm test:e2e" nor "npm test --update". */
function withoutCommand(text: string, command: string): string {
  if (!text.includes(command)) return text;
  const quoted = ["`", '"', "'"].reduce((rest, quote) => rest.replaceAll(quote + command + quote, "…"), text);
  const start = quoted.indexOf(command);
  if (start < 0) return quoted;
  const [before, after] = [quoted.slice(0, start), quoted.slice(start + command.length)];
  const isInCode = before.split("`").length % 2 === 0;
  const isPartOfLonger = (): boolean => findNames(quoted).some((name) => name.start < start + command.length && start < name.end && (name.start < start || name.end > start + command.length));
  const standsAlone = /(^|[\s(])$/.test(before) && /^([.,;:!)]?(\s|$))/.test(after) && !/^ [-|&>]/.test(after);
  // A command of one word, such as "make" or "date", may be mere English.
  const isNamed = command.includes(" ") || /\b(ran|executed|running) $/i.test(before);
  return standsAlone && isNamed && !isInCode && !isPartOfLonger() ? `${before}…${withoutCommand(after, command)}` : quoted;
}

function touches({ command, target }: AllowedAction, name: string): boolean {
  const wanted = name.replace(/^\.\//, "");
  return [target ?? "", ...(command?.split(/[\s"']+/) ?? [])].some((path) => path === wanted || path.endsWith(`/${wanted}`));
}

/** Leave to read a file backs no claim to have changed it, or run it. */
function fitsClaim({ verb }: AllowedAction, claim: string, hasCommand: boolean): boolean {
  return EFFECTS.every(([words, verbs]) => !words.test(claim) || verbs.includes(verb) || (verbs.length === 0 && hasCommand));
}
