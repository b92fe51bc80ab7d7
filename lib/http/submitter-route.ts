import type { z } from "zod";
import { tokenPrefixes } from "@/lib/crypto/tokens";
import { authenticateCaller } from "@/lib/gates/authenticate-caller";
import { noteContact } from "@/lib/gates/authenticate-gate";
import { requirePermission } from "@/lib/people/entitlement";
import type { Permission } from "@/lib/protocol/permissions";
import type { Submitter } from "@/lib/tasks/submitter";
import { authenticatePerson } from "./person-route";
import { bearerOf } from "./request-facts";
import { type Exchange, type Input, type Outcome, readInput, replyOf, type Route, type RouteSpec } from "./route";

/** For a gate's token, an agent's credential, or a person with `permission`. */
export function submitterRoute<Query extends z.ZodType, Body extends z.ZodType, Out extends z.ZodType>(
  permission: Permission,
  spec: RouteSpec<Query, Body, Out>,
  handle: (call: Exchange & Input<Query, Body> & { submitter: Submitter }) => Outcome<Out>,
): Route {
  const run: Route["run"] = async (exchange) => {
    const submitter = await authenticateSubmitter(exchange, permission);
    return replyOf(spec, await handle(Object.assign(exchange, await readInput(spec, exchange), { submitter })));
  };
  return { ...spec, credential: "person_or_engine", permission, run };
}

async function authenticateSubmitter(exchange: Exchange, permission: Permission): Promise<Submitter> {
  const { portal, request, rateLimit } = exchange;
  const token = bearerOf(request) ?? "";
  if (token.startsWith(tokenPrefixes.gate) || token.startsWith(tokenPrefixes.agent)) {
    const caller = await authenticateCaller(portal, token);
    rateLimit.take(caller.gate.id);
    await noteContact(portal, caller.gate, { isPoll: request.method === "GET" });
    return caller;
  }
  const person = await authenticatePerson(exchange);
  requirePermission(person, permission);
  return person;
}
