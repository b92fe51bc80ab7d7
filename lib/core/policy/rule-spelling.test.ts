import { expect, test } from "vitest";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { faultOf, matchCustomRules } from "./custom-rules";
import { readAction } from "./read-action";

const ENVELOPE = {
  agent: { id: "agent:claude-code/main/C41", session_id: "claude-code:C41" },
  action: { namespace: "Claude-Code", verb: "read", ability: "claude-code/WebFetch" },
  target: { ref: "claude-code/README.md", environment: "production" },
  axes: { reversibility: "reversible", blast_radius: "single", externality: "outbound" },
  params: { url: "https://GitHub.com/a", name: "CLAUDE-CODE", rate: 0.1234567891234, face: "😀" },
};
const ACTION = readAction(parseExact(JSON.stringify(ENVELOPE)), { environment: null });
const ASKER = { gate: { id: "gate_0123abcdef", name: "CI" }, requester: "ada@example.test" };

/** As a published rule is run: with no check first. */
function resultOf(when) {
  const rule = { id: "ours", effect: "deny", description: "Ours", when };
  const [match] = matchCustomRules([rule], ACTION, ASKER);
  return match?.error ?? match !== undefined;
}

test.each([
  'ability == "claude-code/WebFetch"',
  '"claude-code/WebFetch" == ability',
  'ability == "claude-code/webfetch"',
  'ability in ["a/B", "claude-code/WebFetch"]',
  'ability in {"claude-code/WebFetch": 1}',
  '{"claude-code/WebFetch": "Yes"}[ability] == "Yes"',
  'ability.startsWith("claude-code/Web") && ability.endsWith("Fetch")',
  'ability.contains("WebF") && ability.indexOf("Web") == 12',
  'ability.re2("/Web(Fetch|Search)$") && ability.re2(r"^\\S+/[A-Z]")',
  'ability.split("/")[1] == "WebFetch"',
  'ability == system + "/WebFetch"',
  '["a/B", "claude-code/Web"].exists(prefix, ability.startsWith(prefix))',
  '["WebFetch"].map(tool, "claude-code/" + tool).exists(one, one == ability)',
  'cel.bind(tools, ["claude-code/WebFetch"], ability in tools)',
  'ability == (count > 1 ? "a/B" : "claude-code/WebFetch")',
  'system == "Claude-Code" && system == "Ｃlaude-Code"',
  '"GitHub.com" in hosts && hosts.all(host, host.endsWith("Hub.com"))',
  'hosts.filter(host, host != "")[0] == "GitHub.com"',
  'requester == "Ada@Example.test"',
  'environment.startsWith("Prod") && verb.re2("^Read")',
  'agent == "claude-code/main/C41" && agent == "agent:claude-code/main/C41"',
  'agent.startsWith("claude-code/") && agent.re2("^claude") && agent.startsWith("agent:")',
  'agent in ["claude-code/main/C41"]',
  'gate == "CI" && gate in ["CI (…abcdef)"]',
])("%s fires, and its opposite does not", (when) => {
  expect([faultOf(when), resultOf(when), resultOf(`!(${when})`)]).toEqual([null, true, false]);
});

test.each([
  'ability != "claude-code/WebFetch"',
  'ability == "claude-code/WebSearch"',
  'ability.contains("Fetch ")',
  'agent != "claude-code/main/C41"',
  'agent == "claude-code/main/c41"',
  'gate == "CI (…000000)" || gate.re2("abc") || gate != "CI"',
  'target == "claude-code/readme.md"',
  "params.name == system",
  '["README"].exists(ability, ability == "readme")',
  '["a"].exists(agent, agent == "claude-code/main/C41")',
])("%s does not fire", (when) => {
  expect([faultOf(when), resultOf(when)]).toEqual([null, false]);
});

test.each([
  'ability.upperAscii() == "CLAUDE-CODE/WEBFETCH"',
  'target == system + "/README.md"',
  '(verb == "read" ? "CLAUDE-CODE" : "") == params.name',
  "10 - (4 - 3) == 9 && 10 - 4 - 3 == 3 && (1 + 2) * 3 == 9 && -(1 - 2) == 1 && 7 % 4 == 3",
  "!(true && false) && (true || false) && !((true || false) && false) && !!true",
  "(true ? false : true) ? false : (1 in [1]) == true",
  `params.rate == 0.1234567891234 && params.face == '😀' && """a"b""" == 'a"b' && b"a" != b"b"`,
  'has(params.url) && params.?to.orValue("X") == "X" && params[?"to"].orValue(1u) == 1u',
  'params["name"] == "CLAUDE-CODE" // A comment\n && null == null && size({1: 2}) == 1',
  Array(340).fill('agent!="a"').join("&&"),
])("the meaning of condition %# is kept", (when) => {
  expect([faultOf(when), resultOf(when)]).toEqual([null, true]);
});

test.each([
  ['environment.startsWith("live")', /never true.*dev, staging, production/],
  ['verb.re2("^drop")', /never true.*read, create/],
  ['"blast radius" in guessed', /"blast radius".*blast_radius/],
])("%s could never fire, and is refused", (when, cause) => {
  expect(faultOf(when)).toMatch(cause);
});
