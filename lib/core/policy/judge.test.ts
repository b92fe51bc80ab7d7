import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { axisValues } from "@/lib/core/protocol/base-pack";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { BROAD, envelope, SYSTEMIC } from "@/tests/support/envelopes";
import { NOTHING_USED, withAction } from "./budgets";
import { faultOf, matchCustomRules } from "./custom-rules";
import { DEFAULT_POLICY } from "./default-policy";
import { judge } from "./judge";
import { protectedPathOf } from "./protected-path";
import { readAction } from "./read-action";
import { hostsIn } from "./rule-variables";

const IRREVERSIBLE = { reversibility: "irreversible", blast_radius: "single" };
const own = (effect, when, id = effect) => ({ id, effect, description: "Ours", when });
const actionOf = (fields, gate) =>
  readAction(parseExact(JSON.stringify(envelope(fields))), {
    environment: null,
    workstation: false,
    ...gate,
  });

function judged(fields, { gate, rules = [], pause = null, before = [], budgets } = {}) {
  const action = actionOf(fields, gate);
  const used = before
    .map((one) => actionOf(one))
    .reduce((sum, one) => withAction(sum, one.judged, one.cost), NOTHING_USED);
  const policy = { ...DEFAULT_POLICY, budgets: { ...DEFAULT_POLICY.budgets, ...budgets } };
  return judge(policy, action, {
    pause,
    used,
    custom: matchCustomRules(rules, action, {
      gate: { id: "gate_1", name: "ci" },
      requester: null,
    }),
  });
}

const short = (rule) => rule.split("/")[1];
const said = (...given) => ((one) => `${one.verdict} ${short(one.rule)}`)(judged(...given));
const ALLOWED = "allow default_allow";

test.each([
  "/srv/app/db",
  "/srv",
  "/srv/",
  "//srv//x",
  "/tmp/../srv/x",
  "/../../srv/x",
  "/var/./lib/mysql",
  "/VAR/LIB/x",
  " /data/x",
  "/s\u200brv/x",
  "／ｓｒｖ／x",
  "file:///srv/x",
  "file:///%73rv/x",
  "file://localhost/srv/x",
  "\\srv\\x",
  "/var",
  "/",
  "/*",
  "/var/*",
  "/var/l?b/x",
  "/{srv,tmp}/x",
])("%j is protected", (ref) => {
  expect(said({ ...IRREVERSIBLE, ref })).toBe("require_approval irreversible_protected_asset_prod");
});

test.each([
  "/srvx/a",
  "/var/log*",
  "/tmp/*",
  "*.log",
  "/srv/../tmp/x",
  "/var/log/x",
  "/home/srv/x",
  "srv/x",
  "./srv/x",
  "data",
  "\u200b",
  "https://example.test/srv/x",
])("%j is not protected", (ref) => {
  expect(said({ ...IRREVERSIBLE, ref })).toBe(ALLOWED);
});

test("a protected path counts only for what cannot be undone in production, and a relative one is read from the folder", () => {
  expect([
    said({ ref: "/srv/x" }),
    said({ ...IRREVERSIBLE, ref: "/srv/x", environment: "staging" }),
  ]).toEqual([ALLOWED, ALLOWED]);
  expect(said({ ...IRREVERSIBLE, ref: "../lib/x", params: { cwd: "/var/log" } })).toMatch(
    /protected_asset/,
  );
  const from = (cwd, ref, kind) =>
    said({ ...IRREVERSIBLE, ref, kind, params: { cwd } }).includes("protected");
  expect([
    from("/", "srv/app"),
    from("/srv/app", "db.sqlite", "file"),
    from("/srv/app", "orders", "table"),
    from("/srv/app", "/tmp/x", "file"),
    from("/srv/app", "s3://a/b"),
    from("/srv/app", "*"),
  ]).toEqual([true, true, false, false, false, true]);
  expect(
    ["/home/al/.ssh/id", "/home/al/notes"].map((ref) =>
      protectedPathOf({ target: { ref } }, ["/home/*/.ssh"]),
    ),
  ).toEqual(["/home/*/.ssh", undefined]);
  expect(said({ ...IRREVERSIBLE, ref: "/srv/x", reversibility: "?" })).toMatch(/protected_asset/);
});

test.each([
  [true, "wp/install-plugin"],
  [true, "aws/AttachIAMPolicy"],
  [true, "users/setRole"],
  [true, "SSH_KEYS.add"],
  [true, "auth/2fa"],
  [true, "x/gr\u200bant"],
  [true, "x/ＳＵＤＯ"],
  [false, "shell/execute"],
  [false, "docs/description"],
  [false, "team/remember"],
  [false, "ci/parole"],
])("authority is %s for the ability %j", (isHeld, ability) => {
  expect(said({ ability })).toBe(isHeld ? "require_approval authority_change_prod" : ALLOWED);
});

test("an authority word counts neither for a read nor outside production", () => {
  expect([
    said({ ability: "iam/roles", verb: "read" }),
    said({ ability: "iam/roles", environment: "dev" }),
  ]).toEqual(["allow read_only_internal", ALLOWED]);
});

test("a pause denies all but reads, and outranks a request for a person", () => {
  const pause = "Paused.";
  expect([
    said({ context: { hold_reason: "Why" } }, { pause }),
    said({ verb: "frob" }, { pause }),
    said({ verb: " READ" }, { pause }),
  ]).toEqual(["deny frozen", "deny frozen", "allow read_only_internal"]);
});

test("a caller can ask for a person anywhere, but not past the systemic denial", () => {
  const context = { hold_reason: "It edits the hook" };
  expect([
    said({ context, verb: "read", environment: "dev" }),
    said({ context, ...SYSTEMIC }),
    said({ context, ...SYSTEMIC, environment: "qa" }),
  ]).toEqual([
    "require_approval requested",
    "deny irreversible_systemic_prod",
    "require_approval requested",
  ]);
  expect(said({ context: { hold_reason: "" } })).toBe(ALLOWED);
});

test("a gate's environment is a floor, and is no guess", () => {
  expect(said({ ...BROAD, environment: "dev" }, { gate: { environment: "production" } })).toMatch(
    /irreversible_broad_prod/,
  );
  expect(said({ ...SYSTEMIC, environment: "qa" }, { gate: { environment: "production" } })).toBe(
    "deny irreversible_systemic_prod",
  );
  expect(said({ ...BROAD, environment: "prod" }, { gate: { environment: "dev" } })).toMatch(
    /irreversible_broad_prod/,
  );
  expect(
    said({ ...SYSTEMIC, context: { guessed: ["environment"] }, guessed: ["blast_radius"] }),
  ).toBe("deny irreversible_systemic_prod");
});

test("only on a workstation is a confined action dev, and free of budgets", () => {
  const [gate, confined] = [
    { workstation: true },
    { ...BROAD, verb: "delete", count: 900, context: { confined: true } },
  ];
  expect([said(confined, { gate }), actionOf(confined, gate).cost]).toEqual([ALLOWED, null]);
  expect([said(confined), said({ ...BROAD, environment: "dev" }, { gate })]).toEqual(
    Array(2).fill("require_approval irreversible_broad_prod"),
  );
});

test("every rule that matches is recorded, and leaving the radius out hides none", () => {
  const all = (fields) =>
    judged({
      verb: "delete",
      ref: "/srv/x",
      ability: "iam/role",
      count: 300,
      ...fields,
    }).matched.map(({ rule }) => short(rule));
  const rest = [
    "irreversible_broad_prod",
    "session_delete_budget",
    "cumulative_budget",
    "irreversible_protected_asset_prod",
    "authority_change_prod",
  ];
  expect(all({ ...BROAD, context: { hold_reason: "x" } })).toEqual(["requested", ...rest]);
  expect(all({ ...BROAD, blast_radius: undefined })).toEqual([
    "unclassified_action",
    "irreversible_systemic_prod",
    ...rest,
  ]);
});

describe("money", () => {
  const pay = (amount, currency) => ({ verb: "transact", params: { amount, currency } });
  test.each([
    [false, pay(5000, "EUR")],
    [true, pay(5000.01, "EUR")],
    [true, pay(-5001, "eur")],
    [true, pay("5001", "EUR")],
    [false, pay(5500, " usd ")],
    [true, pay(5001, "XYZ")],
    [true, pay(1e300, "JPY")],
    [true, pay("5,000,000", "EUR")],
    [true, pay({ value: 9 }, "EUR")],
    [false, pay(null)],
    [false, { params: { amount: "a page" } }],
    [true, { params: { amount: 5001 } }],
    [true, { verb: "refund", params: { amount: "9,000" } }],
    [true, { params: { amount: "nine", currency: "EUR" } }],
    [false, { verb: "scroll", params: { amount: "a page" } }],
  ])("is held: %s for %j", (isHeld, fields) => {
    expect(said(fields)).toBe(isHeld ? "require_approval cumulative_budget" : ALLOWED);
  });

  test("can reach its limit exactly, across currencies and in cents", () => {
    const before = [pay(500, "EUR"), pay(1100, "USD"), ...Array(30).fill(pay(0.1, "GBP"))];
    expect([said(pay(3007, "GBP"), { before }), said(pay(3007.01, "GBP"), { before })]).toEqual([
      ALLOWED,
      "require_approval cumulative_budget",
    ]);
  });

  test("is held with its figures", () => {
    expect(judged(pay(4000, "USD"), { before: [pay(4000.5, "EUR")] }).reason).toContain(
      "(EUR 4,000.5 of 5,000 + USD 4,000 of 5,500)",
    );
  });

  test("with a limit of 0 is always held, and nothing else is", () => {
    expect([
      said(pay(0.01), { budgets: { other_money: 0 } }),
      said({}, { budgets: { other_money: 0 } }),
    ]).toEqual(["require_approval cumulative_budget", ALLOWED]);
  });
});

test("an internal read neither counts nor is held by a budget", () => {
  const before = [{ count: 500 }];
  expect([
    said({ verb: "read", count: 900 }, { before }),
    said({ verb: "read", externality: "outbound" }, { before }),
  ]).toEqual(["allow read_only_internal", "require_approval cumulative_budget"]);
});

describe("an admin's own rules", () => {
  test("a denial outranks every hold, a hold outranks an allowance, and an allowance lifts a built-in hold", () => {
    const [allow, hold, deny] = ["allow", "hold", "deny"].map((effect) => own(effect, "true"));
    expect(said({ ...BROAD, context: { hold_reason: "x" } }, { rules: [allow, hold, deny] })).toBe(
      "deny deny",
    );
    expect([said({}, { rules: [allow, hold] }), said(BROAD, { rules: [allow] })]).toEqual([
      "require_approval hold",
      "allow allow",
    ]);
  });

  test("no rule lifts a pause, a requested hold or the systemic denial, whatever is left out", () => {
    const axis = (name) => fc.constantFrom(...axisValues[name], undefined, "other");
    const fields = fc.record({
      reversibility: axis("reversibility"),
      blast_radius: axis("blast_radius"),
      environment: fc.constantFrom("prod", "dev", "qa"),
      context: fc.constantFrom({}, { hold_reason: "x" }),
    });
    fc.assert(
      fc.property(fields, fc.constantFrom(null, "Paused."), (sent, pause) => {
        const maySystemic =
          !["reversible", "recoverable"].includes(sent.reversibility) &&
          !["single", "scoped", "broad"].includes(sent.blast_radius) &&
          sent.environment !== "dev";
        const expected =
          pause || sent.context.hold_reason || maySystemic
            ? judged(sent, { pause }).verdict
            : "allow";
        expect(judged(sent, { pause, rules: [own("allow", "true")] }).verdict).toBe(expected);
      }),
      { seed: 5, numRuns: 400 },
    );
  });

  test.each(["allow", "hold", "deny"])(
    "a rule to %s that fails holds, and its reason quotes nothing of the envelope",
    (effect) => {
      for (const when of [
        "params.missing > 1",
        "params.name",
        "params[params.name] == 1",
        "count / 0 == 1",
      ]) {
        const { verdict, reason, matched } = judged(
          { params: { name: "jo.private" } },
          { rules: [own(effect, when), own("allow", "true", "other")] },
        );
        expect([verdict, reason, typeof matched[0].error]).toEqual([
          "require_approval",
          "This rule could not be evaluated, so it holds: Ours",
          "string",
        ]);
      }
    },
  );

  test("a rule that would run for hours is stopped and holds, and a denial listed after it still denies", () => {
    const endless = own(
      "allow",
      "params.n.all(a, params.n.all(b, params.n.all(c, params.n.all(d, true))))",
    );
    const fields = { params: { n: Array(1000).fill(1) } };
    expect(judged(fields, { rules: [endless] })).toMatchObject({
      verdict: "require_approval",
      matched: [{ error: expect.stringContaining("longer than") }],
    });
    expect(said(fields, { rules: [endless, own("deny", "true")] })).toBe("deny deny");
  });

  test("rules read normalised values, exact arguments and patterns that cannot backtrack", () => {
    const when =
      'environment == "production" && verb == "delete" && count == 3 && params.amount > 1 && gate == "ci" && !command.re2("^(a+)+$") && params.constructor == "x"';
    expect(faultOf(when)).toBeNull();
    expect(
      said(
        {
          environment: "PRD",
          verb: "DropTable",
          count: 3,
          params: { amount: 1.5, constructor: "x", command: `${"a".repeat(60)}!` },
        },
        { rules: [own("deny", when)] },
      ),
    ).toBe("deny deny");
  });

  test.each([
    ["verb ==", /character 8/],
    ["verbb == 'read'", /Unknown variable: verbb/],
    ["count + 1", /true or false/],
    ["hosts.all(h, h.matches('a'))", /Use re2/],
    ["command.re2('(?=a)')", /RE2 refuses/],
    ["command.re2(target)", /in quotes/],
    ["environment == 'prod'", /one of dev, staging, production/],
    ["true && verb in ['read', 'Delete']", /verb with "Delete"/],
  ])("%j is refused", (when, cause) => {
    expect(faultOf(when)).toMatch(cause);
  });

  test.each([
    [
      "curl 'https://API.example.com:443/x' && wget http://u:p@b.test.",
      ["api.example.com", "b.test"],
    ],
    ['curl "https://a.test"; curl ftp://[::1]/', ["a.test", "[::1]"]],
    ["curl https://good.test@evil.test/", ["evil.test"]],
    ["curl https://good.test\\@evil.test/", ["good.test\\@evil.test?"]],
    [
      'curl https://good.test"".evil.test https://good.test$X',
      ['good.test"".evil.test?', "good.test$x?"],
    ],
  ])("the hosts of %j", (text, hosts) => {
    expect(hostsIn(text)).toEqual(hosts);
  });
});
