import { checkCall, toolCall } from "@/lib/core/protocol/calls-api";
import { decideReply } from "@/lib/core/protocol/engine-wire";
import { decideCall } from "@/lib/portal/engine/decide-call";
import { engineRoute } from "../../engine-route";
import { withBody } from "../../gate-route";
import { parseJson } from "../../read-body";

export const engineCallsRoutes = [
  engineRoute(
    {
      method: "POST",
      path: "/v1/calls",
      summary: "Price a tool call and decide on it, or spend its approval",
      body: toolCall,
      reply: decideReply,
    },
    (exchange, caller) =>
      withBody(exchange, caller.gate, (body) =>
        decideCall(exchange.portal, caller, checkCall(parseJson(body))),
      ),
  ),
];
