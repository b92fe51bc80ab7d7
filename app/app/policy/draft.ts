// A policy while it is being typed. Numbers stay text, so that a half-typed one is not lost.
import { messageOf } from "@/lib/core/base/errors";
import { upToDate } from "@/lib/core/policy/default-policy";
import { USUAL_GATE_MONEY_MULTIPLE } from "@/lib/core/protocol/base-pack";
import { checkInput } from "@/lib/core/protocol/check-input";
import type { Suggestion } from "@/lib/core/protocol/insights-api";
import type { CustomRule, Policy, ToolEntry } from "@/lib/core/protocol/policy";
import { policyFile, type PolicyFile, readPolicyFile } from "@/lib/core/protocol/policy-file";
import { wordFieldError } from "@/lib/core/wording/field-error";
import { EDITOR_LABELS, FILE_LABELS } from "./field-labels";

export interface Draft extends Record<
  | "minutes"
  | "deletions"
  | "sends"
  | "objects"
  | "otherMoney"
  | "gateMultiple"
  | "paths"
  | "branches"
  | "words",
  string
> {
  basedOn: number;
  money: { currency: string; limit: string }[];
  tools: ToolEntry[];
  rules: CustomRule[];
  /** Set if it was opened from the Insights page. `id` names the rule that this added, if any. */
  suggested?: { about: string; id: string | null; notes: string[] };
}

const LARGEST_FILE = 1024 * 1024;

export function draftOf(given: Policy, basedOn: number): Draft {
  const { budgets, ...policy } = upToDate(given);
  return {
    basedOn,
    minutes: String(policy.hold_seconds / 60),
    paths: policy.protected_paths.join("\n"),
    branches: policy.protected_branches.join("\n"),
    words: policy.authority_words.join(" "),
    tools: policy.tools,
    rules: policy.rules,
    deletions: String(budgets.deletions),
    sends: String(budgets.sends),
    objects: String(budgets.objects),
    otherMoney: String(budgets.other_money),
    gateMultiple: String(budgets.gate_money_multiple ?? USUAL_GATE_MONEY_MULTIPLE),
    money: Object.entries(budgets.money).map(([currency, limit]) => ({
      currency,
      limit: String(limit),
    })),
  };
}

/** Adds the rule under an id of its own, unless the draft already allows by that very condition. */
export function withSuggestion(draft: Draft, about: string, { rule, notes }: Suggestion): Draft {
  const same = draft.rules.find(({ effect, when }) => effect === "allow" && when === rule?.when);
  if (!rule || same) return { ...draft, suggested: { about, id: same?.id ?? null, notes } };
  const taken = new Set(draft.rules.map(({ id }) => id));
  let { id } = rule;
  for (let copy = 2; taken.has(id); copy += 1) id = `${rule.id}_${copy}`;
  return { ...draft, rules: [...draft.rules, { ...rule, id }], suggested: { about, id, notes } };
}

/** Throws a sentence that names the field by its label. The server checks the rules' conditions. */
export function fileOf(draft: Draft): PolicyFile {
  const numberOf = (text: string): number | undefined =>
    text.trim() === "" ? undefined : Number(text);
  const money = Object.fromEntries(
    draft.money.map(({ currency, limit }) => [currency.trim().toUpperCase(), numberOf(limit)]),
  );
  if (Object.keys(money).length < draft.money.length) throw new Error("A currency has two limits.");
  const file = {
    holdpoint_policy: 1,
    hold_seconds: Math.round(Number(draft.minutes) * 60),
    budgets: {
      deletions: numberOf(draft.deletions),
      sends: numberOf(draft.sends),
      objects: numberOf(draft.objects),
      money,
      other_money: numberOf(draft.otherMoney),
      gate_money_multiple: numberOf(draft.gateMultiple),
    },
    protected_paths: draft.paths.split("\n").filter((line) => line.trim() !== ""),
    authority_words: draft.words.split(/[\s,]+/).filter(Boolean),
    protected_branches: draft.branches.split(/\s+/).filter(Boolean),
    tools: draft.tools,
    rules: draft.rules,
  };
  try {
    return checkInput(policyFile, file);
  } catch (error) {
    throw new Error(wordFieldError(messageOf(error), EDITOR_LABELS, file), { cause: error });
  }
}

export async function importPolicy(file: File): Promise<Policy> {
  if (file.size > LARGEST_FILE) {
    throw new Error("The file is larger than 1 MiB, so it is no policy.");
  }
  try {
    return readPolicyFile(new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    throw new Error(wordFieldError(messageOf(error), FILE_LABELS), { cause: error });
  }
}
