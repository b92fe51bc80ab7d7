import { counted, number } from "@/lib/core/base/numbers";
import { bindsPlace, commandOf, placeOf, textAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { GrantTerms, Reach } from "@/lib/core/protocol/grant";
import { reportedFiles } from "@/lib/core/protocol/reported-files";
import { showingNames } from "@/lib/core/wording/headline/show-name";

/** The one sentence for a grant. `envelope` is its hold's, or null once that has been erased. */
export function scopeSentence(
  envelope: ExactObject | null,
  { reach, uses, money }: Pick<GrantTerms, "reach" | "uses" | "money">,
): string {
  const what = envelope ? scopeWords(envelope, reach) : "repeat an action that has been erased";
  const sum = (amount: number): string => `${number(amount)} ${money?.currency}`.trim();
  const moving = money
    ? `, moving at most ${sum(money.each)} a call and ${sum(money.amount)} in all`
    : "";
  const often = uses === 1 ? "once" : `up to ${counted(uses, "time")}`;
  return `With this credential and in this session, the agent may ${what}, ${often}${moving}.`;
}

function scopeWords(envelope: ExactObject, reach: Reach): string {
  const show = showingNames(envelope);
  const ability = textAt(envelope, "action", "ability");
  const name = ability?.slice(ability.indexOf("/") + 1) ?? textAt(envelope, "action", "verb");
  const tool = show(name ?? "");
  // Each use's price is bounded too. But of an unknown tool that says little, so it is not promised.
  if (reach === "tool") return `call ${tool} with any arguments`;

  const folder = placeOf(envelope).find((fact) => fact.name === "Folder")?.value;
  const where = folder && bindsPlace(envelope) ? ` from ${show(folder)}` : "";
  const ref = textAt(envelope, "target", "ref");
  const target = ref === null ? "" : ` on ${show(ref)}`;
  if (reach === "target") return `call ${tool}${target}${where}, changing only the content`;

  const command = commandOf(envelope);
  if (command === null) return `call ${tool}${target}${where} with these very arguments`;
  const files = reportedFiles(envelope).length;
  const unchanged = files > 0 ? `, with the same ${counted(files, "file")} behind it` : "";
  return `run ${show(command)}${where}${unchanged}`;
}
