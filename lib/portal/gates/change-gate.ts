import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import type { ModeBody } from "@/lib/core/protocol/controls-api";
import { userActor } from "@/lib/core/protocol/entries";
import type { GateSecrets, NewGate } from "@/lib/core/protocol/gates-api";
import type { Person } from "@/lib/core/protocol/permissions";
import type { FailModeBody } from "@/lib/core/protocol/ungoverned-api";
import type { Commit } from "@/lib/portal/log/commit";
import type { Gate } from "@/prisma/generated/client";
import { revokeAgents, withdrawRegistrationTokens } from "./end-access";
import { mintGateSecrets } from "./gate-secrets";
import { findGate } from "./read-gates";

export async function registerGate(
  commit: Commit,
  by: Pick<Person, "id" | "email">,
  body: NewGate,
): Promise<GateSecrets> {
  const id = newId("gate");
  const { secrets, columns } = mintGateSecrets(commit.platform, id);
  const facts = {
    name: body.name,
    environment: body.environment ?? null,
    workstation: body.workstation ?? false,
  };
  const coreUrl = body.core_url ?? null;
  const { time } = commit.append("gate.registered", userActor(by), {
    gate: id,
    ...facts,
    core_url: coreUrl,
  });
  await commit.db.gate.create({
    data: { id, orgId: commit.orgId, ...facts, coreUrl, ...columns, createdAt: time },
  });
  return secrets;
}

/** The old secrets stop working at once. Holds and connected agents stay. */
export async function rotateGate(commit: Commit, by: Person, id: string): Promise<GateSecrets> {
  const gate = await findLiveGate(commit, id);
  const { secrets, columns } = mintGateSecrets(commit.platform, id);
  const { time } = commit.append("gate.rotated", userActor(by), { gate: id, name: gate.name });
  await commit.db.gate.update({
    where: { id },
    data: {
      ...columns,
      replacedTokenHashes: [...gate.replacedTokenHashes, gate.tokenHash],
      rotatedAt: time,
    },
  });
  commit.wake("revoked");
  // An unspent one would hand the new secrets to whoever the rotation was meant to shut out.
  await withdrawRegistrationTokens(
    commit,
    userActor(by),
    { gateId: id, purpose: "gate" },
    "gate_rotated",
  );
  return secrets;
}

export async function setMode(
  commit: Commit,
  by: Person,
  id: string,
  body: ModeBody,
): Promise<void> {
  commit.append("gate.mode_set", userActor(by), {
    gate: id,
    name: (await findLiveGate(commit, id)).name,
    ...body,
  });
}

export async function setFailMode(
  commit: Commit,
  by: Person,
  id: string,
  body: FailModeBody,
): Promise<void> {
  const { name } = await findLiveGate(commit, id);
  commit.append("gate.fail_mode_set", userActor(by), { gate: id, name, ...body });
}

/** Its holds are the caller's to end, in the same commit. */
export async function revokeGate(commit: Commit, by: Person, id: string): Promise<void> {
  const gate = await findGate(commit, id);
  if (gate.revokedAt !== null) return;
  const { time } = commit.append("gate.revoked", userActor(by), { gate: id, name: gate.name });
  await commit.db.gate.update({ where: { id }, data: { revokedAt: time } });
  await withdrawRegistrationTokens(commit, userActor(by), { gateId: id }, "gate_revoked");
  await revokeAgents(commit, userActor(by), { gateId: id }, "gate_revoked");
  commit.wake("revoked");
  commit.wake(`feed:${id}`);
}

export async function findLiveGate(commit: Commit, id: string): Promise<Gate> {
  const gate = await findGate(commit, id);
  if (gate.revokedAt !== null) throw new Refusal("already_revoked", "This gate has been revoked.");
  return gate;
}
