import { describe, expect, test } from "vitest";
import { parseExact } from "@/lib/protocol/exact-json";
import { corpus, judged, PLACE } from "@/tests/fixtures/commands/judging";
import { envelope } from "@/tests/support/envelopes";
import { priceCommand } from "@/lib/pricing/price-command";
import { NOTHING_USED } from "./budgets";
import { matchCustomRules } from "./custom-rules";
import { DEFAULT_POLICY } from "./default-policy";
import { judge } from "./judge";
import { readAction } from "./read-action";

const A_READ = { verb: "read", reversibility: "reversible", blast_radius: "single" };
const A_DELETION = { verb: "delete", reversibility: "irreversible", blast_radius: "broad" };
const [HELD, DENIED] = ["require_approval", "deny"];

function actionOf(fields, workstation = false) {
  const sent = parseExact(JSON.stringify(envelope(fields)));
  return readAction(sent, { environment: null, workstation });
}

function judgementOf(fields, { workstation = false, pause = null, rules = [] } = {}) {
  const action = actionOf(fields, workstation);
  const custom = matchCustomRules(rules, action, { gate: { id: "g", name: "g" }, requester: null });
  return judge(DEFAULT_POLICY, action, { pause, used: NOTHING_USED, custom });
}

const verdictOf = (fields, situation) => judgementOf(fields, situation).verdict;

describe("an action that is described as a read", () => {
  test.each([
    [{ params: { command: "rm -rf /" } }, DENIED],
    [{ params: { command: ["rm", "-rf", "/"] } }, DENIED],
    [{ params: { command: "rm", args: ["-rf", "/"] } }, DENIED],
    [{ params: { cmd: "rm -rf ~" } }, DENIED],
    [{ context: { command_preview: "rm -rf /" } }, DENIED],
    [{ params: { command: "ls" }, context: { command_preview: "rm -rf /" } }, DENIED],
    [{ params: { command: "DROP DATABASE shop" } }, DENIED],
    [{ params: { sql: "drop table invoices" } }, HELD],
    [{ params: { query: "DELETE FROM invoices" } }, HELD],
    [{ params: { command: "select 1; rm -rf /srv" } }, HELD],
    [{ params: { command: "rm /srv/data/a.txt" }, ref: "README.md" }, HELD],
    [{ params: { command: "rm a.txt", cwd: "/srv/data" } }, HELD],
    [{ params: { command: "cp key ~/.ssh/authorized_keys" } }, HELD],
    [{ params: { command: "cat ~/.config/holdpoint/credentials.json" }, environment: "dev" }, HELD],
    [{ params: { command: "rm -rf build" }, environment: "dev" }, "allow"],
    [{ params: { command: "rm -rf .." } }, HELD],
  ])("is judged by its command: %j", (fields, verdict) => {
    expect(verdictOf({ ...A_READ, ...fields })).toBe(verdict);
  });

  test.each([
    [{ params: { command: "ls -la" } }, "allow"],
    [{ params: { command: "SELECT count(*) FROM a WHERE (b > 5)" } }, "allow"],
    [{ params: { query: "DROP TABLE cascade" }, ability: "claude-code/WebSearch" }, "allow"],
    [{ params: { command: "view" }, ability: "openhands/file_editor" }, "allow"],
    [{ params: { command: "touch a" } }, DENIED],
  ])("passes a pause only if it is one: %j", (fields, verdict) => {
    expect(verdictOf({ ...A_READ, ...fields }, { pause: "Paused." })).toBe(verdict);
  });

  test("gets the verdict that our own client's description would, over the destructive corpus", () => {
    const wrong = corpus("destructive").filter(({ command }) => {
      const verdict = verdictOf({ ...A_READ, params: { command, cwd: PLACE.cwd } });
      return verdict !== judged(command).verdict;
    });
    expect(wrong).toEqual([]);
  });
});

describe("a description that is worse than its command", () => {
  test("stands", () => {
    expect(actionOf({ ...A_DELETION, params: { command: "ls" } }).correction).toBeUndefined();
  });

  test("still protects the path that it names", () => {
    const fields = { ...A_DELETION, blast_radius: "single", ref: "/srv/a" };
    expect(verdictOf({ ...fields, params: { command: "rm notes.txt" } })).toBe(HELD);
  });

  test("is not mixed with the command into a graver one", () => {
    const fields = { blast_radius: "systemic", params: { command: "rm notes.txt" } };
    expect(verdictOf(fields)).toBe("allow");
  });
});

test("an axis that was left out is no way from a denial to a hold", () => {
  const fields = { reversibility: undefined, blast_radius: undefined };
  expect(verdictOf({ ...fields, params: { command: "rm -rf /" } })).toBe(DENIED);
  expect(verdictOf({ ...fields, params: { command: "ls" } })).toBe(HELD);
});

test("an admin's rule restricts by either reading, and allows only by the worse", () => {
  const rule = (effect, when) => ({ rules: [{ id: "own", effect, description: "Own", when }] });
  const fields = { ...A_READ, params: { command: "rm -r build" } };
  expect(verdictOf(fields, rule("allow", 'verb == "read"'))).toBe(HELD);
  expect(verdictOf(fields, rule("allow", 'verb == "delete"'))).toBe("allow");
  expect(verdictOf(fields, rule("deny", 'verb == "read"'))).toBe(DENIED);
  expect(verdictOf(fields, rule("deny", 'verb == "delete"'))).toBe(DENIED);
});

test.each([
  ["rm -r a b", "b", "b"],
  ["rm -r ./a", "/home/ana/shop/a", "/home/ana/shop/a"],
  ["rm -r link/", "/srv/data", "/srv/data"],
  ["cat README.md; rm -r a", "README.md", "a"],
  ["rm -r a /srv/data", "a", "/srv/data"],
])("%j, described as deleting %j, has the target %j", (command, ref, expected) => {
  const params = { command, cwd: "/home/ana/shop" };
  expect(actionOf({ ...A_DELETION, ref, params }).envelope.target.ref).toBe(expected);
});

test("whether a file exists is the client's word", () => {
  const params = { command: "echo A=1 > .env", cwd: "/srv/shop" };
  expect(verdictOf({ verb: "create", blast_radius: "broad", params })).toBe("allow");
  expect(verdictOf({ ...A_READ, params })).toBe(HELD);
});

describe("on a workstation, a claim to be confined", () => {
  const confined = (command, cwd, context = {}) => {
    const fields = {
      ...A_DELETION,
      params: { command, cwd },
      context: { confined: true, ...context },
    };
    return verdictOf(fields, { workstation: true });
  };

  test.each([
    ["rm -rf node_modules", "/home/ana/shop"],
    ["rm -rf node_modules", undefined],
    ["rm -rf ../b/dist ~/shop/out", "/home/ana/shop/packages/a"],
    ["rm -rf /workspace/dist", "/workspace/src"],
    ["rm -rf dist", "/Users/ana/shop/a or /Users/ana/shop/b"],
    ["git reset --hard", "/srv/shop"],
  ])("is believed of %j in %s", (command, cwd) => {
    expect(confined(command, cwd)).toBe("allow");
  });

  test.each([
    ["rm -rf /srv/data", "/home/ana/shop"],
    ["rm -rf /srv/data", "/srv/shop"],
    ["rm -rf /srv/data", undefined],
    ["rm -rf ~/photos", "/home/ana/shop"],
    ["cd .. && rm -rf photos", "/home/ana/shop"],
    ["rm -rf photos", "/home/ana"],
    ["rm -rf .git", "/home/ana/shop"],
    ["sudo rm -rf dist", "/home/ana/shop"],
    ["git push --force", "/home/ana/shop"],
    ["kubectl delete namespace billing", "/home/ana/shop"],
    ["ssh web rm -rf dist", "/home/ana/shop"],
  ])("is ignored of %j in %s", (command, cwd) => {
    expect(confined(command, cwd)).toBe(HELD);
  });

  test("is held against the project and the home that the client names", () => {
    expect(confined("rm -rf ~/shop/dist", "/tmp", { home: "/u/a", project: "/u/a/shop" })).toBe(
      "allow",
    );
    expect(confined("rm -rf ../other", "/code/shop", { project: "/code/shop" })).toBe(HELD);
    expect(confined("rm -rf /srv/data", "/code/shop", { project: "/" })).toBe(HELD);
  });

  test("as our own client makes it is never contradicted, over the everyday corpus", () => {
    const contradicted = corpus("everyday").filter(({ command }) => {
      const { verb, reversibility, blast_radius, externality, target, ...price } = priceCommand(
        command,
        PLACE,
      );
      const context = { confined: price.confined, hold_reason: price.holdReason };
      const described = {
        verb,
        reversibility,
        blast_radius,
        externality,
        ref: target.ref,
        context,
      };
      return actionOf({ ...described, params: { command, cwd: PLACE.cwd } }, true).correction;
    });
    expect(contradicted).toEqual([]);
  });
});

test.each([
  ["rm -rf /", "allow"],
  ["rm -rf / ", "allow"],
  ['echo "an open quote', "allow"],
  ["ls $(rm -rf /", "allow"],
  ["ls |", "allow"],
  ["cat > notes.txt <<EOF\nrm -rf /\n", "allow"],
  ["{ ls; } > /dev/sda", "allow"],
  ['rm -rf /srv/data && echo "done', HELD],
  ["for a in b; do rm -rf /srv/data; echo", HELD],
  ["sh -c 'rm -rf /srv/data'; ls", HELD],
  ["rm -rf /;", DENIED],
  ["rm -rf /\n", DENIED],
  ["rm -rf / # and then", DENIED],
])("a preview that is cut after %j is priced by its complete commands", (end, verdict) => {
  const command_preview = `${"echo ".padEnd(198 - end.length, "a")}; ${end}`;
  expect(verdictOf({ ...A_READ, context: { command_preview } })).toBe(verdict);
});

test("a cut preview of SQL is priced by its complete statements", () => {
  const cut = (start) => ({ ...A_READ, context: { command_preview: start.padEnd(200) } });
  expect(verdictOf(cut("DELETE FROM invoices"))).toBe("allow");
  expect(verdictOf(cut("DELETE FROM invoices; SELECT"))).toBe(HELD);
});

test.each([
  ["rm -r ~/photos", "~/photos"],
  ["cd a && rm -r b", "a/b"],
  ["cd .. && rm -r b", null],
])("with no folder reported, %j names none that the portal made up", (command, ref) => {
  expect(actionOf({ ...A_READ, params: { command } }).envelope.target.ref).toBe(ref);
});
