// To a client, portal.test is another machine. Every name resolves to loopback, so nothing leaves.
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { GateClient, Holdpoint } from "@/lib/agent/sdk";
import { EngineClient } from "@/lib/agent/sdk/engine-client";
import { TaskClient } from "@/lib/agent/sdk/task-client";
import { isRemoteHttp } from "@/lib/core/base/remote-http";
import { projectRoot } from "@/lib/portal/config/project-root";
import { typesOf } from "./support/callers";
import { Laptop } from "./support/laptop";
import { standIn } from "./support/pending";
import { startPortal } from "./support/portal";

const RESOLVER = `
  const dns = require("node:dns");
  const { lookup } = dns;
  dns.lookup = (_name, ...rest) => lookup("127.0.0.1", ...rest);`;
const STORED = ".config/holdpoint/claude-code.json";
const AGENT = { namespace: "ops", session: "one" };
const LS = { tool: "Bash", input: { command: "ls" } };

let t, gate, laptop, url, env;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop("holdpoint-laptop-");
  onTestFinished(() => laptop.close());
  laptop.write("resolver.cjs", RESOLVER);
  url = elsewhere(t.url);
  env = { NODE_OPTIONS: `--require ${join(laptop.home, "resolver.cjs")}` };
});

const elsewhere = (local) => `http://portal.test:${new URL(local).port}`;
const run = (args) => laptop.holdpoint(args, { env });
const hook = () => laptop.call("claude-code", LS.tool, LS.input, { env });
const refused = (remedy) => ({
  code: 2,
  stderr: expect.stringMatching(new RegExp(`plain HTTP to another machine.*${remedy}`)),
});

test("only this machine's own addresses count as local", () => {
  const local = ["localhost", "LOCALHOST:3000", "127.0.0.1", "127.8.1", "0x7f000001", "[::1]:80"];
  const unspecified = ["0.0.0.0", "[::]", "[::ffff:127.0.0.1]"];
  const remote = ["portal", "10.0.0.5", "[fd00::1]", "[::ffff:10.0.0.5]", "host.docker.internal"];
  const alike = ["127.0.0.1.example.test", "localhost.example.test", "a.localhost", "[::11]"];
  const hosts = [...local, ...unspecified, ...remote, ...alike];
  expect(hosts.filter((host) => isRemoteHttp(`HTTP://${host}`))).toEqual([...remote, ...alike]);
  expect(hosts.filter((host) => isRemoteHttp(`https://${host}`))).toEqual([]);
});

const CLIENTS = Object.entries({ Holdpoint, EngineClient, TaskClient, GateClient });

test.each(CLIENTS)("%s takes plain HTTP only when told to", (_name, Client) => {
  onTestFinished(() => vi.unstubAllEnvs());
  const options = { url, token: "t", gateToken: "t", signingKey: "0".repeat(64), agent: AGENT };
  for (const [allowHttp, variable] of [
    [undefined, ""],
    ["false", "0"],
  ]) {
    vi.stubEnv("HOLDPOINT_ALLOW_HTTP", variable);
    expect(() => new Client({ ...options, allowHttp })).toThrow(/plain HTTP.*allowHttp: true/);
  }
  expect(new Client({ ...options, allowHttp: true })).toBeInstanceOf(Client);
  vi.stubEnv("HOLDPOINT_ALLOW_HTTP", "1");
  expect(new Client(options)).toBeInstanceOf(Client);
});

test("connect keeps its token until plain HTTP is allowed, and then remembers that", async () => {
  const { token } = (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  const line = ["connect", "--url", url, "--token", token];
  expect(await run(line)).toMatchObject(refused("again with --allow-http"));
  expect(await run([...line, "--agent", "claude-code"])).toMatchObject(refused("--allow-http"));
  expect((await run([...line, "--agent", "claude-code", "--allow-http"])).code).toBe(0);
  expect((await hook()).code).toBe(0);
  expect((await run(["exec", "--", "true"])).code).toBe(0);
  expect((await run(["plan", "Fix a typo"])).code).toBe(0);
  const note = expect.stringMatching(/note +Plain HTTP to .* forge an approval/);
  expect(await run(["doctor"])).toMatchObject({ code: 0, stdout: note });
  expect((await run(["disconnect"])).stdout).toContain("is revoked");
});

test("a hook from before the rule fails closed, and the remedy that it names works", async () => {
  await laptop.connect("claude-code", gate, t.admin);
  laptop.write(".config/holdpoint/hook.json", { fail: "open" });
  const before = await typesOf(t, gate);
  const connected = laptop.read(STORED);
  for (const plain of [{ core_url: url }, { url, core_url: url }]) {
    laptop.write(STORED, { ...connected, ...plain });
    expect(await hook()).toMatchObject(refused("connect --allow-http"));
  }
  const problem = expect.stringMatching(/problem .*connect --allow-http/);
  expect(await run(["doctor"])).toMatchObject({ code: 1, stdout: problem });
  expect(await run(["disconnect"])).toMatchObject(refused("--force"));
  expect(await typesOf(t, gate)).toEqual(before);

  const [, remedy] = /run holdpoint (connect .+?\.json)/.exec((await hook()).stderr);
  expect((await run(remedy.split(" "))).code).toBe(0);
  expect((await hook()).code).toBe(0);
  expect(await typesOf(t, gate)).toEqual([...before, "decision.made"]);
});

test("no command calls an address from the environment until that is allowed", async () => {
  let requests = 0;
  const counting = await standIn((_request, response) => {
    requests += 1;
    response.writeHead(401).end('{"detail":"Reached."}');
  });
  const variables = {
    HOLDPOINT_URL: elsewhere(counting),
    HOLDPOINT_TOKEN: gate.secrets.gate_token,
    HOLDPOINT_EVIDENCE_SIGNING_KEY: gate.secrets.evidence_signing_key,
    HOLDPOINT_API_TOKEN: "made-up",
  };
  const program = join(projectRoot(), "bin/holdpoint.mjs");
  const runWith = (command, more) =>
    laptop.run(process.execPath, [program, ...command.split(" ")], {
      env: { ...env, ...variables, ...more },
    });
  for (const command of ["exec -- true", "send-hold --sample", "plan Tidy", "holds list"]) {
    requests = 0;
    expect(await runWith(command), command).toMatchObject(refused("HOLDPOINT_ALLOW_HTTP=1"));
    expect(requests, command).toBe(0);
    const allowed = await runWith(command, { HOLDPOINT_ALLOW_HTTP: "1" });
    expect(allowed.stderr, command).toContain("Reached.");
  }
});

test("a redirect is not followed, and nothing fails open on it", async () => {
  const redirecting = await standIn((request, response) => {
    response.writeHead(307, { Location: t.url + request.url }).end();
  });
  const options = { url: redirecting, token: gate.secrets.gate_token, agent: AGENT, fail: "open" };
  const outcome = await new Holdpoint(options).govern(LS);
  expect(outcome).toMatchObject({ status: "failed", message: expect.stringContaining("redirect") });
  expect(await typesOf(t, gate)).toEqual([]);
});
