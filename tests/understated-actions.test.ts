import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { detailOf, entriesOf, holdRecord, said, withCommand } from "./support/callers";
import { answer, held } from "./support/engine";
import { envelope, risky } from "./support/envelopes";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";
import { addRule } from "./support/team";

const A_READ = {
  verb: "read",
  reversibility: "reversible",
  blast_radius: "single",
  ref: "README.md",
};
const DROP = 'psql -c "DROP DATABASE shop"';

let t, gate;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
beforeEach(async () => {
  gate = await t.addGate();
});
afterAll(() => t.close());

const asRead = (command) => envelope({ ...A_READ, params: { command } });

function pushAs(verb, command, parts = {}) {
  const action = withCommand(command, {
    action: { namespace: "shell", verb },
    target: { environment: "production", ref: "README.md" },
    axes: { reversibility: "reversible", blast_radius: "single", externality: "internal" },
    ...parts,
  });
  return t.openHold(
    gate,
    holdRecord({ verb, target_system: "shell", rule: "custom/night", ...action }),
  );
}

test("the engine denies a wipe that is called a read, and logs both readings", async () => {
  expect(await answer(gate, asRead("rm -rf /"))).toBe("deny irreversible_systemic_prod");
  expect((await entriesOf(t, gate)).at(-1).data).toMatchObject({
    action: { verb: "delete", reversibility: "irreversible", blast_radius: "systemic" },
    reading: { verb: "delete", understated: expect.arrayContaining(["verb", "risk"]) },
  });
});

test("a pause stops a deletion that is called a read, and lets a true read pass", async () => {
  expect(said(await t.admin.post("/api/v1/pause", { gate: gate.id, reason: "Drill" }))).toBe("200");
  expect(await answer(gate, asRead("rm notes.txt"))).toBe("deny frozen");
  expect(await answer(gate, asRead("cat README.md"))).toBe("allow read_only_internal");
});

test("an understated hold keeps the envelope as sent, and its approval can be spent", async () => {
  const workstation = await t.addGate({ workstation: true });
  const params = { command: "rm -rf /srv/uploads", cwd: "/home/ana/shop" };
  const sent = envelope({ ...A_READ, params, context: { confined: true } });
  const hold = await held(t, workstation, sent);
  expect(hold.sentence).toBe("Delete /srv/uploads");
  expect((await detailOf(t, hold)).understated.found).toContain("not confined");
  expect((await workstation.get(`/v1/holds/${hold.hold_id}`)).body.envelope).toEqual(sent);
  expect(JSON.stringify(await entriesOf(t, workstation))).not.toContain("uploads");
  await decide(t.admin, hold, "approve");
  expect(await answer(workstation, hold.again)).toBe("allow approved_resubmission");
});

test("a command that is too long to read is said to be so once", async () => {
  const hold = await pushAs("read", `ls #${"a".repeat(140_000)}`);
  expect((await detailOf(t, hold)).understated.found).toMatch(
    /^It is too long or too deeply nested to read\. So it may touch the gate\./,
  );
});

test("a pushed hold is headed by its command, in the list and on its page", async () => {
  const item = await pushAs("read", DROP);
  const heading = {
    verb: "delete",
    sentence: "Drop the database shop",
    irreversible: true,
  };
  expect(item).toMatchObject(heading);
  expect(await detailOf(t, item)).toMatchObject({
    ...heading,
    altered: null,
    action: { target: null },
    history: [
      { sentence: expect.stringMatching(/riskier than described\. It drops a whole database\.$/) },
    ],
    undo: { words: "Cannot be undone" },
    reach: expect.arrayContaining(["Affects a whole system"]),
    understated: {
      described: "Read “README.md” from shell, in production. Can be undone. Affects one thing.",
      found: expect.stringContaining("database"),
    },
  });
});

test("a hold that is sent with no description is headed by its command, with no remark", async () => {
  const target = { environment: "production" };
  const hold = await pushAs("execute", DROP, { axes: {}, target });
  expect(await detailOf(t, hold)).toMatchObject({
    sentence: "Drop the database shop",
    undo: { kind: "irreversible" },
    understated: null,
  });
});

test.each([
  [{ amount: -25, currency: "EUR" }, "Make a transaction of -25 EUR to “order-88213”"],
  [{ amount: 5, quantity: 1000, currency: "USD" }, "Make a transaction to “order-88213”"],
])("the row, the page and Decisions head %j alike", async (params, start) => {
  const sent = risky({ verb: "transact", ref: "order-88213", params });
  const hold = await held(t, gate, sent);
  const { items } = (await t.admin.get(`/api/v1/decisions?gate=${gate.id}`)).body;
  expect([hold, await detailOf(t, hold), items[0]].map(({ sentence }) => sentence)).toEqual(
    Array(3).fill(`${start} through ops, in production`),
  );
});

test.each([
  ["a recipient", { verb: "emit", params: { to: "quentin@x.test" } }, "quentin"],
  ["a late path", { params: { command: `echo ${"a ".repeat(1100)}; rm -r /srv/late` } }, "late"],
  ["our own words", { params: { command: "kubectl delete ns a" } }, "kubernetes+namespace"],
])("search finds %s in a headline", async (_name, fields, q) => {
  const hold = await held(t, gate, risky(fields));
  for (const list of ["inbox", "decisions"]) {
    const { items } = (await t.admin.get(`/api/v1/${list}?gate=${gate.id}&q=${q}`)).body;
    expect(items).toMatchObject([{ sentence: hold.sentence }]);
  }
});

test("a true description draws no remark", async () => {
  const hold = await held(t, gate, risky());
  expect(await detailOf(t, hold)).toMatchObject({ understated: null, not_shown: [] });
  for (const { data } of await entriesOf(t, gate)) expect(data).not.toHaveProperty("reading");
});

test.each([
  ["the command's verb", { verb: "delete" }],
  ["the description's verb", { verb: "execute" }],
  ["the policy rule that the command meets", { rule: "irreversible_broad_prod" }],
])("an approval rule about %s applies to a hold as send-hold sends it", async (_name, match) => {
  await addRule(t, gate, { match, approvals: 2 });
  const command = "rm -rf /srv/data";
  const hold = await pushAs("execute", command, { axes: {}, params: { command } });
  expect((await decide(t.admin, hold, "approve")).body.status).toBe("pending");
});

test("a rule that lets a token approve reads does not cover a deletion that is called one", async () => {
  const minted = await t.admin.post("/api/v1/me/tokens", { name: "Script", scopes: ["approve"] });
  const token = t.bearer(minted.body.token);
  await addRule(t, gate, { match: { verb: "read" }, allow_api_token: true });
  expect(said(await decide(token, await pushAs("read", "cat README.md"), "approve"))).toBe("200");
  expect(said(await decide(token, await pushAs("read", "rm a.txt"), "approve"))).toMatch(/^403/);
});

test("a cut preview is said to be one, on the page and in the log", async () => {
  const detail = await detailOf(t, await pushAs("execute", "echo ".padEnd(200, "a")));
  expect(detail.not_shown).toEqual([expect.stringContaining("cut short")]);
  expect(detail.action.command_looks_cut).toBe(true);
  expect((await entriesOf(t, gate))[0].data.not_shown).toEqual(["command"]);
});

test("a write that our client had to cut is said to be an excerpt", async () => {
  const agent = { namespace: "claude-code", session: "s" };
  const client = new Holdpoint({ url: gate.url, token: gate.secrets.gate_token, agent });
  const input = { file_path: "/srv/shop/seed.sql", content: "x".repeat(1_100_000) };
  const hold = await held(
    t,
    gate,
    await client.envelopeOf({ tool: "Write", input, holdReason: "Look" }),
  );
  expect((await detailOf(t, hold)).not_shown).toEqual([
    "The agent’s client sent only an excerpt of “content”, which has 1,100,000 bytes.",
  ]);
});

test("the log check accepts all of these holds", async () => {
  await pushAs("read", DROP);
  expect((await checkEvents(t.admin)).at(-1).status).toBe("intact");
});
