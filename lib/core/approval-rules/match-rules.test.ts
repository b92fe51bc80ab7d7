import { expect, test } from "vitest";
import { ruleBody } from "@/lib/core/protocol/rules-api";
import { factsOf, matchRules } from "./match-rules";

const ACTION = {
  verb: "delete",
  environment: "production",
  system: "postgres",
  count: 10,
  rule: "reeflex.policy/irreversible_broad_prod",
};

function outcome(match, reported = {}, gate = {}, envelope = null) {
  const facts = factsOf({ ...ACTION, ...reported }, envelope, {
    environment: null,
    workstation: false,
    ...gate,
  });
  const [applied] = matchRules(
    [{ id: "r", ...ruleBody.parse({ name: "r", match }) }],
    "gate_a",
    facts,
  );
  if (!applied) return "misses";
  return applied.certain ? "matches" : "restricts";
}

test.each([
  ["matches", {}],
  ["matches", { environment: "prod" }, { environment: " ＰＲＯＤ\u200b" }],
  ["matches", { environment: "production" }, { environment: "live" }],
  ["misses", { environment: "production" }, { environment: "stg" }],
  ["restricts", { environment: "production" }, { environment: "prod-eu" }],
  ["restricts", { environment: "dev" }, { environment: "prod-eu" }],
  ["matches", { environment: "production" }, { environment: "dev" }, { environment: "production" }],
  [
    "matches",
    { environment: "production" },
    { environment: "whatever" },
    { environment: "production" },
  ],
  ["misses", { environment: "dev" }, { environment: "dev" }, { environment: "staging" }],
  ["matches", { environment: "production" }, {}, { environment: "dev" }],
  ["matches", { environment: "production" }, { environment: "dev" }, { workstation: true }],
  ["matches", { environment: "dev" }, {}, { workstation: true }, { context: { confined: true } }],
  ["matches", { verb: "delete" }, { verb: "dropTable" }],
  ["misses", { verb: ["delete", "update"] }, { verb: "READ" }],
  ["restricts", { verb: "delete" }, { verb: "obliterate" }],
  ["restricts", { verb: "delete" }, { verb: "update" }, {}, { action: { verb: "rm" } }],
  ["restricts", { environment: "production" }, {}, {}, { target: { environment: "prod-eu" } }],
  ["matches", { system: "Postgres" }, { system: "POSTGRES\u00ad " }],
  ["misses", { system: "postgres" }, { system: "stripe" }],
  ["restricts", { system: "postgres" }, { system: "postgres\ufe0f" }],
  ["restricts", { system: "postgres" }, { system: "p\u043estgres" }],
  ["matches", { system: "会計" }, { system: "会計" }],
  ["restricts", { rule: "irreversible_broad_prod" }, { rule: "irreversible_br\u043ead_prod" }],
  ["restricts", { system: "postgres" }, { system: null }],
  ["restricts", { system: "postgres" }, { system: "\u200b" }],
  ["matches", { system: "postgres" }, { system: null }, {}, { action: { namespace: "postgres" } }],
  ["matches", { rule: "irreversible_broad_prod" }],
  [
    "matches",
    { rule: "reeflex.policy/irreversible_broad_prod" },
    { rule: "Irreversible_Broad_Prod" },
  ],
  ["misses", { rule: "broad_prod" }],
  ["matches", { min_count: 10 }],
  ["misses", { min_count: 11 }],
  ["restricts", { min_count: 11 }, { count: null }],
  ["misses", { gate: "gate_b" }],
  ["misses", { environment: "dev", system: "postgres" }, { system: null }],
])("a rule %s: %j against %j, with the gate %j", (expected, ...given) => {
  expect(outcome(...given.slice(0, 4))).toBe(expected);
});
