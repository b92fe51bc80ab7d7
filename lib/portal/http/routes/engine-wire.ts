import { z } from "zod";
import { Refusal } from "@/lib/core/base/errors";
import { formatTime } from "@/lib/core/base/time";
import {
  checkEnvelope,
  decideReply,
  engineEnvelope,
  wireGate,
  wireHold,
  wireHoldQuery,
  wireHolds,
  wireHoldsQuery,
  wireWithdrawal,
} from "@/lib/core/protocol/engine-wire";
import { now } from "@/lib/portal/db/clock";
import { decide } from "@/lib/portal/engine/decide";
import {
  listWireHolds,
  readWireHold,
  takeHeartbeat,
  withdrawWireHold,
} from "@/lib/portal/engine/wire-holds";
import { engineRefusal, engineRoute } from "../engine-route";
import { withBody } from "../gate-route";
import { parseJson } from "../read-body";
import { readInput, type Route, type RouteSpec } from "../route";

const list = {
  method: "GET",
  path: "/v1/holds",
  summary: "List the caller's holds, oldest first",
  query: wireHoldsQuery,
  reply: wireHolds,
} satisfies RouteSpec;
const read = {
  method: "GET",
  path: "/v1/holds/{id}",
  summary: "Read a hold, or wait until it is no longer pending",
  query: wireHoldQuery,
  reply: wireHold,
} satisfies RouteSpec;
const withdraw = {
  method: "POST",
  path: "/v1/holds/{id}/withdraw",
  summary: "Withdraw a hold, or void its unspent approval",
  body: wireWithdrawal,
  reply: wireHold,
} satisfies RouteSpec;
const heartbeat = {
  method: "POST",
  path: "/v1/holds/{id}/heartbeat",
  summary: "Say that a hold is still waited for",
  reply: z.object({}),
} satisfies RouteSpec;

export const engineWireRoutes: Route[] = [
  engineRoute(
    {
      method: "POST",
      path: "/v1/decide",
      summary: "Decide on an action, or spend its approval",
      body: engineEnvelope,
      reply: decideReply,
    },
    (exchange, caller) =>
      // A client may escape every character, so the body can be larger than the envelope that is
      // kept.
      withBody(exchange, caller.gate, (body) =>
        decide(exchange.portal, caller, checkEnvelope(parseJson(body))),
      ),
  ),
  engineRoute(
    {
      method: "GET",
      path: "/v1/gate",
      summary: "The caller's gate, and the portal's time",
      reply: wireGate,
    },
    async (_exchange, { gate: { id, name, environment, workstation } }) => ({
      gate: { id, name, environment, workstation },
      portal_time: formatTime(now()),
    }),
  ),
  engineRoute(list, async (exchange, caller) => {
    const { query } = await readInput(list, exchange);
    return listWireHolds(exchange.portal, caller, query, {
      seconds: query.wait,
      signal: exchange.signal,
    });
  }),
  engineRoute(read, async (exchange, caller) => {
    const { query } = await readInput(read, exchange);
    return readWireHold(exchange.portal, caller, holdIdOf(exchange.params), {
      seconds: query.wait,
      signal: exchange.signal,
    });
  }),
  engineRoute(withdraw, async (exchange, caller) =>
    withdrawWireHold(
      exchange.portal,
      caller,
      holdIdOf(exchange.params),
      (await readInput(withdraw, exchange)).body.reason ?? null,
    ),
  ),
  engineRoute(heartbeat, async ({ portal, params }, caller) => {
    await takeHeartbeat(portal, caller, holdIdOf(params));
    return {};
  }),
  {
    method: "POST",
    path: "/v1/holds/{id}/resolve",
    summary: "Always 403: only a person decides a hold, in the inbox",
    reply: z.never(),
    credential: "none",
    run: async ({ portal, context }) =>
      engineRefusal(
        new Refusal(
          "forbidden",
          `Only a person decides a hold, in the inbox at ${portal.url}/app/holds.`,
        ),
        context,
      ),
  },
];

/** A gate's own ids can hold any character. */
function holdIdOf({ id = "" }: Record<string, string>): string {
  try {
    return decodeURIComponent(id).replaceAll("\0", "\ufffd");
  } catch {
    return id;
  }
}
