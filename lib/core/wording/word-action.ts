// The one way from an envelope to its sentence, for a row, a page, a message and a report alike.
import { bindsPlace, numberAt, placeOf } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { type ActionFacts, actionSentence, moneyWords } from "./action-sentence";
import { headlineOf } from "./headline/headline";
import { showingNames } from "./headline/show-name";
import { namedTarget } from "./summarise-action";

/** What an envelope adds to the facts in the log. It is masked, and is erased with the envelope. */
export interface ActionWords {
  /** Null if it has no command or tool to read. The target, money and count then make the sentence. */
  headline: string | null;
  /** The headline with none of the agent's text in it. */
  operation: string | null;
  target: string | null;
  money: string | null;
  count: number | null;
  repository: string | null;
}

export function wordAction(envelope: ExactObject): ActionWords {
  const headline = headlineOf(envelope);
  const count = numberAt(envelope, "magnitude", "count");
  return {
    headline: headline?.full ?? null,
    operation: headline?.bare ?? null,
    target: namedTarget(envelope),
    money: headline ? null : moneyWords(envelope),
    count: Number.isSafeInteger(count) ? count : null,
    repository: repositoryOf(envelope),
  };
}

/** `words` is missing where the gate sent no envelope, or that was erased. */
export function sentenceOf(facts: ActionFacts, words: ActionWords | null | undefined): string {
  if (words?.headline && !facts.taskId) return words.headline;
  const count = facts.count ?? words?.count ?? null;
  return actionSentence({ ...facts, count, money: words?.money }, words?.target);
}

/** For a channel that may not show commands, of which an object is a part. */
export function operationOf(facts: ActionFacts, words: ActionWords | undefined): string {
  return words?.operation && !facts.taskId ? words.operation : actionSentence(facts);
}

/** "acme/shop" for a remote's address, and the folder's name where there is no remote. */
function repositoryOf(envelope: ExactObject): string | null {
  const given = placeOf(envelope).find(({ name }) => name === "Repository")?.value;
  // A message in chat has no room to say that the approval is good in other places too.
  if (!given || !bindsPlace(envelope)) return null;
  const path = given.replace(/^[a-z+]+:\/\/[^/]*\/|^[^/]*:/i, "").replace(/[?#].*/s, "");
  const segments = path.split("/").filter((segment) => segment !== "");
  const name = segments.slice(given.startsWith("/") ? -1 : -2).join("/");
  return name === "" ? null : showingNames(envelope)(name.replace(/\.git$/, ""));
}
