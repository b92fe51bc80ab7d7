import { ungovernedBody, ungovernedReply } from "@/lib/core/protocol/ungoverned-api";
import { takeInUngoverned } from "@/lib/portal/ungoverned/take-in-ungoverned";
import { engineRoute } from "../../engine-route";
import { withBody } from "../../gate-route";
import { parseJson } from "../../read-body";

export const ungovernedRoutes = [
  engineRoute(
    {
      method: "POST",
      path: "/v1/ungoverned",
      summary: "Report what ran without a decision while the portal was unreachable",
      body: ungovernedBody,
      reply: ungovernedReply,
    },
    (exchange, caller) =>
      withBody(exchange, caller.gate, (body) =>
        takeInUngoverned(exchange.portal, caller, parseJson(body)),
      ),
  ),
];
