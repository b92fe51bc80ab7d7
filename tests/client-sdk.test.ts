import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import {
  ActionRefused,
  decidedAction,
  evidenceRecordOf,
  GateClient,
  Holdpoint,
  holdRecordOf,
  terminalPrompt,
} from "@/lib/agent/sdk";
import { EngineClient } from "@/lib/agent/sdk/engine-client";
import { detailOf, typesOf, unique } from "./support/callers";
import { envelope, risky } from "./support/envelopes";
import { Laptop } from "./support/laptop";
import { brokenLink, pendingHolds, standIn } from "./support/pending";
import { decide, startPortal } from "./support/portal";

let t, gate;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
});

const clientOf = (options) =>
  new Holdpoint({
    url: t.url,
    token: gate.secrets.gate_token,
    agent: { namespace: "ops", session: unique("s") },
    ...options,
  });
const gateClientOf = (url = t.url) =>
  new GateClient({
    url,
    gateToken: gate.secrets.gate_token,
    signingKey: gate.secrets.evidence_signing_key,
  });
const bash = (command) => ({ tool: "Bash", input: { command } });
const statuses = (outcomes) =>
  outcomes.map(({ status, mayRun }) => `${status}${mayRun ? " runs" : ""}`);
const holdStatuses = async () =>
  (await gate.get("/v1/holds")).body.items.map(({ status }) => status);

/**
 * Passes requests on to the portal. `fault` may name a status to answer with instead, or "lose" to
 * drop the portal's reply.
 */
function flakyLink(fault) {
  return standIn(async (request, response, body) => {
    const how = fault(request, body);
    if (typeof how === "number") return response.writeHead(how).end('{"detail":"Not now."}');
    const headers = Object.entries(request.headers).filter(([name]) =>
      /^(authorization|x-)/.test(name),
    );
    const reply = await fetch(t.url + request.url, {
      method: request.method,
      headers,
      body: body || undefined,
    });
    const text = await reply.text();
    if (how === "lose") request.socket.destroy();
    else response.writeHead(reply.status).end(text);
  });
}

test("each verdict has its risk, and carries the id that Decisions lists", async () => {
  const client = clientOf({ maxWaitSeconds: 0 });
  const outcomes = [];
  for (const command of ["ls", "npm test", "rm -rf data", "rm -rf /"]) {
    outcomes.push(await client.govern(bash(command)));
  }
  expect(outcomes.map(({ status, risk }) => `${status} ${risk}`)).toEqual([
    "allowed LOW",
    "allowed MEDIUM",
    "unanswered HIGH",
    "denied HIGH",
  ]);
  expect(
    (await t.admin.get(`/api/v1/decisions?gate=${gate.id}`)).body.items
      .map(({ decision_id }) => decision_id)
      .reverse(),
  ).toEqual(outcomes.map(({ decisionId }) => decisionId));
});

test("a wrapped tool runs only once approved, with the input that the reviewer saw", async () => {
  const runs = [];
  const tool = clientOf().wrap(
    { tool: "purge_bucket", annotations: { destructiveHint: true } },
    (input) => runs.push(input),
  );
  const input = { bucket: "logs" };
  const approved = tool(input);
  input.bucket = "backups";
  await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
  expect([await approved, runs]).toEqual([1, [{ bucket: "logs" }]]);
  const denied = tool(input).catch((error) => error);
  await decide(t.admin, (await pendingHolds(t, gate))[0], "deny", "Those are the backups");
  expect(await denied).toBeInstanceOf(ActionRefused);
  expect([(await denied).message, runs.length]).toEqual([
    expect.stringContaining("Those are the backups"),
    1,
  ]);
  expect((await clientOf().govern({ ...bash("ls"), holdReason: "" })).status).toBe("failed");
  expect(
    await clientOf().govern({ tool: "purge_bucket", input: { keys: new Set(["a"]) } }),
  ).toMatchObject({ status: "failed", message: expect.stringContaining("holds a Set") });
});

test("a tool of your own that has a built-in name does not pass a pause as a read", async () => {
  await t.admin.post("/api/v1/pause", { gate: gate.id, reason: "An incident" });
  const own = clientOf();
  const claude = clientOf({ agent: { namespace: "claude-code", session: unique("s") } });
  const call = { tool: "SendMessage", input: { to: "everyone" } };
  const outcomes = await Promise.all([
    own.govern(call),
    claude.govern(call),
    claude.govern({ ...call, annotations: { destructiveHint: true } }),
    own.govern({ tool: "get_report", input: {}, annotations: { readOnlyHint: false } }),
  ]);
  expect(statuses(outcomes)).toEqual(["denied", "allowed runs", "denied", "denied"]);
});

test("a batch runs only when every hold is approved, and one denial refuses all and leaves nothing to spend", async () => {
  const batch = [bash("ls"), bash("rm -rf a"), bash("rm -rf b")];
  expect(
    statuses(await clientOf().governAll([bash("rm -rf a"), bash("rm -rf /"), bash("ls")])),
  ).toEqual(["skipped", "denied", "skipped"]);
  for (const [second, outcome] of [
    ["deny", ["skipped", "skipped", "denied"]],
    ["approve", ["allowed runs", "approved runs", "approved runs"]],
  ]) {
    const running = clientOf().governAll(batch);
    const holds = await pendingHolds(t, gate, 2);
    await decide(t.admin, holds[0], "approve");
    await decide(t.admin, holds[1], second);
    expect(statuses(await running)).toEqual(outcome);
  }
  expect(await holdStatuses()).toEqual(["expired", "expired", "rejected", "consumed", "consumed"]);
});

test("an abort withdraws the hold, also one whose id has not come back yet", async () => {
  const controller = new AbortController();
  expect(
    await clientOf().govern(bash("rm -rf a"), {
      signal: controller.signal,
      onHold: () => controller.abort(),
    }),
  ).toMatchObject({ status: "unanswered", mayRun: false });
  const early = new AbortController();
  const url = await flakyLink((_request, body) => {
    if (!body.includes("details_on_request")) early.abort();
  });
  expect(
    (
      await clientOf({ url, environment: "production" }).govern(bash("rm -rf a"), {
        signal: early.signal,
      })
    ).status,
  ).toBe("unanswered");
  await expect
    .poll(async () => (await typesOf(t, gate)).filter((type) => type === "hold.withdrawn"))
    .toHaveLength(2);
});

test("details are asked for only before a hold, with nothing logged or counted as a refusal", async () => {
  const sent = [];
  const url = await flakyLink(({ url: path }, body) => {
    if (path === "/v1/decide") sent.push(JSON.parse(body));
  });
  const client = clientOf({ url, environment: "production" });
  await client.govern(bash("ls"));
  const running = client.govern(bash("rm -rf a"));
  await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
  expect((await running).status).toBe("approved");
  expect(sent.map(({ meta }) => meta?.details_on_request)).toEqual([
    true,
    true,
    undefined,
    undefined,
  ]);
  const [, , asked, spent] = sent;
  expect(spent.context).toEqual(asked.context);
  expect((await typesOf(t, gate)).filter((type) => type === "decision.made")).toHaveLength(3);
  expect(JSON.stringify((await t.admin.get("/api/v1/gates")).body)).not.toContain("details_wanted");
});

test("once details were asked for, an outage does not fail open", async () => {
  const url = await flakyLink((_request, body) =>
    body.includes("details_on_request") ? null : 502,
  );
  const client = clientOf({ url, environment: "production", fail: "open" });
  expect((await client.govern(bash("rm -rf a"))).status).toBe("unreachable");
  expect(await typesOf(t, gate)).toEqual([]);
});

test("a switch of protocols is no answer, and does not leave the caller waiting", async () => {
  const url = await standIn((request) =>
    request.socket.write(
      "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: other\r\n\r\n",
    ),
  );
  expect((await clientOf({ url }).govern(bash("ls"))).status).toBe("unreachable");
});

test("failing open is for an outage alone, and never for an action that asks for a person", async () => {
  const down = { url: await brokenLink(), environment: "production" };
  const ask = (options, action) =>
    clientOf(options)
      .govern(action)
      .then(({ status, risk }) => `${status} ${risk}`);
  const refusing = async (status) => ({
    url: await flakyLink(() => status),
    environment: "production",
    fail: "open",
  });
  expect(
    await Promise.all([
      ask(down, bash("ls")),
      ask({ ...down, fail: "reads" }, bash("ls")),
      ask(
        { ...down, fail: "reads", toolMap: { search: "WebSearch" } },
        { tool: "search", input: {} },
      ),
      ask({ ...down, fail: "open" }, bash("rm -rf a")),
      ask({ ...down, fail: "open" }, bash("rm ~/.claude/settings.json")),
      ...(await Promise.all([401, 429, 500].map(refusing))).map((options) =>
        ask(options, bash("ls")),
      ),
    ]),
  ).toEqual([
    "unreachable UNKNOWN",
    "failed_open LOW",
    "unreachable UNKNOWN",
    "failed_open LOW",
    "unreachable UNKNOWN",
    "failed UNKNOWN",
    "failed UNKNOWN",
    "failed UNKNOWN",
  ]);
});

test("a full server's denial is retried and never fails open, even when the later tries get no reply", async () => {
  const full = (response) =>
    response.writeHead(503).end('{"error":"unavailable","detail":"Full.","decision":"deny"}');
  let tries = 0;
  const urls = [
    await standIn((_request, response) => full(response)),
    await standIn((request, response) =>
      tries++ === 0 ? full(response) : request.socket.destroy(),
    ),
    await flakyLink(() => 503),
  ];
  const outcomes = await Promise.all(
    urls.map((url) =>
      clientOf({ url, environment: "production", fail: "open" }).govern(bash("rm -rf a")),
    ),
  );
  expect(statuses(outcomes)).toEqual(["failed", "failed", "failed_open runs"]);
  expect(tries).toBeGreaterThan(1);
});

test("a decision is retried without being made twice, a wait outlasts an outage, and a spend is never retried", async () => {
  const once = (how, which = () => true) =>
    (
      (left = 1) =>
      (request, body) =>
        which(request, body) && left-- > 0 ? how : null
    )();
  const via = async (fault) => clientOf({ url: await flakyLink(fault), environment: "production" });
  expect((await (await via(once(503))).govern(bash("ls"))).status).toBe("allowed");
  expect((await (await via(once("lose"))).govern(bash("npm test"))).mayRun).toBe(true);
  expect(await typesOf(t, gate)).toEqual(["decision.made", "decision.made"]);

  let spends = 0;
  const losingSpends = (_request, body) =>
    body.includes('"present":true') && ++spends ? "lose" : null;
  for (const [fault, status] of [
    [once("lose", ({ method }) => method === "GET"), "approved"],
    [losingSpends, "unreachable"],
  ]) {
    const running = (await via(fault)).govern(bash("rm -rf a"));
    await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
    expect((await running).status).toBe(status);
  }
  expect(spends).toBe(1);
});

test("the engine's steps can be taken one by one", async () => {
  const engine = new EngineClient({ url: `${t.url}/`, token: gate.secrets.gate_token });
  const sent = risky();
  const { hold_id } = await engine.decide(sent);
  expect(await engine.wait(hold_id, { seconds: 0.05 })).toBeNull();
  await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
  expect((await engine.wait(hold_id, { seconds: 30 })).status).toBe("approved");
  expect((await engine.withdraw(hold_id, "No longer needed")).status).toBe("expired");
  expect((await engine.spend(sent, hold_id)).decision).toBe("deny");
});

test("a terminal prompt answers in place of the portal, which records that as resolved at the gate", async () => {
  const signingKey = gate.secrets.evidence_signing_key;
  for (const [typed, status] of [
    ["y\n", "approved"],
    ["\n", "denied"],
  ]) {
    const input = new PassThrough();
    const output = new PassThrough();
    output.on(
      "data",
      (text) => String(text).includes("Run these actions? [y/N]") && input.write(typed),
    );
    const outcome = await clientOf({ signingKey, resolver: terminalPrompt(input, output) }).govern(
      bash("rm -rf a"),
    );
    const [hold] = (await t.admin.get(`/api/v1/inbox?q=${outcome.holdId}`)).body.items;
    expect([outcome.status, hold.status, hold.decided_by]).toEqual([
      status,
      "resolved_at_gate",
      null,
    ]);
  }
  const overruled = async () => {
    await decide(t.admin, (await pendingHolds(t, gate))[0], "deny");
    return { approved: true, by: { type: "human", id: "me" } };
  };
  expect(
    (await clientOf({ signingKey, resolver: overruled }).govern(bash("rm -rf a"))).status,
  ).toBe("denied");
  expect(
    (
      await clientOf({
        signingKey,
        resolver: () => new Promise(() => {}),
        maxWaitSeconds: 0.05,
      }).govern(bash("rm -rf a"))
    ).status,
  ).toBe("unanswered");
  expect(await typesOf(t, gate)).not.toContain("decision.conflicted");
  expect(() => clientOf({ resolver: overruled })).toThrow("signingKey");
});

test("a gate pushes signed holds and evidence through a lost reply, and follows the feed", async () => {
  let lost = 0;
  const client = gateClientOf(await flakyLink(() => (lost++ === 0 ? "lose" : null)));
  const records = ["é", "b"].map((command) =>
    holdRecordOf(
      decidedAction(risky({ params: { command, account: 12345678901234567890n } }), "ours"),
      null,
      600,
    ),
  );
  await client.pushHolds(records);
  await client.pushEvidence([evidenceRecordOf(decidedAction(envelope(), "ours"), "allow")]);
  const feed = client.follow();
  for (const hold of await pendingHolds(t, gate, 2)) {
    expect(JSON.stringify((await detailOf(t, hold)).action.arguments)).toContain(
      "12345678901234567890",
    );
    await decide(t.admin, hold, "deny");
    expect((await feed.next()).value).toMatchObject({ hold_id: hold.hold_id, decision: "deny" });
  }
});

test("the agent is given the approver's reason", async () => {
  const outcome = clientOf().govern(bash("rm -rf old-uploads"));
  const [{ id, digest }] = await pendingHolds(t, gate);
  await t.admin.post(`/api/v1/inbox/${id}/decision`, {
    decision: "approve",
    reason: "Only this folder",
    digest,
  });
  expect(await outcome).toMatchObject({
    status: "approved",
    message: expect.stringContaining("approved this action. The reason: “Only this folder”"),
  });
});

test("no secret shows in a client's state or its errors", async () => {
  const { gate_token, evidence_signing_key } = gate.secrets;
  const things = [
    clientOf({ signingKey: evidence_signing_key }),
    gateClientOf(),
    await clientOf({ token: `${gate_token}\n` }).govern(bash("ls")),
    await new EngineClient({ url: await brokenLink(), token: gate_token })
      .spend(risky(), "h")
      .catch((error) => error),
  ];
  expect(JSON.stringify(things) + inspect(things, { depth: null, showHidden: true })).not.toMatch(
    new RegExp(`${gate_token}|${evidence_signing_key}`),
  );
});

test("holdpoint/client imports by name, with types, and needs only the shell parser", () => {
  const laptop = new Laptop();
  const root = fileURLToPath(new URL("..", import.meta.url));
  onTestFinished(() => laptop.close());
  mkdirSync(join(laptop.project, "node_modules"));
  symlinkSync(root, join(laptop.project, "node_modules/holdpoint"));
  laptop.write(
    "shop/use.mts",
    `import { Holdpoint } from "holdpoint/client";
    const client = new Holdpoint({ url: "http://localhost", token: "t", agent: { namespace: "n", session: "s" } });
    const tool: (input: { n: number }) => Promise<string> = client.wrap("count", ({ n }: { n: number }) => String(n));
    // @ts-expect-error A status is one of a few words.
    const wrong: Awaited<ReturnType<typeof client.govern>>["status"] = "fine";
    console.log(typeof tool, wrong);`,
  );
  const node = (...args) =>
    execFileSync(process.execPath, args, { cwd: laptop.project, encoding: "utf8" });
  node(
    join(root, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--typeRoots",
    join(root, "node_modules/@types"),
    "use.mts",
  );
  expect(node("use.mjs")).toBe("function fine\n");
  const bundle = readFileSync(join(root, "dist/client/index.js"), "utf8");
  expect(bundle).not.toMatch(/^(import .*|}) from "(?!node:)/m);
  expect(new Set(bundle.match(/(?<=^\/\/ node_modules\/)[^/]+/gm))).toEqual(
    new Set(["jsonc-parser", "smol-toml", "unbash"]),
  );
});
