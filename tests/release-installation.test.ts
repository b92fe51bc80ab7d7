// Today's code opens copies of what each release stored. An installation made just now is tried
// too, so that the next release can store its own.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { presentReport } from "@/lib/audit/present/present-report";
import { verify } from "@/lib/audit/verify/verify";
import { entryData } from "@/lib/core/protocol/entries";
import { readPolicyFile } from "@/lib/core/protocol/policy-file";
import { readClientSecret } from "@/lib/portal/people/configure-sso";
import { readSso } from "@/lib/portal/people/read-sso";
import { restoreTo } from "./support/backups";
import {
  asFile,
  downloadBundle,
  exportBundle,
  linesOf,
  statementOf,
  unzip,
} from "./support/bundles";
import { evidenceRecord, succeeded, TestGate } from "./support/callers";
import { shiftClocks } from "./support/clock";
import { answer, ask } from "./support/engine";
import { envelope } from "./support/envelopes";
import { exportNow } from "./support/exports";
import { fateOf } from "./support/grants";
import {
  newInstallation,
  newPostgresDatabase,
  onPostgres,
  postgresUrl,
  scratchFolder,
} from "./support/installation";
import { checkEvents } from "./support/log";
import { decide, startPortal } from "./support/portal";
import { startReceiver } from "./support/receiver";
import {
  caughtUp,
  channelItem,
  notifyTimes,
  SLACK_USER,
  streamTo,
} from "./support/release/channels";
import { keptReleases, newFolder } from "./support/release/folders";
import { makeInstallation } from "./support/release/make-installation";
import { copyData, copyMachine } from "./support/release/stored-files";
import { connected, startSlack, wordsOf } from "./support/slack";

const DAY_MS = 24 * 3600 * 1000;
const today = { name: "this version", folder: newFolder ?? scratchFolder() };

afterEach(() => vi.restoreAllMocks());

describe.each([...keptReleases.filter(({ folder }) => folder !== newFolder), today])(
  "what $name stored",
  ({ name: release, folder }) => {
    // Release 1 had no grants, keyed calls, results, surveys, Slack app, stream or signed check.
    const isFirst = release === "release-1";
    const read = (name) => readFileSync(join(folder, name));
    const verdictOn = (file, after) =>
      verify({
        input: asFile(file),
        keys: [String(read("verifier.key"))],
        after: after && asFile(after),
      });
    let kept, settings;

    beforeAll(async () => {
      if (folder === today.folder) await makeInstallation(folder, { quality: newFolder ? 10 : 1 });
      kept = JSON.parse(read("test-only.json"));
      settings = parseEnv(String(read("test-only.env")));
    }, 600_000);

    async function expectWholeLog(admin) {
      expect((await checkEvents(admin)).at(-1)).toMatchObject({ status: "intact" });
    }

    test("the bundle verifies with no portal, and not once a byte has changed", async () => {
      const bundle = read("bundle.zip");
      expect(await verdictOn(bundle)).toMatchObject({
        status: "verified",
        detail: expect.stringContaining("This is the whole log"),
      });
      bundle[bundle.length >> 1] ^= 1;
      expect((await verdictOn(bundle)).status).not.toBe("verified");
    });

    test("the bundle has every kind of finding, outcome and envelope, so that a change to any of them shows", async () => {
      const files = await unzip(read("bundle.zip"));
      const report = JSON.parse(files["report.json"]);
      const absent = report.findings.filter(({ count }) => count === 0).map(({ code }) => code);
      // That one needs a mocked clock, with which clock-set-back.test.ts exports it.
      expect(absent.filter((code) => code !== "log_ahead_of_clock")).toEqual([]);
      for (const outcome of ["approved", "denied", "expired", "withdrawn", "resolved_at_gate"]) {
        expect(String(files["holds.csv"])).toContain(`,${outcome},`);
      }
      expect(
        new Set(linesOf(files["envelopes.jsonl"]).map((line) => JSON.parse(line).status)),
      ).toEqual(new Set(["kept", "withheld", "erased"]));
      expect([
        report.state_at_start.open_holds.length,
        report.state_at_end.open_holds.length,
        report.responses.count,
        report.tasks.planned,
      ]).not.toContain(0);
      expect(report.scope.keys).toHaveLength(2);
    });

    // A kept release cannot have the types that came after it.
    test.runIf(folder === today.folder)("the bundle has every type of entry", async () => {
      const lines = linesOf((await unzip(read("bundle.zip")))["entries.jsonl"]);
      const stored = new Set(lines.map((line) => JSON.parse(line).type));
      // The first is older than the period. The rest need a damaged log, a mocked clock or a wait.
      expect(Object.keys(entryData).filter((type) => !stored.has(type))).toEqual([
        "log.created",
        "log.check_failed",
        "log.clock_set_back",
        "hold.reminded",
      ]);
    });

    test.for(["first.tlog-proof", "approval.tlog-proof", "checkpoint"])(
      "%s verifies with no portal",
      async (name) => {
        expect(await verdictOn(read(name))).toMatchObject({ status: "verified" });
      },
    );

    test("the backup restores, and once that is acknowledged the log is whole and takes entries", async ({
      onTestFinished,
    }) => {
      const variables = await newInstallation();
      await restoreTo(variables, join(folder, "backup.gz"));
      const t = await startPortal({ variables, settings, timedWork: false });
      onTestFinished(t.close);
      t.admin = await t.signIn(kept.admin.email, kept.admin.password);
      expect(await succeeded(t.admin.get("/api/v1/log/checkpoint"))).toBe(
        String(read("checkpoint")),
      );
      await succeeded(t.admin.post("/api/v1/log/acknowledge-restore", { reason: "A drill" }));
      await t.addGate();
      await expectWholeLog(t.admin);
    });

    const databases = {
      "its own embedded database": async () => ({
        HOLDPOINT_DATA_DIR: copyData(folder, { withDatabase: true }),
      }),
      // The backup fills the release's own tables, and without a restore's mark they are those of a
      // server that was only upgraded.
      async Postgres() {
        const variables = {
          HOLDPOINT_DATA_DIR: copyData(folder, { withDatabase: false }),
          DATABASE_URL: await newPostgresDatabase(),
        };
        await restoreTo(variables, join(folder, "backup.gz"));
        await onPostgres("UPDATE log_head SET is_restored = false", variables.DATABASE_URL);
        return variables;
      },
    };

    // A folder that is kept is opened on its own database in every run, and one that is thrown away
    // only on the run's.
    const isKept = Boolean(newFolder) || folder !== today.folder;
    const chosen = Object.keys(databases).filter((name) =>
      name === "Postgres" ? postgresUrl : isKept || !postgresUrl,
    );

    // These run in order, on one copy.
    describe.each(chosen)("on %s", (database) => {
      let t, machine, receiver, collector, slack;
      const get = (path) => succeeded(t.admin.get(`/api/v1${path}`));

      async function start(variables, timedWork) {
        t = await startPortal({ variables, settings, timedWork, notifyTimes, slack });
        t.admin = await t.signIn(kept.admin.email, kept.admin.password);
      }

      beforeAll(async () => {
        slack = await startSlack();
        // With no timed work yet, nothing is sent to the stored channels' addresses, which are no
        // longer ours.
        await start(await databases[database](), false);
        machine = copyMachine(folder, t.url);
        receiver = await startReceiver();
        collector = await startReceiver(() => ({ body: "{}" }));
      });

      afterAll(async () => {
        for (const part of [t, machine, receiver, collector, slack]) await part?.close();
      });

      test("the stored password signs in, and the log is whole and ends where it did", async () => {
        expect(await get("/status")).toMatchObject({
          member: { email: kept.admin.email, role: "admin" },
          problem: null,
        });
        expect(
          (await (await t.signIn(kept.admin.email, "not the password")).get("/api/v1/status"))
            .status,
        ).toBe(401);
        expect(await get("/log/checkpoint")).toBe(String(read("checkpoint")));
        await expectWholeLog(t.admin);
      });

      test("the holds, decisions, tasks, policy and export are as they were", async () => {
        expect((await get("/inbox?limit=1000")).items).toMatchObject(kept.holds);
        for (const { id } of kept.holds) {
          expect(await get(`/inbox/${id}`)).toMatchObject({ altered: null });
        }
        expect((await get("/inbox?q=drop+database")).items).toMatchObject([
          { id: kept.waiting, summary: "drop database shop", sentence: "Drop the database shop" },
        ]);
        expect((await get("/decisions?q=staging_copy")).items).toMatchObject([
          { verdict: "allow" },
        ]);
        const { items: tasks } = await get("/tasks");
        expect(tasks.map(({ status }) => status)).toEqual([
          "BLOCKED",
          "NEEDS_REVIEW",
          "PLAN_READY",
        ]);
        expect(await get(`/tasks/${tasks[2].id}`)).toMatchObject({
          plan: { task_type: "bug_fix" },
        });
        expect(readPolicyFile(Buffer.from(await get("/policy/file")))).toEqual(
          readPolicyFile(read("policy.json")),
        );
        expect((await downloadBundle(t.admin, kept.attestation)).equals(read("bundle.zip"))).toBe(
          true,
        );
      });

      test("the stored report opens, with the wording and the commands that its page shows", async () => {
        const { report, commands } = await get(`/attestations/${kept.attestation}/report`);
        expect(report).toMatchObject(JSON.parse((await unzip(read("bundle.zip")))["report.json"]));
        const blocks = presentReport(report, commands, "screen");
        expect(blocks).toContainEqual(expect.objectContaining({ kind: "code" }));
        expect(blocks).toContainEqual(
          expect.objectContaining({ code: "key_changed", title: expect.stringContaining("key") }),
        );
      });

      test("the API token works on the day it was made, and not after its expiry", async () => {
        const statusAt = async (time) => {
          vi.spyOn(Date, "now").mockReturnValue(time);
          return (await t.bearer(kept.api_token.token).get("/api/v1/inbox")).status;
        };
        expect([
          await statusAt(Date.parse(kept.made_at)),
          await statusAt(Date.parse(kept.api_token.expires_at) + 1),
        ]).toEqual([200, 401]);
      });

      test("the agent, if it has been in use since, is governed by the release's own hook and client, and by today's", async () => {
        const agent = t.bearer(machine.read(".config/holdpoint/claude-code.json").agent_credential);
        // A credential lapses 30 days after its last use.
        const now = Date.now();
        for (let time = Date.parse(kept.made_at); time < now; time += 25 * DAY_MS) {
          vi.spyOn(Date, "now").mockReturnValue(time);
          await succeeded(agent.get("/v1/gate"));
        }
        vi.restoreAllMocks();
        const byToday = (tool, input) =>
          machine.holdpoint(["hook", "claude-code"], {
            input: machine.event("claude-code", tool, input),
          });
        for (const call of [(tool, input) => machine.call("claude-code", tool, input), byToday]) {
          expect(await call("acme_runner", { command: "ls" })).toMatchObject({ code: 0 });
          expect(await call("Bash", { command: "rm -rf /" })).toMatchObject({
            code: 2,
            stderr: expect.stringContaining("Holdpoint denied this action"),
          });
        }
      });

      test("the stored policy has gained the usual money limit for a whole gate", async () => {
        const { gate_token } = machine.read(".config/holdpoint/credentials.json");
        const refund = { verb: "transact", params: { amount: 4900, currency: "EUR" } };
        const rules = [];
        while (rules.length < 6) rules.push(await answer(t.bearer(gate_token), envelope(refund)));
        expect(rules.slice(4)).toEqual([
          "allow default_allow",
          "require_approval gate_money_budget",
        ]);
        const { budgets } = JSON.parse(read("policy.json"));
        expect((await get("/policy")).policy.budgets).toEqual({
          gate_money_multiple: 5,
          ...budgets,
        });
      });

      test("the channel still signs with its encrypted secret", async () => {
        await succeeded(
          t.admin.post(`/api/v1/channels/${kept.webhook.id}`, {
            type: "webhook",
            url: receiver.url,
          }),
        );
        await succeeded(t.admin.post(`/api/v1/channels/${kept.webhook.id}/test`));
        const [{ text, headers }] = receiver.requests;
        expect(new Webhook(kept.webhook.secret).verify(text, headers)).toMatchObject({
          type: "channel.test",
        });
      });

      test("the waiting hold gets its second approval, which the gate reads with its stored secrets", async () => {
        const gate = new TestGate(t.url, machine.read(".config/holdpoint/credentials.json"));
        const hold = kept.holds.find(({ id }) => id === kept.waiting);
        expect((await decide(t.admin, hold, "approve")).status).toBe(403);
        expect(
          await succeeded(
            decide(await t.signIn(kept.reviewer.email, kept.reviewer.password), hold, "approve"),
          ),
        ).toMatchObject({ status: "approved" });
        expect(await gate.feed({ hold_id: hold.hold_id })).toMatchObject([
          { decision: "approve", decided_by: { id: kept.reviewer.email } },
        ]);
        expect(await succeeded(gate.evidence(evidenceRecord()))).toMatchObject({ stored: 1 });
      });

      test.skipIf(isFirst)(
        "the link to Slack and the encrypted secrets are still there",
        async () => {
          expect((await get("/me/chat")).linked).toMatchObject({ user: SLACK_USER });
          expect(await channelItem(t, kept.stream)).toMatchObject({ otlp: { has_headers: true } });
          expect(await readClientSecret(t.portal, await readSso(t.portal))).toBe(kept.sso_secret);
        },
      );

      test("after a restart, a new export verifies under the stored key, and continues the stored bundle", async () => {
        if (!isFirst) {
          // Timed work begins, so both must have somewhere to go.
          await succeeded(t.admin.post(`/api/v1/channels/${kept.stream}`, streamTo(collector)));
          slack.messages.push({ ...kept.slack.message, blocks: [] });
        }
        await t.close();
        await start(t.variables, true);
        const { zip, files } = await exportBundle(t.admin);
        expect(linesOf(files["entries.jsonl"]).length).toBeGreaterThan(
          Number(String(read("checkpoint")).split("\n")[1]),
        );
        expect(await verdictOn(zip, read("bundle.zip"))).toMatchObject({ status: "verified" });
        const { to } = await get(`/attestations/${kept.attestation}`);
        const next = await exportBundle(t.admin, { from: to });
        const { checked } = await verdictOn(next.zip, read("bundle.zip"));
        expect(checked.at(-1)).toContain("Its state at the start is the state at the end");
        await expectWholeLog(t.admin);
      });

      test.skipIf(isFirst)(
        "the stream goes on where it stopped, and Slack's stored message is updated",
        async () => {
          await caughtUp(t, kept.stream);
          const [{ attributes }] =
            collector.requests[0].json.resourceLogs[0].scopeLogs[0].logRecords;
          const intValue = String(read("checkpoint")).split("\n")[1];
          expect(attributes).toContainEqual({ key: "holdpoint.index", value: { intValue } });
          await connected(t, kept.slack);
          await expect.poll(() => wordsOf(slack.messages[0])).toContain(kept.reviewer.email);
        },
      );
    });

    // Grants, denials and the record of a check run out, so this copy is opened with the clocks set
    // to when it was stored.
    test.skipIf(isFirst).for(chosen)(
      "on %s, what stood when it was stored still counts",
      async (database, { onTestFinished }) => {
        const variables = await databases[database]();
        shiftClocks(Math.ceil((Date.parse(kept.made_at) - Date.now()) / 1000));
        const t = await startPortal({ variables, settings, timedWork: false });
        onTestFinished(t.close);
        const get = (path) => succeeded(t.admin.get(`/api/v1${path}`));
        const { standing } = kept;
        const agent = t.bearer(standing.credential);

        // An export rests on the stored check and its catalogue, and so makes no new one.
        const { to } = await get(`/attestations/${kept.attestation}`);
        const { files } = await exportNow(t, { from: to });
        expect(statementOf(files).predicate.log_check.size).toBe(kept.last_check.size);
        expect((await get("/log")).last_check).toEqual(kept.last_check);

        // One of its two uses is left.
        expect(await fateOf(agent, standing.granted)).toBe("granted");
        expect(await fateOf(agent, standing.granted)).toBe("held");
        expect(await get(`/grants/${standing.grant}`)).toMatchObject({ used: 2 });

        expect(await answer(agent, standing.denied)).toBe("deny denied_before");
        expect(await answer(agent, standing.another_route)).toBe("require_approval another_route");

        for (const decision of ["allow", "deny"]) {
          expect(await ask(agent, standing.keyed)).toMatchObject({
            decision,
            hold_status: "consumed",
          });
        }

        for (const sent of [standing.to_known_host, standing.to_new_host]) await ask(agent, sent);
        const [known, fresh] = (await t.entries()).slice(-2).map(({ data }) => data.firsts);
        expect([known?.sent_to, fresh.sent_to.length]).toEqual([undefined, 1]);

        expect((await get("/inbox?limit=1000")).items).toContainEqual(
          expect.objectContaining({
            result: expect.objectContaining({ status: "failed", exit_code: 2 }),
            later_results: [expect.objectContaining({ status: "succeeded" })],
          }),
        );
        expect((await get("/agents?show=hook_lost")).items).toMatchObject([
          { gate: { name: "Workshop" } },
        ]);
        await expectWholeLog(t.admin);
      },
    );
  },
);
