import { DAY, formatOptionalTime, formatTime } from "@/lib/core/base/time";
import {
  type AgentReport,
  type AgentsQuery,
  type ClientStanding,
  type Concern,
  concerns,
  type ConnectedAgent,
  SILENT_DAYS,
} from "@/lib/core/protocol/agents-api";
import type { ClientBuild } from "@/lib/core/protocol/client-build";
import type { HookState } from "@/lib/core/protocol/coverage";
import { onlyOwn, type Person } from "@/lib/core/protocol/permissions";
import { isLost } from "@/lib/core/protocol/survey-limits";
import { now } from "@/lib/portal/db/clock";
import {
  containsWords,
  equalsIfGiven,
  type Page,
  pageOf,
  readCursor,
} from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import { readGateNames } from "@/lib/portal/gates/gate-names";
import { agentItemOf } from "@/lib/portal/gates/read-gates";
import { type AgentSurvey, Prisma } from "@/prisma/generated/client";
import { readStandings } from "./client-builds";
import { type KeptFindings, UNKNOWN } from "./record-survey";

const { sql } = Prisma;

type StandingOf = (client: ClientBuild) => ClientStanding;

interface Found {
  id: string;
  createdAt: bigint;
  lastCallAt: bigint | null;
  concerns: Concern[];
  silent: boolean;
  /** The position of its most pressing concern. */
  rank: number;
}

/** The test decision of `connect` is no call, and only the built-in engine can tell it from one. */
const LAST_CALL = sql`CASE WHEN agent.first_call_at IS NOT NULL OR gate.core_url IS NOT NULL
  THEN GREATEST(agent.first_call_at, agent.last_call_at) END`;
const KIND = sql`COALESCE(agent.kind, survey.kind)`;
const SEARCHED = sql`concat_ws(' ', agent.id, member.email, gate.name, agent.machine,
  survey.machine, ${KIND}, survey.client_version, left(survey.client_build, 8))`;
const DOCTOR_FOUND_FAULT = JSON.stringify({ outdated: false, findings: [{ status: "problem" }] });

/** Those that need attention come first, and then the newest. */
export async function listAgents(
  reader: Reader,
  person: Person,
  query: AgentsQuery,
): Promise<Page<ConnectedAgent>> {
  const { db } = reader;
  const standingOf = await readStandings(reader);
  const page = pageOf(await findAgents(reader, person, query, standingOf), query.limit, (row) => [
    BigInt(row.rank),
    row.createdAt,
  ]);
  const ids = page.items.map(({ id }) => id);
  const agents = await db.agentCredential.findMany({
    where: { id: { in: ids } },
    include: { member: true, registration: true },
  });
  const surveys = await db.agentSurvey.findMany({ where: { agentId: { in: ids } } });
  const gateNames = await readGateNames(reader);
  const items = page.items.flatMap(({ id, lastCallAt, concerns, silent }) => {
    const agent = agents.find((one) => one.id === id);
    const survey = surveys.find(({ agentId }) => agentId === id);
    if (!agent) return [];
    return {
      ...agentItemOf(agent),
      kind: agent.kind ?? survey?.kind ?? null,
      machine: agent.machine ?? survey?.machine ?? null,
      gate: { id: agent.gateId, name: gateNames.get(agent.gateId) ?? agent.gateId },
      last_call_at: formatOptionalTime(lastCallAt),
      silent,
      concerns,
      reported: survey ? reportOf(survey, standingOf) : null,
    };
  });
  return { ...page, items };
}

async function findAgents(
  reader: Reader,
  person: Person,
  { q, gate, kind, show, limit, cursor }: AgentsQuery,
  standingOf: StandingOf,
): Promise<Found[]> {
  const [rank, createdAt] = readCursor(cursor, 2);
  const tests = await concernTests(reader, standingOf);
  const named = concerns.map((name) => sql`CASE WHEN ${tests[name]} THEN ${name}::text END`);
  const isAfterCursor =
    cursor === undefined
      ? sql`TRUE`
      : sql`(rank, -"createdAt") > (${rank}::bigint, -(${createdAt}::bigint))`;
  return reader.db.$queryRaw<Found[]>`
    WITH listed AS (
      SELECT agent.id, agent.created_at AS "createdAt", ${LAST_CALL} AS "lastCallAt",
        array_remove(ARRAY[${Prisma.join(named)}], NULL) AS concerns,
        COALESCE(${LAST_CALL}, agent.created_at) < ${now() - BigInt(SILENT_DAYS) * DAY} AS silent
      FROM agent_credential agent
      JOIN member ON member.id = agent.member_id
      JOIN gate ON gate.id = agent.gate_id
      LEFT JOIN agent_survey survey ON survey.agent_id = agent.id
      WHERE agent.org_id = ${reader.orgId} AND agent.revoked_at IS NULL
        AND agent.expires_at > ${now()}
        AND ${equalsIfGiven(sql`agent.member_id`, onlyOwn(person))}
        AND ${equalsIfGiven(sql`agent.gate_id`, gate)}
        AND ${equalsIfGiven(KIND, kind)}
        AND ${containsWords(SEARCHED, q)}
    ), ranked AS (
      SELECT *, COALESCE(array_position(${concerns}::text[], concerns[1]), 99) AS rank FROM listed
    )
    SELECT * FROM ranked WHERE ${isShown(show)} AND ${isAfterCursor}
    ORDER BY rank, "createdAt" DESC LIMIT ${limit + 1}`;
}

async function concernTests(
  { db, orgId }: Reader,
  standingOf: StandingOf,
): Promise<Record<Concern, Prisma.Sql>> {
  const inUse = await db.agentSurvey.groupBy({
    by: ["clientVersion", "clientBuild"],
    where: { orgId },
  });
  const clients = inUse.flatMap((row) => clientOf(row) ?? []);
  const stands = (standing: ClientStanding): Prisma.Sql => {
    const those = clients.filter((client) => standingOf(client) === standing);
    const names = those.map(({ version, build }) => version + build);
    return sql`survey.client_version || survey.client_build = ANY(${names}::text[])`;
  };
  return {
    hook_lost: sql`survey.state IN ('off', 'removed')`,
    faulty: sql`survey.state IN ('faulty', 'none') OR survey.findings @> ${DOCTOR_FOUND_FAULT}::jsonb`,
    unhooked: sql`cardinality(survey.unhooked) > 0`,
    behind: stands("behind"),
    other_build: stands("other"),
    // A credential that names no agent may be a script's, which has no hook to report.
    unreported: sql`survey.agent_id IS NULL AND (agent.kind IS NOT NULL OR agent.hello IS NOT NULL)`,
  };
}

function isShown(show: AgentsQuery["show"]): Prisma.Sql {
  if (show === undefined) return sql`TRUE`;
  if (show === "silent") return sql`silent`;
  return show === "attention" ? sql`cardinality(concerns) > 0` : sql`${show} = ANY(concerns)`;
}

function clientOf({
  clientVersion: version,
  clientBuild: build,
}: Pick<AgentSurvey, "clientVersion" | "clientBuild">): ClientBuild | null {
  return version && build ? { version, build } : null;
}

function reportOf(survey: AgentSurvey, standingOf: StandingOf): AgentReport {
  const { state, reportedAt, lostAt, unhooked, doctorAt, findings } = survey;
  const client = clientOf(survey);
  return {
    at: formatTime(reportedAt),
    hook: state === UNKNOWN ? null : (state as HookState),
    lost_at: isLost(state) ? formatOptionalTime(lostAt) : null,
    client: client && { ...client, standing: standingOf(client) },
    unhooked,
    doctor: doctorAt === null ? null : { at: formatTime(doctorAt), ...(findings as KeptFindings) },
  };
}
