// python/holdpoint.py, run by a real Python against the real portal.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { pythonDownloadCommand } from "@/components/gates/python-command";
import { deliverJournal } from "@/lib/agent/journal";
import { outcomeOf } from "@/lib/agent/sdk/outcome";
import { projectRoot } from "@/lib/portal/config/project-root";
import { SILENT_CHECKS, watchWaiters } from "@/lib/portal/holds/waiters";
import { detailOf, typesOf } from "./support/callers";
import { ownCertificate } from "./support/certificate";
import { Laptop } from "./support/laptop";
import { brokenLink, pendingHolds, standIn } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { startProxy, withTls } from "./support/proxy";
import { relayTo } from "./support/relay";
import { journalled, resultOf, sha256 } from "./support/reported";

/** A Python that has LangGraph and mypy. */
const FULL_PYTHON = process.env.HOLDPOINT_TEST_PYTHON;
const FOLDER = join(projectRoot(), "python");
const PRELUDE = `
import asyncio, dataclasses, json, os, sys
from holdpoint import ActionRefused, Holdpoint, Outcome, SetupError
PURGE = ("purge_bucket", {"bucket": "logs"})
READ = ("Bash", {"command": "ls"})
def say(value):
    if isinstance(value, Outcome):
        assert bool(value) is value.may_run
        value = {**dataclasses.asdict(value), "may_run": value.may_run}
    print(json.dumps(value), flush=True)
`;

let t, gate, laptop;
beforeAll(async () => {
  t = await startPortal({ timedWork: false });
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop();
});
afterEach(() => laptop.close());

function run(program, args, variables) {
  const env = {
    PYTHONPATH: FOLDER,
    PYTHONDONTWRITEBYTECODE: "1",
    HOLDPOINT_URL: t.url,
    HOLDPOINT_TOKEN: gate.secrets.gate_token,
    ...variables,
  };
  return laptop.run(program, args, { env });
}

const start = (code, variables) => run("python3", ["-c", PRELUDE + code], variables);

/** What the program passed to `say`. */
async function said(running) {
  const { code, stdout, stderr } = await running;
  expect(code, stderr).toBe(0);
  return stdout.trim().split("\n").map(JSON.parse);
}

const python = (code, variables) => said(start(code, variables));
const GOVERN = `say(Holdpoint(session="s").govern(*PURGE))`;

async function answer(decision, reason) {
  const [hold] = await pendingHolds(t, gate);
  expect((await decide(t.admin, hold, decision, reason)).status).toBe(200);
  return hold;
}

/** Unparsed, so that a long number keeps its digits. */
async function envelopeText({ hold_id }) {
  const headers = { Authorization: `Bearer ${gate.secrets.gate_token}` };
  return (await fetch(`${t.url}/v1/holds/${hold_id}`, { headers })).text();
}

test("the connect dialog's line saves the served file only if its hash is right", async () => {
  const { python: file } = (await t.anyone.get("/api/v1/client")).body;
  const url = t.url + new URL(file.url).pathname;
  const download = (sha256) => laptop.run("sh", ["-c", pythonDownloadCommand({ url, sha256 })]);
  expect((await download("0".repeat(64))).stderr).toContain("the SHA-256 differs");
  expect(existsSync(join(laptop.project, "holdpoint.py"))).toBe(false);
  expect((await download(file.sha256)).code).toBe(0);
  const code = `say(Holdpoint(session="s").govern(*READ))`;
  expect(await python(code, { PYTHONPATH: "" })).toMatchObject([
    { status: "allowed", may_run: true, approved_by: null },
  ]);
});

describe("govern", () => {
  test("waits through a restart of the portal, and spends the approval", async () => {
    const running = start(GOVERN);
    await pendingHolds(t, gate);
    await t.close();
    const settings = { PORT: new URL(t.url).port };
    t = await startPortal({ variables: t.variables, settings, timedWork: false });
    await answer("approve", "Old logs");
    const [outcome] = await said(running);
    expect(outcome).toMatchObject({ status: "approved", approved_by: "admin@example.test" });
    expect(outcome.message).toContain("Old logs");
    expect((await running).stderr).toContain(outcome.hold_url);
  });

  test("tells of a grant, and never takes its use for a person's approval", async () => {
    const running = start(`${GOVERN}\n${GOVERN}`);
    const [{ id, digest }] = await pendingHolds(t, gate);
    const approval = { decision: "approve", reason: "Old logs", digest, grant: { minutes: 15 } };
    await t.admin.post(`/api/v1/inbox/${id}/decision`, approval);
    const [approved, granted] = await said(running);
    expect(approved).toMatchObject({ status: "approved", grant: null });
    expect(approved.message).toContain("The approval came with a grant");
    expect(granted).toMatchObject({
      status: "allowed",
      approved_by: null,
      grant: { uses_left: 99 },
    });
    expect(granted.message).toMatch(/under a grant from admin@example.test, until .* UTC/);
  });

  test("gives a denial's reason, in the words of the TypeScript SDK", async () => {
    const running = start(GOVERN);
    await answer("deny", "Legal needs those");
    const [outcome] = await said(running);
    expect(outcome).toMatchObject({ status: "denied", may_run: false, approved_by: null });
    const [lead, advice] = outcomeOf("denied", "CAUSE.").message.split(" CAUSE. ");
    expect(outcome.message).toMatch(new RegExp(`^${lead}.*Legal needs those.*${advice}`));
  });

  test("withdraws its hold when the wait ends, on cancellation and if on_hold raises", async () => {
    const outcomes = await python(`
say(Holdpoint(session="s", max_wait_seconds=0).govern(*PURGE))
try:
    Holdpoint(session="s", on_hold=lambda held: 1 / 0).govern(*PURGE)
except ZeroDivisionError:
    say("raised")
async def cancel(is_early):
    held = asyncio.Event()
    holdpoint = Holdpoint(session="s", on_hold=lambda _: held.set())
    task = asyncio.ensure_future(holdpoint.govern_async(*PURGE))
    await (asyncio.sleep(0) if is_early else held.wait())
    task.cancel()
    await asyncio.wait([task])
    say(task.cancelled())
asyncio.run(cancel(True))
asyncio.run(cancel(False))`);
    expect(outcomes).toMatchObject([{ status: "unanswered" }, "raised", true, true]);
    expect((await typesOf(t, gate)).filter((type) => type === "hold.withdrawn")).toHaveLength(4);
  });

  test.each([
    ["plain", GOVERN],
    ["async", `asyncio.run(Holdpoint(session="s").govern_async(*PURGE))`],
  ])("Ctrl-C withdraws the hold of a call that is %s", async (_kind, code) => {
    const running = start(code);
    await pendingHolds(t, gate);
    running.child.kill("SIGINT");
    expect(await running).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("KeyboardInterrupt"),
    });
    expect(await typesOf(t, gate)).toContain("hold.withdrawn");
  });

  test("a killed process's hold ends with its heartbeats, and one from ask stays", async () => {
    const url = await relayTo(t.url, {
      after: (path) => path.endsWith("/heartbeat") && running.child.kill("SIGKILL"),
    });
    const code = `Holdpoint(session="s").ask("purge_queue", {}, key="k")\n${GOVERN}`;
    const running = start(code, { HOLDPOINT_URL: url });
    await running;
    await pendingHolds(t, gate, 2);
    const check = watchWaiters(t.portal);
    for (let count = 0; count <= SILENT_CHECKS; count++) await check();
    expect(JSON.stringify(await pendingHolds(t, gate, 1))).toContain("purge_queue");
  });

  test("a lost reply opens no second hold, and a lost spend lets nothing run", async () => {
    let calls = 0;
    const url = await relayTo(t.url, {
      before: (path) => path === "/v1/calls" && ++calls % 2 === 1 && "lose the reply",
    });
    const running = start(GOVERN, { HOLDPOINT_URL: url });
    await expect.poll(() => running.child.stderr.bytesRead).toBeGreaterThan(0);
    await answer("approve");
    expect(await said(running)).toMatchObject([
      { status: "denied", message: expect.stringContaining("already used") },
    ]);
    expect((await typesOf(t, gate)).filter((type) => type === "hold.opened")).toHaveLength(1);
  });
});

describe("results", () => {
  test("a wrapped function's value or error is passed on as it is, and its end reported", async () => {
    const running = start(`
holdpoint = Holdpoint(session="s")
def end(given):
    if isinstance(given, BaseException):
        raise given
    return given
@holdpoint.wrap(omit=["given"])
def purge_bucket(given):
    return end(given)
@holdpoint.wrap(omit=["given"])
async def purge_queue(given):
    return end(given)
async def awaited(given):
    try:
        return await purge_queue(given)
    except BaseException as error:
        return error
for given in ["Purged ✓", b"\\xff", {"b": 1, "a": ["é"]}, object(), iter("a"), KeyError(), KeyboardInterrupt()]:
    try:
        say(purge_bucket(given) is given)
    except BaseException as error:
        say(error is given)
for given in ["Purged ✓", KeyError(), asyncio.CancelledError()]:
    say(asyncio.run(awaited(given)) is given)`);
    const expected = [
      ["succeeded", sha256("Purged ✓")],
      ["succeeded", sha256(Buffer.from([255]))],
      ["succeeded", sha256('{"a":["é"],"b":1}')],
      ["succeeded", null],
      ["unknown", null],
      ["failed", null],
      ["interrupted", null],
      ["succeeded", sha256("Purged ✓")],
      ["failed", null],
      ["interrupted", null],
    ];
    for (const one of expected) {
      const { status, output_sha256 } = await resultOf(t, await answer("approve"));
      expect([status, output_sha256]).toEqual(one);
    }
    expect(await said(running)).toEqual(expected.map(() => true));
    expect(journalled(laptop)).toEqual([]);
  });

  test("one that gets no answer is journalled, and either language delivers it", async () => {
    let isSilent = true;
    let reports = 0;
    const url = await relayTo(t.url, {
      before: (path) => path === "/v1/results" && ++reports && isSilent && new Promise(() => {}),
    });
    await laptop.connect("claude-code", gate, t.admin);
    const file = ".config/holdpoint/claude-code.json";
    laptop.write(file, { ...laptop.read(file), core_url: url });
    const stored = { HOLDPOINT_TOKEN: "" };
    const govern = (call) => `
holdpoint = Holdpoint(session="s")
holdpoint.report(holdpoint.govern(*${call}), "failed", exit_code=3, duration_ms=1.6)
say("Went on")`;
    await python(govern("READ"), stored);
    expect(reports, "an allowed call has no result").toBe(0);

    vi.stubEnv("XDG_CONFIG_HOME", join(laptop.home, ".config"));
    const token = laptop.read(file).agent_credential;
    const access = { url, token, gate: gate.id, credentialsFile: join(laptop.home, file) };
    for (const deliver of [() => python(govern("READ"), stored), () => deliverJournal(access)]) {
      isSilent = true;
      const running = python(govern("PURGE"), stored);
      const hold = await answer("approve");
      expect(await running).toEqual(["Went on"]);
      expect(journalled(laptop).map((path) => statSync(path).mode & 0o777)).toEqual([0o600]);
      isSilent = false;
      await deliver();
      expect((await detailOf(t, hold)).result).toMatchObject({ exit_code: 3, duration_ms: 2 });
      expect(journalled(laptop)).toEqual([]);
    }
  });

  test("one whose credential is refused is kept", async () => {
    const url = await relayTo(t.url, {
      before: (path) => path === "/v1/results" && "spoil the token",
    });
    const code = `
holdpoint = Holdpoint(session="s")
holdpoint.report(holdpoint.govern(*PURGE), "succeeded")`;
    const running = start(code, { HOLDPOINT_URL: url });
    await answer("approve");
    expect(await running).toMatchObject({ code: 0 });
    expect(journalled(laptop)).toHaveLength(1);
  });

  test("one is delivered from a machine that cannot keep it, and a refused one is logged", async () => {
    const code = `
holdpoint = Holdpoint(session="s")
outcome = holdpoint.govern(*PURGE)
holdpoint.report(outcome, "done")
holdpoint.report(outcome, "succeeded")`;
    const running = start(code, { XDG_CONFIG_HOME: "/dev/null" });
    const hold = await answer("approve");
    expect(await running).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/did not take a result.*status/),
    });
    expect((await detailOf(t, hold)).result).toMatchObject({ status: "succeeded" });
  });
});

describe("wrap", () => {
  test("a method runs with the arguments that were shown, whatever changes later", async () => {
    const running = start(`
import decimal, inspect, typing
rows = [1, 2 ** 70]
holdpoint = Holdpoint(session="s", on_hold=lambda held: rows.append(3))
@dataclasses.dataclass
class Limit:
    most: decimal.Decimal
class Store:
    @holdpoint.wrap(omit=["log"])
    def purge(self, rows: list, limit: "Limit", log, force: bool = False, **more) -> str:
        "Purges rows."
        say([repr(rows), repr(limit), log is sys.stdout, force, more])
say([str(inspect.signature(Store().purge)), Store.purge.__doc__])
assert typing.get_type_hints(Store.purge)["limit"] is Limit
Store().purge(rows, Limit(decimal.Decimal("1.50")), sys.stdout, why="old")`);
    const shown = await envelopeText(await answer("approve"));
    expect(await said(running)).toEqual([
      ["(rows: list, limit: 'Limit', log, force: bool = False, **more) -> str", "Purges rows."],
      [`[1, ${2n ** 70n}]`, "Limit(most=Decimal('1.50'))", true, false, { why: "old" }],
    ]);
    expect(shown).toContain(
      `{"force":false,"limit":{"most":"1.50"},"rows":[1,${2n ** 70n}],"why":"old"}`,
    );
  });

  test("async functions wait side by side, and only the approved one runs", async () => {
    const running = start(`
import inspect
@Holdpoint(session="s").wrap
async def purge_bucket(bucket, sentinel=object()):
    return bucket
assert inspect.iscoroutinefunction(purge_bucket)
async def main():
    for one in await asyncio.gather(purge_bucket("a"), purge_bucket("b"), return_exceptions=True):
        say(one.outcome.status if isinstance(one, ActionRefused) else "ran")
asyncio.run(main())`);
    const [first, second] = await pendingHolds(t, gate, 2);
    await decide(t.admin, first, "approve");
    await decide(t.admin, second, "deny");
    expect((await said(running)).sort()).toEqual(["denied", "ran"]);
  });

  test("what JSON cannot show is refused by name, and nothing is asked", async () => {
    const messages = await python(`
@Holdpoint(session="s").wrap
def purge(rows):
    say("ran")
cycle = []
cycle.append(cycle)
for rows in [[b"x"], {"a": {1}}, float("nan"), {1: 2}, cycle, iter([])]:
    try:
        purge(rows)
    except ActionRefused as refusal:
        say(str(refusal))
say(Holdpoint(session="s").govern("purge", {"at": object()}).message)`);
    const causes = [
      "rows[0] is of the type bytes",
      "rows.a is of the type set",
      "rows is nan",
      "rows has a key that is not a str",
      "a cycle",
      "list_iterator",
      "input.at is of the type object",
    ];
    expect(messages).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    expect(await typesOf(t, gate)).not.toContain("hold.opened");
  });
});

test("ask uses nothing up, and resume runs once, in another process", async () => {
  const steps = (...calls) =>
    python(calls.map((call) => `say(Holdpoint(session="s").${call}, key="k"))`).join("\n"));
  const [asked, early] = await steps("ask(*PURGE", "resume(*PURGE");
  expect(asked).toMatchObject({ status: "pending", may_run: false });
  expect(early).toMatchObject({ status: "pending", hold_id: asked.hold_id });
  await answer("approve");
  const other = `resume("purge_bucket", {"bucket": "books"}`;
  expect(await steps("ask(*PURGE", other, "resume(*PURGE", "resume(*PURGE")).toMatchObject([
    { status: "ready", may_run: false },
    { status: "failed", message: expect.stringContaining("a key of its own") },
    { status: "approved", may_run: true, hold_id: asked.hold_id },
    { status: "denied", message: expect.stringContaining("already used") },
  ]);
});

describe("it fails closed", () => {
  test("on every odd reply, and follows no redirect", async () => {
    const allow = { decision: "allow", decision_id: "d", rule: "r", reason: "" };
    const replies = [
      [200, allow, "allowed"],
      [200, "<html>", "failed"],
      [200, [allow], "failed"],
      [200, { decision: "allow" }, "failed"],
      [200, { ...allow, decision: "Allow" }, "failed"],
      [200, { ...allow, hold_status: "pending" }, "failed"],
      [200, { ...allow, hold_status: "consumed" }, "failed"],
      [200, { ...allow, decision: "require_approval" }, "failed"],
      [202, allow, "failed"],
      [307, allow, "failed"],
      [401, { detail: `No ${gate.secrets.gate_token}` }, "failed"],
      [502, "Bad Gateway", "unreachable"],
    ];
    const url = await standIn((request, response) => {
      const [status, body] = replies[request.url.split("/")[1]];
      response.writeHead(status, { Location: "/0/v1/calls" }).end(JSON.stringify(body));
    });
    const urls = [...replies.map((_reply, at) => `${url}/${at}`), await brokenLink()];
    const outcomes = await python(`
from concurrent.futures import ThreadPoolExecutor
def ask(url):
    return Holdpoint(session="s", url=url, token=os.environ["HOLDPOINT_TOKEN"]).ask(*READ, key="k")
for outcome in ThreadPoolExecutor(20).map(ask, ${JSON.stringify(urls)}):
    say(outcome)`);
    const expected = [...replies.map(([, , status]) => status), "unreachable"];
    expect(outcomes.map(({ status }) => status)).toEqual(expected);
    expect(outcomes.filter(({ may_run }) => may_run)).toHaveLength(1);
    expect(JSON.stringify(outcomes)).not.toContain(gate.secrets.gate_token);
  });

  test("on a bad setting, and shows the token nowhere", async () => {
    const token = gate.secrets.gate_token;
    laptop.write("cut.json", `{"v": 1, "agent_credential": "${token}`);
    laptop.write("new.json", { v: 2 });
    const results = await python(`
import copy, pickle, traceback
def attempt(**given):
    try:
        Holdpoint(session="s", **given)
    except SetupError as error:
        trace = traceback.TracebackException(
            type(error), error, error.__traceback__.tb_next, capture_locals=True
        )
        say("".join(trace.format()))
token = os.environ["HOLDPOINT_TOKEN"]
attempt(url="http://portal.example.test", token=token)
attempt(url="localhost:3000", token=token)
attempt(url="http://localhost", token=token + "\\nX: y")
attempt(url="http://localhost")
attempt(credentials="../cut.json")
attempt(credentials="../new.json")
attempt(max_wait_seconds=-1)
holdpoint = copy.deepcopy(Holdpoint(session="s"))
say(repr([holdpoint, vars(holdpoint), vars(holdpoint._portal)]))
try:
    pickle.dumps(Holdpoint(session="s", on_hold=print))
except TypeError as error:
    say(str(error))`);
    const causes = [
      "is plain HTTP to another machine",
      "url must be the portal's http or https address",
      "token must be a gate token",
      "Give both url and token",
      "cut.json is no credential",
      "new.json was written by a newer Holdpoint",
      "max_wait_seconds must be",
      "Holdpoint object",
      "cannot be pickled",
    ];
    expect(results).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    expect(results.join()).not.toContain(token);
  });
});

test("it finds the credential that connect stored, or a token in a file", async () => {
  const code = `say(Holdpoint(session="s").govern(*READ).status)`;
  const noToken = { HOLDPOINT_TOKEN: "" };
  expect((await start(code, noToken)).stderr).toContain("There is no credential in");
  laptop.write("token", `\uFEFF${gate.secrets.gate_token}\r\n`);
  const fromFile = { ...noToken, HOLDPOINT_TOKEN_FILE: "../token" };
  expect(await python(code, fromFile)).toEqual(["allowed"]);
  expect((await laptop.connect("openhands", gate, t.admin)).code).toBe(0);
  expect(await python(code, { ...noToken, HOLDPOINT_URL: await brokenLink() })).toEqual([
    "allowed",
  ]);
});

test("it takes a proxy as the other clients do, and checks the certificate", async () => {
  const certificate = ownCertificate("portal.example.test");
  const proxy = await startProxy({
    "portal.example.test:443": await withTls(t.url, certificate),
    "portal.example.test:80": Number(new URL(t.url).port),
  });
  const variables = { HTTPS_PROXY: proxy.url, http_proxy: proxy.url, HOLDPOINT_ALLOW_HTTP: "1" };
  const code = (...urls) => `
for url in ${JSON.stringify(urls)}:
    os.environ["HOLDPOINT_URL"] = url
    say(Holdpoint(session="s").govern(*READ))`;
  const urls = ["https://portal.example.test", "http://portal.example.test", t.url];
  const [trusted, untrusted, refused] = await Promise.all([
    python(code(...urls), { ...variables, SSL_CERT_FILE: certificate.file }),
    python(code(urls[0]), variables),
    python(code("https://other.example.test"), variables),
  ]);
  expect(trusted.map(({ status }) => status)).toEqual(["allowed", "allowed", "allowed"]);
  expect(proxy.asked.join()).not.toContain("localhost");
  expect(untrusted[0].message).toMatch(/is unreachable.*SSL_CERT_FILE/);
  expect(refused[0].message).toMatch(/through the proxy at 127.0.0.1:\d+ \(it answered 502\)/);

  const exemptions = await python(
    `
from holdpoint import _parse_url, _proxy_for
os.environ["NO_PROXY"] = ".a.test, b.test:8443 10.0.0.0/8,[fd00::1]:443"
for host in ["x.a.test", "xa.test", "b.test:8443", "b.test", "10.1.2.3", "11.1.2.3", "[fd00::1]"]:
    say(_proxy_for(_parse_url("https://" + host)) is None)`,
    variables,
  );
  expect(exemptions).toEqual([true, false, true, false, true, false, true]);
});

describe.skipIf(!FULL_PYTHON)("with HOLDPOINT_TEST_PYTHON", () => {
  test("mypy --strict finds nothing", async () => {
    const args = ["-m", "mypy", "--strict", join(FOLDER, "holdpoint.py")];
    expect((await run(FULL_PYTHON, args, { PYTHONPATH: "" })).stdout).toMatch(/^Success/);
  });

  test("the LangGraph example asks, exits, and runs once in a later process", async () => {
    const example = async (thread) => {
      const file = join(FOLDER, "examples/langgraph_interrupt.py");
      const { code, stdout, stderr } = await run(FULL_PYTHON, [file, thread]);
      expect(code, stderr).toBe(0);
      return stdout;
    };
    const held = await example("t1");
    expect(held).toMatch(/^Holdpoint is holding this action/);
    expect(await example("t1"), "resuming is no approval").toBe(held);
    const hold = await answer("approve");
    await laptop.run("cp", ["-r", "../t1.checkpoints", "../saved"]);
    expect(await example("t1")).toBe("Purging logs\nPurged.\n");
    expect((await detailOf(t, hold)).result).toMatchObject({ status: "succeeded" });
    await laptop.run("cp", ["-r", "../saved/.", "../t1.checkpoints"]);
    expect(await example("t1"), "an old checkpoint").toMatch(/^Holdpoint denied.*already used/);

    await example("t2");
    await answer("deny", "Legal needs those");
    expect(await example("t2")).toMatch(/^Holdpoint denied.*Legal needs those/);
  }, 120_000);

  test("LangChain reads a wrapped function's schema, and passes it a Pydantic model", async () => {
    const code = `
from langchain_core.tools import tool
from pydantic import BaseModel, Field
class Rule(BaseModel):
    days: int = Field(exclude=True)
@tool
@Holdpoint(session="s").wrap
def purge_bucket(bucket: str, rule: Rule) -> str:
    "Purges a bucket."
    return f"{bucket} {rule.days}"
say(list(purge_bucket.args))
say(purge_bucket.invoke({"bucket": "logs", "rule": {"days": 30}}))`;
    const running = run(FULL_PYTHON, ["-c", PRELUDE + code]);
    const shown = await envelopeText(await answer("approve"));
    expect(await said(running)).toEqual([["bucket", "rule"], "logs 30"]);
    expect(shown).toContain('"rule":{"days":30}');
  });
});
