import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { agentConnectCommand, codeConnectCommand } from "@/components/gates/commands";
import { agents } from "@/lib/core/agents/registry";
import { audit } from "./support/auditor";
import { barePath } from "./support/bare-path";
import { exportBundle } from "./support/bundles";
import { Caller } from "./support/callers";
import { readBundle } from "./support/exports";
import { postgresUrl } from "./support/installation";
import { Laptop, SETTINGS } from "./support/laptop";
import { startPortal } from "./support/portal";

const MACHINE = { machine: "ana-laptop", agents: ["claude-code", "openhands"] };
const CODE = /[B-Z]{4}-[B-Z]{4}/;
const settings = { HOLDPOINT_TRUSTED_PROXIES: "1" };

let t;
beforeAll(async () => {
  t = await startPortal({ settings });
});
afterAll(() => t.close());

const from = (address) => ({ headers: { "X-Forwarded-For": address } });
const ask = (address = "192.0.2.1", body = MACHINE) =>
  t.anyone.post("/api/v1/connect-codes", body, from(address));
const answer = (person, step, body, options) =>
  person.post(`/api/v1/connect-codes/${step}`, body, options);
const statusOf = async (token) => (await answer(t.anyone, "status", { token })).body.status;
const spend = (token, body = MACHINE) =>
  t.bearer(token).post("/api/v1/agent/connect-machine", body);
const setCodes = (gate, enabled) => t.admin.post(`/api/v1/gates/${gate.id}/codes`, { enabled });
const agentsOf = async (gate) => (await t.admin.get(`/api/v1/gates/${gate.id}`)).body.agents;

async function gateWithCodes() {
  const gate = await t.addGate();
  await setCodes(gate, true);
  onTestFinished(() => setCodes(gate, false));
  return gate;
}

function newLaptop() {
  const laptop = new Laptop();
  onTestFinished(() => laptop.close());
  const env = { PATH: barePath(laptop) };
  return Object.assign(laptop, {
    sh: (line) => laptop.run("/bin/sh", ["-c", line], { env }),
    cli: (...args) => laptop.holdpoint(args, { env }),
  });
}

const codeShownBy = ({ child }) =>
  new Promise((resolve) =>
    child.stdout.on("data", (text) => CODE.test(text) && resolve(CODE.exec(text)[0])),
  );

test("one line connects each agent that it finds with its own credential, and broken settings cost only their own agent", async () => {
  const gate = await t.addGate();
  const laptop = newLaptop();
  const { token } = (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  const { sha256 } = (await t.anyone.get("/api/v1/client")).body;
  const line = agentConnectCommand(t.url, sha256, "all", token);
  expect(await laptop.sh(line)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/No agent was found/),
  });

  // One is known by its folder alone, and the others by their programs.
  laptop.write(SETTINGS["claude-code"], "{ not json");
  for (const { name, program } of agents) {
    if (name !== "claude-code") laptop.write(`bin/${program.names[0]}`, "");
  }
  const ran = await laptop.sh(line);
  expect(ran.code).toBe(2);
  expect(ran.stderr).toMatch(/Not connected:\n +Claude Code .*settings\.json.*will need no token/);
  expect(ran.stdout).toMatch(/OpenHands +The hook is in ~\/.openhands\/hooks.json/);
  const listed = await agentsOf(gate);
  expect(listed.map(({ kind }) => kind).sort()).toEqual(agents.map(({ name }) => name).sort());
  expect(listed.filter(({ kind, hello }) => hello?.agent_kind !== kind)).toMatchObject([
    { kind: "claude-code" },
  ]);

  laptop.write(SETTINGS["claude-code"], {});
  expect((await laptop.sh(line)).code).toBe(0);
  await t.admin.post(`/api/v1/agents/${listed.find(({ kind }) => kind === "openhands").id}/revoke`);
  expect([
    (await laptop.call("claude-code", "Read", { file_path: "a" })).code,
    (await laptop.call("openhands", "think", {})).code,
  ]).toEqual([0, 2]);

  await laptop.cli("disconnect", "--agent", "openhands");
  expect((await laptop.cli("doctor")).stdout).toMatch(/with no hook, .* not governed: OpenHands\./);
});

test("the team's line shows a code, connects once that is confirmed, and needs none a second time", async () => {
  const laptop = newLaptop();
  laptop.write("bin/claude", "");
  const line = codeConnectCommand(t.url, "");
  expect(await laptop.sh(line)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/No gate .* takes codes/),
  });

  const gate = await gateWithCodes();
  const developer = await t.addMember("developer");
  const refused = laptop.sh(line);
  await answer(developer, "refuse", { code: await codeShownBy(refused) });
  expect(await refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/was refused/) });
  expect(existsSync(join(laptop.home, SETTINGS["claude-code"]))).toBe(false);

  const running = laptop.sh(line);
  await answer(developer, "confirm", { code: await codeShownBy(running), gate: gate.id });
  const { code, stdout } = await running;
  expect([code, stdout]).toEqual([0, expect.stringContaining(`Confirmed by ${developer.email}`)]);
  expect(stdout).not.toContain("rfx_");
  expect(await agentsOf(gate)).toMatchObject([
    { kind: "claude-code", member: { id: developer.id } },
  ]);
  expect(await laptop.sh(line)).toMatchObject({ code: 0, stdout: expect.not.stringMatching(CODE) });

  // An agent must not get itself another credential.
  for (const command of [
    line,
    `node ~/.config/holdpoint/holdpoint.cjs connect --url ${t.url}`,
    `holdpoint connect --url ${t.url}`,
  ]) {
    const { stdout } = await laptop.cli("price", "--workstation", command);
    expect(stdout, command).toMatch(/^Held/);
  }
});

test("a code works once, on any server, for what the person saw, and brings no secret of the gate's", async () => {
  const gate = await gateWithCodes();
  const closed = await t.addGate();
  const developer = await t.addMember("developer");
  const second = postgresUrl ? await startPortal({ variables: t.variables, settings }) : t;
  if (second !== t) onTestFinished(() => second.close());
  const elsewhere = new Caller(second.url, { ...developer.headers, Origin: second.portal.url });
  const size = (await t.entries()).length;
  const { code, token } = (await ask()).body;
  expect([(await t.entries()).length, await statusOf(token), (await spend(token)).status]).toEqual([
    size,
    "pending",
    401,
  ]);

  const typed = ` ${code.toLowerCase().replace("-", " – ")}\n`;
  expect(
    (await answer(elsewhere, "lookup", { code: typed }, from("192.0.2.9"))).body,
  ).toMatchObject({
    ...MACHINE,
    address: "192.0.2.1",
    your_address: "192.0.2.9",
  });
  expect((await answer(developer, "confirm", { code, gate: closed.id })).status).toBe(403);
  const both = [developer, elsewhere].map((one) => answer(one, "confirm", { code, gate: gate.id }));
  expect((await Promise.all(both)).map(({ status }) => status).sort()).toEqual([200, 404]);

  const others = [
    spend(token, { ...MACHINE, machine: "another" }),
    spend(token, { ...MACHINE, agents: ["gemini"] }),
    t.bearer(token).post("/api/v1/agent/connect"),
  ];
  expect((await Promise.all(others)).map(({ status }) => status)).toEqual([401, 401, 401]);
  const { body } = await spend(token);
  expect(new Set(body.credentials.map((one) => one.token)).size).toBe(2);
  expect(Object.keys(body)).toEqual(["gate", "core_url", "portal_url", "credentials"]);
  expect([(await spend(token)).status, await statusOf(token)]).toEqual([401, "ended"]);
  expect((await audit(t.admin)).slice(size)).toMatchObject([
    { type: "registration_token.created" },
    {
      type: "connect_code.confirmed",
      actor: { id: developer.id },
      data: { claimed: MACHINE, same_address: false },
    },
    ...MACHINE.agents.map((kind) => ({ data: { claimed: { kind }, by_code: true } })),
  ]);
  const { report } = await readBundle(t, (await exportBundle(t.admin)).item);
  expect(report.scope.agents.filter((agent) => agent.gate === gate.id)).toMatchObject(
    MACHINE.agents.map((kind) => ({ claimed: { kind, machine: "ana-laptop" }, by_code: true })),
  );
});

test("behind a proxy that is not trusted, the addresses are not said to be the same", async () => {
  const hidden = await startPortal({ timedWork: false });
  onTestFinished(() => hidden.close());
  await hidden.admin.post(`/api/v1/gates/${(await hidden.addGate()).id}/codes`, { enabled: true });
  const { code } = (await hidden.anyone.post("/api/v1/connect-codes", MACHINE, from("192.0.2.1")))
    .body;
  const { body } = await answer(hidden.admin, "lookup", { code }, from("192.0.2.9"));
  await answer(hidden.admin, "refuse", { code }, from("192.0.2.9"));
  expect([body.your_address, (await hidden.entries()).at(-1).data.same_address]).toEqual([
    null,
    null,
  ]);
});

test("turning codes off shuts out a confirmed machine, and a code lasts ten minutes", async () => {
  const gate = await gateWithCodes();
  const [first, second] = [(await ask()).body, (await ask()).body];
  await answer(t.admin, "confirm", { code: first.code, gate: gate.id });
  await setCodes(gate, false);
  expect([(await spend(first.token)).body.detail, (await ask()).status]).toEqual([
    "This one-time token was withdrawn.",
    403,
  ]);
  // The clock is not shifted, since setting it back again would be logged.
  const rows = await t.portal.db.connectCode.findMany();
  expect(new Set(rows.map((row) => row.expiresAt - row.createdAt))).toEqual(
    new Set([600_000_000n]),
  );
  await t.portal.db.connectCode.updateMany({ data: { expiresAt: { decrement: 600_000_000n } } });
  expect([
    await statusOf(second.token),
    (await answer(t.admin, "lookup", { code: second.code })).status,
  ]).toEqual(["ended", 404]);
});

test("asking is limited for each address and in all, and guessing for each member", async () => {
  const gate = await gateWithCodes();
  for (let count = 0; count < 30; count++) expect((await ask("192.0.2.7")).status).toBe(201);
  expect((await ask("192.0.2.7")).body).toMatchObject({
    code: "rate_limited",
    detail: expect.stringMatching(/This address/),
  });
  const { code } = (await ask("192.0.2.8")).body;

  const guesser = await t.addMember("reviewer");
  for (let count = 0; count < 12; count++) await answer(guesser, "lookup", { code });
  const guesses = Array.from({ length: 12 }, (_, at) =>
    answer(guesser, at % 2 ? "lookup" : "refuse", { code: "BBBB-BBBB" }),
  );
  expect((await Promise.all(guesses)).filter(({ status }) => status === 404)).toHaveLength(10);
  expect((await answer(guesser, "confirm", { code, gate: gate.id })).status).toBe(429);
  expect((await answer(t.admin, "lookup", { code })).status).toBe(200);

  const { connectCode } = t.portal.db;
  const row = await connectCode.findFirst();
  const data = Array.from({ length: 1000 - (await connectCode.count()) }, (_, at) => ({
    ...row,
    tokenHash: `${at}`,
    codeHash: `${at}`,
  }));
  await connectCode.createMany({ data });
  expect((await ask("192.0.2.9")).body.detail).toMatch(/This portal has 1000 codes/);
  await connectCode.updateMany({ data: { expiresAt: 0n } });
  expect([(await ask("192.0.2.7")).status, await connectCode.count()]).toEqual([201, 1]);
});
