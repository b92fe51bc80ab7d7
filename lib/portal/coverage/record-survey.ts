import { Refusal } from "@/lib/core/base/errors";
import type {
  Finding,
  SurveyBody,
  SurveyedHook,
  SurveyReceipt,
} from "@/lib/core/protocol/agents-api";
import type { LoggedSurvey } from "@/lib/core/protocol/coverage";
import { memberRef } from "@/lib/core/protocol/entries";
import { isLost } from "@/lib/core/protocol/survey-limits";
import { countAttempt } from "@/lib/portal/db/count-attempts";
import { requireCallersCurrent } from "@/lib/portal/gates/authenticate-caller";
import type { Commit } from "@/lib/portal/log/commit";
import type { Portal } from "@/lib/portal/log/log";
import type { AgentCredential, AgentSurvey, Gate, Member } from "@/prisma/generated/client";
import { noteServedBuild } from "./client-builds";

type Reporter = AgentCredential & { gate: Gate; member: Member };

/** As the column `findings` keeps it. */
export type KeptFindings = { outdated: boolean; findings: Finding[] };

/** The state of a hook that its machine has never been able to judge. */
export const UNKNOWN = "unknown";

/** In 15 minutes. Every later export carries these entries, so a broken machine must not pile them up. */
const MOST_CHANGES = 30;

interface Survey extends SurveyBody {
  reporter: Reporter;
  unhooked: string[];
}

export async function recordSurvey(
  portal: Portal,
  reporter: Reporter,
  body: SurveyBody,
): Promise<SurveyReceipt> {
  await noteServedBuild(portal);
  return portal.log.commit(async (commit) => {
    const { id, gate, member } = reporter;
    await requireCallersCurrent(commit, [{ gate, agent: { id, member, hasCalled: true } }]);
    const { spokenFor, refused } = await sortHooks(commit, reporter, body.hooks);
    const bare = body.hooks.filter((hook) => !hook.credential_sha256 && hook.state === "none");
    const unhooked = [...new Set(bare.map(({ kind }) => kind))].sort();
    const survey = { ...body, machine: reporter.machine ?? body.machine, reporter, unhooked };

    const hooks: LoggedSurvey["reported"]["hooks"] = [];
    let hasTurned = false;
    for (const [agent, hook] of spokenFor) {
      const { kind, state, isTurn } = await recordHook(commit, survey, agent, hook);
      hasTurned ||= isTurn;
      if (state !== UNKNOWN) hooks.push({ kind, state } as (typeof hooks)[number]);
    }
    hooks.push(...unhooked.map((kind) => ({ kind, state: "none" as const })));
    const hasChanged = await logIfChanged(commit, survey, hooks);
    if (hasTurned || hasChanged) await countChange(commit, reporter);
    return { refused };
  });
}

/** The refusal undoes the report, and its machine sends a fresh one later. */
async function countChange(commit: Commit, { id }: Reporter): Promise<void> {
  const seconds = await countAttempt(commit, `survey ${id}`, MOST_CHANGES);
  if (seconds === null) return;
  throw new Refusal(
    "rate_limited",
    `This agent has reported ${MOST_CHANGES} changes in 15 minutes. Send this one later.`,
    seconds,
  );
}

/**
 * A machine shows that an agent is its own by the hash of that agent's credential, since two
 * machines may have one name. A disconnected agent has no hook to lose, and is passed over.
 */
async function sortHooks(
  { db, orgId }: Commit,
  reporter: Reporter,
  hooks: SurveyedHook[],
): Promise<{ spokenFor: Map<AgentCredential, SurveyedHook>; refused: string[] }> {
  const hashes = hooks.flatMap((hook) => hook.credential_sha256 ?? []);
  const own = await db.agentCredential.findMany({
    where: { orgId, memberId: reporter.memberId, tokenHash: { in: hashes } },
  });
  const spokenFor = new Map<AgentCredential, SurveyedHook>();
  const refused: string[] = [];
  for (const hook of hooks) {
    if (!hook.credential_sha256) continue;
    const agent = own.find(({ tokenHash }) => tokenHash === hook.credential_sha256);
    if (agent?.machine !== reporter.machine) refused.push(hook.credential_sha256);
    else if (agent.revokedAt === null) spokenFor.set(agent, hook);
  }
  return { spokenFor, refused };
}

async function recordHook(
  commit: Commit,
  survey: Survey,
  agent: AgentCredential,
  { kind, state, client }: SurveyedHook,
): Promise<AgentSurvey & { isTurn: boolean }> {
  const { db, orgId, time } = commit;
  const { reporter, machine, source, unhooked } = survey;
  const where = { agentId: agent.id };
  const before = await db.agentSurvey.findUnique({ where });
  let lostAt = before?.lostAt ?? null;
  const isTurn = lostAt === null ? isLost(state) : state === "sound" || state === "faulty";
  if (state && isTurn) {
    commit.append(
      lostAt === null ? "agent.hook_lost" : "agent.hook_restored",
      { type: "agent", id: reporter.id },
      {
        agent: agent.id,
        gate: agent.gateId,
        member: memberRef(reporter.member),
        seen_by: reporter.id,
        reported: { kind: agent.kind ?? kind, machine, state, source },
      },
    );
    lostAt = lostAt === null ? time : null;
  }
  const row = {
    kind: agent.kind ?? kind,
    machine,
    state: state ?? before?.state ?? UNKNOWN,
    // A machine that cannot tell does not vouch again for what it said before.
    reportedAt: state || !before ? time : before.reportedAt,
    lostAt,
    unhooked,
    ...(client && { clientVersion: client.version, clientBuild: client.build }),
    ...findingsAfter(survey, agent.id === reporter.id, state, before, time),
  };
  const create = { ...where, orgId, ...row };
  return { ...(await db.agentSurvey.upsert({ where, create, update: row })), isTurn };
}

function findingsAfter(
  { source, findings }: Survey,
  isReporter: boolean,
  state: SurveyedHook["state"],
  before: AgentSurvey | null,
  time: bigint,
): { doctorAt?: bigint; findings?: KeptFindings } {
  if (isReporter && findings) return { doctorAt: time, findings: { outdated: false, findings } };
  const kept = before?.findings as KeptFindings | null | undefined;
  const hasChanged = (state && state !== before?.state) || (isReporter && source === "connect");
  return kept && hasChanged ? { findings: { ...kept, outdated: true } } : {};
}

async function logIfChanged(
  commit: Commit,
  { reporter, source, machine, client }: Survey,
  hooks: LoggedSurvey["reported"]["hooks"],
): Promise<boolean> {
  const sorted = hooks.toSorted((one, other) => one.kind.localeCompare(other.kind, "en"));
  const reported = { machine, client, hooks: sorted };
  const logged = JSON.stringify(reported);
  // A report that leaves out its own agent has no row, and so adds no entry.
  const { count } = await commit.db.agentSurvey.updateMany({
    where: { agentId: reporter.id, OR: [{ logged: null }, { logged: { not: logged } }] },
    data: { logged },
  });
  if (count === 0) return false;
  const { id, gateId, member } = reporter;
  commit.append(
    "agent.surveyed",
    { type: "agent", id },
    { agent: id, gate: gateId, member: memberRef(member), source, reported },
  );
  return true;
}
