// The small package, installed from a running portal into an empty project.
import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { projectRoot } from "@/lib/portal/config/project-root";
import { Laptop } from "./support/laptop";
import { brokenLink, pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";

const AGENT = `import { Holdpoint, type Outcome } from "holdpoint/client";

export async function ask(url: string, token: string): Promise<Outcome["status"]> {
  const holdpoint = new Holdpoint({ url, token, agent: { namespace: "shop", session: "one" } });
  const outcome = await holdpoint.govern({ tool: "Bash", input: { command: "rm -rf ./build" } });
  // @ts-expect-error A status is one of a few words.
  outcome.status === "fine";
  return outcome.status;
}
`;

/** Only compiled. It uses each name of the SDK that release 1's manual shows. */
const RELEASE_1 = `import * as sdk from "holdpoint/client";

declare const url: string, token: string, signingKey: string, signal: AbortSignal;
declare const envelope: Parameters<typeof sdk.decidedAction>[0];
const holdpoint = new sdk.Holdpoint({
  url, token, signingKey, agent: { namespace: "a", session: "s" }, fail: "reads",
  toolMap: { runner: "Bash" }, trustMcpAnnotations: true, resolver: sdk.terminalPrompt(),
});
const call = { tool: "t", input: {}, annotations: { readOnlyHint: true }, holdReason: "Why" };
const outcome = await holdpoint.govern(call, { signal });
const said: [boolean, string] = [outcome.mayRun, outcome.message];
const risks: (typeof outcome.risk)[] = ["LOW", "MEDIUM", "HIGH", "UNKNOWN"];
const statuses: (typeof outcome.status)[] = [
  "allowed", "approved", "failed_open", "denied", "unanswered", "unreachable", "failed", "skipped",
];
await holdpoint.governAll([call, envelope], { signal });
await holdpoint.wrap({ tool: "t", annotations: {} }, (input: { a: 1 }) => input)({ a: 1 });
await holdpoint.plan("A task", { signal });
await holdpoint.engine.decide(envelope, { signal });
await holdpoint.engine.wait("hold", { seconds: 1, signal });
await holdpoint.engine.spend(envelope, "hold", { signal });
await holdpoint.engine.withdraw("hold", "Why", { signal });
const isOurs = (error: unknown) => error instanceof sdk.ActionRefused || error instanceof sdk.PortalError;

const gate = new sdk.GateClient({ url, gateToken: token, signingKey });
const decision = sdk.decidedAction(envelope, "acme/large-refund");
const hold = sdk.holdRecordOf(decision, "Over the limit", 900);
await gate.pushHolds([hold]);
await gate.pushEvidence([sdk.heldEvidenceOf(decision, hold.hold_id, await gate.waitForOutcome(hold))]);
`;

let t, laptop, served;

/** npm has an empty cache, and a registry that hangs up on every request. */
async function npm(...args) {
  const flags = ["--no-audit", "--no-update-notifier", "--fetch-retries=0"];
  rmSync(join(laptop.home, ".npm"), { recursive: true, force: true });
  return laptop.run("npm", [...args, ...flags, `--registry=${await brokenLink()}`]);
}

const node = (...args) => laptop.run(process.execPath, args);
const holdpoint = (args, options) => laptop.run("node_modules/.bin/holdpoint", args, options);

beforeAll(async () => {
  t = await startPortal();
  laptop = new Laptop();
  laptop.write("shop/package.json", { name: "shop", private: true });
  served = (await t.anyone.get("/api/v1/client")).body.package;
});

afterAll(async () => {
  laptop.close();
  await t.close();
});

// These run in order, in one project.
test("it installs with no registry, brings nothing else, and has the hash that the portal gives", async () => {
  expect(await npm("install", served.url)).toMatchObject({ code: 0 });
  const installed = readdirSync(join(laptop.project, "node_modules"));
  expect(installed.filter((name) => !name.startsWith("."))).toEqual(["holdpoint"]);

  const bytes = Buffer.from(await (await fetch(served.url)).arrayBuffer());
  expect(createHash("sha256").update(bytes).digest("hex")).toBe(served.sha256);
  expect(served.url).toContain(served.sha256.slice(0, 16));
  expect(laptop.read("shop/package-lock.json").packages["node_modules/holdpoint"]).toMatchObject({
    resolved: served.url,
    integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}`,
  });
});

test("a program type-checks against it, and waits for a person's approval", async () => {
  const gate = await t.addGate();
  laptop.write("shop/agent.mts", AGENT);
  laptop.write("shop/release-1.mts", RELEASE_1);
  const tsc = join(projectRoot(), "node_modules/typescript/bin/tsc");
  const nodeTypes = ["--types", "node", "--typeRoots", join(projectRoot(), "node_modules/@types")];
  const flags = ["--strict", "--module", "nodenext", "--lib", "es2022", ...nodeTypes];
  expect(await node(tsc, ...flags, "agent.mts", "release-1.mts")).toMatchObject({
    code: 0,
    stdout: "",
  });

  const main =
    'import("./agent.mjs").then(({ ask }) => ask(...process.argv.slice(1))).then(console.log)';
  const asking = node("-e", main, t.url, gate.secrets.gate_token);
  await decide(t.admin, (await pendingHolds(t, gate))[0], "approve");
  expect(await asking).toMatchObject({ code: 0, stdout: "approved\n" });
});

test("its command runs an allowed program, and installs a hook that works", async () => {
  const gate = await t.addGate();
  const env = { HOLDPOINT_URL: t.url, HOLDPOINT_TOKEN: gate.secrets.gate_token };
  expect(await holdpoint(["exec", "--", "echo", "ran"], { env })).toMatchObject({
    code: 0,
    stdout: "ran\n",
  });
  const { token } = (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  const connect = ["connect", "--url", t.url, "--token", token, "--agent", "claude-code"];
  expect(await holdpoint(connect)).toMatchObject({ code: 0 });
  expect(await laptop.call("claude-code", "Bash", { command: "ls" })).toMatchObject({ code: 0 });
});

test("it has the MCP SDK, so its proxy starts a server with no portal to fetch that from", async () => {
  const env = { HOLDPOINT_URL: await brokenLink(), HOLDPOINT_TOKEN: "rfx_ac_a" };
  expect(await holdpoint(["mcp", "--", "sh", "-c", "exit 3"], { env })).toMatchObject({ code: 3 });
});

test("an address from before an upgrade is not found and names the new one, which mends the lockfile", async () => {
  const earlier = served.url.replace(/\w{16}\.tgz$/, "0123456789abcdef.tgz");
  for (const name of ["shop/package.json", "shop/package-lock.json"]) {
    laptop.write(name, JSON.stringify(laptop.read(name)).replaceAll(served.url, earlier));
  }
  expect(await npm("ci")).toMatchObject({ code: 1, stderr: expect.stringContaining("E404") });
  expect(await (await fetch(earlier)).json()).toMatchObject({
    detail: expect.stringContaining(served.url),
  });
  expect(await npm("install", served.url)).toMatchObject({ code: 0 });
  expect(await npm("ci")).toMatchObject({ code: 0 });
});
