import { errorStatuses, PriceWanted, Refusal } from "@/lib/core/base/errors";
import { compactJson, type ExactJson } from "@/lib/core/protocol/exact-json";
import type { Logger } from "@/lib/portal/config/logger";
import { authenticateCaller, type Caller } from "@/lib/portal/gates/authenticate-caller";
import { noteContact } from "@/lib/portal/gates/authenticate-gate";
import { KnownCallers } from "@/lib/portal/gates/known-callers";
import type { Gate } from "@/prisma/generated/client";
import { noted } from "./note-refusal";
import type { RequestContext } from "./request-context";
import { headerOf, requireBearer } from "./request-facts";
import { type Exchange, jsonReply, type Reply, type Route, type RouteSpec } from "./route";

const knownCallers = new KnownCallers(authenticateCaller);
const knownAskers = new KnownCallers((portal, token) =>
  authenticateCaller(portal, token, { isCall: true }),
);

function isDecisionRoute(path: string | null | undefined): boolean {
  return path === "/v1/decide" || path === "/v1/calls";
}

/** The reply is written as it is given, so that an envelope's numbers keep their spelling. */
export function engineRoute<const Spec extends RouteSpec>(
  spec: Spec,
  handle: (exchange: Exchange, caller: Caller) => Promise<object>,
): Route<Spec> {
  const known = isDecisionRoute(spec.path) ? knownAskers : knownCallers;
  const run: Route["run"] = async (exchange) => {
    const { portal, request } = exchange;
    let asker: Gate | null = null;
    const answer = async (caller: Caller): Promise<Reply> => {
      const { gate } = caller;
      asker = gate;
      exchange.admit(gate.id);
      if (![gate.id, gate.name].includes(headerOf(request, "x-reeflex-gate") || gate.id)) {
        throw new Refusal(
          "wrong_gate",
          `X-Reeflex-Gate must name this credential's gate, ${gate.id}.`,
        );
      }
      await noteContact(portal, gate, {
        isPoll: spec.method === "GET" && spec.path.startsWith("/v1/holds"),
      });
      return {
        status: 200,
        type: "application/json",
        body: compactJson((await handle(exchange, caller)) as ExactJson),
      };
    };
    try {
      const token = requireBearer(request);
      return await (spec.method === "POST"
        ? known.as(portal, token, answer)
        : answer(await authenticateCaller(portal, token)));
    } catch (error) {
      return engineFailure(
        await noted(error, spec, exchange, asker),
        exchange.context,
        portal.logger,
      );
    }
  };
  return { ...spec, credential: "engine", run };
}

export function engineFailure(error: unknown, context: RequestContext, logger: Logger): Reply {
  if (!(error instanceof Refusal)) context.loggerFrom(logger).error({ error }, "A request failed.");
  context.refusal =
    error instanceof Refusal
      ? error
      : new Refusal(
          "internal",
          `The engine failed on this request. The portal's log has the cause, under the request id ${context.id}.`,
        );
  return engineRefusal(context.refusal, context);
}

/**
 * In the shape that the engine's clients know. Whatever goes wrong with a decision reads as a
 * denial.
 */
export function engineRefusal(refusal: Refusal, { route }: RequestContext): Reply {
  const { code, message, retryAfterSeconds } = refusal;
  const isDecision = isDecisionRoute(route);
  if (code === "not_found") return jsonReply(404, { error: code });
  const isInvalid = code === "invalid_json" || code === "invalid_request";
  const status = isInvalid ? 400 : statusOf(code, isDecision);
  const error = isInvalid && route === "/v1/decide" ? "invalid_envelope" : code;
  const body = {
    error,
    detail: message,
    ...(isDecision && { decision: "deny", reason: message, rule: `holdpoint.error/${error}` }),
    ...(refusal instanceof PriceWanted && { price_as: refusal.priceAs }),
  };
  return jsonReply(
    status,
    body,
    retryAfterSeconds ? { "Retry-After": String(retryAfterSeconds) } : {},
  );
}

/** For a decision, only `unavailable` is 503. Every other fault is 500. */
function statusOf(code: Refusal["code"], isDecision: boolean): number {
  // The engine has no 422. A call's key is well formed, and conflicts with a hold.
  if (code === "key_reused") return 409;
  const status = errorStatuses[code];
  return isDecision && status === 503 && code !== "unavailable" ? 500 : status;
}
