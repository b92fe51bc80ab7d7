import { z } from "zod";
import {
  codeBody,
  codeRequest,
  codesBody,
  codeStatus,
  codeStatusBody,
  confirmCodeBody,
  machineBody,
  newCode,
} from "@/lib/core/protocol/connect-api";
import { done, OK } from "@/lib/core/protocol/lists";
import { confirmCode, lookUpCode, refuseCode } from "@/lib/portal/gates/answer-code";
import { askForCode, readCodeStatus } from "@/lib/portal/gates/ask-for-code";
import { findLiveGate } from "@/lib/portal/gates/change-gate";
import { setCodes } from "@/lib/portal/gates/code-setting";
import { openRoute } from "../../open-route";
import { personRoute } from "../../person-route";

export const connectCodesRoutes = [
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
  openRoute(
    {
      method: "POST",
      path: "/api/v1/connect-codes",
      // Keeping an answer for each idempotency key would let a stranger fill that table.
      answersAfresh: true,
      summary: "Ask for a code; an address may have 30 unconfirmed ones, and the portal 1,000",
      body: machineBody,
      reply: newCode,
      status: 201,
    },
    ({ portal, body, address }) => askForCode(portal, body, address),
  ),
  openRoute(
    {
      method: "POST",
      path: "/api/v1/connect-codes/status",
      answersAfresh: true,
      summary: "Ask whether a person has confirmed a code, by the token that came with it",
      body: codeStatusBody,
      reply: codeStatus,
    },
    ({ portal, body }) => readCodeStatus(portal, body.token),
  ),
  personRoute(
    "connect_own_agents",
    {
      method: "POST",
      path: "/api/v1/connect-codes/lookup",
      answersAfresh: true,
      summary: "See which machine waits with a code; a member may get 10 wrong in 15 minutes",
      body: codeBody,
      reply: codeRequest,
    },
    ({ portal, person, body, address }) => lookUpCode(portal, person, { ...body, address }),
  ),
  personRoute(
    "connect_own_agents",
    {
      method: "POST",
      path: "/api/v1/connect-codes/confirm",
      summary: "Let the machine with this code connect its agents to a gate, as the caller's",
      body: confirmCodeBody,
      reply: z.object({
        registration_token: z.string().describe("The id of the machine's one-time token."),
      }),
    },
    async ({ portal, person, commit, body: { code, gate }, address }) => {
      await lookUpCode(portal, person, { code, address });
      const id = await commit((open, by) => confirmCode(open, by, { code, address }, gate));
      return { registration_token: id };
    },
  ),
  personRoute(
    "connect_own_agents",
    {
      method: "POST",
      path: "/api/v1/connect-codes/refuse",
      summary: "Turn away the machine with this code",
      body: codeBody,
      reply: done,
    },
    async ({ portal, person, commit, body: { code }, address }) => {
      await lookUpCode(portal, person, { code, address });
      await commit((open, by) => refuseCode(open, by, { code, address }));
      return OK;
    },
  ),
];
