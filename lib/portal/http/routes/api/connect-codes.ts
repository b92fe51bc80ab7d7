import { z } from "zod";
import {
  codeBody,
  codeRequest,
  codeStatus,
  codeStatusBody,
  confirmCodeBody,
  machineBody,
  newCode,
} from "@/lib/core/protocol/connect-api";
import { done, OK } from "@/lib/core/protocol/lists";
import { type Answer, confirmCode, lookUpCode, refuseCode } from "@/lib/portal/gates/answer-code";
import { askForCode, readCodeStatus } from "@/lib/portal/gates/ask-for-code";
import { openRoute } from "../../open-route";
import { personRoute } from "../../person-route";
import { headerOf } from "../../request-facts";
import type { Exchange } from "../../route";

export const connectCodesRoutes = [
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
    (call) => lookUpCode(call.portal, call.person, answerOf(call)),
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
    async (call) => {
      const answer = answerOf(call);
      await lookUpCode(call.portal, call.person, answer);
      const id = await call.commit((open, by) => confirmCode(open, by, answer, call.body.gate));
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
    async (call) => {
      const answer = answerOf(call);
      await lookUpCode(call.portal, call.person, answer);
      await call.commit((open, by) => refuseCode(open, by, answer));
      return OK;
    },
  ),
];

/** Behind a proxy that is not trusted, every machine would seem to be at the browser's address. */
function answerOf({
  portal,
  request,
  address,
  body,
}: Exchange & { body: { code: string } }): Answer {
  const isForwarded = ["x-forwarded-for", "forwarded"].some((name) => headerOf(request, name));
  const isHidden = isForwarded && portal.settings.trustedProxies === 0;
  return { code: body.code, address: isHidden ? null : address };
}
