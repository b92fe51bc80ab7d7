// Slack's own libraries, against a stand-in on loopback.
import dns from "node:dns";
import tls from "node:tls";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { VoteAudit } from "@/lib/core/approval-rules/vote-audit";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import { personOfChat } from "@/lib/portal/people/chat-links";
import { detailOf, holdRecord, said, withCommand } from "./support/callers";
import { ownCertificate } from "./support/certificate";
import { answer, held } from "./support/engine";
import { connectAgent, risky } from "./support/envelopes";
import { whenBuilt } from "./support/bundles";
import { askForExport, readBundle } from "./support/exports";
import { checkEvents } from "./support/log";
import { addChannel, NOTIFYING, SHORT_TIMES } from "./support/notified";
import { decide, startPortal } from "./support/portal";
import { startProxy, withTls } from "./support/proxy";
import {
  buttonsOf,
  connected,
  link,
  sendCode,
  SLACK_APP,
  startSlack,
  wordsOf,
  WORKSPACE,
} from "./support/slack";
import { addRule } from "./support/team";

/** However slow the machine, an acknowledgement has the outcome. */
const PATIENT = { ...NOTIFYING, notifyTimes: { ...SHORT_TIMES, slackAckMs: 60_000 } };
const COMMAND = "rm -rf /srv/payroll  &&  echo '<!channel> *done*'";

let t, slack, channel, ana, bo;
beforeAll(async () => {
  slack = await startSlack();
  t = await startPortal({ ...PATIENT, slack });
  channel = (await t.admin.post("/api/v1/channels", SLACK_APP)).body;
  await connected(t, channel);
  [ana, bo] = [await t.addMember("reviewer"), await t.addMember("reviewer")];
  await link(slack, ana, "U0ANA");
  await link(slack, bo, "U0BO");
});
afterAll(() => t.close().then(slack.close));

async function messageAbout(hold, from = slack) {
  const find = () => from.messages.find((message) => wordsOf(message).includes(hold.id));
  await expect.poll(find).toBeDefined();
  return find();
}

/** A hold of an agent's, under one rule if that is given, with its message and buttons. */
async function open(rule, fields = {}) {
  const gate = await t.addGate();
  if (rule) await addRule(t, gate, rule);
  const agent = await connectAgent(gate, t.admin);
  const hold = await held(t, agent, risky({ params: { command: COMMAND }, ...fields }));
  const message = await messageAbout(hold);
  const deny = buttonsOf(message).at(-1);
  return { gate, agent, hold, message, deny, approve: { ...deny, action_id: "approve" } };
}

const actionsOf = (message) => buttonsOf(message).map(({ action_id }) => action_id);
const says = (message, words) => expect.poll(() => wordsOf(message)).toMatch(words);
const submit = async (...given) => wordsOf((await slack.submit(...given)).view);
const statusOf = async (hold) => (await detailOf(t, hold)).status;

/** A portal and a Slack of one test's own. */
async function startApart(options = {}, standIn) {
  const other = standIn ?? (await startSlack());
  const portal = await startPortal({ ...PATIENT, slack: other, ...options });
  onTestFinished(async () => {
    await portal.close();
    if (!standIn) await other.close();
  });
  const connection = async () =>
    (await portal.admin.get("/api/v1/channels")).body.items[0].connection;
  return { portal, other, connection };
}

test("a link needs the code from Slack and the same session's word, and is one to one", async () => {
  const cy = await t.addMember("reviewer");
  const confirm = (user, caller = cy) =>
    caller.post("/api/v1/me/chat/link", { workspace: WORKSPACE, user });
  const own = async () => (await cy.get("/api/v1/me/chat")).body;
  const code = (await cy.post("/api/v1/me/chat/code")).body.command.split(" ").at(-1);
  expect((await confirm("U0CY")).status).toBe(404);
  expect(wordsOf(await slack.command("U0CY", "link 123"))).toContain("wrong");
  expect(wordsOf(await slack.command("U0CY", `link ${code}`, "T0OTHER"))).toContain("Acme");

  // Someone else who gets hold of the code is shown by name, and is not linked.
  expect(await slack.command("U0EVE", `link ${code}`)).toMatchObject({
    response_type: "ephemeral",
  });
  expect(wordsOf(await slack.command("U0CY", `link ${code}`))).toContain("someone else");
  expect(await own()).toMatchObject({ linked: null, claimed: { user: "U0EVE", name: "u0eve" } });
  expect((await confirm("U0CY")).status).toBe(404);
  expect((await confirm("U0EVE", await t.signIn(cy.email))).status).toBe(404);

  expect(said(await link(slack, cy, "U0ANA"))).toMatch(/^409 .*another member/);
  expect(wordsOf(await sendCode(slack, cy, "U0CY"))).toContain(cy.email);
  expect((await confirm("U0CY")).status).toBe(200);
  expect(await own()).toMatchObject({ linked: { user: "U0CY" }, claimed: null });
  await link(slack, cy, "U0CY2");
  await t.admin.post(`/api/v1/members/${cy.id}/chat/unlink`);
  await link(slack, cy, "U0CY");
  await t.admin.post(`/api/v1/members/${cy.id}/remove`);
  const entries = (await t.entries()).filter(
    ({ type, data }) => type.startsWith("member.chat") && data.member.id === cy.id,
  );
  expect(entries.map(({ data }) => `${data.user} ${data.cause ?? "linked"}`)).toEqual([
    "U0CY linked",
    "U0CY replaced",
    "U0CY2 linked",
    "U0CY2 requested",
    "U0CY linked",
    "U0CY member_removed",
  ]);
});

test("by default a hold can only be denied, with a reason, and the room never sees its command", async () => {
  const { hold, message, deny, approve } = await open(null);
  expect(actionsOf(message)).toEqual(["deny"]);
  expect(wordsOf(message)).toMatch(/Approval needed[^]*Cannot be undone[^]*Decide by/);
  expect(wordsOf(await slack.press("U0ANA", approve))).toContain("do not allow");

  const form = await slack.press("U0ANA", deny);
  expect(await slack.submit("U0ANA", form, " ")).toMatchObject({ response_action: "errors" });
  expect(await submit("U0ANA", form, "Not /srv/payroll")).toContain("Denied.");
  expect((await t.entries()).at(-1).data).toMatchObject({
    hold: hold.id,
    person: { id: ana.id },
    reason: "Not /srv/payroll",
    authentication: "chat",
    chat: { workspace: WORKSPACE, user: "U0ANA" },
  });
  expect((await detailOf(t, hold)).history.at(-1).sentence).toContain("through chat");
  await says(message, `Denied by ${ana.email}`);
  expect(actionsOf(message)).toEqual([]);
  const late = await submit("U0BO", form, "No");
  expect(late).toContain("over before");
  expect(JSON.stringify([message, form, late])).not.toContain("payroll");
});

test("a quorum approves from forms with the exact command, and the bundle proves it", async () => {
  const { hold, agent, message, approve } = await open({ allow_chat: true, approvals: 2 });
  expect(actionsOf(message)).toEqual(["approve", "deny"]);
  const form = await slack.press("U0ANA", approve);
  expect(form.blocks.flatMap(({ elements = [] }) => elements)).toContainEqual({
    type: "rich_text_preformatted",
    elements: [{ type: "text", text: COMMAND }],
  });
  expect(await submit("U0ANA", form, "Fine")).toContain("waits for someone else");
  await says(message, `1 of 2 approvals so far, by ${ana.email}`);
  expect(await submit("U0ANA", form, "Fine")).toContain("already approved");
  expect(await submit("U0BO", await slack.press("U0BO", approve), "Fine")).toContain("Approved.");
  await says(message, `Approved by ${ana.email} and ${bo.email}`);
  expect(await answer(agent, hold.again)).toMatch(/^allow/);

  // The links are older than the period, so the bundle must bring them along.
  const asked = await askForExport(t, { from: hold.opened_at });
  await whenBuilt(t.admin, asked.id);
  const { report } = await readBundle(t, asked);
  expect(report.holds.by_authentication).toMatchObject({ chat: 2, password: 0 });
  expect((await checkEvents(t.admin)).at(-1)).toMatchObject({ status: "intact" });

  const objections = async (change) => {
    const audit = new VoteAudit(t.portal.log.keyring.origin);
    const found = [];
    for (const entry of await t.entries()) {
      found.push(await audit.take(JSON.parse(change(JSON.stringify(entry), entry))));
    }
    return found.join("");
  };
  expect(
    await objections((line) => line.replaceAll('"allow_chat":true', '"allow_chat":false')),
  ).toContain("not authenticated as its hold's rules demand");
  expect(
    await objections((line, { type }) =>
      type === "hold.voted" ? line.replace("U0ANA", "U0BO") : line,
    ),
  ).toContain("does not show as that person's");
});

const script = { path: "/app/clean.sh", sha256: "ab".repeat(32), text: "rm -rf /srv" };
const command = (text, more) => ({ params: { command: text, ...more } });

test.each([
  ["likely secret", command("API_TOKEN=hunter2hunter2 rm -rf /srv/a")],
  ["invisible", command("rm -rf /srv/a\u202eb")],
  ["invisible", command("rm -rf /srv/a", { note: "a\u200bb" })],
  ["too long", command(`rm -rf ${"/srv/folder ".repeat(300)}`)],
  ["too long", command("rm -rf /srv/a", { input: "a line\n".repeat(50) })],
  ["script", { ...command("sh clean.sh"), context: { files: [script] } }],
  ["no command", { params: {} }],
  ["warning", { context: { command_preview: "ls" } }],
  ["warning", { verb: "read", ...command("rm -rf /srv/a") }],
])("a hold goes to the portal for approval, since: %s", async (why, fields) => {
  const { hold, message, deny, approve } = await open({ allow_chat: true }, fields);
  expect(actionsOf(message)).toEqual(["deny"]);
  expect(wordsOf(await slack.press("U0ANA", approve))).toContain(why);
  const form = await slack.press("U0ANA", deny);
  form.private_metadata = form.private_metadata.replace('"deny"', '"approve"');
  expect(await submit("U0ANA", form, "Fine")).toContain(why);
  expect(await statusOf(hold)).toBe("pending");
});

test("every matching rule must allow chat, and the commit itself refuses a passkey rule's hold", async () => {
  const both = { name: "Both", allow_chat: true, require_passkey: true };
  expect(said(await t.admin.post("/api/v1/approval-rules", both))).toMatch(/allow_chat cannot/);
  const person = await personOfChat(t.portal, channel.id, { workspace: WORKSPACE, user: "U0ANA" });
  for (const [rule, code] of [
    [{}, "session_required"],
    [{ require_passkey: true }, "passkey_required"],
  ]) {
    const gate = await t.addGate();
    await addRule(t, gate, { allow_chat: true });
    await addRule(t, gate, rule);
    const hold = await held(t, await connectAgent(gate, t.admin));
    expect(actionsOf(await messageAbout(hold))).toEqual(["deny"]);
    const body = { decision: "approve", reason: "Fine", holds: [hold] };
    expect(await decideHolds(t.portal, person, body)).toMatchObject([{ code }]);
  }
  await expect(
    decideHolds(
      t.portal,
      { ...person, via: { ...person.via, workspace: "T0OTHER" } },
      { decision: "deny", reason: "No", holds: [(await open(null)).hold] },
    ),
  ).rejects.toMatchObject({ code: "not_signed_in" });
});

test("whoever may not decide is told so privately, even after their form has opened", async () => {
  const { hold, approve } = await open({ allow_chat: true });
  const posts = slack.messages.length;
  expect(wordsOf(await slack.press("U0NEW", approve))).toMatch(/not linked[^]*\/app\/account/);
  expect(wordsOf(await slack.press("U0ANA", approve, { team: "T0GUEST" }))).toContain(
    "Only members",
  );

  const cy = await t.addMember("reviewer");
  await link(slack, cy, "U0DEE");
  const form = await slack.press("U0DEE", approve);
  const stale = { ...form, private_metadata: form.private_metadata.replace(hold.digest, "0") };
  expect(await submit("U0DEE", stale, "Fine")).toContain("digest");
  await t.admin.post(`/api/v1/members/${cy.id}/role`, { role: "auditor" });
  expect(await submit("U0DEE", form, "Fine")).toContain("An admin can change your role");
  await cy.post("/api/v1/me/chat/unlink");
  expect(await submit("U0DEE", form, "Fine")).toContain("not linked");
  expect(await statusOf(hold)).toBe("pending");
  expect(slack.messages).toHaveLength(posts);
});

test("a burst is one message, whose words stay text and whose count follows the outcomes", async () => {
  const second = await addChannel(t, { ...SLACK_APP, room: "C0OPS", include_command: true });
  await connected(t, second);
  expect(slack.sockets.size).toBe(1);
  const gate = await t.addGate({ name: "<!channel> *ops*" });
  await gate.holds(...Array.from({ length: 40 }, () => holdRecord(withCommand(COMMAND))));
  const posted = () => slack.messages.filter((message) => message.channel === "C0OPS");
  await expect.poll(posted).toHaveLength(1);
  const [message] = posted();
  expect(wordsOf(message)).toMatch(/40 holds need[^]*payroll[^]*And 35 more>: 35 waiting/);
  expect(JSON.stringify(message)).not.toContain("<!channel>");
  const markup = message.blocks.filter(({ text }) => text?.type === "mrkdwn");
  expect(wordsOf({ blocks: markup })).not.toMatch(/payroll|ops/);

  let refusals = 0;
  slack.interfere = (method) =>
    method === "chat.update" && refusals++ === 0
      ? { status: 429, headers: { "Retry-After": "1" } }
      : null;
  const { items } = (await t.admin.get(`/api/v1/inbox?gate=${gate.id}&limit=40`)).body;
  await decide(ana, items[0], "approve");
  await decide(ana, items[39], "deny");
  await says(message, "40 holds: 38 waiting, 1 approved, 1 denied");
  await t.admin.post(`/api/v1/gates/${gate.id}/revoke`);
  await says(message, "40 holds: 1 approved, 1 denied, 38 withdrawn");
  expect(posted()).toHaveLength(1);
});

test("a message learns of an outcome from before a restart, and a late commit still gets its answer", async () => {
  const { portal: first, other } = await startApart();
  other.installation.enterprise_id = "E0GRID";
  const added = (await first.admin.post("/api/v1/channels", SLACK_APP)).body;
  await connected(first, added);
  await link(other, first.admin, "U0ADMIN");
  const gate = await first.addGate();
  const early = await first.openHold(gate, holdRecord());
  const message = await messageAbout(early, other);
  const later = await first.openHold(gate, holdRecord());
  const [deny] = buttonsOf(await messageAbout(later, other));
  await expect.poll(() => first.portal.db.chatMessage.count()).toBe(2);
  other.interfere = (method) => (method === "chat.update" ? { status: 503 } : null);
  await decide(first.admin, early, "deny");
  await first.close();
  await expect.poll(() => other.sockets.size).toBe(0);

  other.interfere = () => null;
  const notifyTimes = { ...SHORT_TIMES, slackAckMs: 0 };
  const { portal } = await startApart({ variables: first.variables, notifyTimes }, other);
  await says(message, "Denied by");
  await connected(portal, added);
  const inGrid = { team: "T0SISTER", enterprise: "E0GRID" };
  const form = await other.press("U0ADMIN", deny, inGrid);
  const { promise: acknowledged, resolve } = withResolvers();
  const blocking = portal.portal.log.commit(() => acknowledged);
  const ack = await other.submit("U0ADMIN", form, "No", inGrid).finally(resolve);
  await blocking;
  expect(wordsOf(ack.view)).toContain("not recorded yet");
  expect(wordsOf(await other.viewOf(form.id))).toContain("Denied.");
  await expect.poll(() => portal.portal.db.chatMessage.count()).toBe(0);
});

function withResolvers() {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

test("the socket comes back, and the page says why it is down without a token", async () => {
  const { portal, other, connection } = await startApart();
  expect(
    said(await portal.admin.post("/api/v1/channels", { ...SLACK_APP, bot_token: "xapp-1" })),
  ).toMatch(/bot_token must be a token that starts with xoxb-/);
  const added = await addChannel(portal, { ...SLACK_APP, app_token: "xapp-mistyped" });
  const error = "Slack answered invalid_auth: a token is wrong.";
  await expect.poll(connection).toMatchObject({ connected: false, error });
  await added.change({ app_token: SLACK_APP.app_token });
  await expect.poll(connection).toEqual({ connected: true, to: "Acme", error: null });

  const [renewed] = other.sockets;
  renewed.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
  await expect.poll(() => [other.sockets.size, other.sockets.has(renewed)]).toEqual([1, false]);
  other.interfere = () => ({ reply: { error: SLACK_APP.bot_token } });
  for (const socket of other.sockets) socket.terminate();
  await expect.poll(connection).toMatchObject({ error: "Slack's answer could not be read." });
  other.interfere = () => null;
  await connected(portal, added);
  expect(wordsOf(await other.command("U0ANA", "help"))).toContain("get a code");
  await added.remove();
  await expect.poll(() => other.sockets.size).toBe(0);
});

test("calls and the socket go through the proxy, and never to a private address", async () => {
  const other = await startSlack();
  onTestFinished(other.close);
  const certificate = ownCertificate("slack.test", "socket.test");
  const port = await withTls(other.apiUrl, certificate);
  const proxy = await startProxy({ "slack.test:443": port, "socket.test:443": port });
  vi.stubEnv("https_proxy", proxy.url);
  vi.stubEnv("no_proxy", "nothing.test");
  const { createSecureContext } = tls;
  const { lookup } = dns;
  vi.spyOn(tls, "createSecureContext").mockImplementation((options) =>
    createSecureContext({ ...options, ca: certificate.cert }),
  );
  vi.spyOn(dns, "lookup").mockImplementation((host, ...rest) =>
    host.endsWith(".test") ? rest.at(-1)(new Error("ENOTFOUND")) : lookup(host, ...rest),
  );
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
  const offer = (url) => {
    other.interfere = (method) => (method === "apps.connections.open" ? { reply: { url } } : null);
  };
  const behindProxy = { settings: {}, slack: { apiUrl: "https://slack.test/api/" } };
  const { portal, connection } = await startApart(behindProxy, other);
  offer(`wss://127.0.0.1:${port}/link`);
  const added = await addChannel(portal, SLACK_APP);
  await expect.poll(async () => (await connection()).error).toMatch(/private or loopback/);
  offer("ws://socket.test/link");
  await expect.poll(async () => (await connection()).error).toMatch(/not encrypted/);
  offer("wss://socket.test/link");
  await connected(portal, added);
  expect(new Set(proxy.asked)).toEqual(new Set(["slack.test:443", "socket.test:443"]));
  expect(wordsOf(await other.command("U0ANA", ""))).toContain("get a code");
});
