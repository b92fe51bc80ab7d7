import { DAY, formatTime } from "@/lib/core/base/time";
import { PORTAL } from "@/lib/core/protocol/entries";
import { isShortRetention } from "@/lib/core/protocol/retention";
import type { Retention } from "@/lib/core/protocol/retention-api";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { findLiveGrants } from "@/lib/portal/grants/grant-rows";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { indexAtTime } from "@/lib/portal/log/read-entries";
import {
  defineSetting,
  readSetting,
  readSettingDespiteDamage,
} from "@/lib/portal/log/read-settings";
import { eraseEnvelopes } from "./erase-envelopes";

const ENVELOPES_A_COMMIT = 500;

const RETENTION = defineSetting(["retention.set"], (entries) => entries.at(-1));

export async function readRetention(reader: Reader): Promise<Retention> {
  const days = (await readSettingDespiteDamage(reader, RETENTION))?.data.days ?? null;
  const warning =
    "This is under six months, which some laws set as the least for logs. " +
    "Every report will have a finding about it.";
  return { days, warning: isShortRetention(days) ? warning : null };
}

/** The rows are read again under the log's lock, so it needs no lease. */
export async function eraseOldEnvelopes(portal: Portal, stopping: AbortSignal): Promise<void> {
  const { orgId, log } = portal;
  const setting = await readSetting(portal, RETENTION);
  if (!setting || setting.data.days === null) return;
  const head = await log.head();
  const since = formatTime(now() - BigInt(setting.data.days) * DAY);
  const firstKept = await indexAtTime(portal, head.size, since);
  let isBehind = true;
  while (isBehind && !stopping.aborted) {
    isBehind = await log.commit(async (commit) => {
      if ((await readSetting(commit, RETENTION))?.index !== setting.index) return false;
      // A grant's scope can be worked out only while its hold's envelope is kept.
      const grants = await findLiveGrants(commit, commit.time);
      const spared = [
        ...(await liveKeyedHolds(commit, firstKept)),
        ...grants.map(({ openedIndex }) => openedIndex),
      ];
      const old = await commit.db.envelope.findMany({
        where: {
          orgId,
          entryIndex: { lt: firstKept, notIn: spared },
        },
        select: { entryIndex: true },
        orderBy: { entryIndex: "asc" },
        take: ENVELOPES_A_COMMIT,
      });
      if (old.length > 0) {
        await eraseEnvelopes(
          commit,
          PORTAL,
          old.map(({ entryIndex }) => entryIndex),
          { cause: "retention", reason: null },
        );
      }
      return old.length === ENVELOPES_A_COMMIT;
    }, ENVELOPES_A_COMMIT);
  }
}

/** Erasing ends a hold, and one with a key was promised to its caller until its deadline. */
async function liveKeyedHolds({ db, orgId, time }: Commit, before: number): Promise<bigint[]> {
  const holds = await db.hold.findMany({
    where: {
      orgId,
      status: { in: ["pending", "approved"] },
      expiresAt: { gt: time },
      openedIndex: { lt: before },
      keyHash: { not: null },
      spentAt: null,
      voidAt: null,
    },
    select: { openedIndex: true },
  });
  return holds.map(({ openedIndex }) => openedIndex);
}
