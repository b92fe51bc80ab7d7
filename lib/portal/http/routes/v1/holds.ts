import { z } from "zod";
import { Refusal } from "@/lib/core/base/errors";
import {
  wireHold,
  wireHoldQuery,
  wireHolds,
  wireHoldsQuery,
  wireWithdrawal,
} from "@/lib/core/protocol/engine-wire";
import {
  listWireHolds,
  readWireHold,
  takeHeartbeat,
  withdrawWireHold,
} from "@/lib/portal/engine/wire-holds";
import { engineRefusal, engineRoute } from "../../engine-route";
import { readInput, type Route, type RouteSpec } from "../../route";

const list = {
  method: "GET",
  path: "/v1/holds",
  summary: "List the caller's holds, oldest first",
  query: wireHoldsQuery,
  reply: wireHolds,
} as const satisfies RouteSpec;

const read = {
  method: "GET",
  path: "/v1/holds/{id}",
  summary: "Read a hold, or wait until it is no longer pending",
  query: wireHoldQuery,
  reply: wireHold,
} as const satisfies RouteSpec;

const withdraw = {
  method: "POST",
  path: "/v1/holds/{id}/withdraw",
  summary: "Withdraw a hold, or void its unspent approval",
  body: wireWithdrawal,
  reply: wireHold,
} as const satisfies RouteSpec;

const heartbeat = {
  method: "POST",
  path: "/v1/holds/{id}/heartbeat",
  summary: "Say that a hold is still waited for",
  reply: z.object({}),
} as const satisfies RouteSpec;

export const engineHoldsRoutes = [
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
  } as const satisfies Route,
];

/** A gate's own ids can hold any character. */
function holdIdOf({ id = "" }: Record<string, string>): string {
  try {
    return decodeURIComponent(id).replaceAll("\0", "\ufffd");
  } catch {
    return id;
  }
}
