// Words for a tool that is not built into its agent, from its name and its arguments.
import { among } from "@/lib/core/pricing/word-list";
import { type ExactJson, type ExactObject, ExactNumber } from "@/lib/core/protocol/exact-json";
import { textAt } from "@/lib/core/protocol/envelope";
import { moneyWords } from "../action-sentence";
import { argumentsOf } from "../other-arguments";
import { recipientsOf } from "../recipients";
import { moveWords } from "./mcp-words";
import {
  asPhrase,
  capitalised,
  detail,
  named,
  type Phrase,
  plural,
  say,
  type Show,
  singular,
  things,
} from "./phrase";
import { knownNoun, productOf } from "./vocabulary";

const READING = "get list read search find fetch describe show view";
const SENDING = "send post reply forward";
const PAYING = "pay charge refund transfer withdraw";
const CHANGING = `
  delete remove drop truncate purge destroy erase wipe terminate prune flush clear kill reboot reset
  revert restore overwrite grant revoke rotate publish unpublish create add insert upload update edit
  modify write rename move stop restart disable cancel scale apply deploy merge promote push share
  invite close archive`;
const VERBS = `${READING} ${SENDING} ${PAYING} ${CHANGING}`;
/** A name with one of these says more than a verb and its object. */
const JOINING = "and or then from to by with in on for of if not";
const MOST_NOUN_WORDS = 3;

/** "the GitHub tool delete_repository". A possessive would suit few servers' names. */
export function toolName(tool: string, show: Show): Phrase {
  const [, server, name] = /^mcp__(.+?)__(.+)$/s.exec(tool) ?? [];
  if (!server || !name) return { full: `the tool ${show(tool)}`, bare: "a tool" };
  const product = productOf(server.toLowerCase());
  return {
    full: `the ${product ?? show(server)} tool ${show(name)}`,
    bare: product ? `a tool of ${product}` : "an MCP tool",
  };
}

/** Null unless the name is one verb with at most a short object, as `delete_repository` is. */
export function toolWords(tool: string, envelope: ExactObject, show: Show): Phrase | null {
  const [, server = "", name = tool] = /^mcp__(.+?)__(.+)$/s.exec(tool) ?? [];
  const move = moveWords(name, envelope, show);
  if (move) return move;
  const words = wordsIn(name).filter((word, at) => at > 0 || word !== server.toLowerCase());
  const at = among(VERBS, words[0] ?? "") ? 0 : words.findIndex((word) => among(VERBS, word));
  const verb = words[at];
  if (!verb) return null;
  const rest = at === words.length - 1 ? words.slice(0, at) : words.slice(at + 1);
  const isPlain = (word: string): boolean =>
    /^[a-z\d]{1,20}$/.test(word) &&
    !among(JOINING, word) &&
    (!among(VERBS, word) || !!knownNoun(word));
  const hasOwnVerb = argumentsOf(envelope).some(([key]) =>
    /^(action|operation|op|method|verb)$/i.test(key),
  );
  if (rest.length > MOST_NOUN_WORDS || !rest.every(isPlain) || hasOwnVerb) return null;

  const doing = capitalised(verb);
  const isMoney =
    textAt(envelope, "action", "verb") === "transact" ||
    among(PAYING, verb) ||
    rest.some((word) => among("payment payout refund charge transfer", word));
  const money = isMoney && !among(READING, verb) ? moneyWords(envelope) : null;
  const object = objectWords(rest, envelope, show);
  if (among(SENDING, verb)) {
    const recipients = recipientsOf(envelope, textAt(envelope, "target", "ref"));
    const to = detail(recipients.length > 0 ? ` to ${named(recipients, "", show).full}` : "");
    return say`${doing} ${object ?? "a message"}${detail(money ? ` of ${money}` : "")}${to}`;
  }
  const paidFor = isMoney ? paidForWords(envelope, show) : null;
  const purpose = detail(paidFor ? ` for ${paidFor}` : "");
  if (object) return say`${doing} ${object}${detail(money ? ` of ${money}` : "")}${purpose}`;
  if (!money || !among(PAYING, verb)) return null;
  return say`${doing} ${{ full: money, bare: "money" }}${purpose}`;
}

/** The gate's target, or else the one order or invoice that the arguments name. */
function paidForWords(envelope: ExactObject, show: Show): string | null {
  const target = textAt(envelope, "target", "ref");
  if (target) return show(target);
  const [only, ...others] = argumentsOf(envelope).flatMap(([key, value]) => {
    const [, noun] = /^(order|invoice)(?: id| number)?$/.exec(wordsIn(key).join(" ")) ?? [];
    return noun ? [{ noun, name: textOf(value) }] : [];
  });
  return only?.name && others.length === 0 ? `${only.noun} ${show(only.name)}` : null;
}

function objectWords(words: string[], envelope: ExactObject, show: Show): Phrase | null {
  const isAll =
    words.includes("all") || argumentsOf(envelope).some(([key, value]) => key === "all" && value);
  const isMany = words.some((word) => among("many multiple bulk batch", word));
  const parts = words.filter((word) => !among("all many multiple bulk batch a one", word));
  const last = parts.at(-1);
  if (last === undefined) return isMany ? recordsOf(envelope, show) : null;
  const head = knownNoun(singular(last));
  if (!head) return null;
  const names = isMany ? null : namesOf([...parts.slice(0, -1), singular(last)], head, envelope);
  const isSeveral = names?.length === 0 && last !== singular(last);
  const objectOf = (noun: string): Phrase =>
    isAll ? asPhrase(`all ${plural(noun)}`) : things(noun, isSeveral ? null : names, show);
  return {
    full: objectOf([...parts.slice(0, -1).map(show), head].join(" ")).full,
    bare: objectOf(head).bare,
  };
}

/** For a tool such as `delete_many`, whose name has no noun. */
function recordsOf(envelope: ExactObject, show: Show): Phrase | null {
  const noun = ["collection", "table"].find((key) => textAt(envelope, "params", key) !== null);
  if (!noun) return null;
  return say`records of ${things(noun, [textAt(envelope, "params", noun) ?? ""], show)}`;
}

/** The argument that names the object. Null if several could, and they differ. */
function namesOf(nounWords: string[], head: string, envelope: ExactObject): string[] | null {
  const given = argumentsOf(envelope).map(([key, value]) => ({
    key: wordsIn(key).map(singular).join(" "),
    value,
  }));
  const valuesAt = (keys: string[]): ExactJson[] =>
    given
      .filter(({ key, value }) => keys.includes(key) && value !== null)
      .map(({ value }) => value);
  const stems = [nounWords.join(" "), nounWords.at(-1) ?? "", head];
  if (head === "repository") stems.push("repo");
  if (head === "request") stems.push("pull");
  const keys = stems.flatMap((stem) =>
    ["", " id", " name", " number", " key", " path"].map((end) => stem + end),
  );
  const isOnDisk = among("file folder directory", head);
  // An email's `message` or `email` is its text or its recipient.
  const own = among("message email comment", head)
    ? keys.filter((key) => key.endsWith(" id"))
    : keys;
  const [value, ...others] = valuesAt([...own, "id", "name", ...(isOnDisk ? ["path"] : [])]);
  if (value === undefined) return [];
  const names = [value].flat().map(textOf);
  if (others.length > 0 || names.length === 0 || names.includes(null)) return null;
  const [owner] = head === "repository" ? valuesAt(["owner"]).map(textOf) : [];
  return names.map((name) => (owner ? `${owner}/${name}` : `${name}`));
}

function textOf(value: ExactJson): string | null {
  if (value instanceof ExactNumber) return value.text;
  return typeof value === "string" || typeof value === "number" ? String(value) : null;
}

function wordsIn(name: string): string[] {
  return name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[\s_.-]+/)
    .filter((word) => word !== "");
}
