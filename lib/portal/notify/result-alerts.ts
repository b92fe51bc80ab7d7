// A program hears of every result. People get a new message only for a warning, since a second one
// for each approval would double what they must read.
import { roleMay } from "@/lib/core/protocol/permissions";
import { resultSentence, resultWarning } from "@/lib/core/wording/result-words";
import { shortenMiddle } from "@/lib/core/wording/segments";
import { operationOf, sentenceOf } from "@/lib/core/wording/word-action";
import type { Platform } from "@/lib/portal/db/platform";
import { readSummaries } from "@/lib/portal/envelopes/read-envelopes";
import { askerOf, readNames } from "@/lib/portal/holds/read-names";
import {
  findResultIndexes,
  readResultEntries,
  type ResultEntry,
} from "@/lib/portal/results/read-results";
import type { Channel, Decision, Hold } from "@/prisma/generated/client";
import { heardOf, isInDecidingTeam } from "./audience";
import type { Alert } from "./message";
import { readChannels } from "./read-channels";
import { adapterOf } from "./registry";

/** Three of these and the result fit in an alert's text. */
const LONGEST_PART = 130;

export async function resultAlert(
  entry: ResultEntry,
  platform: Platform,
  channel: Channel,
): Promise<Alert | null> {
  const { db, orgId } = platform;
  const { data } = entry;
  const warning = resultWarning(data);
  const isForPeople = adapterOf(channel).audience !== "program";
  if (isForPeople && (!warning || (await wasWarnedOf(platform, entry)))) return null;
  const action = data.hold
    ? await db.hold.findFirst({ where: { orgId, id: data.hold } })
    : await db.decision.findFirst({ where: { orgId, entryIndex: data.about } });
  if (!action) return null;
  const hold = "openedIndex" in action ? action : await holdOfGrant(platform, data.grant);
  const channels = await readChannels(platform);
  const { gate, hold_id, decision_id, grant, authority, differs, reported } = data;
  return {
    event: entry.type,
    data: { gate, hold: data.hold, hold_id, decision_id, grant, authority, differs, reported },
    title: warning ?? "A result was reported",
    text: isForPeople ? await textOf(platform, channel, entry, action) : "",
    source: data.agent ?? gate,
    link: linkOf(entry),
    members: isForPeople ? await membersOf(platform, action, hold) : [],
    channels: hold
      ? channels.filter((one) => heardOf(one, hold, channels)).map(({ id }) => id)
      : undefined,
  };
}

async function wasWarnedOf(platform: Platform, { index, data }: ResultEntry): Promise<boolean> {
  const indexes = await findResultIndexes(platform, [BigInt(data.about)]);
  const earlier = await readResultEntries(
    platform,
    indexes.filter((one) => one < index),
  );
  return earlier.some((entry) => resultWarning(entry.data) === resultWarning(data));
}

/** Those who heard of a hold answer for what its grant allowed too. */
async function holdOfGrant({ db, orgId }: Platform, id: string | null): Promise<Hold | null> {
  const grant = id === null ? null : await db.grant.findFirst({ where: { orgId, id } });
  return grant && db.hold.findFirst({ where: { orgId, openedIndex: grant.openedIndex } });
}

async function membersOf(
  { db, orgId }: Platform,
  { requesterId }: Hold | Decision,
  hold: Hold | null,
): Promise<string[]> {
  const members = await db.member.findMany({ where: { orgId, removedAt: null } });
  const concerned = members.filter((member) => {
    if (member.id === requesterId) return true;
    if (!hold || !roleMay(member.role, "decide")) return false;
    return isInDecidingTeam(member, hold) || member.email === hold.decidedBy;
  });
  return concerned.map(({ id }) => id);
}

async function textOf(
  platform: Platform,
  { includeCommand }: Channel,
  { index, data }: ResultEntry,
  action: Hold | Decision,
): Promise<string> {
  const summaries = await readSummaries(platform, [BigInt(data.about), BigInt(index)]);
  const asked = summaries.get(BigInt(data.about));
  const ran = includeCommand ? summaries.get(BigInt(index))?.summary : null;
  const sentence = includeCommand ? sentenceOf(action, asked) : operationOf(action, asked);
  const asker = askerOf(action, await readNames(platform, [action]), null);
  const short = (text: string): string => shortenMiddle(text, LONGEST_PART);
  const words = `${short(sentence)}. Asked by: ${short(asker)}. ${resultSentence(data.reported)}`;
  return ran ? `${words} What ran instead: ${short(ran)}` : words;
}

function linkOf({ data }: ResultEntry): Alert["link"] {
  if (data.hold) return { text: "Open the hold", path: `/app/holds?hold=${data.hold}` };
  if (data.grant) return { text: "Open the grant", path: `/app/grants/${data.grant}` };
  const query = new URLSearchParams({ q: data.decision_id });
  return { text: "Open the decision", path: `/app/decisions?${query}` };
}
