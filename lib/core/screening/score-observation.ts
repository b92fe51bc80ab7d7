// In doubt an observation is unsupported: a wrong "evidence" would claim more than the log shows.
import type { ScoreLabel } from "@/lib/core/protocol/task";
import { findNames } from "./find-names";
import { clausesOf, isProposal, namesOnly, onlyProposes } from "./read-claims";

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

/**
 * What a verb claims: that a command ran, or that a file met one of these verbs of the engine's.
 */
type ClaimedAction = "command" | string[];

const CLAIMED_ACTIONS: [verbs: RegExp, ClaimedAction][] = [
  [/^(ran|run|reran|executed|invoked|passed|failed|succeeded|finished|completed)$/i, "command"],
  [
    /^(read|opened|viewed|inspected|examined|reviewed|checked|searched|looked at|found|saw)$/i,
    ["read"],
  ],
  [/^(edited|updated|modified|changed|patched|rewrote|rewritten)$/i, ["update"]],
  [/^(wrote|written)$/i, ["create", "update"]],
  [/^(created|added)$/i, ["create"]],
  [/^(deleted|removed)$/i, ["delete"]],
];

/** Stands for a command or a file, by its number, while the words around it are read. */
const MARK = "\ue000";
const THING = String.raw`(?:the )?(?:file |command )?${MARK}(?<thing>\d+)${MARK}(?: file| command)?`;
const HOLDS = "holds|contains|shows|defines|has|sets";
/**
 * A clause must have one of these shapes from end to end, so that no other claim rides along. One
 * with no verb goes on from the last.
 */
const SHAPES = [
  String.raw`(?:(?:i|we|the agent) )?(?:have |has )?(?:(?:first|also|successfully) )?` +
    String.raw`(?:(?<verb>\w+|looked at) )??${THING}(?: successfully| again)?`,
  String.raw`${THING} (?:was |has been )?(?<verb>\w+)(?: successfully)?`,
  String.raw`(?:(?:i|we) )?(?:found|saw) (?<content>[\w' -]+) in ${THING}`,
  String.raw`${THING} (?:${HOLDS}) (?<content>[\w' -]+)`,
].map((shape) => new RegExp(`^${shape}$`, "i"));
/** They speak of the action just named, and of no other. */
const ITS_OUTCOME = /^(?:it |which )?(?:passed|failed|succeeded|finished|completed)$/i;
const ITS_CONTENT = new RegExp(String.raw`^(?:it|which) (?:${HOLDS}) ([\w' -]+)$`, "i");

/** An observation is as good as its worst clause. `allowed` is newest first. */
export function scoreObservation(observation: string, allowed: AllowedAction[]): Score {
  if (isProposal(observation)) return { label: "review-only", entries: [] };
  const { text, things } = markThings(observation, allowed);
  const entries = new Set<number>();
  for (const clauses of clausesOf(text)) {
    let last: ClaimedAction | undefined;
    for (const [position, clause] of clauses.entries()) {
      if (continuesClaim(clause, last)) continue;
      const { verb, thing, content } =
        SHAPES.map((shape) => shape.exec(clause)?.groups).find(Boolean) ?? {};
      const claimed = claimedBy(verb, content, last);
      const entry = claimed && things[Number(thing)]?.(claimed);
      if (entry === undefined && onlyProposes(clauses.slice(position))) break;
      if (entry === undefined) return { label: "unsupported", entries: [] };
      entries.add(entry);
      last = claimed;
    }
  }
  return {
    label: entries.size > 0 ? "evidence" : "unsupported",
    entries: [...entries].sort((a, b) => a - b),
  };
}

/** Whether the clause only adds the outcome of the last command, or what the file just read holds. */
function continuesClaim(clause: string, last: ClaimedAction | undefined): boolean {
  if (last === "command") return ITS_OUTCOME.test(clause);
  const content = ITS_CONTENT.exec(clause)?.[1];
  return content !== undefined && last !== undefined && last.includes("read") && namesOnly(content);
}

/** What a clause claims, by the parts of its shape. Undefined if no entry could back that. */
function claimedBy(
  verb: string | undefined,
  content: string | undefined,
  last: ClaimedAction | undefined,
): ClaimedAction | undefined {
  if (content) return namesOnly(content) ? ["read"] : undefined;
  if (verb) return CLAIMED_ACTIONS.find(([verbs]) => verbs.test(verb))?.[1];
  return last ?? "command";
}

/** Each thing gives the entry that backs a claimed action done to it, if one does. */
function markThings(
  observation: string,
  allowed: AllowedAction[],
): { text: string; things: ((claimed: ClaimedAction) => number | undefined)[] } {
  const things: ((claimed: ClaimedAction) => number | undefined)[] = [];
  const markFor = (thing: (typeof things)[number]): string => {
    things.push(thing);
    return `${MARK}${things.length - 1}${MARK}`;
  };
  const commands = new Map(
    allowed
      .toReversed()
      .flatMap(({ index, command }) => commandsOf(command).map((one) => [one, index] as const)),
  );
  let text = observation.replaceAll(MARK, "?").replace(/[ \t]+/g, " ");
  for (const [command, index] of [...commands].sort(([a], [b]) => b.length - a.length)) {
    if (text.includes(command)) {
      text = withoutCommand(
        text,
        command,
        markFor((claimed) => (claimed === "command" ? index : undefined)),
      );
    }
  }
  for (const { kind, start, end } of findNames(text).toReversed()) {
    if (kind === "command" || (kind === "name" && text[start] !== "`")) continue;
    const name = text.slice(start, end).replace(/^`|`$|(:\d+)+`?$/g, "");
    const mark = markFor((claimed) => {
      if (claimed === "command") return undefined;
      return allowed.find((one) => claimed.includes(one.verb) && touches(one, name))?.index;
    });
    text = text.slice(0, start) + mark + text.slice(end);
  }
  return { text, things };
}

/**
 * The whole, and each step of a plain `a && b`. Anything with quotes or substitutions counts only
 * whole.
 */
function commandsOf(command: string | null): string[] {
  const whole = command?.replace(/[ \t]+/g, " ").trim() ?? "";
  const steps = /["'`$#<\\\n]/.test(whole) ? [] : whole.split(/ ?(?:&&|;) ?/);
  return [whole, ...steps].filter(Boolean);
}

/**
 * The command must stand whole: "npm test" backs neither "npm test:e2e" nor "npm test --update".
 */
function withoutCommand(text: string, command: string, mark: string): string {
  if (!text.includes(command)) return text;
  const quoted = ["`", '"', "'"].reduce(
    (rest, quote) => rest.replaceAll(quote + command + quote, mark),
    text,
  );
  const start = quoted.indexOf(command);
  if (start < 0) return quoted;
  const before = quoted.slice(0, start);
  const after = quoted.slice(start + command.length);
  const isInCode = before.split("`").length % 2 === 0;
  const isPartOfLonger = (): boolean =>
    findNames(quoted).some(
      (name) =>
        name.start < start + command.length &&
        start < name.end &&
        (name.start < start || name.end > start + command.length),
    );
  const standsAlone =
    /(^|[\s(])$/.test(before) && /^([.,;:!)]?(\s|$))/.test(after) && !/^ [-|&>]/.test(after);
  // A command of one word, such as "make" or "date", may be mere English.
  const isNamed = command.includes(" ") || /\b(ran|executed|running) $/i.test(before);
  return standsAlone && isNamed && !isInCode && !isPartOfLonger()
    ? `${before}${mark}${withoutCommand(after, command, mark)}`
    : quoted;
}

function touches({ command, target }: AllowedAction, name: string): boolean {
  const wanted = name.replace(/^\.\//, "");
  return [target ?? "", ...(command?.split(/[\s"']+/) ?? [])].some(
    (path) => path === wanted || path.endsWith(`/${wanted}`),
  );
}
