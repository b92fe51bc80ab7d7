import { END_OF_TIME, formatTime } from "@/lib/core/base/time";
import { RULES } from "@/lib/core/protocol/base-pack";
import { knownEnvironment } from "@/lib/core/protocol/normalise";
import { undoWords, visibleLine } from "@/lib/core/wording/action-sentence";
import { demandWords } from "@/lib/core/wording/approval-words";
import { shortenMiddle } from "@/lib/core/wording/segments";
import { operationOf, sentenceOf } from "@/lib/core/wording/word-action";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import { readSummaries } from "@/lib/portal/envelopes/read-envelopes";
import { statusAt } from "@/lib/portal/holds/hold-items";
import { termsOf } from "@/lib/portal/holds/project-hold";
import { askerOf, readNames } from "@/lib/portal/holds/read-names";
import type { Channel, Delivery, Hold } from "@/prisma/generated/client";
import type { Recipient } from "./adapter";
import { composeAlert } from "./alerts";
import { awaits, isInDecidingTeam, keepsCheckpoints } from "./audience";
import type { HoldNote, HoldsMessage, Message } from "./message";
import { adapterOf } from "./registry";
import { hearsOutcome, readReasons } from "./tell-requester";

const MOST_DESCRIBED = 10;
/** Escaping can make a character five, and a block of Slack's takes 3,000. */
const LONGEST = { sentence: 300, name: 100, command: 500 };

/**
 * A message is made afresh for each attempt, so that no copy of a command outlives its erasure, and
 * nobody hears of what no longer concerns them. One for a program has only facts that never change,
 * so its retries are alike. Null if nothing is left to say.
 */
export async function compose(
  platform: Platform,
  channel: Channel,
  recipient: Recipient,
  delivery: Delivery,
): Promise<Message | null> {
  const { id, kind, checkpoint } = delivery;
  if (kind === "test" || kind === "invitation") return null;
  if (kind === "alert") return composeAlert(platform, channel, recipient, delivery);
  const { member } = recipient;
  if (kind === "checkpoint") {
    return checkpoint && (!member || keepsCheckpoints(member))
      ? { id, kind, time: formatTime(delivery.createdAt), checkpoint }
      : null;
  }

  const isForProgram = adapterOf(channel).audience === "program";
  const all = await readHolds(platform, delivery.holds);
  const concerns = (hold: Hold): boolean =>
    !member ||
    (awaits(hold, member) &&
      (kind === "reminded" || member.role === "admin" || isInDecidingTeam(member, hold)));
  const requester = kind === "closed" ? member : undefined;
  const holds = all.filter((hold) =>
    requester
      ? hearsOutcome(requester, hold)
      : isForProgram || (statusAt(hold, now()) === "pending" && concerns(hold)),
  );
  if (!holds[0]) return null;
  const time =
    { opened: holds[0].openedAt, reminded: null, closed: holds[0].closedAt }[kind] ??
    delivery.createdAt;
  const reasons =
    requester && (await readReasons(platform, channel, holds.slice(0, MOST_DESCRIBED)));
  const notes = await notesOf(platform, channel, kind, holds, reasons);
  return { id, kind, time: formatTime(time), holds: notes };
}

/** Those that are due first come first. */
export function readHolds({ db, orgId }: Platform, ids: string[]): Promise<Hold[]> {
  return db.hold.findMany({
    where: { orgId, id: { in: ids } },
    orderBy: [{ expiresAt: "asc" }, { openedIndex: "asc" }],
  });
}

export async function notesOf(
  platform: Platform,
  channel: Channel,
  kind: HoldsMessage["kind"],
  holds: Hold[],
  reasons?: Map<string, string>,
): Promise<HoldNote[]> {
  const actions = await actionsOf(platform, holds.slice(0, MOST_DESCRIBED), channel.includeCommand);
  return holds.map((hold, position) => ({
    id: hold.id,
    hold_id: hold.holdId,
    gate: hold.gateId,
    url: `${platform.url}/app/holds?hold=${hold.id}`,
    expires_at: hold.expiresAt === END_OF_TIME ? null : formatTime(hold.expiresAt),
    // A program gets no reason, since people quote the command in it.
    outcome: kind === "closed" ? { status: hold.status, decided_by: hold.decidedBy } : null,
    ...(reasons?.has(hold.id) && { why: reasons.get(hold.id) }),
    action: actions[position] ?? null,
  }));
}

async function actionsOf(
  platform: Platform,
  holds: Hold[],
  includeCommand: boolean,
): Promise<HoldNote["action"][]> {
  const names = await readNames(platform, holds);
  const summaries = await readSummaries(
    platform,
    holds.map((hold) => hold.openedIndex),
  );
  const nameOf = (text: string): string => shortenMiddle(visibleLine(text), LONGEST.name);
  return holds.map((hold) => {
    const kept = summaries.get(hold.openedIndex);
    // The object is a part of the command, so it goes only where the command does.
    const shown = includeCommand ? kept : undefined;
    const demands = [...new Set(termsOf(hold).rules.map(demandWords))].join(" ");
    const sentence = shown ? sentenceOf(hold, shown) : operationOf(hold, kept);
    return {
      sentence: shortenMiddle(sentence, LONGEST.sentence),
      asker: hold.taskId ? null : nameOf(askerOf(hold, names, shown?.repository ?? null)),
      environment: hold.taskId
        ? null
        : nameOf(knownEnvironment(hold.environment) ?? hold.environment),
      gate_name: nameOf(names.gates.get(hold.gateId) ?? hold.gateId),
      agent_id: hold.agentId && nameOf(hold.agentId),
      irreversible: undoWords(kept?.reversibility ?? null, hold.rule).kind === "irreversible",
      is_another_route: hold.policy !== null && hold.rule === RULES.anotherRoute,
      stakes: (shown ? shown.stakes : kept?.namelessStakes) ?? null,
      needs: demands ? shortenMiddle(visibleLine(demands), LONGEST.sentence) : null,
      command: shown?.summary ? shortenMiddle(shown.summary, LONGEST.command) : null,
    };
  });
}
