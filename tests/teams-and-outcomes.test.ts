import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { holdRecord, said, unique, withCommand } from "./support/callers";
import { ask, held } from "./support/engine";
import { connectAgent, risky } from "./support/envelopes";
import { addChannel, addMail, NOTIFYING, settled } from "./support/notified";
import { ADMIN, decide, startPortal } from "./support/portal";
import { pushSubscriber, startReceiver } from "./support/receiver";

let t, gate, developer, agent;
beforeAll(async () => {
  t = await startPortal(NOTIFYING);
  gate = await t.addGate();
  developer = await t.addMember("developer");
  agent = await connectAgent(gate, developer);
});
afterAll(() => t.close());

async function addTeams(answer = () => ({ status: 202, body: "" })) {
  const workflow = await startReceiver(answer);
  onTestFinished(workflow.close);
  const url = `${workflow.url}?sig=hunter2`;
  return { ...workflow, ...(await addChannel(t, { type: "teams", url, include_command: true })) };
}

const bodyOf = ({ json }) => json.attachments[0].content.body;
const linesOf = (request) => bodyOf(request).flatMap(({ inlines }) => (inlines ? [inlines] : []));

test("Teams gets a card with a link, in which users' text is never markup", async () => {
  const teams = await addTeams();
  const command = "echo '[sign in](https://evil.test) **now** {{DATE(2026-01-01T00:00:00Z)}}'";
  const hold = await t.openHold(gate, holdRecord(withCommand(command)));
  await settled(t);
  const [request] = teams.requests;
  expect(request.json).toMatchObject({
    type: "message",
    attachments: [
      {
        contentType: "application/vnd.microsoft.card.adaptive",
        content: { type: "AdaptiveCard", version: "1.2" },
      },
    ],
  });
  const body = bodyOf(request);
  const markdown = body.filter(({ type }) => type === "TextBlock").map(({ text }) => text);
  expect(markdown).toEqual(["Approval needed"]);
  const lines = linesOf(request);
  expect(lines.map((runs) => runs.map(({ text }) => text).join(""))).toContain(command);
  expect(lines.flat().filter(({ text }) => text.includes("{{DATE"))).toEqual([]);
  expect(body.at(-1).actions).toEqual([
    { type: "Action.OpenUrl", title: "Open the hold", url: `${t.url}/app/holds?hold=${hold.id}` },
  ]);
  expect(await teams.history()).toMatchObject([{ status: "sent" }]);
});

test("a card says when a hold is another route to what was denied", async () => {
  const teams = await addTeams();
  const session = unique("session");
  const hold = (command) => {
    const sent = risky({ session, params: { command } });
    return held(t, gate, { ...sent, meta: { ...sent.meta, remember_denials: true } });
  };
  const denied = await hold("rm -r /srv/ledger");
  await settled(t);
  await decide(t.admin, denied, "deny");
  await hold("rm /srv/ledger/f.txt");
  await settled(t);
  const isMarked = ({ text }) => text.includes("Another route to what a person denied.");
  expect(teams.requests.map(isMarked)).toEqual([false, true]);
});

test("a burst is one card that Teams can take, and a refusal says what to do", async () => {
  let status = 202;
  const teams = await addTeams(() => ({ status }));
  const holds = Array.from({ length: 30 }, () =>
    holdRecord(withCommand(`rm -r /srv/${"界".repeat(600)}`)),
  );
  expect(said(await gate.push("/api/v1/holds", holds))).toBe("200");
  await settled(t);
  expect(teams.requests).toHaveLength(1);
  expect(teams.requests[0].bytes.length).toBeLessThan(28_000);
  const links = bodyOf(teams.requests[0]).flatMap(({ actions = [] }) => actions);
  expect(links.length).toBeGreaterThan(2);
  expect(links.at(-1).title).toBe(`And ${31 - links.length} more`);

  status = 401;
  const failed = JSON.stringify(await teams.test());
  expect(failed).toContain("let anyone trigger the workflow");
  expect(failed + JSON.stringify((await t.admin.get("/api/v1/channels")).body)).not.toContain(
    "hunter2",
  );
});

const deleting = (command = `rm -r /srv/${unique("uploads")}`) => risky({ params: { command } });
const lettersTo = (mail, { email }) =>
  mail.messages.filter(
    ({ recipients, subject }) =>
      recipients.includes(email) && !/needed|need a|invited/.test(subject),
  );

test("the developer is told who decided and why, by mail and by push", async () => {
  const mail = await addMail(t);
  const service = await startReceiver(() => ({ status: 201 }));
  const { subscription, decrypt } = pushSubscriber(service.url);
  const device = (await developer.post("/api/v1/me/devices", subscription)).body;
  onTestFinished(() =>
    developer.post(`/api/v1/me/devices/${device.id}/remove`).then(service.close),
  );

  const hold = await held(t, agent, deleting());
  await decide(t.admin, hold, "deny", "Ask <b>finance</b> first.");
  await settled(t);
  const words = `Denied by ${ADMIN.email}. Reason: “Ask <b>finance</b> first.”`;
  const [letter] = lettersTo(mail, developer);
  expect(letter.subject).toMatch(/^Denied: Delete /);
  expect(letter.text).toContain(words);
  expect(letter.text).toContain(`/app/holds?hold=${hold.id}`);
  expect(letter.html).not.toContain("<b>");
  expect(service.requests.map(decrypt)).toMatchObject([
    { title: letter.subject, body: words, path: `/app/holds?hold=${hold.id}` },
  ]);

  // This channel carries no commands, and so no reason that quotes one.
  const quoted = await held(t, agent, deleting("rm -r /srv/payroll"));
  await decide(t.admin, quoted, "approve", "The payroll copy is stale.");
  await settled(t);
  expect(lettersTo(mail, developer)[1].text).toContain(`Approved by ${ADMIN.email}.`);
  expect(lettersTo(mail, developer)[1].text).not.toContain("payroll");
  expect(lettersTo(mail, ADMIN)).toEqual([]);
});

test("nobody is told what they did themselves, what was withdrawn, or against their wish", async () => {
  const mail = await addMail(t);
  const reviewer = await t.addMember("reviewer");
  await decide(reviewer, await held(t, await connectAgent(gate, reviewer), deleting()), "deny");
  const { hold_id } = await ask(agent, deleting());
  expect(said(await agent.post(`/v1/holds/${hold_id}/withdraw`, { reason: "Done." }))).toBe("200");
  await settled(t);
  await developer.post("/api/v1/me/notifications", { outcomes: false });
  onTestFinished(() => developer.post("/api/v1/me/notifications", { outcomes: true }));
  expect((await developer.get("/api/v1/me/notifications")).body).toEqual({ outcomes: false });
  await decide(t.admin, await held(t, agent, deleting()), "deny");
  await settled(t);
  expect([...lettersTo(mail, reviewer), ...lettersTo(mail, developer)]).toEqual([]);
});

test("outcomes that follow one another closely gather in one message", async () => {
  const mail = await addMail(t);
  await decide(t.admin, await held(t, agent, deleting()), "approve");
  await settled(t);
  const { notifyTimes } = t.portal.settings;
  const usual = notifyTimes.outcomeQuietMs;
  notifyTimes.outcomeQuietMs = 60_000;
  onTestFinished(() => {
    notifyTimes.outcomeQuietMs = usual;
  });
  const where = { kind: "closed", status: "waiting" };
  const gathered = async () =>
    (await t.portal.db.delivery.findMany({ where })).map((one) => one.holds.length);
  for (const [at, decision] of ["approve", "deny", "deny"].entries()) {
    await decide(t.admin, await held(t, agent, deleting()), decision);
    await expect.poll(gathered).toEqual([at + 1]);
  }
  await t.portal.db.delivery.updateMany({ where, data: { dueAt: 0n } });
  // Any news makes the sender look again.
  await held(t, agent, deleting());
  await settled(t);
  expect(lettersTo(mail, developer).map(({ subject }) => subject)).toEqual([
    expect.stringMatching(/^Approved: /),
    "Your agents' holds: 1 approved, 2 denied",
  ]);
});
