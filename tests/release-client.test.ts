// A release's client stays on laptops long after the portal is upgraded. Here it meets today's.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { publish } from "./support/engine";
import { CLIENT, decisionIdIn, Laptop } from "./support/laptop";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { keptReleases } from "./support/release/folders";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

describe.each(keptReleases)("the client of $name", ({ folder }) => {
  let laptop, gate, source;
  const client = (...args) =>
    laptop.run(process.execPath, [join(laptop.home, "download/holdpoint.cjs"), ...args]);
  const hook = (command) => laptop.call("claude-code", "Bash", { command });
  const statusOf = async (hold) => (await gate.get(`/v1/holds/${hold.hold_id}`)).body.status;

  /** Answers the gate's one pending hold. */
  async function answer(decision) {
    const [hold] = await pendingHolds(t, gate);
    expect((await decide(t.admin, hold, decision)).status).toBe(200);
    return hold;
  }

  beforeAll(async () => {
    laptop = new Laptop();
    gate = await t.addGate();
    source = String(gunzipSync(readFileSync(join(folder, "machine/holdpoint.cjs.gz"))));
    laptop.write("download/holdpoint.cjs", source);
    const { token } = (await t.admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
    const connect = ["connect", "--url", t.url, "--token", token, "--agent", "claude-code"];
    expect(await client(...connect)).toMatchObject({ code: 0, stderr: "" });
  });
  afterAll(() => laptop.close());

  test("installs itself as the hook", () => {
    const installed = readFileSync(join(laptop.home, ".config/holdpoint/holdpoint.cjs"), "utf8");
    expect(installed === source).toBe(true);
  });

  test("lets an allowed call run, and blocks one that the policy denies", async () => {
    expect(await hook("ls")).toMatchObject({ code: 0 });
    expect(await hook("rm -rf /")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Holdpoint denied this action. By the rule"),
    });
  });

  test("obeys what the policy says that a tool is", async () => {
    await publish(t, { tools: [{ name: "acme_runner", is: "like_bash" }] });
    const run = (command) => laptop.call("claude-code", "acme_runner", { command });
    expect(await run("ls")).toMatchObject({ code: 0 });
    expect(await run("rm -rf /")).toMatchObject({ code: 2 });
  });

  test("waits on a held call, and spends its approval", async () => {
    const call = hook("rm -rf ./build");
    const hold = await answer("approve");
    const ended = await call;
    expect([ended.code, decisionIdIn(ended)]).toEqual([0, hold.decision_id]);
    expect(await statusOf(hold)).toBe("consumed");
  });

  test("blocks a held call that a person denies", async () => {
    const call = hook("rm -rf ./uploads");
    await answer("deny");
    expect(await call).toMatchObject({ code: 2, stderr: expect.stringContaining(" said: ") });
  });

  test("withdraws its hold when it is interrupted", async () => {
    const call = client("exec", "--hold", "A release", "--", "echo", "ran");
    await new Promise((resolve) => call.child.stderr.once("data", resolve));
    await pendingHolds(t, gate);
    call.child.kill("SIGTERM");
    expect(await call).toMatchObject({ code: 75, stdout: "" });
    await pendingHolds(t, gate, 0);
  });

  test("has a doctor that finds all well, and says if there is a newer client", async () => {
    const { code, stdout } = await client("doctor", "--agent", "claude-code");
    expect(code).toBe(0);
    // A release that has just been kept has today's client.
    const isOlder = source !== readFileSync(CLIENT, "utf8");
    expect(stdout.includes("is not the client that the portal now serves")).toBe(isOlder);
  });

  test("disconnects, which ends its credential", async () => {
    const agent = t.bearer(laptop.read(".config/holdpoint/claude-code.json").agent_credential);
    expect((await agent.get("/v1/gate")).status).toBe(200);
    expect(await client("disconnect", "--agent", "claude-code")).toMatchObject({ code: 0 });
    expect((await agent.get("/v1/gate")).status).toBe(401);
  });
});
