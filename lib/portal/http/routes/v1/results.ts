import { checkReport, resultReceipt, resultReport } from "@/lib/core/protocol/results-api";
import { takeResult } from "@/lib/portal/engine/take-result";
import { engineRoute } from "../../engine-route";
import { withBody } from "../../gate-route";
import { parseJson } from "../../read-body";

export const engineResultsRoutes = [
  engineRoute(
    {
      method: "POST",
      path: "/v1/results",
      summary: "Report what became of an action that was held, granted or denied",
      body: resultReport,
      reply: resultReceipt,
    },
    (exchange, caller) =>
      withBody(exchange, caller.gate, (body) =>
        takeResult(exchange.portal, caller, checkReport(parseJson(body))),
      ),
  ),
];
