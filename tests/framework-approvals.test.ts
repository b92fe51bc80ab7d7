// The real frameworks' approval steps, with the built SDK. Every step is a process of its own, in
// a folder of its own.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { projectRoot } from "@/lib/portal/config/project-root";
import { typesOf } from "./support/callers";
import { publish } from "./support/engine";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { resultOf, sha256 } from "./support/reported";

const JOBS = ["vercel", "openai", "langgraph"];
const SLOW = { timeout: 180_000 };
const node = (args, options) => promisify(execFile)(process.execPath, args, options);

let t, app, gate, store;
beforeAll(async () => {
  t = await startPortal();
  app = mkdtempSync(join(tmpdir(), "holdpoint-frameworks-"));
  cpSync(join(projectRoot(), "tests/support/framework-jobs"), app, { recursive: true });
  mkdirSync(join(app, "node_modules"));
  symlinkSync(projectRoot(), join(app, "node_modules/holdpoint"));
  for (const name of ["ai", "zod", "@openai", "@langchain", "@types"]) {
    symlinkSync(join(projectRoot(), "node_modules", name), join(app, "node_modules", name));
  }
  // The compiler fails here if the adapters' types do not fit the frameworks'.
  const compiler = join(projectRoot(), "node_modules/typescript/bin/tsc");
  const flags = "--strict --skipLibCheck --module nodenext --types node".split(" ");
  const files = JOBS.map((job) => `${job}.mts`);
  await node([compiler, ...flags, ...files], { cwd: app }).catch(({ stdout }) => {
    throw new Error(stdout);
  });
}, SLOW.timeout);
afterAll(async () => {
  await t.close();
  rmSync(app, { recursive: true, force: true });
});
beforeEach(async () => {
  gate = await t.addGate();
  store = mkdtempSync(join(app, "store-"));
});

const runs = () => (existsSync(join(store, "ran")) ? readFileSync(join(store, "ran"), "utf8") : "");

describe.each(JOBS)("in %s", SLOW, (job) => {
  async function step(tool = "purge_bucket") {
    const { stdout } = await node([join(app, `${job}.mjs`)], {
      cwd: mkdtempSync(join(app, "folder-")),
      env: {
        HOME: store,
        URL: t.url,
        TOKEN: gate.secrets.gate_token,
        TOOL: tool,
        STATE: join(store, "state"),
        RAN: join(store, "ran"),
      },
    });
    return JSON.parse(stdout);
  }

  test("a tool runs only on the portal's approval, and once", async () => {
    const paused = await step();
    const [hold] = await pendingHolds(t, gate);
    expect(paused).toEqual({ holdId: hold.hold_id });
    const tooEarly = await step();
    const stillHeld = { told: expect.stringContaining("until a person decides") };
    expect([tooEarly, runs()]).toEqual([job === "langgraph" ? paused : stillHeld, ""]);

    await decide(t.admin, hold, "approve");
    expect((await step()).told).toContain("It worked.");
    expect(await resultOf(t, hold)).toMatchObject({
      status: "succeeded",
      output_sha256: sha256("It worked."),
    });
    expect((await step()).told).toContain("already used");
    expect(runs()).toBe("logs\n");
    expect((await typesOf(t, gate)).filter((type) => type === "hold.opened")).toHaveLength(1);
  });

  test("a tool's error reaches the framework, and is reported as a failure", async () => {
    await step();
    const [hold] = await pendingHolds(t, gate);
    await decide(t.admin, hold, "approve");
    mkdirSync(join(store, "ran"));
    // OpenAI Agents hides an error's message from the model.
    expect((await step()).told).toMatch(job === "openai" ? /error/i : /EISDIR/);
    expect(await resultOf(t, hold)).toMatchObject({ status: "failed", output_sha256: null });
  });

  test("the model is told why a person denied it", async () => {
    await step();
    await decide(t.admin, (await pendingHolds(t, gate))[0], "deny", "Legal needs those");
    expect((await step()).told).toMatch(/Holdpoint denied.*Legal needs those.*Do not seek/);
    expect(runs()).toBe("");
  });

  test("an allowed tool runs with no pause, on one decision", async () => {
    await publish(t, { tools: [{ name: "size_of_bucket", is: "only_reads" }] });
    expect((await step("size_of_bucket")).told).toContain("It worked.");
    const { items } = (await t.admin.get(`/api/v1/decisions?gate=${gate.id}`)).body;
    expect([items.length, runs()]).toEqual([1, "logs\n"]);
  });
});
