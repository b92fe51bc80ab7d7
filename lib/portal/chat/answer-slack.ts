// Slack wants each envelope acknowledged within 3 seconds, and a press's `trigger_id` lasts no
// longer. So neither ever waits for the database.
import type { ModalView, WebClient } from "@slack/web-api";
import { decisionBody } from "@/lib/core/protocol/deciding-api";
import { pause } from "@/lib/core/system/pause";
import { visibleLine } from "@/lib/core/wording/action-sentence";
import { shortenMiddle } from "@/lib/core/wording/segments";
import type { Portal } from "@/lib/portal/log/log";
import { marked, plain } from "@/lib/portal/notify/slack/blocks";
import { decideInChat, formFor, linkToHold } from "./decide-in-chat";
import { notice } from "./forms";
import { claimCode } from "./link-codes";
import * as payloads from "./payloads";

export interface Envelope {
  body: unknown;
  ack(reply?: object): Promise<void>;
}

export interface App {
  portal: Portal;
  installation: payloads.Installation;
  call<Result>(work: (client: WebClient) => Promise<Result>): Promise<Result>;
}

const LONGEST_NAME = 80;

export async function answerSlack(app: App, envelope: Envelope): Promise<void> {
  const submission = payloads.submission.safeParse(envelope.body).data;
  if (submission) return answerSubmission(app, submission, envelope);
  const command = payloads.slashCommand.safeParse(envelope.body).data;
  if (command) return answerCommand(app, command, envelope);
  await envelope.ack();
  const press = payloads.press.safeParse(envelope.body).data;
  if (press) await answerPress(app, press);
}

async function answerPress(app: App, press: payloads.Press): Promise<void> {
  const [{ action_id: decision, value }] = press.actions;
  const wait = notice("One moment…", linkToHold(app.portal, value));
  const opened = await app.call(({ views }) =>
    views.open({ trigger_id: press.trigger_id, view: wait }),
  );
  const from = payloads.identityOf(app.installation, press);
  await replace(
    app,
    opened.view?.id ?? "",
    await formFor(app.portal, from, { ...value, decision }),
  );
}

async function answerSubmission(
  app: App,
  submission: payloads.Submission,
  { ack }: Envelope,
): Promise<void> {
  const { id, private_metadata: ballot, state } = submission.view;
  const reason = decisionBody.shape.reason.safeParse(state.values.reason.reason.value).data;
  if (reason === undefined || !reason.isWellFormed() || reason.includes("\0")) {
    return ack({ response_action: "errors", errors: { reason: "Give a reason, in plain text." } });
  }
  const from = payloads.identityOf(app.installation, submission);
  const deciding = decideInChat(app.portal, from, ballot, reason);
  const outcome = await inTime(app, deciding);
  const link = linkToHold(app.portal, ballot);
  const view = outcome ?? notice("Your decision is not recorded yet. One moment…", link);
  try {
    await ack({ response_action: "update", view });
  } finally {
    if (!outcome) await replace(app, id, await deciding);
  }
}

/** Only the sender sees the reply. */
async function answerCommand(
  app: App,
  { team_id, user_id, user_name, text }: payloads.SlashCommand,
  { ack }: Envelope,
): Promise<void> {
  const { portal, installation } = app;
  const account = `<${portal.url}/app/account|Your Account page>`;
  const reply = (words: string): Promise<void> =>
    ack({ response_type: "ephemeral", text: "Holdpoint", blocks: [plain(words), marked(account)] });
  const code = /^\W*link\W+(\w+)\W*$/i.exec(text)?.[1];
  if (team_id !== installation.workspace) {
    return reply(`Send this in the workspace ${installation.name}.`);
  }
  if (!code) return reply("To decide holds here, get a code on your Account page.");
  const name = shortenMiddle(visibleLine(user_name || user_id), LONGEST_NAME);
  const claiming = claimCode(portal, code, { workspace: team_id, user: user_id, name });
  const email = await inTime(app, claiming);
  if (email === undefined) return reply("The portal is slow. Look at your Account page.");
  if (email === null) {
    return reply("That code is wrong, has expired, or was sent by someone else. Get a new one.");
  }
  return reply(
    `Now confirm @${name} (${user_id}) in the browser where you are signed in as ${email}. ` +
      "If that is not you, someone gave you their code: tell an admin.",
  );
}

/** Undefined if the acknowledgement can wait no longer. */
async function inTime<Result>({ portal }: App, work: Promise<Result>): Promise<Result | undefined> {
  const done = new AbortController();
  const late = pause(portal.settings.notifyTimes.slackAckMs, done.signal).then(() => undefined);
  try {
    return await Promise.race([work, late]);
  } finally {
    done.abort();
  }
}

async function replace(app: App, id: string, view: ModalView): Promise<void> {
  await app.call(({ views }) => views.update({ view_id: id, view }));
}
