// Runs the manual's commands and examples as they are written, with only their placeholders filled
// in.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { generateX25519Identity, identityToRecipient } from "age-encryption";
import { parse } from "yaml";
import { risky } from "../tests/support/envelopes";
import { blocks } from "../tests/support/manual";
import { ADMIN, ADMIN_SETTINGS, decide, expect, test as base } from "./support/fixtures";
import { READY, root } from "./support/program";

/** A block is exempt if each of its lines is. */
const EXEMPT = [
  [/^npm (pack|install)\b/, "e2e/install.spec.ts and tests/client-package.test.ts install"],
  [/^(docker |echo "POSTGRES_PASSWORD=)/, "it needs a container engine"],
  [
    /^create(user|db) /,
    "it makes a role on the machine's own Postgres, and asks for a password at a terminal",
  ],
  [/^(npm test|\.ci\/run)\b/, "it would run this test"],
  [/^npm run dev\b/, "it would rebuild the pages that the other tests are using"],
  [
    /^npm run (bench|soak|fuzz)\b/,
    "it takes minutes; npm test runs the fuzz targets briefly, and .ci/run the short soak",
  ],
];
const NOT_COMMANDS = ["json", "text"];
const PORTAL = "https://holdpoint.example.com";
const POSTGRES = "postgresql://holdpoint:password@localhost:5432/holdpoint";

const test = base.extend({
  // Overriding it gets these tests a portal of their own, so that the manual's rules and teams
  // reach no others.
  portal: [({ portal }, use) => use(portal), { scope: "worker" }],

  /**
   * The reader's terminal: an empty folder, with `holdpoint` on the PATH and installed as a
   * package.
   */
  async reader({ machine, portal }, use) {
    const bin = join(machine.home, "bin");
    const folder = join(machine.home, "work");
    for (const path of [bin, join(folder, "node_modules"), join(folder, "build")]) {
      mkdirSync(path, { recursive: true });
    }
    symlinkSync(join(root, "bin/holdpoint.mjs"), join(bin, "holdpoint"));
    symlinkSync(root, join(folder, "node_modules/holdpoint"));
    let scripts = 0;
    const reader = {
      at: (name) => join(folder, name),
      write: (name, text) => writeFileSync(reader.at(name), text, { mode: 0o700 }),
      start(code, settings = {}, cwd = folder) {
        const filled = code.replaceAll(PORTAL, portal.url);
        expect(filled, "a placeholder is left, or a path outside the test's folder").not.toMatch(
          /…|holdpoint:password@|[ "=]\/(etc|var\/lib|backups)\//,
        );
        const script = join(machine.home, `script-${++scripts}.sh`);
        writeFileSync(script, `cd "${cwd}"\n${filled}`);
        return machine.shell(`bash -e -o pipefail "${script}"`, {
          PATH: bin + delimiter + process.env.PATH,
          ...settings,
        });
      },
      run: (...what) => outputOf(reader.start(...what)),
    };
    await use(reader);
  },

  apiToken: ({ admin }, use) =>
    use(
      async (...scopes) =>
        (await admin.post("/api/v1/me/tokens", { name: "Manual", scopes })).body.token,
    ),

  /** Approves each of the gate's holds until the program ends. */
  approving: ({ admin, gate }, use) =>
    use(async (program) => {
      let approved = 0;
      const step = async () => {
        for (const hold of (await admin.get(`/api/v1/inbox?status=pending&gate=${gate.id}`)).body
          .items) {
          approved += (await decide(admin, hold, "approve")).status === 200;
        }
        return program.code;
      };
      await expect.poll(step, { timeout: 150_000, intervals: [100] }).toBeDefined();
      return { approved, output: await outputOf(program) };
    }),
});

async function outputOf(program) {
  const { code, stdout, stderr } = await program.ended;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

function fill(code, placeholders) {
  return Object.entries(placeholders).reduce(
    (text, [from, to]) => text.replaceAll(from, () => to),
    code,
  );
}

const claimed = [];

/**
 * The one block of a page that has this text, in which a line break stands for the start of a line.
 */
function block(page, text) {
  const found = blocks.filter(
    ({ path, code }) => path.endsWith(page) && `\n${code}`.includes(text),
  );
  claimed.push({ page, text, found });
  return found[0]?.code;
}

test("every block of commands is run here, or is exempt for a reason", () => {
  expect(claimed.filter(({ found }) => found.length !== 1)).toEqual([]);
  const linesOf = ({ code }) => code.trim().split("\n");
  const unrun = blocks.filter(
    (one) =>
      !NOT_COMMANDS.includes(one.language) && !claimed.some(({ found }) => found.includes(one)),
  );
  expect(
    unrun.filter(
      (one) => !linesOf(one).every((line) => EXEMPT.some(([pattern]) => pattern.test(line))),
    ),
  ).toEqual([]);
  expect(
    EXEMPT.filter(([pattern]) => !unrun.flatMap(linesOf).some((line) => pattern.test(line))),
  ).toEqual([]);
});

const start = block("README.md", "npm start");
test("the README's first command serves, and prints the first admin's link", async ({
  reader,
  machine,
}) => {
  const [, link] = await reader
    .start(start, await machine.untouchedInstallation(), root)
    .says(/one-time link: (\S+)/);
  expect((await fetch(link)).status).toBe(200);
});

const holds = block("reviewing.md", "holdpoint holds list");
test("a reviewer denies one hold and approves another at a terminal", async ({
  reader,
  admin,
  gate,
  hold,
  apiToken,
}) => {
  await admin.post("/api/v1/approval-rules", {
    name: "Tokens",
    match: { gate: gate.id },
    allow_api_token: true,
  });
  const first = await hold("aws s3 rb s3://invoices");
  const second = await hold("terraform apply");
  const output = await reader.run(
    fill(holds, { "hold_3fa9…": first.id, "hold_81c0…": second.id }),
    { HOLDPOINT_URL: gate.url, HOLDPOINT_API_TOKEN: await apiToken("read", "deny", "approve") },
  );
  expect(output).toContain("aws s3 rb s3://invoices");
  expect(await gate.feed()).toMatchObject([
    { decision: "deny", reason: "Wrong bucket" },
    { decision: "approve", reason: "Checked the plan" },
  ]);
});

const auditing = {
  export: block("auditing.md", "holdpoint export"),
  verify: block("auditing.md", "holdpoint verify"),
  witness: block("auditing.md", "holdpoint witness"),
  inClone: block("README.md", "verify bundle.zip"),
};
test("an auditor exports, verifies and witnesses", async ({
  reader,
  admin,
  portal,
  hold,
  apiToken,
}) => {
  const settings = {
    HOLDPOINT_URL: portal.url,
    HOLDPOINT_API_TOKEN: await apiToken("read", "export"),
  };
  const approvedUpTo = async () => {
    const { body } = await decide(admin, await hold("rm -rf /srv/uploads"), "approve");
    expect(body.status).toBe("approved");
    return (await admin.get("/api/v1/log/entries?limit=1")).body.items[0].time;
  };
  const first = await approvedUpTo();
  const second = await approvedUpTo();
  await reader.run(
    fill(auditing.export, {
      "hp_…": settings.HOLDPOINT_API_TOKEN,
      "2026-10-01": "2020-01-01",
      "2026-12-31": first,
      "q4.zip": "october.zip",
    }),
  );
  await reader.run(
    `holdpoint export --from ${first} --to ${second} --output november.zip`,
    settings,
  );
  reader.write("key.txt", (await admin.get("/api/v1/log/key")).body);

  expect((await reader.run(auditing.verify)).match(/^Verified/gim)).toHaveLength(2);
  expect(
    await reader.run(
      fill(auditing.inClone, {
        "bundle.zip": reader.at("november.zip"),
        "key.txt": reader.at("key.txt"),
      }),
      {},
      root,
    ),
  ).toMatch(/^Verified/i);
  expect(await reader.run(fill(auditing.witness, { "/var/lib/": "" }), settings)).toBe("");
  expect(readFileSync(reader.at("witness/checkpoint"), "utf8")).toBe(
    (await admin.get("/api/v1/log/checkpoint")).body,
  );
});

const agent = {
  upkeep: block("agents.md", "holdpoint doctor"),
  undo: block("agents.md", "holdpoint undo"),
  fleet: block("agents.md", "--managed"),
  failMode: block("agents.md", '"fail"'),
};
test("a developer checks, reinstalls and removes the hook", async ({
  reader,
  machine,
  admin,
  gate,
}) => {
  const { token } = (await admin.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
  await reader.run(`holdpoint connect --url ${gate.url} --token ${token} --agent claude-code`);
  writeFileSync(join(machine.home, ".config/holdpoint/hook.json"), agent.failMode);
  const settingsFile = join(machine.home, ".claude/settings.json");
  expect(existsSync(settingsFile)).toBe(true);
  reader.write("notes.txt", "Unsaved");
  await reader.run("holdpoint exec -- rm notes.txt");
  await reader.run(agent.undo);
  expect(readFileSync(reader.at("notes.txt"), "utf8")).toBe("Unsaved");
  await reader.run(agent.upkeep);
  expect(existsSync(settingsFile)).toBe(false);
  expect(await reader.run(agent.fleet)).toContain("/opt/holdpoint/holdpoint.cjs");
});

const script = {
  exec: block("agents.md", "holdpoint exec --"),
  workflow: block("agents.md", "RUNNER_TEMP"),
  sendHold: block("agents.md", "holdpoint send-hold"),
};
test("a script and a CI step run their commands once a person approves", async ({
  reader,
  admin,
  gate,
  approving,
}) => {
  const settings = { HOLDPOINT_URL: gate.url, HOLDPOINT_TOKEN: gate.secrets.gate_token };
  reader.write("deploy.sh", '#!/bin/sh\necho "Deployed to $1"\n');
  reader.write("orders.csv", "2\n1\n");
  expect(await approving(reader.start(script.exec, settings))).toEqual({
    approved: 2,
    output: "Deployed to prod\n",
  });
  expect(["build", "orders.gz"].map((name) => existsSync(reader.at(name)))).toEqual([false, true]);

  const { sha256 } = (await admin.get("/api/v1/client")).body;
  const [step] = parse(
    fill(script.workflow, {
      [PORTAL]: gate.url,
      "${{ secrets.HOLDPOINT_TOKEN }}": settings.HOLDPOINT_TOKEN,
      "${{ vars.HOLDPOINT_CLIENT_SHA256 }}": sha256,
    }),
  );
  const ran = await approving(
    reader.start(step.run, { ...step.env, RUNNER_TEMP: reader.at("."), GITHUB_SHA: "3fa9" }),
  );
  expect(ran).toEqual({ approved: 1, output: expect.stringContaining("Deployed to production") });
});

test("a gate's machine connects and sends a hold", async ({ reader, admin, gate, approving }) => {
  const { token } = (
    await admin.post(`/api/v1/gates/${gate.id}/registration-tokens`, { purpose: "gate" })
  ).body;
  expect(
    await approving(reader.start(fill(script.sendHold, { "rfx_reg_…": token }))),
  ).toMatchObject({ approved: 1 });
  expect(existsSync(reader.at("build"))).toBe(false);
});

const sdk = {
  agent: block("sdk.md", "new Holdpoint("),
  keyed: block("sdk.md", "holdpoint.ask("),
  vercel: block("sdk.md", "forVercel("),
  openAi: block("sdk.md", "forOpenAiAgents("),
  langGraph: block("sdk.md", "forLangGraph("),
  gate: block("api.md", "new GateClient("),
};
test("the examples of the SDK run", async ({ reader, admin, gate, approving }) => {
  const { gate_token: token, evidence_signing_key: signingKey } = gate.secrets;
  const given = JSON.stringify({
    url: gate.url,
    token,
    gateToken: token,
    signingKey,
    conversationId: "c41",
    envelope: risky(),
  });
  const run = (code) => {
    reader.write(
      "example.mjs",
      `Object.assign(globalThis, ${given}, { payments: { refund: ({ order }) => console.log("Refunded", order) } });\n${code}`,
    );
    return approving(reader.start("node example.mjs"));
  };
  expect(await run(sdk.gate)).toMatchObject({ approved: 1 });
  expect((await admin.get(`/api/v1/decisions?gate=${gate.id}`)).body.items).toMatchObject([
    { claim: { resolution: "approved" } },
  ]);
  expect(await run(sdk.agent)).toEqual({ approved: 1, output: "Run it.\nRefunded 88213\n" });

  for (const name of ["ai", "zod", "@openai", "@langchain"]) {
    symlinkSync(join(root, "node_modules", name), reader.at(`node_modules/${name}`));
  }
  const setUp = `${sdk.agent.slice(0, sdk.agent.indexOf("const outcome"))}
    import { z } from "zod";
    const schema = z.object({ account: z.string() });
    const accounts = { close: ({ account }) => console.log("Closed", account) };
    const onHold = () => {};\n`;
  expect(await run(setUp + sdk.keyed)).toEqual({ approved: 1, output: "Closed A-17\n" });
  // tests/framework-approvals.test.ts pauses and resumes such tools.
  for (const code of [sdk.vercel, sdk.openAi, sdk.langGraph]) {
    const shown = "console.log(typeof (closeAccount.needsApproval ?? closeAccount.invoke));";
    expect((await run(setUp + code + shown)).output).toBe("function\n");
  }
});

const python = {
  download: block("python.md", "curl "),
  tool: block("python.md", "@holdpoint.wrap"),
};
test("the Python example runs", async ({ reader, gate, approving }) => {
  await reader.run(python.download);
  reader.write("example.py", python.tool);
  const access = { HOLDPOINT_URL: gate.url, HOLDPOINT_TOKEN: gate.secrets.gate_token };
  expect(await approving(reader.start("python3 example.py", access))).toEqual({
    approved: 1,
    output: "Purged logs.\nallowed True\n",
  });
});

const policy = {
  price: block("policy.md", "holdpoint price"),
  decide: block("api.md", "/v1/decide"),
  ownRule: block("policy.md", "unlisted_host"),
  approvalRule: block("policy.md", "Two for production"),
};
test("the sample command and envelope are held, and the policy page's rules are accepted", async ({
  reader,
  admin,
  gate,
}) => {
  expect(await reader.run(policy.price)).toContain("irreversible_broad_prod");
  expect(
    JSON.parse(await reader.run(fill(policy.decide, { "rfx_gate_…": gate.secrets.gate_token }))),
  ).toMatchObject({ decision: "require_approval" });

  const current = await (
    await fetch(`${gate.url}/api/v1/policy/file`, { headers: admin.headers })
  ).json();
  const call = risky({
    verb: "emit",
    reversibility: "reversible",
    blast_radius: "single",
    externality: "outbound",
    params: { command: "curl https://example.test" },
  });
  const tried = await admin.post("/api/v1/policy/try", {
    policy: { ...current, rules: [JSON.parse(policy.ownRule)] },
    envelope: call,
  });
  expect(tried.body).toMatchObject({ rule: "custom/unlisted_host" });

  for (const name of ["security", "leads"]) await admin.post("/api/v1/teams", { name });
  const rule = await admin.post("/api/v1/approval-rules", JSON.parse(policy.approvalRule));
  expect(rule.status).toBe(201);
  await admin.post(`/api/v1/approval-rules/${rule.body.id}/remove`);
});

const calls = {
  ask: block("api.md", "/v1/calls"),
  wait: block("api.md", "wait=30"),
  result: block("api.md", "/v1/results"),
};
test("two lines of curl govern a tool, which runs once", async ({ reader, admin, gate }) => {
  const token = { "rfx_gate_…": gate.secrets.gate_token };
  const ask = async () => JSON.parse(await reader.run(fill(calls.ask, token)));
  const { decision, hold_id } = await ask();
  expect(decision).toBe("require_approval");
  const waiting = reader.run(fill(calls.wait, { ...token, "{id}": hold_id }));
  const [hold] = (await admin.get(`/api/v1/inbox?q=${hold_id}`)).body.items;
  await decide(admin, hold, "approve");
  expect(JSON.parse(await waiting).status).toBe("approved");
  expect([(await ask()).decision, (await ask()).decision]).toEqual(["allow", "deny"]);
  await reader.run(fill(calls.result, { ...token, "{id}": hold_id }));
  const { result } = (await admin.get(`/api/v1/inbox/${hold.id}`)).body;
  expect(result).toMatchObject({ status: "failed", authority: "approved" });
});

const api = {
  openApi: block("api.md", "openapi.json"),
  inbox: block("api.md", "inbox?status"),
  task: block("api.md", "/api/v1/tasks"),
  plan: block("agents.md", "holdpoint plan"),
};
test("the API's examples and a task get their answers", async ({
  reader,
  portal,
  hold,
  apiToken,
}) => {
  const token = await apiToken("read", "tasks");
  const answer = async (code) => JSON.parse(await reader.run(fill(code, { "hp_…": token })));
  const { id } = await hold("shutdown now");
  expect((await answer(api.openApi)).paths).toHaveProperty(["/v1/decide"]);
  expect((await answer(api.inbox)).items).toMatchObject([{ id }]);
  expect(await answer(api.task)).toMatchObject({ status: "NEEDS_REVIEW", may_proceed: false });
  expect(
    await reader.run(api.plan, { HOLDPOINT_URL: portal.url, HOLDPOINT_API_TOKEN: token }),
  ).toMatch(/ready/i);
});

const operating = {
  settings: block("operating.md", "HOLDPOINT_TRUSTED_PROXIES="),
  serve: block("operating.md", "set +a\nholdpoint serve"),
  backup: block("operating.md", "set +a\nholdpoint backup"),
  resetPassword: block("operating.md", "holdpoint reset-password"),
  rehearse: block("operating.md", "rm -r rehearsal"),
  restore: block("operating.md", "\nholdpoint restore /"),
  move: block("operating.md", "move.gz"),
};
test("an operator starts from the settings file, backs up, resets a password, rehearses and restores", async ({
  reader,
  machine,
}) => {
  const { DATABASE_URL = "", HOLDPOINT_DATA_DIR } = await machine.untouchedInstallation();
  const identity = await generateX25519Identity();
  const given = fill(operating.settings, {
    [POSTGRES]: DATABASE_URL,
    "/var/lib/holdpoint": HOLDPOINT_DATA_DIR,
    "10.0.0.11": "127.0.0.1",
  });
  reader.write("backup.key", `${identity}\n`);
  reader.write(
    "holdpoint.env",
    `${given}\nHOLDPOINT_BACKUP_RECIPIENT=${await identityToRecipient(identity)}\n`,
  );
  const here = (code) =>
    fill(code, {
      "/etc/": "./",
      "/backups/": "./",
      "$(date +%F)": "2026-12-24",
      "ana@example.com": ADMIN.email,
    });
  const server = reader.start(here(operating.serve), { PORT: "0", ...ADMIN_SETTINGS });
  expect((await server.says(READY))[1]).toBe(PORTAL);
  expect(await reader.run(here(operating.backup))).toContain("entries");
  await server.stop();

  reader.write("password.txt", "a new long password\n");
  const settings = { DATABASE_URL, HOLDPOINT_DATA_DIR };
  expect(await reader.run(here(operating.resetPassword), settings)).toMatch(/^\S{12,}\n/);
  expect(await reader.run(here(operating.rehearse), settings)).toContain("Intact");
  expect(
    await reader.run(here(operating.restore), await machine.untouchedInstallation()),
  ).toContain("Intact");
});

test("an operator moves from the embedded database to Postgres", async ({ reader, machine }) => {
  const { DATABASE_URL, ...embedded } = await machine.untouchedInstallation();
  test.skip(!DATABASE_URL, "It needs HOLDPOINT_TEST_POSTGRES.");
  const before = machine.holdpoint(["serve"], { ...embedded, ...ADMIN_SETTINGS });
  await before.says(READY);
  await before.stop();
  const after = reader.start(fill(operating.move, { [POSTGRES]: DATABASE_URL }), embedded);
  const [, url] = await after.says(READY);
  expect(after.stdout).toContain("Intact");
  expect(await (await fetch(`${url}/readyz`)).json()).toEqual({ status: "read_only" });
});
