// Lives through a short history on a real portal, and stores what its operator, its agents and its
// auditor would have.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect } from "vitest";
import { backupOf } from "../backups";
import { exportBundle } from "../bundles";
import { liveThroughPeriod } from "../busy-period";
import { holdRecord, succeeded, withCommand } from "../callers";
import { startProvider } from "../identity-provider";
import { scratchFolder } from "../installation";
import { startModel, TASKS } from "../model";
import { ADMIN, decide, PASSWORD, startPortal } from "../portal";
import { startReceiver } from "../receiver";
import { startSlack } from "../slack";
import { liveWithAdmin } from "./admin-history";
import { leaveStanding, liveWithAgent } from "./agent-history";
import { caughtUp, decideInSlack, messageAbout, notifyTimes, streamTo } from "./channels";
import { newMachine, storeData, storeMachine } from "./stored-files";

const SETTINGS = `# For tests only.
HOLDPOINT_ADMIN_EMAIL=${ADMIN.email}
HOLDPOINT_ADMIN_PASSWORD="${ADMIN.password}"
HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS=true
HOLDPOINT_GATE_RATE_LIMIT=500
HOLDPOINT_METRICS_TOKEN=a-test-only-token-for-the-scraper
`;

/** `quality` is Brotli's, from 0 to 11. */
export async function makeInstallation(folder, { quality }) {
  const save = (name, content) => writeFileSync(join(folder, name), content);
  const [model, slack, machine] = [await startModel(), await startSlack(), newMachine()];
  const receiver = await startReceiver(() => ({ body: "{}" }));
  const t = await startPortal({
    variables: { HOLDPOINT_DATA_DIR: scratchFolder() },
    settings: { ...parseEnv(SETTINGS), ...model.settings },
    notifyTimes,
    slack,
  });
  const provider = await startProvider(t.portal.url);
  try {
    const from = await liveThroughPeriod(t);
    const cut = withCommand(`rm -r ${"logs/old ".repeat(30)}`.slice(0, 200));
    await succeeded(
      decide(t.admin, await t.openHold(await t.addGate(), holdRecord(cut)), "approve"),
    );
    for (const task of Object.values(TASKS)) {
      await succeeded(t.admin.post("/api/v1/tasks", { task }));
    }
    await liveWithAdmin(t, provider);
    const credential = await liveWithAgent(t);
    const slackApp = await decideInSlack(t, slack);
    const { zip, item } = await exportBundle(t.admin, { from, time_zone: "Europe/Berlin" });
    save("bundle.zip", zip);
    const kept = await prepareForLater(t, machine, receiver);
    const { channel, ts } = await messageAbout(slack, { id: kept.waiting });
    kept.slack = { id: slackApp.id, message: { channel, ts } };
    kept.sso_secret = provider.client.client_secret;
    kept.standing = await leaveStanding(t, credential);
    kept.stream = (await succeeded(t.admin.post("/api/v1/channels", streamTo(receiver)))).id;
    await caughtUp(t, kept.stream);
    kept.last_check = (await succeeded(t.admin.get("/api/v1/log"))).last_check;
    const { items } = await succeeded(t.admin.get("/api/v1/inbox?limit=1000"));
    const holds = items.map(({ id, hold_id, status, digest, decided_by, reason }) => ({
      id,
      hold_id,
      status,
      digest,
      decided_by,
      reason,
    }));
    save(
      "test-only.json",
      `${JSON.stringify({ notice: "For tests only.", made_at: new Date().toISOString(), admin: ADMIN, ...kept, attestation: item.id, holds }, null, 2)}\n`,
    );
    save("test-only.env", SETTINGS);
    const decided = (await t.entries()).findLast(
      ({ type, data }) => type === "hold.decided" && data.passkey,
    );
    const downloads = {
      "verifier.key": "/log/key",
      checkpoint: "/log/checkpoint",
      "policy.json": "/policy/file",
      "first.tlog-proof": "/log/entries/0/receipt",
      "approval.tlog-proof": `/log/entries/${decided.index}/receipt`,
    };
    for (const [name, path] of Object.entries(downloads)) {
      save(name, await succeeded(t.admin.get(`/api/v1${path}`)));
    }
    storeMachine(machine, t.url, folder);
  } finally {
    for (const part of [t, model, slack, provider, receiver, machine]) await part.close();
  }
  cpSync(await backupOf(t.variables), join(folder, "backup.gz"));
  storeData(t.variables.HOLDPOINT_DATA_DIR, folder, { quality });
}

/**
 * Leaves nothing that the date can change, but the tokens' own expiry. One hold has no deadline, and
 * lacks its second approval.
 */
async function prepareForLater(t, machine, receiver) {
  const post = (path, body) => succeeded(t.admin.post(`/api/v1${path}`, body));
  await post("/retention", { days: null });
  for (const hold of (await succeeded(t.admin.get("/api/v1/inbox?status=pending"))).items) {
    await succeeded(decide(t.admin, hold, "deny"));
  }

  const gate = await t.addGate({ name: "Shop", environment: "production" });
  const [first, second] = [await t.addMember("reviewer"), await t.addMember("reviewer")];
  for (const { id } of [first, second]) await post(`/members/${id}/teams`, { teams: ["security"] });
  await post("/approval-rules", {
    name: "Two from security",
    match: { gate: [gate.id] },
    teams: ["security"],
    approvals: 2,
  });
  const waiting = await t.openHold(
    gate,
    holdRecord({ ...withCommand("drop database shop"), expires_ts: null }),
  );
  await succeeded(decide(first, waiting, "approve"));

  const forHost = await post(`/gates/${gate.id}/registration-tokens`, { purpose: "gate" });
  expect(
    await machine.holdpoint(["connect", "--url", t.url, "--token", forHost.token]),
  ).toMatchObject({ code: 0 });
  machine.write(".config/holdpoint/hook.json", {
    toolMap: { acme_runner: "Bash" },
    fail: "closed",
  });
  expect(await machine.connect("claude-code", gate, await t.addMember("developer"))).toMatchObject({
    code: 0,
  });

  return {
    reviewer: { email: second.email, password: PASSWORD },
    api_token: await post("/me/tokens", {
      name: "An auditor's script",
      scopes: ["read"],
      expires_in_days: 366,
    }),
    webhook: await post("/channels", { type: "webhook", name: "Chat", url: receiver.url }),
    waiting: waiting.id,
  };
}
