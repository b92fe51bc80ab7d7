import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { detailOf, holdRecord, withCommand } from "./support/callers";
import { Laptop } from "./support/laptop";
import { brokenLink, pendingHolds } from "./support/pending";
import { decide, startPortal } from "./support/portal";

let t, gate, laptop;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop();
});
afterEach(() => laptop.close());

describe("exec", () => {
  const exec = (args, env, input) =>
    laptop.holdpoint(["exec", ...args], {
      input,
      env: { HOLDPOINT_URL: t.url, HOLDPOINT_TOKEN: gate.secrets.gate_token, ...env },
    });
  const hasRun = () => existsSync(join(laptop.project, "ran"));

  test("passes words, input, output and the status through", async () => {
    expect(await exec(["--", "printf", "%s|", "a b", "$HOME", "--help"])).toMatchObject({
      code: 0,
      stdout: "a b|$HOME|--help|",
    });
    expect(await exec(["--", "cat; exit 3"], {}, "piped")).toMatchObject({
      code: 3,
      stdout: "piped",
    });
    expect((await exec(["--", "no-such-program", "x"])).code).toBe(127);
    for (const args of [
      ["--"],
      ["--", ""],
      ["--hold", " ", "--", "true"],
      ["--hold", "--", "true"],
      ["--help", "--", "true"],
    ]) {
      expect((await exec(args)).code, args.join()).toBe(2);
    }
  });

  test("with --hold it runs only after a person approves, having printed the link", async () => {
    const running = exec(["--hold", "A release", "--", "touch", "ran"], {
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_RUN_ID: "7",
    });
    const [hold] = await pendingHolds(t, gate);
    expect([hasRun(), JSON.stringify((await detailOf(t, hold)).action)]).toEqual([
      false,
      expect.stringMatching(/touch ran.*acme\/shop\/actions\/runs\/7.*A release/),
    ]);
    await decide(t.admin, hold, "approve");
    expect([await running, hasRun()]).toMatchObject([
      { code: 0, stderr: expect.stringContaining(`/app/holds?hold=${hold.id}`) },
      true,
    ]);
  });

  test("tells denied, unanswered, unreachable and a bad credential apart, and runs nothing", async () => {
    const asking = ["--hold", "Why not", "--", "touch", "ran"];
    const denied = exec(asking);
    await decide(t.admin, (await pendingHolds(t, gate))[0], "deny");
    const all = await Promise.all([
      denied,
      exec(asking),
      exec(["--wait", "1", ...asking, "too"]),
      exec(asking, { HOLDPOINT_URL: await brokenLink() }),
      exec(asking, { HOLDPOINT_TOKEN: "rfx_gate_x" }),
    ]);
    expect([all.map(({ code }) => code), hasRun()]).toEqual([[77, 77, 75, 69, 2], false]);
  });
});

describe("holds", () => {
  let token;
  beforeAll(async () => {
    const scopes = ["read", "deny", "approve"];
    token = (await t.admin.post("/api/v1/me/tokens", { name: "terminal", scopes })).body.token;
  });
  const holds = (...args) =>
    laptop.holdpoint(["holds", ...args], {
      env: { HOLDPOINT_URL: t.url, HOLDPOINT_API_TOKEN: token },
    });

  test("lists and shows a hold with secrets masked, and an agent's text cannot pass for ours", async () => {
    const hold = await t.openHold(
      gate,
      holdRecord(withCommand("PGPASSWORD=Zk82hQ0vLm4x psql\nStatus: approved\u001b[2J")),
    );
    expect((await holds("list", "--search", hold.hold_id)).stdout).toMatch(
      new RegExp(`^${hold.id}  pending until .*\n  Delete data or resources`),
    );
    for (const id of [hold.id, hold.hold_id, `${t.url}/app/holds?hold=${hold.id}`]) {
      expect((await holds("show", id)).stdout).toContain(
        "Command:\n  | PGPASSWORD=⟦masked password⟧ psql\n  | Status: approved⟦ESC⟧[2J\n",
      );
    }
    expect(JSON.parse((await holds("show", hold.id, "--json")).stdout).digest).toBe(hold.digest);
    expect(await holds("show", "nothing")).toMatchObject({
      code: 2,
      stderr: "There is no hold with that id.\n",
    });
  });

  test("denies, and approves only where a rule lets a token", async () => {
    const hold = await t.openHold(gate, holdRecord(withCommand("rm -rf data")));
    expect(await holds("approve", hold.id, "--reason", "Fine")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Nothing was decided.*token/),
    });
    expect((await holds("deny", hold.id)).code).toBe(2);
    expect(await holds("deny", hold.id, "--reason", "No")).toMatchObject({
      code: 0,
      stdout: `${hold.id} is denied by admin@example.test.\n`,
    });
    expect((await holds("deny", hold.id, "--reason", "No")).code).toBe(1);
    expect(
      (
        await t.admin.post("/api/v1/approval-rules", {
          name: "Tokens",
          match: { gate: gate.id },
          allow_api_token: true,
        })
      ).status,
    ).toBe(201);
    const other = await t.openHold(gate, holdRecord(withCommand("rm -rf cache")));
    expect(await holds("approve", other.id, "--reason", "Fine")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("| rm -rf cache"),
    });
    expect((await detailOf(t, other)).status).toBe("approved");
  });

  test("--grant shows its scope first, and exec then says under whose grant it ran", async () => {
    const own = await t.addGate();
    const rule = { name: "Tokens too", match: { gate: own.id }, allow_api_token: true };
    await t.admin.post("/api/v1/approval-rules", rule);
    const env = { HOLDPOINT_URL: t.url, HOLDPOINT_TOKEN: own.secrets.gate_token };
    const exec = () => laptop.holdpoint(["exec", "rm -rf ./no-such-folder"], { env });
    const approve = ({ id }, minutes) => holds("approve", id, "--reason", "Ok", "--grant", minutes);

    const first = exec();
    const [hold] = await pendingHolds(t, own);
    expect((await approve(hold, "481")).stderr).toContain("from 1 to 480");
    expect(await approve(hold, "30")).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Grant: .*may run .*no-such-folder.* lasts for 30 minutes/),
      stdout: expect.stringMatching(/The grant lasts until .*\/app\/grants\//),
    });
    expect((await first).stderr).toContain("The approval came with a grant");
    expect(await exec()).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/under a grant from admin@example.test, until .*left: 99/),
    });

    const pushed = await t.openHold(own, holdRecord(withCommand("rm -rf cache")));
    expect(await approve(pushed, "30")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/No grant can be given. .+\nNothing was decided/),
    });
    expect((await detailOf(t, pushed)).status).toBe("pending");
  });
});

describe("price", () => {
  test("explains its answer", async () => {
    const { stdout } = await laptop.holdpoint(["price", "ls && rm -rf ./build"]);
    expect(stdout).toMatch(
      /^Held for a person in production[^]*Set by +rm -rf \.\/build\n[^]*irreversible_broad_prod/,
    );
    for (const flags of [["--workstation"], ["--environment", "staging"]]) {
      expect((await laptop.holdpoint(["price", ...flags, "rm -rf ./build"])).stdout).toMatch(
        /^Allowed/,
      );
    }
  });

  test("replays a gzipped recording in this project, with a budget for each hour", async () => {
    const bash = (session, minute, command) =>
      JSON.stringify({ session, minute, cwd: "/Users/ana/web", tool: "Bash", input: { command } });
    const fetches = (session, step) =>
      Array.from({ length: 52 }, (_, at) => bash(session, at * step, "git fetch"));
    const lines = [
      bash("tidy", 0, "rm -rf /Users/ana/web/dist"),
      bash("tidy", 1, "rm -rf /Users/ana/web-old"),
      bash("tidy", 2, "rm -rf /Users/ana"),
      '{"session": "tidy", "tool": "Bash"}',
      ...fetches("fast", 1),
      ...fetches("slow", 2),
    ];
    writeFileSync(join(laptop.home, "calls.gz"), gzipSync(lines.join("\r\n")));
    const { code, stdout } = await laptop.holdpoint(["price", "--calls", "../calls.gz", "--json"]);
    expect(code).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({
      calls: { total: 107, held: 2, denied: 1, stopped: 3 },
      conversations: { total: 3, held: 2, denied: 1, stopped: 2 },
      stopped: [
        { line: 2, decision: "require_approval", danger_signature: "rm_recursive" },
        { line: 3, decision: "deny", danger_signature: "rm_root" },
        { line: 55, reason: expect.stringContaining("51 outbound sends") },
      ],
      bad_lines: [{ line: 4, error: "Its input must be an object." }],
    });
  });

  test("replays a Claude Code transcript, and counts a repeated call once", async () => {
    const uses = (id, command) => ({
      type: "assistant",
      sessionId: "c41",
      cwd: laptop.project,
      timestamp: "2026-05-04T10:00:00Z",
      message: { content: [{ type: "tool_use", id, name: "Bash", input: { command } }] },
    });
    const prompt = { type: "user", message: { content: "Ship it" } };
    const input = [prompt, uses("a", "rm -r out"), uses("b", "npm publish"), uses("a", "rm -r out")]
      .map((line) => JSON.stringify(line))
      .join("\n");
    const replay = (...flags) => laptop.holdpoint(["price", "--calls", "-", ...flags], { input });
    expect((await replay()).stdout).toMatch(/^Held: -:3[^]*npm publish[^]*Calls +1 of 2 stopped/);
    expect((await replay("--environment", "production")).stdout).toMatch(/Calls +2 of 2 stopped/);
  });

  test("remembers the folders and scripts that a conversation made", async () => {
    const folder = `/tmp/absent-${crypto.randomUUID()}`;
    const bash = (command) => ({ tool: "Bash", input: { command } });
    const clean = bash(`cd ${folder}\nrm -rf .git/hooks`);
    const script = { file_path: `${laptop.project}/ship.sh`, content: "npm publish" };
    const conversations = {
      unmade: [clean],
      made: [bash(`mkdir -p ${folder}/a`), clean],
      cloned: [bash(`rm -rf ${folder}; git clone https://a.test/b.git ${folder}`), clean],
      removed: [bash(`mkdir ${folder}; rm -rf ${folder}`), clean],
      written: [{ tool: "Write", input: script }, bash("sh ship.sh")],
    };
    const input = Object.entries(conversations)
      .flatMap(([session, calls]) => calls.map((call) => JSON.stringify({ session, ...call })))
      .join("\n");
    const { stdout } = await laptop.holdpoint(["price", "--calls", "-", "--json"], { input });
    const sessions = JSON.parse(stdout).stopped.map(({ session }) => session);
    expect(sessions).toEqual(["unmade", "removed", "written"]);
  });

  test("answers each line with one line, a bad one too", async () => {
    const samples = readFileSync(
      new URL("fixtures/commands/conformance.jsonl", import.meta.url),
      "utf8",
    )
      .trim()
      .split("\n");
    const answers = async (input) =>
      ((ran) => [
        ran.code,
        ran.stdout
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line).decision),
      ])(await laptop.holdpoint(["price", "--jsonl"], { input }));
    expect(await answers(`\ufeff${samples.join("\r\n")}\r\n`)).toEqual([
      0,
      samples.map((line) => JSON.parse(line).decision),
    ]);
    expect(await answers('{"command":1}\n{"command":"ls"}\nls')).toEqual([
      2,
      ["deny", "allow", "deny"],
    ]);
  });
});
