import { noted } from "./note-refusal";
import { requireBearer } from "./request-facts";
import { type Exchange, type HandlerResult, replyOf, type Route, type RouteSpec } from "./route";

/** For the routes on which an agent connects or disconnects. `handle` checks the token. */
export function agentRoute<const Spec extends RouteSpec>(
  credential: "one_time_token" | "agent",
  spec: Spec,
  handle: (exchange: Exchange, token: string) => HandlerResult<Spec>,
): Route<Spec> {
  const run: Route["run"] = async (exchange) => {
    try {
      return replyOf(spec, await handle(exchange, requireBearer(exchange.request)));
    } catch (error) {
      throw await noted(error, spec, exchange, null);
    }
  };
  return { ...spec, credential, run };
}
