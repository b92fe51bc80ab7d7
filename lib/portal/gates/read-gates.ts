import { Refusal } from "@/lib/core/base/errors";
import { formatOptionalTime, formatTime } from "@/lib/core/base/time";
import { memberRef } from "@/lib/core/protocol/entries";
import { helloBody } from "@/lib/core/protocol/gate-records";
import type { AgentItem, GateDetail, GateItem } from "@/lib/core/protocol/gates-api";
import { onlyOwn, type Person } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import { readSettingDespiteDamage } from "@/lib/portal/log/read-settings";
import type { AgentCredential, Gate, Member, RegistrationToken } from "@/prisma/generated/client";
import { CODE_GATES } from "./code-setting";
import { FAIL_MODES } from "./fail-modes";
import { readGateNames } from "./gate-names";
import { readControlsToShow } from "./read-controls";
import { readRefusals } from "./refusals";

export async function findGate({ db, orgId }: Reader, id: string): Promise<Gate> {
  const gate = await db.gate.findFirst({ where: { orgId, id } });
  if (!gate) throw new Refusal("not_found", "There is no such gate.");
  return gate;
}

/**
 * A developer needs the gates to connect to one, but sees only their own holds and agents there.
 */
export async function listGates(reader: Reader, person: Person, id?: string): Promise<GateItem[]> {
  const { db, orgId } = reader;
  const gates = await db.gate.findMany({
    where: { orgId, id },
    orderBy: [{ revokedAt: { sort: "desc", nulls: "first" } }, { name: "asc" }],
  });
  const counts = await db.hold.groupBy({
    by: ["gateId"],
    where: { orgId, requesterId: onlyOwn(person), status: "pending", expiresAt: { gt: now() } },
    _count: true,
  });
  const pending = new Map(counts.map((group) => [group.gateId, group._count]));
  const refusals = onlyOwn(person) ? null : await readRefusals(reader);
  const codeGates = await readSettingDespiteDamage(reader, CODE_GATES);
  const failModes = await readSettingDespiteDamage(reader, FAIL_MODES);
  const labels = await readGateNames(reader);
  return gates.map((gate) => ({
    id: gate.id,
    name: gate.name,
    label: labels.get(gate.id) ?? gate.name,
    environment: gate.environment,
    core_url: gate.coreUrl,
    workstation: gate.workstation,
    fail_mode: failModes.get(gate.id) ?? null,
    takes_codes: gate.revokedAt === null && codeGates.has(gate.id),
    token_stub: gate.stub,
    created_at: formatTime(gate.createdAt),
    rotated_at: formatOptionalTime(gate.rotatedAt),
    revoked_at: formatOptionalTime(gate.revokedAt),
    last_heard_at: formatOptionalTime(gate.lastHeardAt),
    last_polled_at: formatOptionalTime(gate.lastPolledAt),
    pending: pending.get(gate.id) ?? 0,
    refusals: refusals?.get(gate.id) ?? [],
  }));
}

export async function readGate(reader: Reader, person: Person, id: string): Promise<GateDetail> {
  const { db, orgId } = reader;
  const [gate] = await listGates(reader, person, id);
  if (!gate) throw new Refusal("not_found", "There is no such gate.");
  const alive = { orgId, gateId: id, memberId: onlyOwn(person), expiresAt: { gt: now() } };
  const orderBy = { createdAt: "desc" } as const;
  const agents = await db.agentCredential.findMany({
    where: { ...alive, revokedAt: null },
    include: { member: true, registration: true },
    orderBy,
  });
  const tokens = await db.registrationToken.findMany({
    where: { ...alive, spentAt: null, withdrawnAt: null },
    include: { member: true },
    orderBy,
  });
  const pauses = onlyOwn(person) ? [] : (await readControlsToShow(reader)).pauses;
  const stops = pauses.flatMap(({ data: { gate: gateId, session, reason }, actor, time }) =>
    gateId === id && session !== null
      ? [{ session, by: actor.name ?? actor.id, time, reason }]
      : [],
  );
  return {
    ...gate,
    stopped_sessions: stops.reverse(),
    agents: agents.map(agentItemOf),
    registration_tokens: tokens.map((token) => ({
      id: token.id,
      member: memberRef(token.member),
      purpose: token.purpose,
      token_stub: token.stub,
      expires_at: formatTime(token.expiresAt),
    })),
  };
}

export function agentItemOf(
  agent: AgentCredential & { member: Member; registration: RegistrationToken },
): AgentItem {
  return {
    id: agent.id,
    registration_token: agent.registrationId,
    member: memberRef(agent.member),
    purpose: agent.kind === null ? agent.registration.purpose : "agent",
    kind: agent.kind,
    machine: agent.machine,
    token_stub: agent.stub,
    created_at: formatTime(agent.createdAt),
    expires_at: formatTime(agent.expiresAt),
    last_used_at: formatOptionalTime(lastUseOf(agent)),
    first_call_at: formatOptionalTime(agent.firstCallAt),
    hello: helloBody.safeParse(agent.hello).data ?? null,
  };
}

/** A use is noted only once a minute, so the first call may be the later of the two. */
function lastUseOf({ lastUsedAt, firstCallAt }: AgentCredential): bigint | null {
  return (firstCallAt ?? 0n) > (lastUsedAt ?? 0n) ? firstCallAt : lastUsedAt;
}
