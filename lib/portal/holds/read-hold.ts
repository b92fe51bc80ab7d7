import { formatOptionalTime, knownTime } from "@/lib/core/base/time";
import { unknownToolName } from "@/lib/core/policy/declared-tool";
import { textAt } from "@/lib/core/protocol/envelope";
import type { HoldDetail, HoldItem } from "@/lib/core/protocol/inbox-api";
import { type Person, roleMay } from "@/lib/core/protocol/permissions";
import { NO_GATE } from "@/lib/core/protocol/task";
import { ruleWords } from "@/lib/core/wording/rule-words";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { readControlsToShow } from "@/lib/portal/gates/read-controls";
import { findGate } from "@/lib/portal/gates/read-gates";
import type { Portal } from "@/lib/portal/log/log";
import { readGrantOfHold } from "@/lib/portal/grants/read-grants";
import { entryItemOf, readEntries } from "@/lib/portal/log/read-entries";
import { viewWhatRan } from "@/lib/portal/results/view-what-ran";
import type { Hold } from "@/prisma/generated/client";
import { claimConflict, isAbout, readReports } from "./gate-reports";
import { holdItemsOf } from "./hold-items";
import { readJustBefore } from "./just-before";
import { describeHoldAside } from "./large-holds";
import { offerGrant } from "./offer-grant";
import { verifyHold } from "./verify-hold";
import { viewApproval } from "./view-approval";
import { viewDenial } from "./view-denial";
import { requireVisibleHold, viewFor } from "./visibility";

const CONTEXT_ROWS = 5;
const UNPINNED = { environment: null, workstation: false };

export async function readHold(portal: Portal, person: Person, id: string): Promise<HoldDetail> {
  await requireVisibleHold(portal, person, id);
  const seesOthers = roleMay(person.role, "read");
  const { detail, verified, envelope, pinning, hasKey, tools } = await portal.log.snapshot(
    async (reader) => {
      const verified = await verifyHold(reader, portal.log, id);
      const { hold, history, opening, envelope: kept, altered } = verified;
      const [item] = (await holdItemsOf(reader, [hold])) as [HoldItem];
      const gate =
        hold.gateId === NO_GATE.id
          ? { ...NO_GATE, lastPolledAt: null }
          : await findGate(reader, hold.gateId);
      const reports = (await readReports(reader, [hold])).filter((report) => isAbout(hold, report));
      const closing = history.flatMap(({ entry }) =>
        entry?.type === "hold.resolved_at_gate" ? [entry.data.reported] : [],
      );
      const claimed = [...closing, ...reports].find(({ resolution }) => resolution !== null);
      const envelope = kept.state === "kept" ? kept.value : null;
      const agentId = hold.agentId ?? (envelope && textAt(envelope, "agent", "id"));
      const controls = await readControlsToShow(reader);
      const policy =
        hold.policy === null ? undefined : controls.versions[hold.policy - 1]?.data.policy;
      const wordsFor = (rule: string): string | null => ruleWords(rule, policy);
      const detail = {
        ...item,
        agent_id: agentId,
        altered,
        approval: await viewApproval(
          reader,
          person,
          verified,
          controls.whyPaused(hold.gateId, hold.session),
        ),
        erased: kept.state === "erased" ? await readErasure(reader, kept.erasedIndex) : null,
        ...(await viewDenial(reader, person, verified)),
        ran: await viewWhatRan(reader, history),
        rule_words: wordsFor(hold.rule),
        other_rules: opening?.engine
          ? opening.matched_on.rules
              .filter((rule) => rule !== hold.rule)
              .map((rule) => ({ rule, words: wordsFor(rule) }))
          : [],
        unknown_tool:
          policy && envelope && !item.task_id ? unknownToolName(envelope, policy.tools) : null,
        grant: hold.status === "approved" ? await readGrantOfHold(reader, person, [hold]) : null,
        renews_budget: hold.renewsBudget,
        gate_reason: opening?.reported.reason ?? null,
        gate_last_polled_at: formatOptionalTime(gate.lastPolledAt),
        ack: hold.ackOutcome === null ? null : { outcome: hold.ackOutcome, reason: hold.ackReason },
        claim: claimed?.resolution
          ? {
              resolution: claimed.resolution,
              by_type: claimed.decided_by?.type ?? null,
              by: claimed.decided_by?.id ?? null,
            }
          : null,
        claim_conflict: claimConflict(hold, reports, now()),
        just_before:
          opening && seesOthers
            ? await readJustBefore(
                reader,
                { ...hold, agentId },
                knownTime(opening.reported.created_ts),
              )
            : [],
        precedents:
          kept.state === "kept" && kept.actionKey && seesOthers
            ? await readPrecedents(reader, hold, kept.actionKey)
            : [],
      };
      const hasKey = opening?.key !== undefined;
      const pinning = "workstation" in gate ? gate : UNPINNED;
      return { detail, verified, envelope, pinning, hasKey, tools: policy?.tools };
    },
  );
  // These follow the snapshot, which would keep the embedded database's one connection meanwhile.
  const offer = await offerGrant(portal, person, verified);
  const described = await describeHoldAside(
    envelope,
    detail,
    pinning,
    viewFor(person, detail),
    tools,
  );
  // Any sender can write this mark, and only an envelope with a key has been cleared of it.
  if (
    described.action &&
    hasKey &&
    envelope &&
    textAt(envelope, "meta", "priced_by") === "portal"
  ) {
    described.action.priced_by = "portal";
  }
  const gateNames = new Map([[detail.gate.id, detail.gate.name]]);
  // An entry tells what was reported, which is not the portal's reading of an understated command.
  const headline = described.understated ? null : described.sentence;
  const history = verified.history.map((stored) => entryItemOf(stored, gateNames, { headline }));
  return {
    ...detail,
    ...described,
    history,
    grant_offer: offer,
    irreversible: described.undo.kind === "irreversible",
  };
}

async function readErasure(reader: Reader, index: bigint): Promise<HoldDetail["erased"]> {
  const entry = (await readEntries(reader, { index }))[0]?.entry;
  if (entry?.type !== "envelopes.erased") return null;
  const { cause, entries } = entry.data;
  const copies = cause === "requested" ? entries.length : null;
  return { entry: entry.index, time: entry.time, cause, copies };
}

async function readPrecedents(reader: Reader, hold: Hold, actionKey: string): Promise<HoldItem[]> {
  const found = await reader.db.$queryRaw<{ id: string }[]>`
    SELECT hold.id FROM envelope JOIN hold ON hold.org_id = envelope.org_id
      AND hold.opened_index = envelope.entry_index
    WHERE envelope.org_id = ${reader.orgId} AND envelope.action_key = ${actionKey}
      AND hold.id <> ${hold.id} AND hold.status IN ('approved', 'denied')
      AND hold.closed_index < ${hold.closedIndex ?? BigInt(Number.MAX_SAFE_INTEGER)}
    ORDER BY envelope.entry_index DESC LIMIT ${CONTEXT_ROWS}`;
  return holdItemsOf(
    reader,
    await reader.db.hold.findMany({
      where: { id: { in: found.map(({ id }) => id) } },
      orderBy: { closedIndex: "desc" },
    }),
  );
}
