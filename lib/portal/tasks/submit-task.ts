// The status and the hold commit before any model is called, so they stand whatever becomes of that
// call.
import { isDeepStrictEqual } from "node:util";
import { pinnedEnvironment } from "@/lib/core/approval-rules/match-rules";
import { newId } from "@/lib/core/base/ids";
import { formatTime, HOUR, SECOND } from "@/lib/core/base/time";
import { type EntryData, memberRef, TASK_GATE } from "@/lib/core/protocol/entries";
import { envelopeHash } from "@/lib/core/protocol/envelope";
import { compactJson } from "@/lib/core/protocol/exact-json";
import { normaliseToken } from "@/lib/core/protocol/normalise";
import { NO_GATE, TASK_SYSTEM } from "@/lib/core/protocol/task";
import type { TaskBody } from "@/lib/core/protocol/tasks-api";
import { type Screening, screenTask, taskRuleWords } from "@/lib/core/screening/screen-task";
import { maskText } from "@/lib/core/secrets/find-secrets";
import type { ModelSettings } from "@/lib/portal/config/settings";
import {
  keepEnvelopes,
  type SealedEnvelope,
  sealEnvelope,
} from "@/lib/portal/envelopes/keep-envelopes";
import { readControls } from "@/lib/portal/gates/read-controls";
import { openHolds } from "@/lib/portal/holds/open-holds";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { Planner } from "./planner";
import { screenedColumns } from "./project-task";
import { requireSubmitterCurrent, type Submitter } from "./submitter";

type Screened = EntryData<"task.screened">;
type Origin = Pick<Screened, "task" | "gate" | "agent" | "requester" | "session">;

const TASK_ACTION = { namespace: TASK_SYSTEM, verb: "task" };
/** Time to score and record an answer that came at the last moment. */
const RECORDING_SECONDS = 15;
/** Recording a task takes about as long as this many entries. */
const WEIGHT = 50;

/** Returns the task's id. Its plan may be still to come. */
export async function submitTask(
  portal: Portal,
  planner: Planner,
  submitter: Submitter,
  { task: text, session_id }: TaskBody,
): Promise<string> {
  const from =
    "gate" in submitter
      ? {
          gate: submitter.gate.id,
          agent: submitter.agent?.id ?? null,
          requester: submitter.agent?.member ?? null,
        }
      : { gate: null, agent: null, requester: memberRef(submitter) };
  const origin = { ...from, task: newId("task"), session: session_id ?? null };
  // In an action's shape, so that masking, revealing, search and export treat the words as they do
  // a command.
  const value = { action: TASK_ACTION, params: { command: text } };
  const sealed = sealEnvelope({ value, text: compactJson(value) }, origin.gate ?? NO_GATE.id);
  // Screened before the log's lock is taken, and again under it only if the phrases have changed.
  const { taskPhrases } = await readControls(portal);
  const early = screenTask(text, taskPhrases);
  const screened = await portal.log.commit(
    async (commit) => {
      await requireSubmitterCurrent(commit, submitter, "submit_tasks");
      const controls = await readControls(commit);
      const screening = isDeepStrictEqual(controls.taskPhrases, taskPhrases)
        ? early
        : screenTask(text, controls.taskPhrases);
      const review =
        screening.status === "NEEDS_REVIEW"
          ? await holdTask(
              commit,
              submitter,
              origin,
              screening,
              sealed,
              controls.current.policy.hold_seconds,
            )
          : null;
      const data = {
        ...origin,
        ...screening,
        envelope: review ? null : sealed.seal,
        review,
        ...(await planningOf(commit, portal.settings.model, origin, screening)),
      };
      const { index, time } = commit.append("task.screened", TASK_GATE, data);
      const row = screenedColumns(commit.orgId, {
        index: Number(index),
        time: formatTime(time),
        data,
      });
      await commit.db.task.create({ data: row, select: { id: true } });
      // A hold has kept the words beside its own opening.
      if (!review) await keepEnvelopes(commit, [{ entryIndex: row.textIndex, envelope: sealed }]);
      return data;
    },
    WEIGHT,
    origin.gate ?? origin.requester?.id,
  );
  if (screened.planning) planner.begin(submitter, screened, maskText(text), portal.logger);
  return screened.task;
}

async function holdTask(
  commit: Commit,
  submitter: Submitter,
  origin: Origin,
  { matched }: Screening,
  sealed: SealedEnvelope,
  seconds: number,
): Promise<string> {
  const id = newId("hold");
  const rule = matched[0]?.rule ?? "";
  // Nobody knows yet what a task will do, or where, so every approval rule that could be about it
  // applies.
  const environment = "gate" in submitter ? pinnedEnvironment(null, submitter.gate, false) : null;
  const facts = {
    environment,
    verb: null,
    system: TASK_SYSTEM,
    rules: matched.map((match) => normaliseToken(match.rule)),
    count: null,
  };
  const opening = {
    hold: id,
    hold_id: id,
    decision_id: origin.task,
    envelope_hash: envelopeHash({ action: TASK_ACTION }),
    session: origin.session,
    engine: null,
    task: { id: origin.task, agent: origin.agent },
    requester: origin.requester,
    expires_at: formatTime(commit.time + BigInt(seconds) * SECOND),
    matched_on: facts,
    reported: {
      verb: TASK_ACTION.verb,
      environment: environment ?? "",
      system: TASK_SYSTEM,
      count: null,
      agent_id: null,
      rule,
      reason: taskRuleWords(rule),
      created_ts: formatTime(commit.time),
    },
  };
  await openHolds(commit, TASK_GATE, origin.gate ?? NO_GATE.id, [
    { opening, envelope: sealed, hasWaiter: false },
  ]);
  return id;
}

/**
 * The calls are counted under the log's lock, so the limit holds across servers. No one submitter
 * can use it all up.
 */
async function planningOf(
  { db, orgId, time }: Commit,
  model: ModelSettings | null,
  { gate, requester }: Origin,
  { status }: Screening,
): Promise<Pick<Screened, "planning" | "no_plan">> {
  if (status === "BLOCKED" || !model) {
    return { planning: null, no_plan: status === "BLOCKED" ? "blocked" : "no_model" };
  }
  const lastHour = { orgId, askedAt: { gt: time - HOUR } };
  const own = await db.task.count({
    where: {
      ...lastHour,
      ...(requester ? { requesterId: requester.id } : { gateId: gate, requesterId: null }),
    },
  });
  if (
    own >= model.tasksAnHour / 2 ||
    (await db.task.count({ where: lastHour })) >= model.tasksAnHour
  ) {
    return { planning: null, no_plan: "call_limit" };
  }
  return {
    planning: {
      model: model.name,
      until: formatTime(time + BigInt(model.seconds + RECORDING_SECONDS) * SECOND),
    },
    no_plan: null,
  };
}
