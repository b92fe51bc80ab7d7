// The rules, tools and agents that ask most.
import { groupBy } from "@/lib/core/base/group-by";
import { insightLimits as limits } from "@/lib/core/protocol/insight-limits";
import type { AskerRow, Insights } from "@/lib/core/protocol/insights-api";
import { normaliseToken } from "@/lib/core/protocol/normalise";
import type { Policy } from "@/lib/core/protocol/policy";
import { askerWords, personNames } from "@/lib/core/wording/asker-words";
import { gateLabel } from "@/lib/core/wording/gate-label";
import { ruleWords } from "@/lib/core/wording/rule-words";
import type { Reader } from "@/lib/portal/db/platform";
import { outcomesOf } from "./figures";
import { type CountedHold, readTools } from "./read-holds";
import { celString, type Scope, scopeOfRule, shortened, suggestRule } from "./suggest-rule";

type Group = [CountedHold, ...CountedHold[]];

interface Context {
  /** Null for all gates. */
  gate: string | null;
  gateNames: Map<string, string>;
  policy: Policy;
}

export async function rankAskers(
  reader: Reader,
  holds: CountedHold[],
  { gate, gateNames, policy }: Context,
): Promise<Pick<Insights, "rules" | "tools" | "agents" | "tools_from">> {
  const { db, orgId } = reader;
  const tools = await readTools(reader, holds);
  const gates = await db.gate.findMany({ where: { orgId }, select: { id: true, name: true } });
  const members = await db.member.findMany({ where: { orgId }, select: { id: true, email: true } });
  const people = personNames(members);
  // A gate's name need not be unique, but its label is.
  const labels = new Map(gates.map((one) => [one.id, gateLabel(one)]));
  const judged = (
    scope: Scope,
    group: Group,
    gateId: string | null,
  ): Omit<AskerRow, "name" | "words"> => ({
    ...outcomesOf(group),
    suggestion: suggestRule(scope, group, labels.get(gateId ?? "") ?? null),
  });

  function ruleRow(group: Group): AskerRow {
    const [{ rule }] = group;
    const calls = group.flatMap((hold) => {
      const tool = hold.matched && tools.get(hold);
      return tool ? [{ tool: normaliseToken(tool), verb: hold.verb }] : [];
    });
    const words = ruleWords(rule, policy);
    return { name: rule, words, ...judged(scopeOfRule(rule, calls), group, gate) };
  }

  function toolRow(group: Group): AskerRow {
    const tool = tools.get(group[0]) ?? "";
    const scope = {
      what: `the tool ${tool}`,
      name: tool,
      conditions: [`ability == ${celString(normaliseToken(tool))}`],
      note: "It lifts the built-in holds and budgets for every call of this tool, whatever its arguments.",
    };
    return { name: shortened(tool), words: null, ...judged(scope, group, gate) };
  }

  function agentRow(group: Group): AskerRow {
    const [hold] = group;
    const gateName = gateNames.get(hold.gate) ?? hold.gate;
    const person = people.get(hold.requester ?? "") ?? null;
    const { system, agent: agentId } = hold;
    const name = askerWords({ person, system, agentId, gateName, repository: null });
    const email = members.find(({ id }) => id === hold.requester)?.email ?? "";
    const scope = {
      what: `all that ${name} does`,
      name,
      conditions: [agentCondition(hold), `requester == ${celString(email)}`],
      note:
        "It lifts the built-in holds and budgets for all that this agent does. " +
        "An agent names itself, so whatever else has its credential can use the rule.",
    };
    return { name, words: person && `On ${gateName}`, ...judged(scope, group, hold.gate) };
  }

  const named = [...tools].flatMap(([hold, tool]) => (tool === null ? [] : [hold]));
  return {
    rules: largestGroups(holds, ({ rule }) => rule).map(ruleRow),
    tools: largestGroups(named, (hold) => normaliseToken(tools.get(hold) ?? "")).map(toolRow),
    agents: largestGroups(holds, (hold) =>
      [hold.gate, hold.requester, agentCondition(hold)].join(" "),
    ).map(agentRow),
    tools_from: { holds: tools.size, unnamed: tools.size - named.length },
  };
}

/** Our clients' ids end in their session, so those of one kind count as one agent. */
function agentCondition({ system, agent }: CountedHold): string {
  const start = `agent:${system}/`;
  return agent?.startsWith(start)
    ? `agent.startsWith(${celString(start)})`
    : `agent == ${celString(agent ?? "")}`;
}

function largestGroups(holds: CountedHold[], keyOf: (hold: CountedHold) => string): Group[] {
  const groups = [...groupBy(holds, keyOf).values()];
  return groups.sort((a, b) => b.length - a.length).slice(0, limits.rows);
}
