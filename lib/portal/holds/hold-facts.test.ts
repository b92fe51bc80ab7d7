import { expect, test } from "vitest";
import { matchRules } from "@/lib/core/approval-rules/match-rules";
import { readCommand } from "@/lib/core/policy/read-command";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { ruleBody } from "@/lib/core/protocol/rules-api";
import { envelope } from "@/tests/support/envelopes";
import { ruleFactsOf } from "./hold-facts";

const GATE = { environment: null, workstation: false };
const GRAVE = { reversibility: "irreversible", blast_radius: "systemic", externality: "outbound" };
const body = { name: "Deletes", match: { verb: "delete" }, allow_api_token: true };
const DELETES = { id: "r", ...ruleBody.parse(body) };

function rulesFor(command, verb) {
  const sent = parseExact(JSON.stringify(envelope({ ...GRAVE, verb, params: { command } })));
  const reported = { verb, environment: "production", system: "shell", count: 1, rule: "own" };
  const facts = ruleFactsOf(reported, { envelope: sent, reading: readCommand(sent, GATE) }, GATE);
  return matchRules([DELETES], "g", facts);
}

test.each([
  ["git reset --hard; psql -c 'DROP TABLE a'", "update"],
  ["git reset --hard; psql -c 'DROP TABLE a'", "execute"],
  ["rm -rf /srv/data; chmod -R 777 /", "update"],
  ["rm /srv/data/a.txt; npm publish", "emit"],
])("a rule about deletes applies to %j, described as %s, and lets no token in", (command, verb) => {
  expect(rulesFor(command, verb)).toMatchObject([{ certain: true, allow_api_token: false }]);
});

test("a mild second command neither brings a rule in nor changes one", () => {
  expect(rulesFor("git reset --hard; ls", "update")).toEqual([]);
  expect(rulesFor("rm -rf /srv/data; make", "delete")).toMatchObject([{ allow_api_token: true }]);
});
