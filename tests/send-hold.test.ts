import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { projectRoot } from "@/lib/portal/config/project-root";
import { detailOf } from "./support/callers";
import { Laptop } from "./support/laptop";
import { pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { relayTo } from "./support/relay";

let t, gate;
const laptop = new Laptop();
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => Promise.all([t.close(), laptop.close()]));
beforeEach(async () => {
  gate = await t.addGate();
});

/** Approves what `send-hold` asks. `step` runs just ahead of the sender's requests to `path`. */
async function approveWith(path, step) {
  const approval = Promise.resolve().then(async () => {
    const [hold] = await pendingHolds(t, gate);
    await decide(t.admin, hold, "approve");
    return hold;
  });
  const before = async (url) => url.startsWith(path) && step(await approval);
  const env = {
    HOLDPOINT_URL: await relayTo(t.url, { before }),
    HOLDPOINT_TOKEN: gate.secrets.gate_token,
    HOLDPOINT_EVIDENCE_SIGNING_KEY: gate.secrets.evidence_signing_key,
  };
  const program = join(projectRoot(), "dist/holdpoint.cjs");
  const ended = await laptop.run(process.execPath, [program, "send-hold", "--sample"], { env });
  return { ...ended, hold: await detailOf(t, await approval) };
}

const pause = () => t.admin.post("/api/v1/pause", { gate: gate.id, reason: "A drill" });

test("an approval that stands exits 0, and is used up", async () => {
  const ended = await approveWith("/api/v1/evidence", () => {});
  expect(ended).toMatchObject({ code: 0, hold: { spent_at: expect.any(String), void_at: null } });
});

test.each([
  ["before", "/api/v1/holds/resolutions"],
  ["after", "/api/v1/evidence"],
])("an approval made void %s the sender read it exits 75", async (_when, path) => {
  expect(await approveWith(path, pause)).toMatchObject({
    code: 75,
    stdout: "Expired: Its approval was made void. Agents were paused.\n",
    hold: { spent_at: null },
  });
});

test("an approval that the portal does not confirm exits 2", async () => {
  const revoke = () => t.admin.post(`/api/v1/gates/${gate.id}/revoke`);
  expect(await approveWith("/api/v1/evidence", revoke)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/did not confirm.*revoked/),
  });
});
