// What a press and a filled form lead to. The checks here only spare people a form that would be
// refused. Those that count are made again in the commit, as for a decision in the portal.
import type { ModalView } from "@slack/web-api";
import { Refusal } from "@/lib/core/base/errors";
import type { ChatIdentity } from "@/lib/core/protocol/chat-api";
import type { Person } from "@/lib/core/protocol/permissions";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import { readHold } from "@/lib/portal/holds/read-hold";
import type { Portal } from "@/lib/portal/log/log";
import { notesOf, readHolds } from "@/lib/portal/notify/compose";
import { originWords } from "@/lib/portal/notify/message";
import { plain } from "@/lib/portal/notify/slack/blocks";
import { standingOf } from "@/lib/portal/notify/slack/hold-message";
import { readHoldForSlack, showWhole } from "@/lib/portal/notify/slack/whole-action";
import { personOfChat } from "@/lib/portal/people/chat-links";
import { requirePermission } from "@/lib/portal/people/entitlement";
import { type Ballot, decisionForm, type Link, notice } from "./forms";

type Wish = Omit<Ballot, "digest">;

export function formFor(portal: Portal, from: ChatIdentity | null, wish: Wish): Promise<ModalView> {
  return asMember(portal, from, wish, async (person) => {
    const link = linkToHold(portal, wish);
    const hold = await readHold(portal, person, wish.hold);
    if (hold.status !== "pending") return notice(`This hold is over. ${standingOf(hold)}`, link);
    const { cannot_approve, cannot_deny } = hold.approval;
    const objection = wish.decision === "approve" ? cannot_approve : cannot_deny;
    if (objection) return notice(objection, link);
    const about = { ...wish, digest: hold.digest };
    if (wish.decision === "deny") {
      return decisionForm(about, [plain(await headlineOf(portal, wish))], link);
    }
    const whole = showWhole(await readHoldForSlack(portal, wish.hold));
    if ("refused" in whole) return notice(`${whole.refused} Approve it in the portal.`, link);
    return decisionForm(about, whole.blocks, link);
  });
}

export function decideInChat(
  portal: Portal,
  from: ChatIdentity | null,
  ballot: Ballot,
  reason: string,
): Promise<ModalView> {
  const { hold: id, digest, decision } = ballot;
  return asMember(portal, from, ballot, async (person) => {
    const link = linkToHold(portal, ballot);
    if (decision === "approve") {
      // The action is sealed, so it cannot change between this and the commit.
      const hold = await readHoldForSlack(portal, id);
      const whole = showWhole(hold);
      if (hold.status === "pending" && "refused" in whole) {
        return notice(`${whole.refused} Approve it in the portal.`, link);
      }
    }
    const holds = [{ id, digest }];
    const [outcome] = await decideHolds(portal, person, { decision, reason, holds });
    if (outcome instanceof Refusal && outcome.code === "hold_closed") {
      // The refusal quotes the earlier reason, which may quote the command.
      const standing = standingOf(await readHoldForSlack(portal, id));
      return notice(`This hold was over before your decision arrived. ${standing}`, link);
    }
    if (outcome instanceof Refusal) throw outcome;
    if (outcome?.status === "pending") {
      return notice("Your approval is recorded. The hold waits for someone else.", link);
    }
    return notice(decision === "approve" ? "Approved." : "Denied.", link);
  });
}

async function asMember(
  portal: Portal,
  from: ChatIdentity | null,
  wish: Wish,
  work: (person: Person) => Promise<ModalView>,
): Promise<ModalView> {
  if (!from) {
    return notice("Only members of the workspace that installed this app can decide here.");
  }
  const link = linkToHold(portal, wish);
  try {
    const person = await personOfChat(portal, wish.channel, from);
    if (!person) return await whyUnknown(portal, wish);
    requirePermission(person, wish.decision);
    return await work(person);
  } catch (error) {
    if (error instanceof Refusal) {
      const advice = error.code === "forbidden" ? " An admin can change your role." : "";
      return notice(error.message + advice, link);
    }
    portal.logger.error({ error }, "A press in Slack could not be answered.");
    return notice("The portal failed. The hold's page shows whether anything was recorded.", link);
  }
}

async function whyUnknown(portal: Portal, wish: Wish): Promise<ModalView> {
  const where = { orgId: portal.orgId, channelId: wish.channel };
  if (!(await portal.db.chatConnection.findFirst({ where }))) {
    return notice("This channel is no longer connected to the portal.", linkToHold(portal, wish));
  }
  return notice("Your Slack account is not linked to Holdpoint. Link it on your Account page.", {
    url: `${portal.url}/app/account`,
    words: "Open your Account page",
  });
}

/** As the channel's own message has it, so with no command unless the channel includes them. */
async function headlineOf(portal: Portal, wish: Wish): Promise<string> {
  const channel = await portal.db.channel.findUniqueOrThrow({ where: { id: wish.channel } });
  const [note] = await notesOf(portal, channel, "opened", await readHolds(portal, [wish.hold]));
  return note?.action ? `${note.action.sentence}\n${originWords(note.action)}` : wish.hold;
}

export function linkToHold({ url }: Portal, { hold }: Pick<Wish, "hold">): Link {
  return { url: `${url}/app/holds?hold=${encodeURIComponent(hold)}`, words: "Open the hold" };
}
