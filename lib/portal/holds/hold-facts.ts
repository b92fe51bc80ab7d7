// What a new hold's opening says of its action, beside what its gate reported.
import { factsOf, type GateScope } from "@/lib/core/approval-rules/match-rules";
import type { CommandReading } from "@/lib/core/policy/read-command";
import type { RuleFacts } from "@/lib/core/protocol/approval-rule";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { EntryData } from "@/lib/core/protocol/entries";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { partsNotShown } from "@/lib/core/protocol/not-shown";
import type { LoggedReading } from "@/lib/core/protocol/policy";

type Opening = EntryData<"hold.opened">;

export interface HeldEnvelope {
  envelope: ExactObject | null;
  reading: CommandReading | null;
}

/** Approval rules about the description apply, and so do those about the command. */
export function ruleFactsOf(
  reported: Omit<Opening["reported"], "created_ts">,
  { envelope, reading }: HeldEnvelope,
  gate: GateScope,
): RuleFacts {
  const described = factsOf(reported, envelope, gate);
  if (!reading) return described;
  const facts = factsOf(reported, reading.envelope, gate);
  const other = facts.verb === described.verb ? reading.price.verb : described.verb;
  const differs = reading.understated.includes("verb");
  const named = differs ? [facts.verb, other] : [facts.verb];
  const more = reading.price.graveVerbs?.filter((verb) => !named.includes(verb)) ?? [];
  return {
    ...facts,
    ...(differs && { other_verb: other }),
    ...(more.length > 0 && { more_verbs: more }),
    rules: [...new Set([...facts.rules, ...rulesMetBy(reading, facts)])],
  };
}

/** The optional fields of an opening, each left out where there is nothing to say. */
export function remarksOn({
  envelope,
  reading,
}: HeldEnvelope): Pick<Opening, "reading" | "not_shown"> {
  const kinds = [...new Set(envelope ? partsNotShown(envelope).map(({ kind }) => kind) : [])];
  return { ...loggedReading(reading), ...(kinds.length > 0 && { not_shown: kinds }) };
}

/** The target is left out, since it is part of the command and the log is never erased. */
export function loggedReading(reading: CommandReading | null): { reading?: LoggedReading } {
  if (!reading?.understated.length) return {};
  const { verb, reversibility, blast_radius, externality, why } = reading.price;
  const { understated } = reading;
  return { reading: { verb, reversibility, blast_radius, externality, why, understated } };
}

/** A gate names the rule that held its action, and must not escape one by naming another. */
function rulesMetBy({ price }: CommandReading, { environment }: RuleFacts): string[] {
  if (price.reversibility !== "irreversible" || (environment ?? "production") !== "production") {
    return [];
  }
  if (price.blast_radius === "systemic") return [RULES.systemic, RULES.broad];
  return price.blast_radius === "broad" ? [RULES.broad] : [];
}
