import { finished } from "node:stream/promises";
import { Refusal } from "@/lib/core/base/errors";
import { engineRefusal } from "@/lib/portal/http/engine-route";
import { type Match, routesAt } from "@/lib/portal/http/find-route";
import type { Visit } from "@/lib/portal/http/request-context";
import { parseTarget } from "@/lib/portal/http/request-facts";
import { jsonReply, type Service } from "@/lib/portal/http/route";
import { failureOf, refusalReply, send, serveApi, STALLED_MS } from "@/lib/portal/http/serve-api";
import type { Metrics } from "./metrics";
import type { Pages } from "./serve-pages";
import type { Traffic } from "./traffic";

export interface Site {
  service: Service;
  traffic: Traffic;
  pages: Pages | null;
  metrics: Metrics | null;
}

/** It never rejects. The API is served ahead of Next, whose request path costs several times what a gate's request does. */
export async function answer(site: Site, visit: Visit): Promise<void> {
  const { request, response } = visit;
  const { logger } = site.service.portal;
  try {
    const routes = routesAt(request.url ?? "");
    await (routes ? answerApi(site, visit, routes) : answerOther(site, visit));
    // A reply that a slow client is still reading takes up memory, and a stop must not cut it short.
    if (!response.writableFinished && !response.destroyed)
      await finished(response.setTimeout(STALLED_MS)).catch(() => {});
  } catch (error) {
    visit.refusal = failureOf(error, visit, logger);
    if (response.headersSent) response.destroy();
    else void send(visit, refusalReply(visit.refusal));
  }
  site.traffic.leave(visit);
  site.metrics?.countRequest(visit);
  if (logger.isLevelEnabled("debug")) {
    visit.loggerFrom(logger).debug(
      {
        method: request.method,
        status: response.statusCode,
        code: visit.refusal?.code,
        ms: Math.round(performance.now() - visit.arrivedAt),
      },
      "Answered.",
    );
  }
}

function answerApi(
  { service, traffic }: Site,
  visit: Visit,
  samePath: Match[],
): Promise<void> | void {
  const { method } = visit.request;
  const match = samePath.find(({ route }) => route.method === (method === "HEAD" ? "GET" : method));
  if (match) visit.route = match.route.path;
  const overload = (visit.refusal = traffic.enter(visit, false));
  if (!overload) return serveApi(service, match, samePath, visit);
  return send(
    visit,
    match?.route.credential === "engine" ? engineRefusal(overload, visit) : refusalReply(overload),
  );
}

async function answerOther({ traffic, pages, metrics }: Site, visit: Visit): Promise<void> {
  const asked = parseTarget(visit.request.url ?? "");
  const path = asked?.pathname;
  if (path === "/healthz" || (path === "/metrics" && metrics)) {
    visit.route = path;
    // Never refused, or an overloaded server would be restarted, and its figures lost when they matter most.
    traffic.enter(visit, false);
    return send(
      visit,
      path === "/metrics" && metrics
        ? await metrics.scrape(visit.request)
        : jsonReply(200, { status: "ok" }),
    );
  }
  if (asked && pages) visit.route = "page";
  if ((visit.refusal = traffic.enter(visit, true))) return send(visit, refusalReply(visit.refusal));
  if (!asked || !pages)
    return send(visit, refusalReply(new Refusal("not_found", "There is nothing at this address.")));
  visit.response.setTimeout(STALLED_MS);
  return pages.serve(asked, visit);
}
