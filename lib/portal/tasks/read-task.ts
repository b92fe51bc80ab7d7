// An agent may go on by what this returns, so all of it is held against the signed log.
import { Refusal } from "@/lib/core/base/errors";
import { formatTime } from "@/lib/core/base/time";
import type { Entry } from "@/lib/core/protocol/entries";
import { commandOf } from "@/lib/core/protocol/envelope";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { NO_GATE, type NoPlanCode } from "@/lib/core/protocol/task";
import {
  type InboxDetail,
  keptPlan,
  type TaskDetail,
  type TaskItem,
} from "@/lib/core/protocol/tasks-api";
import { taskRuleWords } from "@/lib/core/screening/screen-task";
import { findSecrets } from "@/lib/core/secrets/find-secrets";
import { codeSegments } from "@/lib/core/wording/segments";
import { NO_PLAN_WORDS } from "@/lib/core/wording/task-words";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import type { Wait } from "@/lib/portal/db/wakeups";
import { readEnvelope, readSummaries } from "@/lib/portal/envelopes/read-envelopes";
import { statusAt } from "@/lib/portal/holds/hold-items";
import { holdTopic } from "@/lib/portal/holds/hold-wakeups";
import { verifyHold } from "@/lib/portal/holds/verify-hold";
import { differingColumn } from "@/lib/portal/log/compare-projection";
import type { Portal } from "@/lib/portal/log/log";
import { proveEntry } from "@/lib/portal/log/prove";
import type { Task } from "@/prisma/generated/client";
import { taskItemsOf } from "./list-tasks";
import { screenedColumns } from "./project-task";
import { requireSubmitterCurrent, type Submitter, visibleTo } from "./submitter";

const LONGEST_QUOTE = 300;
const DIFFERS = "What is stored of this task differs from the signed log.";

/**
 * With a wait, it answers once the model has, or with `until` "decided" once the review has ended
 * too.
 */
export async function followTask(
  portal: Portal,
  submitter: Submitter,
  id: string,
  until: "planned" | "decided",
  { seconds, signal }: Wait,
): Promise<TaskDetail> {
  const endsAt = performance.now() + seconds * 1000;
  const { gateId } = visibleTo(submitter);
  let hasLooked = false;
  const look = async (): Promise<TaskDetail> => {
    if (hasLooked) await requireSubmitterCurrent(portal, submitter, "read_own_tasks");
    hasLooked = true;
    return readTask(portal, { id, ...visibleTo(submitter) });
  };
  const task = await portal.wakeups.until(
    "plans",
    { seconds, signal, gateId },
    look,
    ({ no_plan }) => no_plan?.code !== "planning",
  );
  if (until === "planned" || task.review?.status !== "pending") return task;
  return portal.wakeups.until(
    holdTopic(task.gate?.id ?? NO_GATE.id, task.hold_id ?? ""),
    { seconds: (endsAt - performance.now()) / 1000, signal, gateId },
    look,
    ({ review }) => review?.status !== "pending",
  );
}

/** A hold must still open if it was altered, or its task was, to say so. */
export async function withTask(portal: Portal, hold: HoldDetail): Promise<InboxDetail> {
  if (hold.task_id === null || hold.altered) return { ...hold, task: null };
  try {
    return { ...hold, task: await readTask(portal, { id: hold.task_id }) };
  } catch (error) {
    const isUnproved =
      error instanceof Refusal &&
      ["record_altered", "log_unverified", "not_found"].includes(error.code);
    if (!isUnproved) throw error;
    return { ...hold, task: null, altered: DIFFERS };
  }
}

function readTask(
  portal: Portal,
  where: { id: string; gateId?: string; requesterId?: string },
): Promise<TaskDetail> {
  const { log, orgId, url } = portal;
  return log.snapshot(async (reader) => {
    const row = await reader.db.task.findFirst({ where: { orgId, ...where } });
    if (!row) throw new Refusal("not_found", "There is no such task.");
    const { entry } = await proveEntry(reader, await log.head(reader), Number(row.entryIndex));
    if (entry.type !== "task.screened" || differingColumn(row, screenedColumns(orgId, entry))) {
      throw altered();
    }
    const { status, review, matched, planning, envelope: seal } = entry.data;
    const held = review === null ? null : await verifyHold(reader, log, review);
    const envelope = held?.envelope ?? (await readEnvelope(reader, row.textIndex, seal));
    if (held?.altered || envelope.state === "altered") throw altered();
    const text = envelope.state === "kept" ? commandOf(envelope.value) : null;
    const secrets = text ? findSecrets(text) : [];
    return {
      ...((await taskItemsOf(reader, [entry]))[0] as TaskItem),
      url: `${url}/app/tasks/${row.id}`,
      hold_url: review === null ? undefined : `${url}/app/holds?hold=${review}`,
      may_proceed:
        status === "PLAN_READY" ||
        (held !== null && statusAt(held.hold, now()) === "approved" && held.hold.voidAt === null),
      text: text === null ? null : codeSegments(text, secrets),
      matched: matched.map(({ rule, start, end }) => ({
        rule,
        reason: taskRuleWords(rule),
        words: text && quoteOf(text, secrets, start, end),
      })),
      model: planning?.model ?? null,
      ...(text === null ? noPlan("erased") : await readPlan(portal, reader, row, entry)),
    };
  });
}

type Planned = Pick<TaskDetail, "plan" | "no_plan" | "scorecard">;

async function readPlan(
  { log, url }: Portal,
  reader: Reader,
  { id, plannedIndex }: Task,
  { data: { planning, no_plan } }: Entry<"task.screened">,
): Promise<Planned> {
  if (plannedIndex === null) {
    return noPlan(
      no_plan ?? (planning && formatTime(now()) < planning.until ? "planning" : "interrupted"),
    );
  }
  const { entry } = await proveEntry(reader, await log.head(reader), Number(plannedIndex));
  if (entry.type !== "task.planned" || entry.data.task !== id) throw altered();
  if (entry.data.no_plan) return noPlan(entry.data.no_plan, entry.data.http_status);
  const envelope = await readEnvelope(reader, plannedIndex, entry.data.envelope);
  if (envelope.state === "erased") return noPlan("erased");
  if (envelope.state !== "kept") throw altered();
  const { plan, observations } = keptPlan.parse(envelope.value);
  const summaries = await readSummaries(
    reader,
    entry.data.scorecard.flatMap(({ entries }) => entries.map(BigInt)),
  );
  const scorecard = entry.data.scorecard.map(({ label, entries }, position) => ({
    observation: observations[position] ?? "",
    label,
    evidence: entries.map((index) => ({
      log_index: index,
      summary: summaries.get(BigInt(index))?.summary || null,
      url: `${url}/app/attest?entry=${index}`,
    })),
  }));
  return { plan, no_plan: null, scorecard };
}

function noPlan(code: NoPlanCode, httpStatus: number | null = null): Planned {
  return {
    plan: null,
    no_plan: { code, detail: `${NO_PLAN_WORDS[code]}${httpStatus ? ` (HTTP ${httpStatus})` : ""}` },
    scorecard: [],
  };
}

/** A part of the task as it was written, with the same secrets masked as in the whole. */
function quoteOf(
  text: string,
  secrets: ReturnType<typeof findSecrets>,
  from: number,
  to: number,
): string {
  const masks = secrets.filter(({ start, end }) => start < to && from < end);
  const quote = masks.reduceRight(
    (rest, { start, end, name }) =>
      `${rest.slice(0, Math.max(start - from, 0))}⟦masked ${name}⟧${rest.slice(end - from)}`,
    text.slice(from, to),
  );
  return quote.length > LONGEST_QUOTE
    ? `${quote.slice(0, LONGEST_QUOTE / 2)}…${quote.slice(-LONGEST_QUOTE / 2)}`.toWellFormed()
    : quote;
}

function altered(): Refusal {
  return new Refusal("record_altered", `${DIFFERS} Run the check on the Attest page.`);
}
