// What a tool that is not built into its agent acts on, from its name and its arguments.
import { nameWords } from "@/lib/core/pricing/languages/store-effect";
import { among } from "@/lib/core/pricing/word-list";
import { textAt } from "@/lib/core/protocol/envelope";
import { compactJson, type ExactObject, isExactObject } from "@/lib/core/protocol/exact-json";
import { singular } from "@/lib/core/wording/headline/phrase";
import { argumentsOf } from "@/lib/core/wording/other-arguments";
import { recipientsOf } from "@/lib/core/wording/recipients";
import { remoteBranchPath, tablePath } from "./named-targets";
import type { Target, Touch } from "./target";

const IDENTIFIERS = "id name number key slug uid uuid";
const TOUCHES: Record<string, Touch> = { read: "reads", create: "creates", delete: "removes" };

interface Thing {
  noun: string;
  name: string;
}

export function toolTargets(tool: string, envelope: ExactObject): Target[] {
  const verb = textAt(envelope, "action", "verb") ?? "";
  const touch = Object.hasOwn(TOUCHES, verb) ? (TOUCHES[verb] as Touch) : "changes";
  const ref = textAt(envelope, "target", "ref");
  const recipients = verb === "emit" ? recipientsOf(envelope, ref) : [];
  const things = [
    ...(recipients.length > 0 ? [] : thingsIn(tool, envelope)),
    ...recipients.map((name) => ({ noun: "recipient", name })),
  ];
  return things.map((thing) => ({ path: pathOf(thing), touch, isRisky: touch !== "reads" }));
}

/**
 * `delete_issue` acts on its `issue_id` or its `id`, and not on the `repo` beside them. Where the
 * name and the arguments share no noun, every argument that identifies something counts.
 */
function thingsIn(tool: string, envelope: ExactObject): Thing[] {
  const toolNouns = nameWords(tool.replace(/^mcp__.+?__/, "")).map(nounOf);
  const found = argumentsOf(envelope).flatMap(([key, value]) => {
    const words = nameWords(key).map(nounOf);
    const isIdentifier = among(IDENTIFIERS, words.at(-1) ?? "");
    const noun = (isIdentifier ? (words.at(-2) ?? toolNouns.at(-1)) : words.at(-1)) ?? "";
    // A comment's `comment` is its text.
    const isOwn = toolNouns.includes(noun) && (isIdentifier || !among("message comment", noun));
    const names = [value]
      .flat()
      .filter((one) => one !== null && one !== "" && typeof one !== "boolean")
      .filter((one) => !isExactObject(one) && !Array.isArray(one))
      .map((one) => (typeof one === "string" ? one : compactJson(one)));
    const isNamed = isIdentifier || among("table collection", noun);
    return names.map((name) => ({ noun, name, isOwn, isNamed }));
  });
  const own = found.filter(({ isOwn }) => isOwn);
  return own.length > 0 ? own : found.filter(({ isNamed }) => isNamed);
}

function nounOf(word: string): string {
  return word === "repo" ? "repository" : singular(word);
}

/** A command can reach a table or a branch too. */
function pathOf({ noun, name }: Thing): string[] {
  if (among("table collection", noun)) return tablePath(name);
  if (noun === "branch") return remoteBranchPath(name);
  return noun === "namespace" ? ["kubernetes", name] : ["thing", noun, name];
}
