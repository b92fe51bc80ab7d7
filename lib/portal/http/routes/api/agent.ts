import { z } from "zod";
import { Refusal } from "@/lib/core/base/errors";
import { surveyBody, surveyReceipt } from "@/lib/core/protocol/agents-api";
import { machineBody, machineReply } from "@/lib/core/protocol/connect-api";
import { connectReply, helloBody, introspectReply } from "@/lib/core/protocol/gate-records";
import { done, OK } from "@/lib/core/protocol/lists";
import { recordSurvey } from "@/lib/portal/coverage/record-survey";
import { authenticateAgent } from "@/lib/portal/gates/authenticate-caller";
import {
  agentsOfSpentToken,
  connectAgent,
  connectMachine,
  disconnectAgent,
  introspectCredential,
  recordHello,
  requireUnspent,
} from "@/lib/portal/gates/connect-agent";
import { agentRoute } from "../../agent-route";
import { readJson } from "../../read-body";
import { readInput, replyOf, type Route, type RouteSpec } from "../../route";

const hello = {
  method: "POST",
  path: "/api/v1/agent/hello",
  summary: "Report the agent's first decision, with the spent one-time token",
  body: helloBody,
  reply: z.object({
    recorded: z.literal(true),
    hello_id: z.string().describe("An id for this report."),
  }),
} as const satisfies RouteSpec;

const machine = {
  method: "POST",
  path: "/api/v1/agent/connect-machine",
  summary: "Spend a one-time token for a credential for each agent on a machine",
  body: machineBody,
  reply: machineReply,
} as const satisfies RouteSpec;

const survey = {
  method: "POST",
  path: "/api/v1/agent/survey",
  summary: "Report the hooks on the caller's machine; only a change is logged",
  body: surveyBody,
  reply: surveyReceipt,
} as const satisfies RouteSpec;

const introspect = {
  method: "POST",
  path: "/api/v1/agent/introspect",
  summary: "Ask whether an agent credential works",
  body: z.object({ token: z.string().describe("The agent credential to check.") }),
  reply: introspectReply,
} as const satisfies RouteSpec;

export const agentRoutes = [
  agentRoute(
    "one_time_token",
    {
      method: "POST",
      path: "/api/v1/agent/connect",
      summary: "Spend a one-time token for an agent credential",
      reply: connectReply,
    },
    ({ portal }, token) => connectAgent(portal, token),
  ),
  agentRoute("one_time_token", machine, async (exchange, token) => {
    await requireUnspent(exchange.portal, token);
    return connectMachine(exchange.portal, token, (await readInput(machine, exchange)).body);
  }),
  agentRoute(
    "agent",
    {
      method: "POST",
      path: "/api/v1/agent/disconnect",
      summary: "Revoke the caller's own agent credential, which is logged",
      reply: done,
    },
    ({ portal }, token) => disconnectAgent(portal, token).then(() => OK),
  ),
  agentRoute("agent", survey, async (exchange, token) => {
    const reporter = await authenticateAgent(exchange.portal, token);
    exchange.admit(reporter.gateId);
    return recordSurvey(exchange.portal, reporter, (await readInput(survey, exchange)).body);
  }),
  agentRoute("one_time_token", hello, async (exchange, token) => {
    const agents = await agentsOfSpentToken(exchange.portal, token);
    return recordHello(exchange.portal, agents, (await readInput(hello, exchange)).body);
  }),
  {
    ...introspect,
    credential: "none",
    // Every kind of failure looks alike, an outage included, so that an engine fails closed and a
    // stranger learns nothing.
    async run(exchange) {
      const { portal, request } = exchange;
      try {
        const token = introspect.body.safeParse(await readJson(request)).data?.token;
        if (token !== undefined) {
          return replyOf(introspect, await introspectCredential(portal, token));
        }
      } catch (error) {
        if (!(error instanceof Refusal)) {
          exchange.logger.error({ error }, "A credential could not be looked up.");
        }
      }
      return replyOf(introspect, { active: false });
    },
  } as const satisfies Route,
];
