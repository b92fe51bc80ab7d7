import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { segmentsToText } from "./segments";
import { namedTarget, summariseAction } from "./summarise-action";
import { viewAction } from "./view-action";

const SECRET = ["hunter2", "Zq81"].join("");
const view = (envelope, reveal = false) => viewAction(envelope, reveal ? "revealed" : "strict");
const rows = (fields) => fields.map(({ name, value }) => `${name} = ${segmentsToText(value)}`);
const argumentRows = (params) => rows(view({ params }).arguments);

describe("viewAction", () => {
  it("shows the command once, and a preview that differs from it as well", () => {
    expect(view({ context: { command_preview: "ls" }, params: { command: "ls" } })).toMatchObject({
      command: [{ text: "ls" }],
      arguments: [],
      rest: [],
    });
    const differing = view({ context: { command_preview: "ls" }, params: { command: "rm -rf /" } });
    expect(differing).toMatchObject({
      command: [{ text: "rm -rf /" }],
      differing_preview: [{ text: "ls" }],
      arguments: [],
      rest: [],
    });
  });

  it("says when the gate's preview looks cut and nothing longer came", () => {
    const context = { command_preview: "ls a..." };
    expect(
      [view({ context }), view({ context, params: { command: "ls a b" } })].map(
        (shown) => shown.command_looks_cut,
      ),
    ).toEqual([true, false]);
  });

  it("gives each nested argument a row, under a name that no other can have", () => {
    expect(
      argumentRows({
        a: { b: 1 },
        "a.b": 2,
        'a"."b': 3,
        "a b": { "c d": 4 },
        'a b"."c d': 5,
        list: ["x", {}],
        empty: [],
      }),
    ).toEqual([
      "a.b = 1",
      '"a.b" = 2',
      String.raw`"a\".\"b" = 3`,
      '"a b"."c d" = 4',
      String.raw`"a b\".\"c d" = 5`,
      "list.0 = x",
      "list.1 = {}",
      "empty = []",
    ]);
    expect(argumentRows("--force")).toEqual(["params = --force"]);
  });

  it.each(["false", "null", "12", "-1.50", "1e5", "1E+400", "[]", "{}", '""', '"false"'])(
    "shows %s and the string that spells it differently",
    (json) => {
      expect(argumentRows({ a: parseExact(json) })).not.toEqual(argumentRows({ a: json }));
    },
  );

  it("leaves no value out of sight, wherever it stands", () => {
    const key = fc.constantFrom(
      "params",
      "context",
      "command",
      "command_preview",
      "target",
      "ref",
      "agent",
      "other",
      "__proto__",
    );
    const showsAll = fc.property(
      fc.array(key, { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 0, max: 60 }),
      (path, length) => {
        const envelope = path.reduceRight(
          (inner, name) => ({ [name]: inner }),
          length === 0 ? "needle" : [...Array(length - 1).fill("hay"), "needle"],
        );
        expect(JSON.stringify(view(envelope))).toContain("needle");
      },
    );
    fc.assert(showsAll, { seed: 1, numRuns: 300 });
  });

  it.each([
    ["a command", { context: { command_preview: `PGPASSWORD=${SECRET} psql` } }],
    ["a nested argument", { params: { db: { password: SECRET } } }],
    ["a list under a secret's name", { params: { password: [SECRET] } }],
    ["a long list", { params: { users: Array(60).fill({ password: SECRET }) } }],
    ["a target", { target: { ref: `postgres://app:${SECRET}@db/app` } }],
    [
      "an explanation",
      { context: { explanation: `I will connect to postgres://app:${SECRET}@db/app now` } },
    ],
  ])("masks a secret in %s until it is revealed", (_where, envelope) => {
    expect(JSON.stringify([view(envelope), summariseAction(envelope)])).not.toContain(SECRET);
    expect(view(envelope).masked).toBeGreaterThan(0);
    expect(JSON.stringify(view(envelope, true))).toContain(SECRET);
  });

  it("marks hidden characters in an argument's name", () => {
    expect(argumentRows({ "a\u202E": 1 })).toEqual(['"a⟦U+202E⟧" = 1']);
  });
});

it.each([
  [{ to: "a@x.test", subject: "Hi" }, "a@x.test"],
  [
    { to: ["a@x.test", "b@x.test"], cc: "", bcc: "c@x.test" },
    "3 recipients: a@x.test, b@x.test, c@x.test",
  ],
  [
    { to: ["a@x.test, b@x.test", "c@x.test", "d@x.test"] },
    "a@x.test, b@x.test, c@x.test, d@x.test",
  ],
  [{ channel: "#o\u200bps" }, expect.stringMatching(/^#o⟦.+⟧ps$/)],
  [{ to: "a@x.test", bcc: [{ address: "c@x.test" }] }, null],
  [{ to: "a@x.test", command: "mail c@x.test" }, null],
  [
    { To: ["a@x.test", "b@x.test", "c@x.test"], Bcc: "d@x.test" },
    "4 recipients: a@x.test, b@x.test, c@x.test, d@x.test",
  ],
  [{ to: "a@x.test", TO: "b@x.test" }, "a@x.test, b@x.test"],
  [{ to: "a@x.test", bcc_emails: ["c@x.test"] }, null],
  [{ to: "a@x.test", ccUsers: [7] }, null],
  [{ to: "a@x.test", url: "x.test/collect" }, null],
  [{ to: "a@x.test", also: "Cy <c@x.test>" }, null],
  [{ to: "a@x.test", options: [{ copy: "https://x.test" }] }, null],
  [{ to: "a@x.test", headers: { Bcc: "everyone" } }, null],
  [{ to: "a@x.test", names: { "c@x.test": "Cy" } }, null],
  [{ to: "a@x.test", sms: "+44 20 7946 0000" }, null],
  [{ to: "a@x.test", also: "c@x.test, ".repeat(40) }, null],
  [
    {
      to: "a@x.test",
      bcc_emails: [],
      reply_to: "a@x.test",
      body: `${"Hello. ".repeat(50)}Write to c@x.test`,
    },
    "a@x.test",
  ],
])("a send with %j goes to %j", (params, target) => {
  expect(namedTarget({ action: { verb: "emit" }, params })).toEqual(target);
});

it.each([
  [{ subject: "Hi" }, "a@x.test"],
  [{ email: "a@x.test" }, "a@x.test"],
  [{ to: "a@x.test", bcc: "c@x.test" }, "a@x.test, c@x.test"],
  [{ to: "c@x.test" }, null],
  [{ bcc_emails: ["c@x.test"] }, null],
])("a send whose target is a@x.test, with %j, goes to %j", (params, target) => {
  expect(namedTarget({ action: { verb: "emit" }, target: { ref: "a@x.test" }, params })).toEqual(
    target,
  );
});

describe("summariseAction", () => {
  it("is the command on one line, or else the ability and its target", () => {
    expect(summariseAction({ params: { command: "cd /\n  rm -rf a" } })).toBe("cd / ⏎ rm -rf a");
    expect(summariseAction({ action: { ability: "files/write" }, target: { ref: "a.txt" } })).toBe(
      "files/write a.txt",
    );
    expect(
      summariseAction({ action: { ability: "db/query" }, params: { sql: "DROP TABLE a" } }),
    ).toBe("db/query DROP TABLE a");
    expect(
      summariseAction({
        action: { ability: "pay/refund", verb: "transact" },
        params: { amount: 6400, currency: "eur" },
      }),
    ).toBe("pay/refund 6,400 EUR");
  });

  it("ends a long one in an ellipsis, with no half of a character", () => {
    expect(summariseAction({ params: { command: `x${"😀".repeat(2000)}` } })).toBe(
      `x${"😀".repeat(999)}…`,
    );
  });
});

it("the part that set the price is marked around secrets and hidden characters, and a span that cannot be one marks nothing", () => {
  const command = "ls; PGPASSWORD=Zk82hQ0vLm4x psql -c 'DROP\u200b TABLE 😀'; pwd";
  const marked = (priced_span) =>
    viewAction({ params: { command }, context: { priced_span } }, "strict").command;
  const textOf = (segments) => segments.map(({ text }) => text ?? "?").join("");
  expect(textOf(marked([4, command.length - 5]).filter(({ priced }) => priced))).toBe(
    "PGPASSWORD= psql -c 'DROP TABLE 😀'",
  );
  expect(textOf(marked([4, 20]))).toBe(textOf(marked(null)));
  for (const span of [
    [0, command.length],
    [-1, 3],
    [3, 3],
    [0, 999],
    [0.5, 3],
    ["0", "3"],
    [0, command.indexOf("😀") + 1],
    "0,3",
  ]) {
    expect(
      marked(span).some(({ priced }) => priced),
      String(span),
    ).toBe(false);
  }
});

it("an editor's operation is an argument, and no command", () => {
  const view = (ability) =>
    viewAction({ action: { ability }, params: { command: "create", path: "a" } }, "strict");
  expect(view("openhands/file_editor")).toMatchObject({
    command: null,
    arguments: [{ name: "command" }, { name: "path" }],
  });
  expect(view("openhands/terminal").command).toEqual([{ kind: "text", text: "create" }]);
});
