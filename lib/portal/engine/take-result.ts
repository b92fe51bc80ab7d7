// A machine's report of running an action. It is logged as that machine's word, and changes
// neither a hold nor a grant.
import { Refusal } from "@/lib/core/base/errors";
import { conductOf } from "@/lib/core/policy/conduct";
import { readAction } from "@/lib/core/policy/read-action";
import { gateActor } from "@/lib/core/protocol/entries";
import { envelopeHash, textAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { normaliseToken } from "@/lib/core/protocol/normalise";
import type { Authority, LoggedResult, ReportedResult } from "@/lib/core/protocol/result";
import {
  type ReceivedReport,
  REPORTS_AN_ACTION,
  type ResultReceipt,
} from "@/lib/core/protocol/results-api";
import { authorityOfHold } from "@/lib/core/results/authority";
import { isSameAction } from "@/lib/core/results/same-action";
import { keepEnvelopes, sealEnvelope, weightOf } from "@/lib/portal/envelopes/keep-envelopes";
import { type KeptEnvelope, readEnvelope, readErased } from "@/lib/portal/envelopes/read-envelopes";
import { type Caller, requireCallersCurrent } from "@/lib/portal/gates/authenticate-caller";
import { lastKnownPolicy } from "@/lib/portal/gates/read-controls";
import { ownEntryAt } from "@/lib/portal/grants/grant-entries";
import { findHold } from "@/lib/portal/holds/verify-hold";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import { readEntries } from "@/lib/portal/log/read-entries";
import { standingOf } from "@/lib/portal/results/authority";
import {
  findResultIndexes,
  readResultEntries,
  type ResultEntry,
} from "@/lib/portal/results/read-results";
import { findSubject, type Subject } from "./result-subject";

/** What a report says. */
interface Told extends Pick<LoggedResult, "reported" | "differs"> {
  /** Set only if it differs from what was asked. */
  ran: ExactObject | null;
  /** It has an envelope, and the one to compare that with has been erased. */
  isUncompared: boolean;
}

export async function takeResult(
  portal: Portal,
  caller: Caller,
  report: ReceivedReport,
): Promise<ResultReceipt> {
  const { gate, agent } = caller;
  const subject = await findSubject(portal, caller, report);
  const about = BigInt(subject.names.about);
  const told = readReport(
    portal,
    caller,
    subject,
    report,
    await readEnvelope(portal, about, subject.seal),
  );
  const sealed = told.ran && report.envelope && sealEnvelope(report.envelope, gate.id);

  const record = async (commit: Commit): Promise<{ index: number; recorded: boolean }> => {
    await requireCallersCurrent(commit, [caller]);
    // What ran is seldom far from what was asked, so it could bring an erased command back.
    const kept = sealed && (await readErased(commit, [about])).size === 0 ? sealed : null;
    const earlier = await readEarlier(commit, about);
    for (const entry of earlier) {
      const isSame = await repeats(commit, { ...told, ran: kept && told.ran }, entry);
      if (isSame) return { index: entry.index, recorded: false };
    }
    const authority = await authorityOf(commit, subject);
    requireRoom(earlier, told.differs);
    const { index } = commit.append("action.reported", gateActor(gate), {
      ...subject.names,
      gate: gate.id,
      agent: agent?.id ?? null,
      authority,
      envelope: kept?.seal ?? null,
      differs: told.differs,
      reported: told.reported,
    });
    await commit.db.result.createMany({
      data: [{ orgId: commit.orgId, aboutIndex: about, entryIndex: index }],
    });
    await keepEnvelopes(commit, kept ? [{ entryIndex: index, envelope: kept }] : []);
    return { index: Number(index), recorded: true };
  };
  const { index, recorded } = await portal.log.commit(record, weightOf([report]), gate.id);
  return { recorded, log_index: index };
}

function readReport(
  portal: Portal,
  { gate }: Caller,
  subject: Subject,
  report: ReceivedReport,
  asked: KeptEnvelope,
): Told {
  const sent = report.envelope?.value ?? null;
  const sentHash = sent && envelopeHash(sent);
  const isCompared = sent !== null && asked.state === "kept";
  // A hash covers the price, which the run may have changed, so the envelopes' own word comes first.
  const isOther = (hash?: string | null): boolean =>
    !!hash && hash !== subject.envelopeHash && !(isCompared && hash === sentHash);
  const differs =
    report.differs === true ||
    [report.envelope_hash?.toLowerCase(), sentHash].some(isOther) ||
    (isCompared && !isSameAction(asked.value, sent));
  const ran = differs ? sent : null;

  // The log is never erased, and a short secret can be guessed from its hash. So a hash is kept
  // only where the portal can see that no secret was read.
  const readsSecrets = (envelope: ExactObject): boolean =>
    textAt(envelope, "context", "danger_signature") === "secret_read" ||
    conductOf(readAction(envelope, gate, { policy: lastKnownPolicy(portal) })).readsSecrets;
  const mayShowSecret = (): boolean => {
    if (differs && (ran === null || readsSecrets(ran))) return true;
    if (asked.state === "kept") return readsSecrets(asked.value);
    return asked.state !== "none" || normaliseToken(subject.verb) === "read";
  };
  const hash = report.output_sha256;
  const reported = {
    status: report.status,
    exit_code: report.exit_code ?? null,
    duration_ms: report.duration_ms ?? null,
    output_sha256: hash && !mayShowSecret() ? hash.toLowerCase() : null,
  };
  return { reported, differs, ran, isUncompared: sent !== null && asked.state === "erased" };
}

/** With those that this commit has appended, which are not yet in the log's table. */
async function readEarlier(commit: Commit, about: bigint): Promise<ResultEntry[]> {
  const indexes = await findResultIndexes(commit, [about]);
  const own = indexes.flatMap((index) => {
    const entry = ownEntryAt(commit, Number(index));
    return entry?.type === "action.reported" ? [entry] : [];
  });
  return [...(await readResultEntries(commit, indexes)), ...own];
}

/** A report that only leaves out some of what an earlier one said adds nothing to it. */
async function repeats(commit: Commit, told: Told, { index, data }: ResultEntry): Promise<boolean> {
  const fields = Object.keys(told.reported) as (keyof ReportedResult)[];
  const agrees = fields.every((field) =>
    [null, data.reported[field]].includes(told.reported[field]),
  );
  const isAlike = told.differs === data.differs || (data.differs && told.isUncompared);
  if (!agrees || !isAlike) return false;
  if (told.ran === null) return true;
  const before = await readEnvelope(commit, index, data.envelope);
  if (before.state !== "kept") return before.state === "erased";
  return isSameAction(before.value, told.ran);
}

/** Harmless reports cannot crowd out the first that says something else ran. */
function requireRoom(earlier: ResultEntry[], differs: boolean): void {
  const isFirstToDiffer = differs && !earlier.some(({ data }) => data.differs);
  if (earlier.length < REPORTS_AN_ACTION || isFirstToDiffer) return;
  throw new Refusal(
    "already_exists",
    `This action already has ${earlier.length} reports that disagree, and takes no more.`,
  );
}

async function authorityOf(commit: Commit, { names }: Subject): Promise<Authority> {
  if (names.hold === null) return names.grant === null ? "denied" : "granted";
  const hold = await findHold(commit, names.hold);
  const index = hold.status === "resolved_at_gate" ? hold.closedIndex : null;
  const closing =
    index === null
      ? null
      : (ownEntryAt(commit, Number(index)) ?? (await readEntries(commit, { index }))[0]?.entry);
  return authorityOfHold(standingOf(hold, closing));
}
