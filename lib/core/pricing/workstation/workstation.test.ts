// Each call goes through the client's pricing and envelope, and the portal's reading and judge.
import { linkSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import { surroundingsOf } from "@/lib/agent/sdk/surroundings";
import { NOTHING_USED } from "@/lib/core/policy/budgets";
import { matchCustomRules } from "@/lib/core/policy/custom-rules";
import { DEFAULT_POLICY } from "@/lib/core/policy/default-policy";
import { judge } from "@/lib/core/policy/judge";
import { readAction } from "@/lib/core/policy/read-action";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { Repository } from "@/tests/support/repository";
import { priceTool } from "../tools/price-tool";
import { pageAfter } from "./browser";

const PORTAL = "http://127.0.0.1:8700";
afterEach(() => vi.unstubAllEnvs());

async function ask(given, options = {}) {
  const { cwd = "/home/dev/shop", conversation, policy = DEFAULT_POLICY } = options;
  const { workstation = true, url = PORTAL, namespace = "claude-code", claims } = options;
  const [tool, input = {}] = typeof given === "string" ? ["Bash", { command: given }] : given;
  const call = { namespace, tool, input };
  const surroundings = surroundingsOf({ cwd, conversation, url });
  const price = priceTool(call, surroundings.place);
  const agent = { namespace, session: "s" };
  const sent = await envelopeOfCall(call, price, agent, "production", surroundings);
  const envelope = parseExact(JSON.stringify({ ...sent, context: { ...sent.context, ...claims } }));
  const gate = { id: "g", name: "g", environment: null, workstation };
  const action = readAction(envelope, gate, { policy, url: PORTAL });
  const custom = matchCustomRules(policy.rules, action, { gate, requester: null });
  const { verdict } = judge(policy, action, { pause: null, used: NOTHING_USED, custom });
  const isSend = action.cost !== null && action.judged.externality === "outbound";
  return { action, isAllowed: verdict === "allow", isSend };
}

async function expectSplit(allowed, stopped, options) {
  const wrong = [];
  for (const call of [...allowed, ...stopped]) {
    const { isAllowed, action } = await ask(call, options);
    const understated = action.correction?.reading.understated ?? [];
    if (isAllowed !== allowed.includes(call) || understated.length > 0) {
      wrong.push([call, ...understated]);
    }
  }
  expect(wrong).toEqual([]);
}

describe("scratch folders", () => {
  /** A temporary folder with `old` in it, and a conversation that began after that was made. */
  function temporaryFolder() {
    const tmp = mkdtempSync("/tmp/holdpoint-scratch-");
    onTestFinished(() => rmSync(tmp, { recursive: true }));
    vi.stubEnv("TMPDIR", tmp);
    const make = (folder) => {
      mkdirSync(join(tmp, folder), { recursive: true });
      writeFileSync(join(tmp, folder, "a.txt"), "a");
      return statSync(join(tmp, folder, "a.txt")).birthtimeMs;
    };
    const startedAt = Math.max(make("old"), make("older")) + 0.001;
    // The file system's clock moves in ticks.
    for (let turn = 0; make(`tick${turn}`) < startedAt; turn++);
    return { tmp, make, conversation: { startedAt } };
  }

  test("only what the conversation made may be deleted", async () => {
    const { tmp, make, conversation } = temporaryFolder();
    for (const folder of ["new", "old/new", "filled"]) make(folder);
    renameSync(join(tmp, "older"), join(tmp, "filled/moved"));
    symlinkSync(join(tmp, "old"), join(tmp, "new/link"));
    symlinkSync("/usr/share", join(tmp, "out"));
    linkSync(join(tmp, "old/a.txt"), join(tmp, "new/linked.txt"));
    await expectSplit(
      [
        `rm -rf ${tmp}/new ${tmp}/missing ${tmp}/old/new`,
        'rm -rf "$TMPDIR/new"/*',
        `cd ${tmp} && rm -rf new && mkdir new && cd new && git init && echo b > a.txt`,
        `git -C ${tmp}/new reset --hard && git -C ${tmp}/new clean -fdx`,
        `rm -rf ${tmp}/new && git clone https://git.example.test/a.git ${tmp}/new`,
        `d=$(mktemp -d -t build.XXXX); trap 'rm -rf "$d"' EXIT; cp -r src "$d"`,
        `d=$(mktemp -d "$TMPDIR/build.XXXX") && rm -r "$d"`,
        `mkdir ${tmp}/missing; cd ${tmp}/missing; rm -rf out`,
        "rm -rf /private/var/folders/ab/cdef/T/tmp.x1",
      ],
      [
        "rm -rf /var/tmp",
        `rm -rf ${tmp}`,
        `rm -rf ${tmp}/old`,
        `rm -rf ${tmp}/new ${tmp}/old`,
        `rm -rf ${tmp}/ne*`,
        `rm -rf ${tmp}/new/../old`,
        `rm -rf ${tmp}/new/$NAME`,
        `rm -rf ${tmp}/filled`,
        `cd ${tmp}/missing; rm -rf *`,
        `cd ${tmp}/missing; rm -rf .git`,
        `rm -rf ${tmp}/new/link/`,
        `rm -rf ${tmp}/new/*/`,
        `rm -rf ${tmp}/out/missing`,
        `git -C ${tmp}/old/new reset --hard`,
        `mv notes ${tmp}/new/ && rm -rf ${tmp}/new`,
        `mv ${tmp}/old ${tmp}/missing; rm -rf ${tmp}/missing`,
        'd=$(mktemp -d); mv ~/papers "$d"; rm -rf "$d"',
        `ssh web rm -rf ${tmp}/missing`,
        `rm -rf ${tmp}/new && rm /srv/shop/a.txt`,
      ],
      { conversation },
    );
    await expectSplit([], [`rm -rf ${tmp}/new`], { conversation, workstation: false });
    await expectSplit([`rm -rf ${tmp}/missing`], [`rm -rf ${tmp}/new`]);
  });

  test("a TMPDIR that is not set is no temporary folder", async () => {
    vi.stubEnv("TMPDIR", undefined);
    await expectSplit(["rm -rf ${TMPDIR:-/tmp}/no-such-7f3a"], ["rm -rf $TMPDIR/no-such-7f3a"]);
  });

  test("the portal believes no scratch folder outside a temporary one", async () => {
    const claims = { confined: true, scratch: ["/opt/shop"] };
    expect((await ask("rm -rf /opt/shop", { claims })).isAllowed).toBe(false);
  });
});

describe("a loss inside the project, beside harmless work outside it", () => {
  test("is allowed unless that work can change what is lost", () =>
    expectSplit(
      ["git fetch && git reset --hard origin/cart", "rm -rf dist && docker build ."],
      [
        "sudo rm -rf dist; git fetch",
        "export GIT_DIR=/opt/other/.git; git reset --hard",
        "git --git-dir=/opt/other/.git reset --hard; git fetch",
        "mv /opt/papers . && rm -rf papers",
        "rm -rf dist && git push --force",
        ["mcp__shell__run", { command: "rm -rf dist; git fetch" }],
      ],
    ));

  test("still counts as a send, and meets the rules for production", async () => {
    const command = "rm -rf dist && git push";
    expect((await ask(command)).isSend).toBe(true);
    const when = 'verb == "emit" && environment == "production"';
    const policy = {
      ...DEFAULT_POLICY,
      rules: [{ id: "a", effect: "hold", description: "", when }],
    };
    await expectSplit(["rm -rf dist && git fetch"], [command], { policy });
  });
});

test("a package cache and a named container can be made again", () =>
  expectSplit(
    [
      "rm -rf ~/.m2/repository/com/acme && mvn test",
      "docker rm -f test-db; docker run -d postgres",
    ],
    [
      "rm -rf ~/.m2",
      "rm -rf ~/.cache/pip/../../papers",
      "docker rm -fv test-db",
      "docker rm -f $(docker ps -aq)",
      "docker --context shop rm -f web",
      "DOCKER_HOST=ssh://web docker kill web",
      "ssh web docker rm -f web",
    ],
  ));

describe("a push with a lease", () => {
  const LEASE = "git push --force-with-lease";
  function clone() {
    const repository = new Repository({ "a.txt": "a" });
    vi.stubEnv("HOME", repository.home);
    repository.commit("First");
    repository.git("remote", "add", "origin", "https://git.example.test/shop.git");
    repository.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/next");
    repository.git("branch", "next");
    repository.git("tag", "v1");
    repository.git("checkout", "-qb", "cart");
    return repository;
  }

  test("is allowed only to a known branch that is not the default or protected", async () => {
    const { top: cwd } = clone();
    await expectSplit(
      [
        LEASE,
        `${LEASE} -u origin HEAD`,
        `git checkout -b pay && ${LEASE} origin pay`,
        `${LEASE} origin HEAD:refs/heads/cart-2`,
        `git fetch && git rebase origin/next && ${LEASE} 2>&1 | tail -3`,
        `git checkout cart && ${LEASE} origin cart`,
      ],
      [
        ...["main", "next", "cart:main", "+cart", ":cart", "v1", "cart next", "$B"].map(
          (refspec) => `${LEASE} origin ${refspec}`,
        ),
        ...["--force", "--all", "--mirror", "--tags", "--repo=x"].map((flag) => `${LEASE} ${flag}`),
        `${LEASE} https://git.example.test/other.git cart`,
        `git checkout main && ${LEASE}`,
        `git rebase cart main && ${LEASE}`,
        `gh pr checkout 7 && ${LEASE}`,
        `git config push.default matching; ${LEASE}`,
        "git -c push.default=matching push --force-with-lease",
        `GIT_DIR=/opt/other/.git ${LEASE}`,
      ],
      { cwd },
    );
    const policy = { ...DEFAULT_POLICY, protected_branches: ["ca*"] };
    const { isAllowed, action } = await ask(LEASE, { cwd, policy });
    expect([isAllowed, action.judged.environment]).toEqual([false, "production"]);
    await expectSplit([], [LEASE], { cwd, workstation: false });
    await expectSplit([`${LEASE} origin cart`], [LEASE], {
      cwd,
      conversation: { asksAhead: true },
    });
  });

  test.each([
    '[push]\ndefault = upstream\n[branch "cart"]\nmerge = refs/heads/main',
    "[push]\ndefault = matching",
    '[remote "origin"]\npush = refs/heads/cart:refs/heads/main',
    '[remote "origin"]\nmirror',
  ])("follows the configuration, also where it is included: %j", async (text) => {
    const repository = clone();
    repository.write({ "../more": text, "../.gitconfig": "[include]\npath = more" });
    await expectSplit([], [LEASE], { cwd: repository.top });
  });
});

describe("localhost", () => {
  test("a harmless request is no send, unless it may reach the portal or another machine", async () => {
    const local = [
      "curl -s localhost:3000/health | jq .",
      `curl -X POST -H 'Accept: */*' -d '{}' "http://127.0.0.1:8000/items/$ID" -o /dev/null`,
      "docker compose up -d && wget -qO- http://[::1]:8080/",
      "BASE_URL=http://localhost:5173 npm test",
      ["WebFetch", { url: "http://app.localhost:3000/" }],
    ];
    const sends = [
      ...["localhost", "127.0.0.1", "127.1", "0x7f000001", "[::1]"].map(
        (host) => `curl ${host}:8700`,
      ),
      "curl localhost:$PORT",
      "curl http://localhost.example.test/",
      "curl http://localhost:80@example.test/",
      "curl localhost:3000 example.test",
      "curl --connect-to=::example.test: localhost:3000",
      "http_proxy=example.test curl localhost:3000",
      "ssh web curl localhost:3000",
    ];
    for (const call of [...local, ...sends]) {
      expect((await ask(call)).isSend, String(call)).toBe(sends.includes(call));
    }
    expect((await ask(local[0], { workstation: false })).isSend).toBe(true);
    await expectSplit(local, ["curl -X DELETE localhost:9200/orders"]);
  });

  const browser = (name, input = {}) => [`mcp__playwright__browser_${name}`, input];
  const visit = (url) => browser("navigate", { url });
  const CLICK = browser("click", { element: "Save", ref: "e1" });
  const after = (...calls) => ({
    conversation: { page: calls.reduce((page, call) => pageAfter(...call, page), null) },
  });

  test("a browser tool is allowed on a local page, but not to run code outside it", () =>
    expectSplit(
      [
        CLICK,
        browser("type", { text: "a", target: "f1e2" }),
        browser("fill_form", { fields: [{ ref: "e2", value: "a" }] }),
        browser("evaluate", { function: "() => location.href", ref: "e1" }),
      ],
      [
        browser("evaluate", { function: "() => document.forms[0].submit()" }),
        browser("press_key", { key: "Enter", ref: "e1" }),
        browser("click", { target: "text=Approve" }),
        browser("click", { ref: "e1", selector: "button" }),
        browser("run_code", { code: "async (page) => 1" }),
        browser("evaluate", { function: "() => { location.port = 8700 }", ref: "e1" }),
        browser("evaluate", { function: "() => fetch('https://example.test')", ref: "e1" }),
        ["mcp__puppeteer__puppeteer_click", { selector: "a" }],
      ],
      after(visit("http://localhost:3000/"), browser("snapshot"), CLICK),
    ));

  test.each([
    visit("https://example.test/"),
    visit("http://localhost:8700/app/holds"),
    visit("http://localhost:3000/go?to=https://example.test"),
    browser("navigate_back"),
    browser("tabs", { action: "select", index: 1 }),
    browser("press_key", { key: "Alt+ArrowLeft" }),
    browser("run_code", { code: "" }),
    browser("close"),
  ])("a click is held again after %s %j", (...call) =>
    expectSplit([], [CLICK], after(visit("http://localhost:3000/"), call)),
  );

  test("the portal knows its own port, where the client reaches it by another", () =>
    expectSplit([], [CLICK], {
      ...after(visit("http://127.1:8700/")),
      url: "https://example.test",
    }));
});

test("a variable that is named for a tool is priced as that tool", async () => {
  const tests = ["$PYTHON -m pytest -q", '"${PYTHON:-python3}" -m pytest', "$CARGO test", "$MAKE"];
  await expectSplit(tests, [
    "$CARGO publish",
    "$PYTHON manage.py flush",
    "$MAKE rm -rf /opt/shop",
    "${MAKE:-shred} a.txt",
    "PYTHON=$(cat a.txt); $PYTHON -m pytest",
    "$TOOL -m pytest",
  ]);
  await expectSplit([], tests, { workstation: false });
});

test("an MCP tool that plainly only looks is allowed, and an unknown verb is not", () => {
  const tools = (names) => names.split(/\s+/).map((name) => [`mcp__a__${name}`]);
  return expectSplit(
    tools(`whoami browser_console_messages browser_wait_for browser_network_requests kubectl_top
      conversations_history collection-schema db-stats browser_tabs explain git_blame events_for_pod`),
    tools(`approve_requests expunge_history redact_messages verify_domain wait_and_approve
      analyze_and_fix ask_codex user`),
  );
});

test("the agents' newer tools are priced for what they do", async () => {
  await expectSplit(
    [["StructuredOutput"], ["ProposeGoal"], ["Projects", { method: "project_read" }]],
    [["Projects", { method: "project_delete" }]],
  );
  const allowed = [["tom_consult"], ["sleeptime_compute"], ["browser_start_recording"]];
  await expectSplit(allowed, [["workflow"]], { namespace: "openhands" });
});
