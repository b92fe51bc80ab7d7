import { describe, expect, test } from "vitest";
import { envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import { priceCommand } from "@/lib/core/pricing/price-command";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { corpus, judged, PLACE } from "@/tests/fixtures/commands/judging";
import { envelope } from "@/tests/support/envelopes";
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
    [{ params: { args: ["rm", "-rf", "/"] } }, DENIED],
    [{ params: { command: ["rm", "-rf", "/", 1] } }, DENIED],
    [{ params: { command: "USE shop; DROP TABLE orders" } }, HELD],
    [{ params: { command: "-- tidy\nDROP DATABASE shop" } }, DENIED],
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
    [{ params: { args: ["status"] } }, "allow"],
    [{ params: { command: "cat <<E\nBEGIN;\nDROP TABLE a;\nE" } }, "allow"],
    [{ params: { query: "update on the move; drop shipping rates" } }, "allow"],
    [{ params: { query: "SELECT 'a; DROP TABLE b' -- ; DROP TABLE c" } }, "allow"],
    [{ params: { command: "create", path: "a" } }, DENIED],
    ...["rm -rf / ...", "rm -rf /srv…", "npm install a b...", "DELETE FROM a WHERE b ..."].map(
      (command_preview) => [{ context: { command_preview } }, DENIED],
    ),
    ...['ls; rm -rf "/srv/a...', "cat > a <<E\nb ..."].map((command_preview) => [
      { context: { command_preview } },
      DENIED,
    ]),
    ...["ls | gr...", "git -C a sta...", "ls 2>/dev/nu...", "grep 'a b...", "SELECT a, co..."].map(
      (command_preview) => [{ context: { command_preview } }, "allow"],
    ),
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
      const action = actionOf({ ...described, params: { command, cwd: PLACE.cwd } }, true);
      const { reading, described: asSent = action } = action.correction ?? {};
      return reading?.understated.length || action.envelope !== asSent.envelope;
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

test.each([
  "-- tidy\nDROP TABLE shop",
  "# tidy\nTRUNCATE shop",
  "/* tidy */ DROP FUNCTION a",
  "BEGIN; DROP TABLE shop; COMMIT",
  "USE shop\nDROP TABLE orders",
  "TRUNCATE a, b",
  "DROP MATERIALIZED VIEW a",
  "WITH x AS (select 1) DELETE FROM orders",
  "EXPLAIN ANALYZE DELETE FROM orders",
  "UPDATE orders AS o SET paid = true",
  "DO $$ BEGIN DROP TABLE a; END $$",
])("the SQL %j is no read, at the portal or in the hook", (query) => {
  expect(verdictOf({ ...A_READ, params: { query } })).toBe(HELD);
  expect(verdictOf({ ...A_READ, params: { command: query } })).toBe(HELD);
  const call = { namespace: "claude-code", tool: "mcp__db__query", input: { query } };
  expect(priceTool(call, PLACE).reversibility).toBe("irreversible");
});

test.each([
  ["file_editor", { command: "view", path: "a.ts" }],
  ["file_editor", { command: "create", path: "a.ts", file_text: "a" }],
  ["task_tracker", { command: "plan" }],
  ["WebSearch", { query: "drop table syntax" }],
])("a tool that is mapped to %s is not said to understate %j", async (builtIn, input) => {
  const call = { namespace: "acme", tool: "own", input };
  const price = priceTool(call, PLACE, { toolMap: { own: builtIn } });
  const agent = { namespace: "acme", session: "s" };
  const sent = await envelopeOfCall(call, price, agent, "production", {
    place: PLACE,
    context: {},
  });
  const gate = { environment: null, workstation: true };
  expect(readAction(parseExact(JSON.stringify(sent)), gate).correction).toBeUndefined();
});

test("an MCP tool's search is no SQL for starting with one of its rarer words", () => {
  const input = { query: "restore a backup" };
  expect(priceTool({ namespace: "a", tool: "mcp__kb__find", input }, PLACE).verb).toBe("read");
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
