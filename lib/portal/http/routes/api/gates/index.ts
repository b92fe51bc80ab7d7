import { codesBody } from "@/lib/core/protocol/connect-api";
import { userActor } from "@/lib/core/protocol/entries";
import {
  gateDetail,
  gateItem,
  gateSecrets,
  newGateBody,
  newRegistrationToken,
  newRegistrationTokenBody,
} from "@/lib/core/protocol/gates-api";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { wholeList } from "@/lib/portal/db/paging";
import { findLiveGate, registerGate, revokeGate, rotateGate } from "@/lib/portal/gates/change-gate";
import { setCodes } from "@/lib/portal/gates/code-setting";
import { mintRegistrationToken } from "@/lib/portal/gates/mint-registration-token";
import { listGates, readGate } from "@/lib/portal/gates/read-gates";
import { endLiveHolds } from "@/lib/portal/holds/end-holds";
import { requirePermission } from "@/lib/portal/people/entitlement";
import { findMember } from "@/lib/portal/people/members";
import { personRoute } from "../../../person-route";

export const gatesRoutes = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/gates",
      summary: "List gates, with their recent refusals",
      reply: listOf(gateItem),
    },
    async ({ portal, person }) => wholeList(await listGates(portal, person)),
  ),
  personRoute(
    "manage_gates",
    {
      method: "POST",
      path: "/api/v1/gates",
      summary: "Register a gate; its secrets are shown only here",
      body: newGateBody,
      reply: gateSecrets,
      status: 201,
    },
    ({ commit, body }) => commit((open, by) => registerGate(open, by, body)),
  ),
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/gates/{id}",
      summary: "Read a gate, with its agents and unspent one-time tokens",
      reply: gateDetail,
    },
    ({ portal, person, id }) => readGate(portal, person, id),
  ),
  personRoute(
    "manage_gates",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/rotate",
      summary: "Replace a gate's secrets at once",
      reply: gateSecrets,
    },
    ({ commit, id }) => commit((open, by) => rotateGate(open, by, id)),
  ),
  personRoute(
    "manage_gates",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/revoke",
      summary: "Revoke a gate, its agents and its pending holds",
      reply: done,
    },
    ({ commit, id }) =>
      commit(async (open, by) => {
        await revokeGate(open, by, id);
        await endLiveHolds(open, userActor(by), "gate_revoked", id);
        return OK;
      }),
  ),
  personRoute(
    "manage_gates",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/codes",
      summary: "Let members connect their agents to a gate by a short code, or stop that",
      body: codesBody,
      reply: done,
    },
    ({ commit, id, body }) =>
      commit(async (open, by) => {
        await setCodes(open, by, await findLiveGate(open, id), body.enabled);
        return OK;
      }),
  ),
  personRoute(
    "connect_own_agents",
    {
      method: "POST",
      path: "/api/v1/gates/{id}/registration-tokens",
      summary: "Make a one-time token; only an admin may name another member or the purpose gate",
      body: newRegistrationTokenBody,
      reply: newRegistrationToken,
      status: 201,
    },
    ({ commit, id, body }) =>
      commit(async (open, by) => {
        const isForSelf =
          !body.member || body.member === by.id || body.member.toLowerCase() === by.email;
        if (!isForSelf || body.purpose === "gate") requirePermission(by, "manage_gates");
        const member = isForSelf ? by : await findMember(open, body.member ?? "");
        return mintRegistrationToken(open, by, {
          gateId: id,
          member,
          purpose: body.purpose ?? "agent",
        });
      }),
  ),
];
