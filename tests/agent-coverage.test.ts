import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import manifest from "../package.json";
import { Laptop, SETTINGS } from "./support/laptop";
import { addHook, addMail, NOTIFYING } from "./support/notified";
import { startPortal } from "./support/portal";

let t, gate, laptop, dev;
beforeAll(async () => {
  t = await startPortal(NOTIFYING);
  dev = await t.addMember("developer");
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop();
});
afterEach(() => laptop.close());

const CLAUDE = SETTINGS["claude-code"];
const MEMORY = ".config/holdpoint/coverage.json";
/** No agent of the machine that runs the tests may be found. */
const env = { PATH: "/nowhere" };
const at = (path) => join(laptop.home, path);
const hash = (text) => createHash("sha256").update(text).digest("hex");
const mint = async (member = dev) =>
  (await member.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body.token;
const connect = async (agent, { more = [], member, variables } = {}) => {
  const words = ["connect", "--url", t.url, "--token", await mint(member), "--agent", agent];
  const ran = await laptop.holdpoint([...words, ...more], { env: { ...env, ...variables } });
  expect(ran).toMatchObject({ code: 0 });
};
const work = async () => {
  const ran = await laptop.call("openhands", "terminal", { command: "ls" }, { env });
  expect(ran).toMatchObject({ code: 0 });
};
const list = async (query = "", caller = t.admin) =>
  (await caller.get(`/api/v1/agents?gate=${gate.id}&${query}`)).body;
const changes = async () => {
  const where = { type: { startsWith: "agent.hook_" }, line: { contains: gate.id } };
  const rows = await t.portal.db.logEntry.findMany({ where, orderBy: { index: "asc" } });
  return rows
    .map(({ line }) => JSON.parse(line).data.reported)
    .map(({ kind, state }) => `${kind} ${state}`);
};

test("a lost hook is noticed by another's next call and told once, and an ordinary call reports nothing", async () => {
  const [webhook, mail] = [await addHook(t), await addMail(t)];
  await t.addMember("reviewer");
  await connect("claude-code");
  await connect("openhands");
  await work();
  const reportedAt = async () => (await list()).items.map(({ reported }) => reported.at);
  const [before, remembered] = [await reportedAt(), statSync(at(MEMORY))];
  await work();
  expect([await reportedAt(), statSync(at(MEMORY)).ino, remembered.mode & 0o777]).toEqual([
    before,
    remembered.ino,
    0o600,
  ]);
  laptop.write(MEMORY, { ...laptop.read(MEMORY), saidAt: Date.now() - 86_400_000, dueAt: 1 });
  await work();
  expect(await reportedAt()).not.toEqual(before);

  const settings = laptop.read(CLAUDE);
  laptop.write(CLAUDE, {});
  await work();
  expect(await changes()).toEqual(["claude-code removed"]);
  await work();
  await laptop.holdpoint(["doctor"], { env });
  expect((await list()).items).toMatchObject([
    {
      kind: "claude-code",
      concerns: ["hook_lost", "faulty"],
      last_call_at: null,
      reported: { hook: "removed", doctor: { outdated: false } },
    },
    {
      concerns: [],
      last_call_at: expect.any(String),
      reported: { client: { standing: "current" } },
    },
  ]);
  expect(await t.portal.db.logEntry.count({ where: { line: { contains: "laptop-" } } })).toBe(0);
  laptop.write(CLAUDE, settings);
  await work();

  await expect
    .poll(() => webhook.about(gate.id).map(({ json }) => json.type))
    .toEqual(["agent.hook_lost", "agent.hook_restored"]);
  const told = async () =>
    (await mail.history())
      .filter(({ kind, status }) => kind === "alert" && status === "sent")
      .map(({ recipient }) => recipient);
  await expect.poll(async () => (await told()).sort()).toEqual(["admin@example.test", dev.email]);

  // A project's own switch counts until it goes, wherever the next call is made.
  laptop.write("shop/.claude/settings.local.json", { disableAllHooks: true });
  await work();
  laptop.project = laptop.home;
  laptop.write(CLAUDE, { ...settings, model: "other" });
  await work();
  expect((await changes()).slice(2)).toEqual(["claude-code off"]);
  rmSync(at("shop/.claude"), { recursive: true });
  await work();
  rmSync(at(CLAUDE));
  rmSync(at(".config/holdpoint/claude-code.json"));
  await work();
  expect((await changes()).slice(3)).toEqual(["claude-code sound", "claude-code removed"]);
});

test("no alarm for a project's hook, moved settings, a save under way, a new line or a disconnect", async () => {
  await connect("claude-code", { more: ["--project"] });
  await connect("codex", { variables: { CODEX_HOME: at("moved/.codex") } });
  await connect("codex");
  await connect("copilot", { variables: { COPILOT_HOME: at("elsewhere") } });
  await connect("gemini");
  await connect("openhands");
  mkdirSync(at("other"));
  laptop.project = at("other");
  await work();
  expect((await list()).items.map(({ reported }) => reported.hook)).toEqual(Array(5).fill("sound"));

  const GEMINI = ".gemini/settings.json";
  const whole = readFileSync(at(GEMINI), "utf8");
  for (const part of ["", whole.slice(0, 80), whole]) {
    laptop.write(GEMINI, part);
    await work();
  }
  await connect("gemini");
  await laptop.holdpoint(["disconnect", "--agent", "gemini"], { env });
  rmSync(at("shop"), { recursive: true });
  await work();
  rmSync(at(MEMORY));
  await work();
  expect(await changes()).toEqual([]);
  expect((await list("kind=openhands")).items[0].reported.unhooked).toEqual(["gemini"]);

  // A file that stays empty is no save under way.
  laptop.write("elsewhere/hooks/holdpoint.json", "");
  utimesSync(at("elsewhere/hooks/holdpoint.json"), 1, 1);
  await work();
  expect(await changes()).toEqual(["copilot removed"]);
});

test("a machine speaks only for its member's agents there, and the list ranks, filters and pages", async () => {
  const add = async (member, machine) => {
    const body = { machine, agents: ["codex"] };
    const reply = await t.bearer(await mint(member)).post("/api/v1/agent/connect-machine", body);
    return reply.body.credentials[0].token;
  };
  const [own, far, admins] = [await add(dev, "a"), await add(dev, "b"), await add(t.admin, "a")];
  const say = (token, client, about, state = "sound") =>
    t.bearer(token).post("/api/v1/agent/survey", {
      source: "doctor",
      machine: "a",
      client,
      hooks: about.map((one) => ({ kind: "codex", state, credential_sha256: hash(one), client })),
    });
  const former = { version: "1.0.0", build: hash("former") };
  await t.portal.db.clientBuild.create({
    data: { orgId: t.portal.orgId, build: former.build, firstSeenAt: 1n },
  });
  const refused = await say(own, former, [far, admins], "removed");
  expect([refused.body, await changes()]).toEqual([{ refused: [hash(far), hash(admins)] }, []]);

  const standings = [];
  for (const version of ["0.9.0", manifest.version, "10.0.0"]) {
    await say(far, { version, build: hash(version) }, [far]);
    standings.push((await list(`q=${version}+${dev.email}`)).items[0].reported.client.standing);
  }
  expect(standings).toEqual(["behind", "other", "newer"]);
  await say(own, former, [own]);
  const size = await t.portal.db.logEntry.count();
  await say(own, former, [own]);
  expect(await t.portal.db.logEntry.count()).toBe(size);

  const first = await list("limit=2");
  const rest = await list(`limit=2&cursor=${first.next_cursor}`);
  expect([...first.items, ...rest.items].map(({ concerns }) => concerns)).toEqual([
    ["behind"],
    ["unreported"],
    [],
  ]);
  await t.portal.db.agentCredential.update({
    where: { tokenHash: hash(far) },
    data: { createdAt: 1n },
  });
  const machines = async (...asked) => (await list(...asked)).items.map(({ machine }) => machine);
  expect([
    await machines("show=silent"),
    await machines("show=behind"),
    await machines("", dev),
  ]).toEqual([["b"], ["a"], ["a", "b"]]);

  // A machine that flaps is cut off, and an unchanged report is still taken.
  const flap = (turn) => say(admins, former, [admins], turn % 2 ? "sound" : "removed");
  for (let turn = 0; turn < 30; turn++) expect((await flap(turn)).status).toBe(200);
  expect([(await flap(30)).status, (await flap(31)).status]).toEqual([429, 200]);
  expect(await changes()).toHaveLength(30);
});
