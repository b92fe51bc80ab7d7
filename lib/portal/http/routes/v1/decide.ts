import { checkEnvelope, decideReply, engineEnvelope } from "@/lib/core/protocol/engine-wire";
import { decideEnvelope } from "@/lib/portal/engine/decide-keyed";
import { engineRoute } from "../../engine-route";
import { withBody } from "../../gate-route";
import { parseJson } from "../../read-body";

export const engineDecideRoutes = [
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
        decideEnvelope(exchange.portal, caller, checkEnvelope(parseJson(body))),
      ),
  ),
];
